//! The CPU's clock as a number, which `Instant` does not give.

/// The clock that captures are calibrated to, in nanoseconds: `CLOCK_MONOTONIC` on Linux, and the
/// performance counter on Windows. `Instant` and most CPU profilers read the same. `None` elsewhere.
pub fn cpu_clock_ns() -> Option<u64> {
    read()
}

#[cfg(target_os = "linux")]
fn read() -> Option<u64> {
    use std::ffi::{c_int, c_long};
    const CLOCK_MONOTONIC: c_int = 1;
    unsafe extern "C" {
        safe fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
    }
    let mut time = [0; 2];
    (clock_gettime(CLOCK_MONOTONIC, &mut time) == 0)
        .then(|| time[0] as u64 * 1_000_000_000 + time[1] as u64)
}

#[cfg(windows)]
fn read() -> Option<u64> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn QueryPerformanceCounter(count: &mut u64) -> i32;
        safe fn QueryPerformanceFrequency(frequency: &mut u64) -> i32;
    }
    let (mut count, mut frequency) = (0, 0);
    (QueryPerformanceFrequency(&mut frequency) != 0 && QueryPerformanceCounter(&mut count) != 0)
        .then(|| (u128::from(count) * 1_000_000_000 / u128::from(frequency)) as u64)
}

#[cfg(not(any(target_os = "linux", windows)))]
fn read() -> Option<u64> {
    None
}
