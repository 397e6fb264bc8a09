//! The layer's work in one process: a profiler for each device, and news for `nvperf run`.
//!
//! The program's threads only hand things over, under short locks and with signals blocked, so that
//! an `exit` from a signal handler finds none taken. The layer's thread and the workers write files.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use nvperf::ash::vk;
use nvperf::capture::{Change, Comparison, GroupChange};
use nvperf::intercept::layer::{holds_a_lock, without_signals};
use nvperf::intercept::{Options, Profiler, Progress};
use nvperf::{Capture, Error, Failure, Quality, Reason, Sdk, spawn};

use crate::answer::Answer;
use crate::folder::{Folder, Kind, Settings, Status, VARIABLE};

const TICK: Duration = Duration::from_millis(50);
const TICKS_PER_LIVE_FRAME: u64 = 10;
/// Before a comparison, so that one odd frame decides nothing, and the capture makes a good baseline.
const FEWEST_REPEATS: u32 = 5;
const MOST_MESSAGES: usize = 100;
/// A stretch holds the program for a second, which one that makes device after device would feel.
const DEVICES_WITH_STRETCHES: usize = 8;
/// Names a file to which each device's number is added, and which gets its command log.
const LOG_VARIABLE: &str = "NVPERF_COMMAND_LOG";

static CURRENT: Mutex<Option<&'static Process>> = Mutex::new(None);
static SDK: LazyLock<nvperf::Result<Sdk>> = LazyLock::new(Sdk::load);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Device {
    number: usize,
    profiler: Profiler,
    /// How many of the folder's requests it has been given.
    requests: u64,
    answer: Arc<Mutex<Answer>>,
}

/// What the program's threads touch.
#[derive(Default)]
struct Inbox {
    instances: usize,
    /// It ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
    devices: Vec<Device>,
    device_count: usize,
    messages: Vec<String>,
    engine: Option<String>,
    refusal: Option<String>,
}

#[derive(Default)]
struct Tended {
    /// Those that have not ended.
    devices: Vec<Device>,
    /// The busiest of the others.
    ended: Option<Progress>,
}

pub(crate) struct Process {
    id: u32,
    folder: Folder,
    settings: Settings,
    /// These three are locked in this order, and an answer after the first.
    tended: Mutex<Tended>,
    saved: Mutex<Status>,
    inbox: Mutex<Inbox>,
    captures: AtomicUsize,
    baseline: OnceLock<Option<Capture>>,
}

impl Process {
    /// Does something for a thread of the program, if `nvperf run` is there to take the results.
    pub fn serve<T>(work: impl FnOnce(&'static Self) -> T + std::panic::UnwindSafe) -> Option<T> {
        without_signals(|| {
            std::panic::catch_unwind(|| Self::existing().or_else(Self::start).map(work)).ok()?
        })
    }

    /// A forked child gets its own.
    fn existing() -> Option<&'static Self> {
        lock(&CURRENT).filter(|process| process.id == std::process::id())
    }

    fn start() -> Option<&'static Self> {
        unsafe extern "C" {
            safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
        }
        extern "C" fn at_exit() {
            let process = || Process::existing().filter(|_| !holds_a_lock());
            _ = std::panic::catch_unwind(|| process().map(|it| it.tend(true, true)));
        }
        let folder = Folder(std::env::var_os(VARIABLE)?.into());
        let settings = folder.settings().ok()?;
        // SAFETY: `nvperf run` prepared it, and the library is the one that runs here.
        unsafe { folder.pin_library() }.ok()?;
        let mut current = lock(&CURRENT);
        let id = std::process::id();
        if let Some(process) = current.filter(|process| process.id == id) {
            return Some(process);
        }
        let (tended, saved, inbox, captures, baseline) = Default::default();
        let process = &*Box::leak(Box::new(Self {
            id,
            folder,
            settings,
            tended,
            saved,
            inbox,
            captures,
            baseline,
        }));
        *current = Some(process);
        drop(current);
        _ = process.folder.save_status(&Status { process: id, ..Status::default() });
        _ = log::set_logger(&Logger).map(|()| log::set_max_level(log::LevelFilter::Warn));
        // Windows has ended our threads by then, and they may have held a lock.
        if cfg!(unix) {
            atexit(at_exit);
        }
        Some(process)
    }

    /// The layer's thread runs from the first instance to the end of the last.
    pub fn add_instance(&'static self, engine: Option<String>) {
        let mut inbox = lock(&self.inbox);
        inbox.engine = engine.or(inbox.engine.take());
        inbox.instances += 1;
        if inbox.thread.is_none() {
            let (sender, stop) = mpsc::channel();
            match spawn("nvperf-run", move || self.tick(&stop)) {
                Ok(thread) => inbox.thread = Some((sender, thread)),
                Err(error) => inbox.messages.push(error.to_string()),
            }
        }
    }

    pub fn measures_lines(&self) -> bool {
        self.settings.measures_lines
    }

    pub fn remove_instance(&self) {
        let mut inbox = lock(&self.inbox);
        inbox.instances = inbox.instances.saturating_sub(1);
        let is_last = inbox.instances == 0;
        if let Some((sender, thread)) = inbox.thread.take_if(|_| is_last) {
            drop((inbox, sender));
            _ = thread.join();
        }
    }

    pub fn add_device(&'static self, device: vk::Device) {
        let Settings { detail, frame_end, skipped_frames, is_live, holds, .. } = self.settings;
        let mut inbox = lock(&self.inbox);
        let number = inbox.device_count;
        inbox.device_count += 1;
        drop(inbox);
        let answer = Arc::<Mutex<Answer>>::default();
        let of_sink = answer.clone();
        let options = Options::default()
            .sdk(SDK.clone().ok())
            .detail(detail)
            .frame_end(frame_end)
            .skip_frames(skipped_frames)
            .for_live_mode(is_live)
            .hold(holds)
            .repeat_until(|median| self.can_tell(median))
            .find_causes(|capture| self.wants_causes(capture))
            .keep_improving(number < DEVICES_WITH_STRETCHES && !self.settings.needs_a_frame)
            .keep_log(std::env::var_os(LOG_VARIABLE).is_some())
            .on_result(move |result| self.deliver(&mut lock(&of_sink), result));
        match Profiler::new(device, options) {
            Ok(profiler) => {
                let mut device = Device { number, profiler, requests: 0, answer };
                self.pass_requests(&mut device);
                lock(&self.inbox).devices.push(device);
            }
            Err(error) => self.say(error.to_string()),
        }
    }

    /// Whether the repeats so far are enough for the comparison.
    fn can_tell(&self, median: &Capture) -> bool {
        self.settings.gate.is_some()
            && median.repeats >= FEWEST_REPEATS
            && self.compare(median).is_none_or(|it| !it.wants_repeats())
    }

    /// A comparison needs them only for a time that has moved.
    fn wants_causes(&self, capture: &Capture) -> bool {
        let has_moved =
            |it: &GroupChange| matches!(it.total.change, Change::Slower | Change::Faster);
        self.compare(capture).is_none_or(|it| it.groups.iter().any(has_moved))
    }

    fn compare(&self, capture: &Capture) -> Option<Comparison> {
        let gate = self.settings.gate.as_ref()?;
        let baseline = self.baseline.get_or_init(|| Capture::load(self.folder.baseline()).ok());
        Some(gate.compare(baseline.as_ref()?, capture))
    }

    /// The program may exit next, with no instance and so no thread of ours.
    pub fn note_refusal(&self, function: &str, result: vk::Result) {
        lock(&self.inbox).refusal = Some(format!("{function} failed with VK_{result:?}"));
        self.save_status(None);
    }

    fn pass_requests(&self, device: &mut Device) {
        let requests = self.folder.requests();
        if std::mem::replace(&mut device.requests, requests) < requests {
            match self.settings.is_live {
                true => device.profiler.start_live(self.settings.request()),
                false => device
                    .profiler
                    .request_capture(self.settings.request().label(requests.to_string())),
            }
        }
    }

    /// Written at once, since the program may end in any way at any time.
    fn deliver(&self, answer: &mut Answer, result: Result<Capture, Failure>) {
        let label = result.as_ref().map_or_else(|it| it.label.clone(), |it| it.label.clone());
        if answer.file.as_ref().is_some_and(|(own, _)| *own != label) {
            self.conclude(answer);
        }
        let warn = |message| {
            self.say(message);
            self.save_status(None);
        };
        if let Some(capture) = answer.improve(result, warn) {
            let new = || (label, self.captures.fetch_add(1, Ordering::Relaxed));
            self.save(capture, Kind::Capture, answer.file.get_or_insert_with(new).1);
        }
    }

    fn conclude(&self, answer: &mut Answer) {
        std::mem::take(answer).file.into_iter().for_each(|(_, it)| self.folder.mark_final(it));
    }

    fn save(&self, mut capture: Capture, kind: Kind, number: usize) {
        // The engine knows only that it was given no library.
        for engine in
            capture.passed_over.iter_mut().filter(|it| it.reason == Error::NoSdk.to_string())
        {
            SDK.as_ref().err().iter().for_each(|error| engine.reason = error.to_string());
        }
        let saved =
            [self.folder.save_shaders(&capture), self.folder.save_capture(&capture, kind, number)];
        saved.into_iter().filter_map(Result::err).for_each(|error| self.say(error.to_string()));
    }

    fn tick(&self, stop: &Receiver<()>) {
        for tick in 1.. {
            let has_stopped = stop.recv_timeout(TICK) != Err(RecvTimeoutError::Timeout);
            self.tend(tick % TICKS_PER_LIVE_FRAME == 0, false);
            if has_stopped {
                return;
            } else if !self.folder.0.exists() {
                // `nvperf run` has gone.
                return lock(&self.tended).devices.drain(..).for_each(|it| it.profiler.close());
            }
        }
    }

    fn tend(&self, saves_live_frame: bool, is_exiting: bool) {
        let Tended { devices, ended } = &mut *lock(&self.tended);
        devices.append(&mut lock(&self.inbox).devices);
        let mut all = Vec::new();
        devices.retain_mut(|device| {
            self.pass_requests(device);
            // Results go to `deliver`, so this returns none.
            device.profiler.poll();
            let is_only_request =
                device.requests > 0 && !self.settings.is_repeated && !self.settings.is_live;
            if is_only_request && !device.profiler.progress().is_capturing {
                device.profiler.close();
            }
            let mut progress = device.profiler.progress();
            progress.has_ended |= is_exiting;
            if !progress.is_capturing || is_exiting {
                self.conclude(&mut lock(&device.answer));
            }
            if let Some(text) = device.profiler.take_log() {
                let mut path = std::env::var_os(LOG_VARIABLE).unwrap_or_default();
                path.push(format!("-{}", device.number));
                let file = File::options().create(true).append(true).open(path);
                file.and_then(|mut file| file.write_all(text.as_bytes()))
                    .unwrap_or_else(|error| self.say(format!("{LOG_VARIABLE}: {error}")));
            }
            if saves_live_frame || progress.has_ended {
                // The newest that has counters, or else the newest.
                let frames = std::iter::from_fn(|| device.profiler.poll_live()).take(64);
                let newest = frames.max_by_key(|frame| {
                    let mut values = frame.ranges().flat_map(|range| range.values());
                    values.all(|(_, value)| value.quality() != Quality::Missing(Reason::DataLost))
                });
                // The frames that were not shown are no loss.
                let newest = newest.map(|mut frame| (frame.losses.lost_frames = 0, frame).1);
                newest.into_iter().for_each(|frame| self.save(frame, Kind::Live, device.number));
            }
            match progress.has_ended {
                true => {
                    *ended = ended.filter(|it| it.submits > progress.submits).or(Some(progress))
                }
                false => all.push(progress),
            }
            !progress.has_ended
        });
        all.extend(*ended);
        self.save_status(Some(all));
    }

    fn say(&self, message: String) {
        let messages = &mut lock(&self.inbox).messages;
        if messages.len() < MOST_MESSAGES && !messages.contains(&message) {
            messages.push(message);
        }
    }

    fn save_status(&self, devices: Option<Vec<Progress>>) {
        let mut saved = lock(&self.saved);
        let devices = devices.unwrap_or_else(|| saved.devices.clone());
        let inbox = lock(&self.inbox);
        let (messages, engine, refusal) =
            (inbox.messages.clone(), inbox.engine.clone(), inbox.refusal.clone());
        drop(inbox);
        let status = Status { process: self.id, devices, messages, engine, refusal };
        if status != *saved {
            // There is nobody else to tell.
            _ = self.folder.save_status(&status);
            *saved = status;
        }
    }
}

/// The library's warnings go to `nvperf run`, and never into the program's own streams.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        Process::serve(|process| process.say(message));
    }

    fn flush(&self) {}
}
