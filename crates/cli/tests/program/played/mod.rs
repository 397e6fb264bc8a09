//! The Vulkan programs that `run` is tried on. Given a script, this test program plays it instead.
#![allow(clippy::undocumented_unsafe_blocks)]

mod frames;
pub mod named;
mod newer;
mod plan;
mod planted;
mod random;
mod rays;
mod stages;

use std::time::{Duration, Instant};

use nvperf::ash::vk;
use nvperf_scene::{Adapter, DeviceChoice, DeviceOptions, Gpu, InstanceOptions};

use crate::trial::SCRIPT;

/// Before `main`, so that the test harness has no thread and prints nothing.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn before_main() {
        std::env::var(SCRIPT).into_iter().for_each(|script| play(&script));
    }
    before_main
};

fn play(script: &str) {
    let (first, rest) = script.split_once(' ').unwrap_or((script, ""));
    match first {
        "random" => random::play(rest.parse().unwrap(), random::Machine::Lavapipe),
        "random-on-fake" => random::play(rest.parse().unwrap(), random::Machine::Fake),
        "random-intercepted" => random::play(rest.parse().unwrap(), random::Machine::Intercepted),
        "shaped" => frames::play(rest),
        "named" => named::play(rest),
        "planted" => planted::play(rest),
        "oldest" => {
            let adapter = Adapter::new(&lavapipe().api_version(vk::API_VERSION_1_0)).unwrap();
            let gpu = adapter.open(&DeviceOptions::default()).unwrap();
            let work = gpu.tiny(1).unwrap();
            gpu.submit_and_wait(|commands| unsafe { work.record(commands) }).unwrap();
        }
        "rays" => rays::play(),
        "stages" => stages::play(),
        "refused" => ask_for_too_much(),
        "generated" => newer::generate_commands(),
        "end2" => newer::end_rendering2(),
        "devices" => open_and_close_devices(rest.parse().unwrap()),
        // The process then ends with its last thread.
        "in-a-thread" => {
            let rest = rest.to_owned();
            std::thread::spawn(move || take_steps(&rest));
            unsafe { libc::syscall(libc::SYS_exit, 0) };
        }
        _ => take_steps(script),
    }
    std::process::exit(0)
}

fn lavapipe() -> InstanceOptions {
    InstanceOptions::default().device(DeviceChoice::Lavapipe)
}

/// A number is so many frames; a file's name is frames until that exists.
fn take_steps(script: &str) {
    let adapter = Adapter::new(&lavapipe()).unwrap();
    let mut signals = unsafe { std::mem::zeroed() };
    unsafe {
        libc::sigaddset(&mut signals, libc::SIGUSR1);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
    let gpu = adapter.open(&DeviceOptions::default().timeline_semaphore(true)).unwrap();
    let work = gpu.tiny(7).unwrap();
    let frame = || gpu.submit_and_wait(|commands| unsafe { work.record(commands) }).unwrap();
    for step in script.split(' ') {
        match step {
            "crash" => std::process::abort(),
            "fail" => std::process::exit(7),
            "fork" => unsafe {
                if libc::fork() == 0 {
                    std::process::exit(0);
                }
                libc::wait(&mut 0);
            },
            "take-signal" => unsafe {
                libc::kill(libc::getpid(), libc::SIGUSR1);
                std::thread::sleep(Duration::from_millis(100));
                libc::sigwait(&signals, &mut 0);
                println!("took the signal");
            },
            "interrupt" => _ = unsafe { libc::raise(libc::SIGINT) },
            "exit-in-submit" => exit_in_submit(&gpu),
            "submit-ahead" => submit_ahead(&gpu, |commands| unsafe { work.record(commands) }),
            "destroy" => return,
            "pause" => std::thread::sleep(Duration::from_millis(1300)),
            "mark" => std::fs::write("marked", std::process::id().to_string()).unwrap(),
            file if file.ends_with(".json") => {
                while !std::fs::exists(file).unwrap() {
                    frame();
                }
            }
            frames => (0..frames.parse().unwrap()).for_each(|_| frame()),
        }
    }
    std::process::exit(0)
}

fn ask_for_too_much() {
    let adapter = Adapter::new(&lavapipe()).unwrap();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let features = vk::PhysicalDeviceFeatures::default().sparse_residency16_samples(true);
    let info =
        vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
    assert!(unsafe { adapter.instance.create_device(adapter.physical, &info, None) }.is_err());
}

fn timeline(gpu: &Gpu) -> vk::Semaphore {
    let mut kind =
        vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
    unsafe { gpu.device.create_semaphore(&info, None) }.unwrap()
}

/// Each frame's submit waits for a value that the host signals next. Prints the longest, in seconds.
fn submit_ahead(gpu: &Gpu, record: impl Fn(vk::CommandBuffer)) {
    let (semaphores, mut longest) = ([timeline(gpu)], Duration::ZERO);
    for value in 1..=60 {
        let (began, pool, values) = (Instant::now(), gpu.command_pool().unwrap(), [value]);
        let buffers = [pool.primary().unwrap()];
        record(buffers[0]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default().wait_semaphore_values(&values);
        let batch = vk::SubmitInfo::default()
            .wait_semaphores(&semaphores)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS])
            .command_buffers(&buffers);
        let signal = vk::SemaphoreSignalInfo::default().semaphore(semaphores[0]).value(value);
        unsafe {
            gpu.end(buffers[0]).unwrap();
            let batches = [batch.push_next(&mut values)];
            gpu.device.queue_submit(gpu.queue, &batches, vk::Fence::null()).unwrap();
            gpu.device.signal_semaphore(&signal).unwrap();
            gpu.device.queue_wait_idle(gpu.queue).unwrap();
        }
        longest = longest.max(began.elapsed());
    }
    println!("{}", longest.as_secs_f64());
}

/// A signal's handler exits, here since the driver reads the stages of a wait from a bad address.
fn exit_in_submit(gpu: &Gpu) {
    extern "C" fn exit(_: i32) {
        std::process::exit(5)
    }
    let (pool, work) = (gpu.command_pool().unwrap(), gpu.tiny(7).unwrap());
    let (buffers, semaphores) = ([pool.primary().unwrap()], [timeline(gpu)]);
    let mut values = vk::TimelineSemaphoreSubmitInfo::default().wait_semaphore_values(&[0]);
    let batch = vk::SubmitInfo::default().command_buffers(&buffers).wait_semaphores(&semaphores);
    let batch = vk::SubmitInfo { p_wait_dst_stage_mask: std::ptr::dangling(), ..batch };
    unsafe {
        work.record(buffers[0]);
        gpu.end(buffers[0]).unwrap();
        libc::signal(libc::SIGSEGV, exit as *const () as usize);
        _ = gpu.device.queue_submit(gpu.queue, &[batch.push_next(&mut values)], vk::Fence::null());
    }
}

/// Prints how many descriptors and threads there are after the first device, and after the last.
fn open_and_close_devices(count: usize) {
    let entries = |folder| std::fs::read_dir(folder).unwrap().count();
    for device in 1..=count {
        take_steps("24 destroy");
        if device == 1 || device == count {
            // The kernel lists a thread for a moment after it has been joined.
            std::thread::sleep(Duration::from_millis(100));
            println!("{} {}", entries("/proc/self/fd"), entries("/proc/self/task"));
        }
    }
}
