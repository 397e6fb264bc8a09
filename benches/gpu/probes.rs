//! Counting allocations, Vulkan calls, CPU time and memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::OnceLock;

use nvperf::VulkanProfiler;
use nvperf::ash::{self, vk};
use nvperf::vulkan::ProfilerBuilder;

use crate::common::Rig;
use crate::support::seconds;

thread_local! {
    pub static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    pub static TIMESTAMPS: Cell<u64> = const { Cell::new(0) };
    pub static SUBMIT_SECONDS: Cell<f64> = const { Cell::new(0.0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

static DRIVER: OnceLock<ash::DeviceFnV1_0> = OnceLock::new();

unsafe extern "system" fn write_timestamp(
    commands: vk::CommandBuffer,
    stage: vk::PipelineStageFlags,
    pool: vk::QueryPool,
    query: u32,
) {
    TIMESTAMPS.set(TIMESTAMPS.get() + 1);
    unsafe { (DRIVER.get().unwrap().cmd_write_timestamp)(commands, stage, pool, query) }
}

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo,
    fence: vk::Fence,
) -> vk::Result {
    let mut result = vk::Result::SUCCESS;
    SUBMIT_SECONDS.set(
        SUBMIT_SECONDS.get()
            + seconds(|| {
                result =
                    unsafe { (DRIVER.get().unwrap().queue_submit)(queue, count, submits, fence) }
            }),
    );
    result
}

/// The rig's device, with its timestamps counted and its submits timed.
pub fn device(rig: &Rig) -> ash::Device {
    let device = &rig.gpu.device;
    let driver = DRIVER.get_or_init(|| device.fp_v1_0().clone());
    let probed = ash::DeviceFnV1_0 {
        cmd_write_timestamp: write_timestamp,
        queue_submit: submit,
        ..driver.clone()
    };
    ash::Device::from_parts_1_3(
        device.handle(),
        probed,
        device.fp_v1_1().clone(),
        device.fp_v1_2().clone(),
        device.fp_v1_3().clone(),
    )
}

pub fn builder(rig: &Rig) -> ProfilerBuilder {
    let gpu = &rig.gpu;
    let builder = unsafe {
        VulkanProfiler::builder(
            &gpu.entry,
            &gpu.instance,
            gpu.physical,
            &device(rig),
            gpu.queue,
            gpu.family,
        )
    };
    builder.sdk(rig.sdk.clone()).enabled(rig.features)
}

/// The CPU time so far of the thread with this name.
pub fn cpu_seconds(thread: &str) -> f64 {
    let stats = std::fs::read_dir("/proc/self/task")
        .unwrap()
        .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("stat")).ok());
    let ticks = |stat: String| {
        let (_, fields) = stat.split_once(&format!("({thread}) "))?;
        Some(
            fields
                .split(' ')
                .skip(11)
                .take(2)
                .map(|ticks| ticks.parse::<f64>().unwrap())
                .sum::<f64>(),
        )
    };
    stats.filter_map(ticks).sum::<f64>() / 100.0
}

pub fn resident_megabytes() -> f64 {
    let pages: f64 = std::fs::read_to_string("/proc/self/statm")
        .unwrap()
        .split(' ')
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    pages * 4096.0 / 1e6
}
