//! A program that exits while its profiler is at work.

use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use nvperf::{Engine, Preset, Request};
use nvperf_fake::State;

use super::Open;
use crate::common::Work;

const DELAY: &str = "EXIT_AFTER_MS";
const STATUS: i32 = 42;

/// Runs itself in further processes, each of which exits at another point of its first capture.
pub fn exit_during_the_first_capture(open: Open) {
    if let Ok(delay) = std::env::var(DELAY) {
        capture_and_exit(open, Duration::from_millis(delay.parse().unwrap()));
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let delays: &[u32] = if test.starts_with("gpu::") {
        &[0, 2, 5, 10, 20, 35, 50, 75, 100, 150, 200, 300, 400, 600, 900]
    } else {
        &[0, 20, 100, 500]
    };
    for delay in delays {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", &test, "--include-ignored", "--nocapture"]);
        let output = child.env(DELAY, delay.to_string()).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(STATUS), "{delay} ms: {}\n{errors}", output.status);
    }
}

static FAKE: OnceLock<&Mutex<State>> = OnceLock::new();

/// Stands for the destructors of NVIDIA's library: no call may come while they run, or later.
extern "C" fn watch_the_fake() {
    let Some(state) = FAKE.get() else { return };
    let calls = || state.lock().unwrap().calls.len();
    let before = calls();
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(calls(), before);
}

fn capture_and_exit(open: Open, delay: Duration) -> ! {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    atexit(watch_the_fake);
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    if let Some(fake) = &rig.fake {
        FAKE.get_or_init(|| fake.0.shared_state());
    }
    let triage = Request::from(Preset::Triage).engine(rig.engine).repeat(100);
    rig.profiler.request_capture(if rig.engine == Engine::Timing { &rig.request } else { &triage });
    let start = Instant::now();
    while start.elapsed() < delay {
        rig.frame(|ranges, frame| {
            let record = |cb| work.in_range(unsafe { ranges.on(frame, cb) }, cb, "work");
            gpu.submit_and_wait(record).unwrap();
        });
    }
    // Nothing is dropped from here on, so the copy of the fake library is removed by hand.
    if let Some(fake) = &rig.fake {
        std::fs::remove_dir_all(fake.0.path().parent().unwrap()).unwrap();
    }
    std::process::exit(STATUS)
}
