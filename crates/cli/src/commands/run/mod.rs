//! `nvperf run`

mod arguments;
mod causes;
mod launch;
mod results;
mod signals;

use std::io::BufRead;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

pub use arguments::Arguments;
use nvperf_layer::folder::Folder;
use results::Results;
use signals::Interrupts;

use crate::exit::{Outcome, Stop};
use crate::output;

const TICK: Duration = Duration::from_millis(50);

pub fn run(arguments: Arguments) -> Outcome {
    let settings = arguments.settings()?;
    let (_removed_when_dropped, folder) = launch::prepare(&settings)?;
    let mut results = Results::new(&arguments, &folder)?;
    let interrupts = Interrupts::watch().map_err(Stop::unable)?;
    if arguments.wait {
        let folder = Folder(folder.0.clone());
        output::tell("note", "press Enter to capture");
        std::thread::spawn(move || {
            std::io::stdin().lock().split(b'\n').try_for_each(|line| line.and(folder.request()))
        });
    } else if arguments.after.is_none() {
        folder.request().map_err(Stop::unable)?;
    }

    let mut program = launch::start(&arguments, &folder)?;
    let status = watch(&mut program, interrupts, arguments.after, &folder, &mut results);
    let status = status.map_err(Stop::unable)?;
    let outcome = results.finish().unwrap_or_else(|| {
        let cause = causes::of_no_capture(&arguments, &folder);
        Err(Stop::Unable(format!("nothing was captured: {cause}")))
    });
    if status.success() {
        return outcome;
    }
    if let Err(Stop::Unable(cause) | Stop::BadInput(cause)) = outcome {
        output::tell("error", cause);
    }
    output::tell("note", format_args!("the program ended with {status}"));
    Err(Stop::Status(code(status)))
}

fn watch(
    program: &mut Child,
    mut interrupts: Interrupts,
    mut after: Option<Duration>,
    folder: &Folder,
    results: &mut Results<'_>,
) -> std::io::Result<ExitStatus> {
    let started = Instant::now();
    loop {
        if let Some(status) = program.try_wait()? {
            return Ok(status);
        } else if interrupts.count() > 1 {
            program.kill()?;
        } else if after.take_if(|after| started.elapsed() >= *after).is_some() {
            folder.request()?;
        }
        results.collect();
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
