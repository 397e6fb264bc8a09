//! Why a run gave no capture.

use nvperf::intercept::FrameEnd;
use nvperf_layer::folder::Folder;

use super::Arguments;
use super::launch::is_set;

pub fn of_no_capture(arguments: &Arguments, folder: &Folder) -> String {
    let statuses = folder.statuses();
    let devices = statuses.iter().flat_map(|status| &status.devices);
    let Some(busiest) = devices.max_by_key(|device| device.submits) else {
        return match statuses.is_empty() {
            true => never_loaded(),
            false => "the program made no Vulkan device that can be profiled".into(),
        };
    };
    let (submits, frames) = (busiest.submits, busiest.frames);
    let has_messages = statuses.iter().any(|status| !status.messages.is_empty());
    if has_messages {
        "see the warnings above".into()
    } else if submits == 0 {
        "the program ended before it submitted a draw or a dispatch".into()
    } else if folder.requests() == 0 {
        format!("the program ended before {}", if arguments.wait { "Enter" } else { "--after" })
    } else if arguments.frame == FrameEnd::All {
        "the program ended in a way that left no time to read its work".into()
    } else if frames == 0 || !busiest.has_settled && arguments.frame != FrameEnd::Auto {
        format!(
            "no repeating frame was found (submits with work: {submits}). Use --frame all for work \
             that runs once, or say where a frame ends with --frame wait or --frame submits:N"
        )
    } else if arguments.skip.is_some_and(|skip| skip >= frames) {
        format!("the program ended within --skip (frames: {frames})")
    } else {
        format!(
            "the program ended too soon (frames: {frames}). Let it run longer, or use --frame all"
        )
    }
}

fn never_loaded() -> String {
    let cause = "the layer was never loaded: the program made no Vulkan instance";
    match ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].into_iter().find(|name| is_set(name)) {
        Some(name) => format!(
            "{cause}, or bypassed the Vulkan loader, as some do when {name} is set. Use \
             VK_ADD_DRIVER_FILES instead"
        ),
        None => format!("{cause}, or bypassed the Vulkan loader, or cleared its environment"),
    }
}
