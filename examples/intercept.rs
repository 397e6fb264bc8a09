//! A capture of a renderer that pushes no ranges: its own label makes one.

use std::error::Error;

use ash::{ext, vk};
use nvperf::intercept::{self, Options, Profiler};
use nvperf::{Preset, Sdk};
use nvperf_scene::{Adapter, InstanceOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let instance = InstanceOptions::default().extensions([ext::debug_utils::NAME]);
    let gpu = Adapter::new(&instance.through(intercept::entry))?.open(&Default::default())?;
    let device = &gpu.device;
    let options = Options::default().sdk(Sdk::load().ok());
    let profiler = Profiler::new(device.handle(), options)?;

    let (work, labels) =
        (gpu.copy(16 << 20)?, ext::debug_utils::Device::new(&gpu.instance, device));
    let label = vk::DebugUtilsLabelEXT::default().label_name(c"blur");
    let render = || {
        // SAFETY: the command buffer is recording, and `work` outlives the submit.
        gpu.submit_and_wait(|commands| unsafe {
            labels.cmd_begin_debug_utils_label(commands, &label);
            work.record(commands);
            labels.cmd_end_debug_utils_label(commands);
        })
    };

    profiler.request_capture(Preset::Triage);
    let capture = loop {
        render()?;
        if let Some(capture) = profiler.poll() {
            break capture?;
        }
    };
    println!("{}", capture.summary());

    let blur = capture.range("blur").unwrap();
    println!("{}", blur.diagnosis());
    let dram = blur.value("dram_throughput").and_then(|value| value.number());
    println!("DRAM: {dram:?}");
    Ok(())
}
