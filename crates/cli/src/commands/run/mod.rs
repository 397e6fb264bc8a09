//! `nvperf run`

mod arguments;
mod causes;
mod family;
mod labels;
mod launch;
mod out;
mod results;
mod signals;

use std::io::BufRead;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

pub use arguments::Arguments;
use family::Family;
use nvperf::Capture;
use nvperf_layer::folder::{Folder, Status};
use out::Out;
use results::Results;
use signal_hook::consts::SIGINT;
use signals::Signals;

use crate::exit::{Outcome, Stop};
use crate::output;

const TICK: Duration = Duration::from_millis(50);
/// A program that ends this soon after a signal has ended of it, so its orphans get the signal too.
const SIGNAL_MEMORY: Duration = Duration::from_secs(10);
/// How long they then have to end. A shell's background jobs ignore SIGINT.
const GRACE: Duration = Duration::from_secs(2);

pub fn run(arguments: Arguments) -> Outcome {
    let mut settings = arguments.settings()?;
    // First, since it may be the last run's.
    let old = arguments.baseline.as_ref().map(|it| load_baseline(it, &arguments)).transpose()?;
    settings.needs_a_frame = old.as_ref().is_some_and(|it| !it.rhythm.is_stretch);
    // Probed twins can move the times of the program's own pipelines.
    settings.measures_lines |= old.as_ref().is_some_and(|it| it.has_twins);
    let signals = Signals::watch().map_err(Stop::unable)?;
    let (_removed_when_dropped, folder) = launch::prepare(&settings)?;
    let out = Out::claim(&arguments.out)?;
    old.iter().try_for_each(|old| output::save(&folder.baseline(), |out| old.write_json(out)))?;
    let baseline =
        old.zip(arguments.baseline.as_ref().map(|it| out.once_set_aside(it)).transpose()?);
    out.set_aside()?;
    let mut results = Results::new(&arguments, &folder, out);
    if arguments.wait {
        let folder = Folder(folder.0.clone());
        output::tell("note", "press Enter to capture");
        std::thread::spawn(move || {
            std::io::stdin().lock().split(b'\n').try_for_each(|line| line.and(folder.request()))
        });
    } else if arguments.after.is_none() {
        folder.request().map_err(Stop::unable)?;
    }

    let family = Family::start(|| launch::start(&arguments, &folder))?;
    let status = watch(family, signals, arguments.after, &folder, &mut results);
    let status = status.map_err(Stop::unable)?;
    let outcome = results.finish().unwrap_or_else(|| {
        let cause = causes::of_no_capture(&arguments, &settings, &folder);
        Err(Stop::Unable(format!("nothing was captured: {cause}")))
    });
    if status.success() {
        outcome?;
        let Some((old, old_file)) = baseline else { return Ok(()) };
        let file = arguments.out.join(out::FIRST_CAPTURE);
        let new = Capture::load(&file).map_err(Stop::unable)?;
        return arguments.comparing.compare([(old, &old_file), (new, &file)]);
    }
    if let Err(Stop::Unable(cause) | Stop::BadInput(cause)) = outcome {
        output::tell("error", cause);
    }
    output::tell("note", format_args!("the program ended with {status}"));
    Err(Stop::Status(code(status)))
}

fn load_baseline(file: &Path, arguments: &Arguments) -> Result<Capture, Stop> {
    arguments.comparing.check(&[file])?;
    Capture::load(file).map_err(Stop::bad_input)
}

/// Gives the program's status, once nothing is left that is worth waiting for.
fn watch(
    mut family: Family,
    mut signals: Signals,
    mut after: Option<Duration>,
    folder: &Folder,
    results: &mut Results<'_>,
) -> std::io::Result<ExitStatus> {
    let (started, mut interrupts, mut last_signal) = (Instant::now(), 0, None);
    let (mut ended, mut is_waiting) = (None, false);
    loop {
        for signal in signals.take() {
            interrupts += u32::from(signal.number == SIGINT);
            family.pass_on(signal, true);
            last_signal = Some((signal, Instant::now()));
        }
        (interrupts > 1).then(|| family.kill());
        if after.take_if(|after| started.elapsed() >= *after).is_some() {
            folder.request()?;
        }
        let status = family.reap()?;
        if status.is_none() || family.runs_on() {
            results.collect();
        }
        if let Some(status) = status {
            let ended = *ended.get_or_insert_with(Instant::now);
            // Once it waits, it stays for as long as the Vulkan program does.
            let is_wanted = |it: &Status| {
                (is_waiting || it.devices.iter().any(|it| it.is_capturing))
                    && family.is_running(it.process)
            };
            let waits = results.is_empty() || results.statuses.iter().any(is_wanted);
            match last_signal.filter(|(_, at)| ended.duration_since(*at) < SIGNAL_MEMORY) {
                _ if !family.runs_on() => return Ok(status),
                Some((_, at)) if ended.max(at).elapsed() > GRACE => return Ok(status),
                Some((signal, _)) => family.pass_on(signal, false),
                None if !waits => return Ok(status),
                None if !std::mem::replace(&mut is_waiting, true) => results.tell(
                    "note",
                    "the program has ended, and processes that it started are still running; \
                     waiting for them, or for Ctrl-C",
                ),
                None => {}
            }
        }
        std::thread::sleep(TICK);
    }
}

/// As a shell gives it.
fn code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}
