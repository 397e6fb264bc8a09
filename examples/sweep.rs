//! A benchmark sweep over two compute kernels, on any Vulkan device.
//!
//! ```sh
//! cargo run --features bench,monitor --example sweep -- \
//!     --bench-x --groups 64 256 1024 --loops 100 1000 --bench-n 30 --bench-o sweep.json
//! ```

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use nvperf::bench::{self, Bench, Options, Sweep};
use nvperf::{Request, Sdk, VulkanProfiler, vulkan};
use nvperf_scene::{Adapter, DeviceOptions, InstanceOptions};

const COPY_BYTES_PER_GROUP: u64 = 4096;
/// Past this, lavapipe cuts the shader's loop short, and the rate would be wrong.
const MAX_SOFTWARE_LOOPS: u32 = 2_000_000;

fn sweep(bench: &Bench) -> Result<Sweep, Box<dyn Error>> {
    let sdk = Sdk::load().ok();
    let needs = vulkan::instance_requirements(sdk.as_ref(), ash::vk::API_VERSION_1_3)?;
    let adapter = Adapter::new(&InstanceOptions::default().extensions(needs.extensions))?;
    let Adapter { entry, instance, physical, .. } = &adapter;
    // SAFETY: the adapter's handles belong together.
    let needs = unsafe { vulkan::device_requirements(sdk.as_ref(), entry, instance, *physical) }?;
    let options = DeviceOptions::default().timeline_semaphore(needs.features.timeline_semaphore);
    let gpu = adapter.open(&options.extensions(needs.extensions))?;

    // SAFETY: `gpu` outlives the profiler, and only this thread uses its queue.
    let builder = unsafe {
        VulkanProfiler::builder(
            &gpu.entry,
            &gpu.instance,
            gpu.physical,
            &gpu.device,
            gpu.queue,
            gpu.family,
        )
    };
    let mut profiler = builder.sdk(sdk).enabled(needs.features).build()?;
    // SAFETY: the instance is live, and of Vulkan 1.3.
    #[cfg(feature = "monitor")]
    match unsafe { nvperf::monitor::Monitor::builder().open_device(&gpu.instance, gpu.physical) } {
        Ok(monitor) => _ = profiler.set_monitor(monitor),
        Err(_) if gpu.is_software() => {}
        Err(error) => eprintln!("warning: no sensor readings: {error}"),
    }

    // SAFETY: only this thread uses the queue, and `work` outlives `measure`.
    let sweep = unsafe {
        bench.run(&mut profiler, &mut std::io::stderr(), |case| {
            let groups: u32 = case.value("--groups")?;
            let loops: u32 = case.value("--loops")?;
            if gpu.is_software() && loops > MAX_SOFTWARE_LOOPS {
                return Err(format!("this device runs at most {MAX_SOFTWARE_LOOPS} loops").into());
            }
            let work = match case.value::<String>("--kernel")?.as_str() {
                "fma" => gpu.fma(groups, loops)?,
                "copy" => gpu.copy(u64::from(groups) * COPY_BYTES_PER_GROUP)?,
                other => return Err(format!("--kernel is fma or copy, not {other:?}").into()),
            };
            case.log(format_args!("  {} threads", work.threads()));
            case.flops(2.0 * work.fma_count() as f64);
            case.bytes((work.bytes_read() + work.bytes_written()) as f64);
            if case.flag("--counters") {
                case.counters(Request::metrics([
                    "dram_read_bytes",
                    "dram_write_bytes",
                    "occupancy",
                ]));
            }
            Ok(case.measure(|commands| work.record(commands))?)
        })
    };
    Ok(sweep?)
}

fn main() -> ExitCode {
    let options = Options::new()
        .value("--groups", 256, "workgroups of 256 threads")
        .value("--loops", 1000, "multiply-adds in each thread of the fma kernel")
        .value("--kernel", "fma", "fma, or copy, which moves 4 KiB a workgroup")
        .flag("--counters", "also collects DRAM traffic and occupancy");
    let text = match options.parse(std::env::args_os()) {
        Ok(bench) => sweep(&bench).map(|sweep| sweep.to_string()),
        Err(bench::Error::Help(help)) => Ok(help + "\n"),
        Err(error) => Err(error.into()),
    };
    match text {
        Ok(text) => {
            // A reader that has seen enough, such as `head`, is no failure.
            let _ = std::io::stdout().write_all(text.as_bytes());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(error.downcast_ref().map_or(3, bench::Error::exit_status))
        }
    }
}
