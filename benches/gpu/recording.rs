//! The CPU cost of a push and a pop.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::Barrier;

use nvperf::ash::vk::{self, Handle};
use nvperf::vulkan::Recorder;
use nvperf::{Frame, Request};

use crate::common::Rig;
use crate::probes::{self, ALLOCATIONS, TIMESTAMPS};
use crate::support::{in_turn, median, report, seconds};

const PAIRS: u32 = 1000;

fn each_ns(mut pair: impl FnMut(u32)) -> f64 {
    1e9 * seconds(|| (0..PAIRS).for_each(&mut pair)) / f64::from(PAIRS)
}

fn ranges_ns(recorder: Recorder) -> f64 {
    each_ns(|_| {
        let recorder = black_box(&recorder);
        recorder.pop(recorder.push(black_box("shadow cascade")));
    })
}

/// Records twice and times the second, so that the driver's memory is warm as in a game.
fn warm<T>(
    gpu: &nvperf_scene::Gpu,
    fill: impl Fn(vk::CommandBuffer),
    record: impl FnOnce(vk::CommandBuffer) -> T,
) -> (T, vk::CommandBuffer, nvperf_scene::CommandPool) {
    let pool = gpu.command_pool().unwrap();
    let commands = pool.primary().unwrap();
    fill(commands);
    unsafe { gpu.end(commands).and_then(|()| gpu.begin(commands)) }.unwrap();
    let value = record(commands);
    unsafe { gpu.end(commands) }.unwrap();
    (value, commands, pool)
}

pub fn run(rig: &mut Rig) {
    let (gpu, sdk, device) = (rig.gpu.clone(), rig.sdk.clone().unwrap(), probes::device(rig));
    unsafe { nvperf::vulkan::load_driver(&sdk, &gpu.entry, &gpu.instance) }.unwrap();
    let markers = |commands: vk::CommandBuffer| {
        each_ns(|_| unsafe {
            let commands = commands.as_raw() as *mut _;
            bare!(
                sdk,
                NVPW_VK_Profiler_CommandBuffer_PushRange_Params {
                    commandBuffer: commands,
                    pRangeName: c"shadow cascade".as_ptr(),
                }
            );
            bare!(sdk, NVPW_VK_Profiler_CommandBuffer_PopRange_Params { commandBuffer: commands });
        })
    };
    let (idle, mut allocations) = (unsafe { rig.profiler.begin_frame() }, 0);
    let ours = || {
        counting(&mut allocations, || {
            ranges_ns(unsafe { rig.ranges.on(&idle, vk::CommandBuffer::null()) })
        })
    };
    let times = in_turn(101, ours, || warm(&gpu, |commands| _ = markers(commands), markers).0);
    report("idle push + pop, against the SDK's", times, "ns", "0.1x");
    println!("  {allocations} allocations, {} timestamps", TIMESTAMPS.get());

    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::TIMESTAMP)
        .query_count(1 << 17);
    let pool = unsafe { device.create_query_pool(&info, None) }.unwrap();
    let (all, bottom) =
        (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::BOTTOM_OF_PIPE);
    // The calls of a pair whose boundaries have `width` timestamps.
    let vulkan = |commands, width: u32| {
        let barrier = || unsafe {
            (width > 1).then(|| {
                device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[])
            })
        };
        each_ns(|pair| {
            for first in [2 * pair * width, (2 * pair + 1) * width] {
                barrier();
                (first..first + width).for_each(|query| unsafe {
                    device.cmd_write_timestamp(commands, bottom, pool, query)
                });
                barrier();
            }
        })
    };

    let ranges = rig.ranges.clone();
    for (what, request) in [("timing or live", Request::timing()), ("counter", rig.request.clone())]
    {
        let (mut ours, mut baseline, mut allocations, mut width) =
            (Vec::new(), Vec::new(), Vec::new(), 1);
        let render = |frame: &Frame| {
            let (before, mut allocated) = (Cell::new(0), 0);
            let record = |commands| {
                before.set(TIMESTAMPS.get());
                let recorder = unsafe { ranges.on(frame, commands) };
                counting(&mut allocated, || ranges_ns(recorder))
            };
            let (time, commands, _pool) = warm(&gpu, |commands| _ = vulkan(commands, 16), record);
            let timestamps = (TIMESTAMPS.get() - before.get()) as u32 / (2 * PAIRS);
            if frame.is_measured() && frame.pass().is_some() == (what == "counter") {
                width = timestamps;
                ours.push(time);
                allocations.push(allocated);
                baseline.push(
                    warm(
                        &gpu,
                        |commands| _ = vulkan(commands, 16),
                        |commands| vulkan(commands, width),
                    )
                    .0,
                );
            }
            unsafe { gpu.submit(&[commands]) }.unwrap().wait().unwrap();
        };
        unsafe {
            rig.profiler.capture(request.repeat(if what == "counter" { 9 } else { 101 }), render)
        }
        .unwrap();
        report(
            &format!("push + pop in a {what} frame, against its Vulkan calls"),
            (median(ours), median(baseline)),
            "ns",
            "1.3x",
        );
        println!(
            "  {} allocations once warm, {width} timestamps a boundary",
            allocations[2..].iter().sum::<u64>()
        );
    }

    let mut threaded = |threads: usize| {
        let mut times = Vec::new();
        let render = |frame: &Frame| {
            let start = Barrier::new(threads);
            let record = || {
                let timed =
                    |commands| (start.wait(), ranges_ns(unsafe { ranges.on(frame, commands) })).1;
                warm(&gpu, |commands| _ = vulkan(commands, 16), timed)
            };
            let recorded: Vec<_> = std::thread::scope(|scope| {
                let threads: Vec<_> = (0..threads).map(|_| scope.spawn(record)).collect();
                threads.into_iter().map(|thread| thread.join().unwrap()).collect()
            });
            times.extend(recorded.iter().filter(|_| frame.is_measured()).map(|(time, ..)| time));
            unsafe {
                gpu.submit(&recorded.iter().map(|&(_, commands, _)| commands).collect::<Vec<_>>())
            }
            .unwrap()
            .wait()
            .unwrap();
        };
        unsafe { rig.profiler.capture(Request::timing().repeat(31), render) }.unwrap();
        median(times)
    };
    report("push + pop on eight threads, against one", (threaded(8), threaded(1)), "ns", "1.5x");
    unsafe { device.destroy_query_pool(pool, None) };
}

fn counting<T>(allocations: &mut u64, work: impl FnOnce() -> T) -> T {
    let before = ALLOCATIONS.get();
    let value = work();
    *allocations += ALLOCATIONS.get() - before;
    value
}
