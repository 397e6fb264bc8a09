//! The monitor, sweeps and occupancy, against what an NVIDIA GPU says by other routes.

mod common;

use std::process::Command;
use std::time::{Duration, Instant};

use ash::vk;
use nvperf::Request;
use nvperf::bench::Options;
use nvperf::monitor::{GpuEvent, Monitor, PciAddress, Sensor};
use nvperf::occupancy::{ComputeCapability, Resource, Shader};
use nvperf_scene::DeviceOptions;

use common::Rig;

fn rig() -> Rig {
    let mut rig = Rig::nvidia(DeviceOptions::default().pipeline_executable_properties(true));
    // SAFETY: the instance is live, and of Vulkan 1.3.
    match unsafe { Monitor::builder().open_device(&rig.gpu.instance, rig.gpu.physical) } {
        Ok(monitor) => _ = rig.profiler.set_monitor(monitor),
        Err(error) => println!("no monitor: {error}"),
    }
    rig
}

/// Prints both numbers, and says whether they are within a share of each other.
fn close(what: &str, ours: Option<f64>, theirs: Option<f64>, share: f64) -> bool {
    let agree = match (ours, theirs) {
        (Some(ours), Some(theirs)) => (ours - theirs).abs() <= share * theirs,
        _ => false,
    };
    println!("{what}: {ours:.2?} against {theirs:.2?}{}", if agree { "" } else { " DIFFERS" });
    agree
}

/// Temperature, graphics clock, memory clock, power and fan; `None` for `[N/A]`.
fn nvidia_smi(address: PciAddress) -> Vec<Option<f64>> {
    let query = "--query-gpu=temperature.gpu,clocks.gr,clocks.mem,power.draw,fan.speed";
    let mut command = Command::new("nvidia-smi");
    let output =
        command.args([query, "--format=csv,noheader,nounits", "-i", &address.to_string()]).output();
    let text = String::from_utf8(output.expect("nvidia-smi").stdout).unwrap();
    print!("nvidia-smi: {text}");
    text.split(',').map(|cell| cell.trim().parse().ok()).collect()
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_monitor_agrees_with_nvidia_smi_under_load() {
    let rig = Rig::nvidia(DeviceOptions::default());
    let gpu = &rig.gpu;
    // SAFETY: the instance is live, and of Vulkan 1.3.
    let address = unsafe { PciAddress::of_device(&gpu.instance, gpu.physical) }.unwrap();
    println!("{} at {address}", gpu.name());
    let monitor = Monitor::builder().open(address).unwrap();
    let idle = monitor.start().stop().unwrap();

    let (work, pool) = (gpu.fma(65536, 16000).unwrap(), gpu.command_pool().unwrap());
    let commands = pool.primary().unwrap();
    // SAFETY: the work and the pool outlive every fence, and the fence outlives its window.
    let (readings, rows, until_fence) = unsafe {
        (0..8).for_each(|_| work.record(commands));
        gpu.end(commands).unwrap();
        let load = || gpu.submit(&[commands]).unwrap();
        // nvidia-smi's power is a mean over the last second.
        let began = Instant::now();
        while began.elapsed() < Duration::from_secs(3) {
            load().wait().unwrap();
        }
        let window = monitor.start();
        let smi = std::thread::spawn(move || {
            let pause = || std::thread::sleep(Duration::from_millis(300));
            (0..5).map(|_| (pause(), nvidia_smi(address)).1).collect::<Vec<_>>()
        });
        while !smi.is_finished() {
            load().wait().unwrap();
        }
        let readings = window.stop().unwrap();
        let fence = load();
        let window = monitor.until(GpuEvent::fence(&gpu.device, fence.handle()));
        (readings, smi.join().unwrap(), window.wait(Duration::from_secs(10)).unwrap())
    };
    println!("idle:\n{idle}\nunder load:\n{readings}\n{:?}", readings.throttling);
    println!("until a fence: {} samples in {} ns", until_fence.samples, until_fence.duration_ns);

    let theirs = |column: usize| {
        let numbers: Option<Vec<f64>> = rows.iter().map(|row| *row.get(column)?).collect();
        numbers.map(|numbers| numbers.iter().sum::<f64>() / numbers.len() as f64)
    };
    let ours = |sensor| readings.get(sensor).map(|summary| summary.mean);
    let checks = [
        close("temperature", ours(Sensor::EdgeTemperature), theirs(0), 0.05),
        close("graphics clock", ours(Sensor::GraphicsClock), theirs(1), 0.03),
        close("memory clock", ours(Sensor::MemoryClock), theirs(2), 0.01),
        close("power", ours(Sensor::Power), theirs(3), 0.10),
        ours(Sensor::FanDuty).is_some() == theirs(4).is_some(),
        readings.throttling.is_some() && readings.samples > 20,
    ];
    assert_eq!(checks, [true; 6]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_copy_sweeps_bandwidth_agrees_with_the_dram_counters() {
    let mut rig = rig();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("copy.json");
    let line = "copy --bench-x --mib 4 64 1024 --bench-n 30 --bench-std --bench-o".split(' ');
    let bench = Options::new().parse(line.chain(file.to_str())).unwrap();
    // SAFETY: only this thread uses the queue, and `work` outlives `measure`.
    let sweep = unsafe {
        bench.run(&mut rig.profiler, &mut std::io::stdout(), |case| {
            let work = rig.gpu.copy(case.value::<u64>("--mib")? << 20)?;
            case.bytes((work.bytes_read() + work.bytes_written()) as f64);
            case.counters(Request::metrics([
                "dram_read_bytes",
                "dram_write_bytes",
                "dram_bandwidth",
            ]));
            Ok(case.measure(|commands| work.record(commands))?)
        })
    };
    let sweep = sweep.unwrap_or_else(|error| panic!("{error}"));
    println!("{sweep:200}\n{:?}", sweep.gpu);

    let case = &sweep.cases()[2];
    let counter = |name| case.counter(name)?.number();
    let moved = counter("dram_read_bytes").zip(counter("dram_write_bytes")).map(|(r, w)| r + w);
    let timed = case.gigabytes_per_second.map(|rate| rate.median);
    let checks = [
        close("GB/s", timed, counter("dram_bandwidth").map(|rate| rate / 1e9), 0.10),
        close("bytes", Some(2_f64.powi(31)), moved, 0.10),
        case.readings.as_ref().is_some_and(|it| it.get(Sensor::GraphicsClock).is_some()),
        nvperf::bench::Sweep::load(&file).unwrap() == sweep,
    ];
    assert_eq!(checks, [true; 4]);
}

const THREADS: u32 = 128;

/// Keeps `live` numbers in registers through a loop whose length the compiler cannot know.
fn register_hungry(live: u32) -> String {
    let each = |line: &dyn Fn(u32) -> String| (0..live).map(line).collect::<String>();
    format!(
        "@group(0) @binding(0) var<storage, read> rounds: u32;
         @group(0) @binding(1) var<storage, read_write> sink: f32;
         var<workgroup> tile: vec4<f32>;
         @compute @workgroup_size({THREADS})
         fn main(@builtin(local_invocation_index) thread: u32) {{
             if thread == 0u {{ tile = vec4(1e-4, 2e-4, 3e-4, 4e-4); }}
             workgroupBarrier();
             let seed = tile[thread % 4u] * f32(thread);
             {}
             for (var round = 0u; round < rounds; round++) {{ {} }}
             var sum = 0.0;
             {}
             if sum > 1e9 {{ sink = sum; }}
         }}",
        each(&|n| format!("var x{n} = seed + {n}e-3;")),
        each(&|n| format!("x{n} = fma(x{n}, x{}, -0.25);", (n + 7) % live)),
        each(&|n| format!("sum += x{n};")),
    )
}

#[test]
fn the_register_hungry_shader_is_valid() {
    let rig = Rig::lavapipe(DeviceOptions::default());
    let gpu = &rig.gpu;
    let buffers = [&gpu.buffer(4, 2).unwrap(), &gpu.buffer(4, 0).unwrap()];
    // SAFETY: the shader is written for these buffers, and the kernel outlives the wait.
    unsafe {
        let kernel = gpu.kernel(&register_hungry(48), &buffers, <_>::default()).unwrap();
        gpu.submit_and_wait(|commands| kernel.dispatch(commands, [1, 1, 1])).unwrap();
    }
    gpu.messages.assert_none();
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_register_limited_shader_achieves_its_computed_occupancy() {
    const ACHIEVED: &str = "sm__warps_active.avg.pct_of_peak_sustained_active";
    let mut rig = rig();
    let (gpu, ranges) = (&rig.gpu, rig.profiler.ranges());
    let buffers = [&gpu.buffer(4, 200).unwrap(), &gpu.buffer(4, 0).unwrap()];
    // SAFETY: each shader is written for these buffers, and its kernel outlives every wait.
    let (kernels, capture) = unsafe {
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        let kernels = [48, 80, 144].map(|live| {
            let kernel = gpu.kernel(&register_hungry(live), &buffers, flags).unwrap();
            let shader =
                Shader::from_pipeline(&gpu.instance, &gpu.device, kernel.pipeline(), THREADS);
            println!("{live} live numbers: {shader:?}");
            (format!("{live} live"), kernel, shader.unwrap())
        });
        let capture = rig.profiler.capture(Request::metrics([ACHIEVED, "occupancy"]), |frame| {
            let submitted = gpu.submit_and_wait(|commands| {
                let recorder = ranges.on(frame, commands);
                for (name, kernel, _) in &kernels {
                    gpu.barrier(commands);
                    let _range = recorder.scope(name);
                    kernel.dispatch(commands, [65535, 1, 1]);
                }
            });
            submitted.unwrap();
        });
        (kernels, capture)
    };
    let mut capture = capture.unwrap_or_else(|failure| panic!("{failure}"));

    let capability = ComputeCapability::of_chip(capture.device.chip.as_deref().unwrap()).unwrap();
    let checks = kernels.each_ref().map(|(name, _, shader)| {
        let computed = shader.occupancy(capability).unwrap();
        capture.set_theoretical_occupancy(name, &computed);
        let achieved = capture.range(name).and_then(|range| range.value(ACHIEVED)?.number());
        close(name, achieved, Some(computed.percent()), 0.10)
            && computed.limited_by() == [Resource::Registers]
            && shader.shared_bytes >= 16
    });
    println!("{capture}");
    assert_eq!((checks, capture.readings.is_some()), ([true; 3], true));
}
