//! Frames of planted faults, each beside its twin, and of sound kernels.

use std::ffi::CString;
use std::time::{Duration, Instant};

use nvperf::Capture;
use nvperf::ash::{ext, vk};
use nvperf_scene::{Adapter, DeviceOptions, Fault, InstanceOptions, Sound};

const LIMIT: Duration = Duration::from_secs(45);

/// The words are the shrink, and then the works by name. It ends once a frame is captured.
pub fn play(script: &str) {
    let (shrink, names) = script.split_once(' ').unwrap();
    let (shrink, is_named) =
        (shrink.parse().unwrap(), |it: &str| names.split(' ').any(|n| n == it));
    let options = InstanceOptions::default().extensions([ext::debug_utils::NAME]);
    let gpu = Adapter::new(&options).unwrap().open(&DeviceOptions::default()).unwrap();
    let mut works = Vec::new();
    for &fault in Fault::ALL.iter().filter(|it| is_named(&format!("{it:?}"))) {
        let names = ["", " fixed"].map(|suffix| format!("{fault:?}{suffix}"));
        works.extend(names.into_iter().zip(gpu.plant(fault, shrink).unwrap()));
    }
    for &kernel in Sound::ALL.iter().filter(|it| is_named(&format!("{it:?}"))) {
        works.push((format!("{kernel:?}"), gpu.sound(kernel, shrink).unwrap()));
    }
    let (labels, began) =
        (ext::debug_utils::Device::new(&gpu.instance, &gpu.device), Instant::now());
    let has_a_frame = || Capture::load("capture.json").is_ok_and(|it| !it.rhythm.is_stretch);
    while !has_a_frame() && began.elapsed() < LIMIT {
        for (name, work) in &works {
            let name = CString::new(name.as_str()).unwrap();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            work.run(
                |commands| unsafe { labels.cmd_begin_debug_utils_label(commands, &label) },
                |commands, ()| unsafe { labels.cmd_end_debug_utils_label(commands) },
            )
            .unwrap();
        }
    }
}
