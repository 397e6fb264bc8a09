//! Work that the profiler is not told of: on another queue, or in another process.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nvperf::ash::vk;
use nvperf_scene::{Buffer, CommandPool, DeviceOptions, Fence, Gpu, SecondQueue, Workload};

use crate::cases::Open;

const CHILD: &str = "BACKGROUND_LOAD";
const READY: &str = "the load is on";

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Compute,
    /// From the host's memory to the GPU's.
    Copy,
}

/// One command buffer that takes about a millisecond.
pub struct Load {
    gpu: Gpu,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    _kept: (CommandPool, Workload, [Buffer; 2]),
}

impl Load {
    pub fn new(gpu: &Gpu, queue: vk::Queue, family: u32, kind: Kind) -> Self {
        let size: u64 = if gpu.is_software() { 8 << 20 } else { 48 << 20 };
        let work = gpu.fma(if gpu.is_software() { 50_000 } else { 24_000 }, 4000).unwrap();
        let buffers =
            [gpu.host_buffer(size.try_into().unwrap()).unwrap(), gpu.buffer(size, 0).unwrap()];
        let pool = gpu.command_pool_for(family).unwrap();
        let commands = pool.primary().unwrap();
        unsafe {
            match kind {
                Kind::Compute => work.record(commands),
                Kind::Copy => {
                    let ([from, to], whole) = (&buffers, vk::BufferCopy::default().size(size));
                    gpu.device.cmd_copy_buffer(commands, from.handle(), to.handle(), &[whole]);
                }
            }
            gpu.barrier(commands);
            gpu.end(commands).unwrap();
        }
        Self { gpu: gpu.clone(), queue, commands, _kept: (pool, work, buffers) }
    }

    pub fn on(gpu: &Gpu, queue: Option<SecondQueue>, kind: Kind) -> Self {
        let queue = queue.expect("an NVIDIA GPU has this queue");
        Self::new(gpu, queue.queue, queue.family, kind)
    }

    pub fn submit(&self) -> Fence {
        unsafe { self.gpu.submit_to(self.queue, &[self.commands]) }.unwrap()
    }

    /// Submits it once in each period, or as soon as the last one is done, until `stop` is set.
    pub fn repeat(&self, period: Duration, stop: &AtomicBool) {
        let mut next = Instant::now();
        while !stop.load(Ordering::Relaxed) {
            self.submit().wait().unwrap();
            next = (next + period).max(Instant::now());
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
        }
    }
}

/// The calling test, run again. It must begin with [`serve_if_child`].
pub struct OtherProcess(Child);

impl OtherProcess {
    pub fn start(kind: Kind, period_ms: u64) -> Self {
        let test = std::thread::current().name().unwrap().to_owned();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", &test, "--include-ignored", "--nocapture"]);
        command
            .env(CHILD, format!("{kind:?} {period_ms}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = Self(command.spawn().unwrap());
        let mut lines = BufReader::new(child.0.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(READY)));
        child
    }
}

impl Drop for OtherProcess {
    fn drop(&mut self) {
        // This closes its input.
        self.0.wait().unwrap();
    }
}

/// In an [`OtherProcess`], runs the load until the input is closed, and exits.
pub fn serve_if_child(open: Open) {
    let Ok(order) = std::env::var(CHILD) else { return };
    let (kind, period_ms) = order.split_once(' ').unwrap();
    let gpu = open(DeviceOptions::default().async_queues(true)).gpu.clone();
    let load = match kind {
        "Copy" => Load::on(&gpu, gpu.transfer_queue, Kind::Copy),
        _ => Load::new(&gpu, gpu.queue, gpu.family, Kind::Compute),
    };
    let time = || {
        let start = Instant::now();
        load.submit().wait().unwrap();
        start.elapsed()
    };
    eprintln!("{order}: a burst takes {:?}", (0..20).map(|_| time()).min().unwrap());
    println!("{READY}");
    let stop = AtomicBool::new(false);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
            stop.store(true, Ordering::Relaxed);
        });
        load.repeat(Duration::from_millis(period_ms.parse().unwrap()), &stop);
    });
    std::process::exit(0)
}
