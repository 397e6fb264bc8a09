//! A program to try `nvperf run` on: frames of one shader that reads a field of each struct.

use std::time::{Duration, Instant};

use ash::{ext, vk};
use nvperf_scene::{Adapter, Fault, InstanceOptions};

const FRAMES: u32 = 300;
/// Past its frames, it runs until so much time has gone by.
const LEAST_TIME: Duration = Duration::from_secs(1);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = InstanceOptions::default().extensions([ext::debug_utils::NAME]);
    let gpu = Adapter::new(&options)?.open(&Default::default())?;
    let [work, _] = gpu.plant(Fault::StructField, if gpu.is_software() { 256 } else { 1 })?;
    let labels = ext::debug_utils::Device::new(&gpu.instance, &gpu.device);
    let label = vk::DebugUtilsLabelEXT::default().label_name(c"blur");
    let began = Instant::now();
    for _ in (0..).take_while(|&frame| frame < FRAMES || began.elapsed() < LEAST_TIME) {
        work.run(
            // SAFETY: the command buffer is recording.
            |commands| unsafe { labels.cmd_begin_debug_utils_label(commands, &label) },
            // SAFETY: likewise, and the label is open.
            |commands, ()| unsafe { labels.cmd_end_debug_utils_label(commands) },
        )?;
    }
    Ok(())
}
