//! The layer's work in one process: a profiler for each device, and news for `nvperf run`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nvperf::ash::vk;
use nvperf::intercept::{Options, Profiler};
use nvperf::{Capture, Failure, Sdk};

use crate::folder::{Folder, Kind, Settings, Status, VARIABLE};

const TICK: Duration = Duration::from_millis(50);
const TICKS_PER_LIVE_FRAME: u64 = 10;
const MOST_MESSAGES: usize = 100;

static CURRENT: Mutex<Option<&'static Process>> = Mutex::new(None);
static SDK: LazyLock<Option<Sdk>> = LazyLock::new(|| Sdk::load().ok());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Device {
    number: usize,
    profiler: Profiler,
    /// How many of the folder's requests it has been given.
    requests: u64,
}

pub(crate) struct Process {
    id: u32,
    folder: Folder,
    settings: Settings,
    /// Those that have not ended. A profiler may log, so this is locked before `status`.
    devices: Mutex<Vec<Device>>,
    status: Mutex<Status>,
    captures: AtomicUsize,
}

impl Process {
    /// `None` unless `nvperf run` is there to take the results. A forked child gets its own.
    pub fn current() -> Option<&'static Self> {
        Self::existing().or_else(Self::start)
    }

    fn existing() -> Option<&'static Self> {
        lock(&CURRENT).filter(|process| process.id == std::process::id())
    }

    fn start() -> Option<&'static Self> {
        unsafe extern "C" {
            safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
        }
        extern "C" fn at_exit() {
            _ = std::panic::catch_unwind(|| Process::existing().map(|it| it.tend(true)));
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
        let (devices, status, captures) = Default::default();
        let process =
            &*Box::leak(Box::new(Self { id, folder, settings, devices, status, captures }));
        *current = Some(process);
        drop(current);
        _ = process.folder.save_status(&Status::default());
        _ = log::set_logger(&Logger).map(|()| log::set_max_level(log::LevelFilter::Warn));
        let thread = std::thread::Builder::new().name("nvperf-run".into());
        if let Err(error) = thread.spawn(|| process.serve()) {
            process.say(format!("the layer cannot start its thread: {error}"));
        }
        // Windows has ended our threads by then, and they may have held a lock.
        if cfg!(unix) {
            atexit(at_exit);
        }
        Some(process)
    }

    pub fn add_device(&'static self, device: vk::Device) {
        let Settings { detail, frame_end, skipped_frames, is_live, .. } = self.settings;
        let options = Options::default()
            .sdk(SDK.clone())
            .detail(detail)
            .frame_end(frame_end)
            .skip_frames(skipped_frames)
            .for_live_mode(is_live)
            .hold(true)
            .on_result(|result| self.deliver(result));
        match Profiler::new(device, options) {
            Ok(profiler) => {
                let number = self.change_status(|status| {
                    status.devices.push(Default::default());
                    status.devices.len() - 1
                });
                let mut device = Device { number, profiler, requests: 0 };
                self.pass_requests(&mut device);
                lock(&self.devices).push(device);
            }
            Err(error) => self.say(error.to_string()),
        }
    }

    fn pass_requests(&self, device: &mut Device) {
        let requests = self.folder.requests();
        if std::mem::replace(&mut device.requests, requests) < requests {
            match self.settings.is_live {
                true => device.profiler.start_live(self.settings.request()),
                false => device.profiler.request_capture(self.settings.request()),
            }
        }
    }

    /// Written at once, since the program may end in any way at any time.
    fn deliver(&self, result: Result<Capture, Failure>) {
        let capture = result.map(Some).unwrap_or_else(|failure| {
            self.say(failure.to_string());
            failure.timings.map(|timings| *timings)
        });
        if let Some(capture) = capture {
            self.save(&capture, Kind::Capture, self.captures.fetch_add(1, Ordering::Relaxed));
        }
    }

    fn save(&self, capture: &Capture, kind: Kind, number: usize) {
        if let Err(error) = capture.save(self.folder.file(kind, number)) {
            self.say(error.to_string());
        }
    }

    fn serve(&self) {
        for tick in (1..).take_while(|_| self.folder.0.exists()) {
            std::thread::sleep(TICK);
            self.tend(tick % TICKS_PER_LIVE_FRAME == 0);
        }
        // `nvperf run` has gone.
        lock(&self.devices).iter().for_each(|device| device.profiler.stop_live());
    }

    fn tend(&self, saves_live_frame: bool) {
        lock(&self.devices).retain_mut(|device| {
            self.pass_requests(device);
            // Results go to `deliver`, so this returns none.
            device.profiler.poll();
            let progress = device.profiler.progress();
            self.change_status(|status| status.devices[device.number] = progress);
            if saves_live_frame || progress.has_ended {
                let newest = std::iter::from_fn(|| device.profiler.poll_live()).take(64).last();
                newest.iter().for_each(|frame| self.save(frame, Kind::Live, device.number));
            }
            !progress.has_ended
        });
    }

    fn say(&self, message: String) {
        self.change_status(|Status { messages, .. }| {
            if messages.len() < MOST_MESSAGES && !messages.contains(&message) {
                messages.push(message);
            }
        });
    }

    fn change_status<T>(&self, change: impl FnOnce(&mut Status) -> T) -> T {
        let mut status = lock(&self.status);
        let (before, result) = (status.clone(), change(&mut status));
        if *status != before {
            // There is nobody else to tell.
            _ = self.folder.save_status(&status);
        }
        result
    }
}

/// The library's warnings go to `nvperf run`, and never into the program's own streams.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        if let Some(process) = Process::existing() {
            process.say(record.args().to_string());
        }
    }

    fn flush(&self) {}
}
