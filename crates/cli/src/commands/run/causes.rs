//! Why a run gave no capture, or no frame.

use std::io::Read;
use std::path::Path;

use nvperf_layer::folder::{Folder, Settings, Status};
use nvperf_scene::Adapter;

use super::Arguments;
use super::launch::is_set;

/// How a 32-bit Linux program begins.
const ELF_32: &[u8; 5] = b"\x7fELF\x01";

pub fn of_no_capture(arguments: &Arguments, settings: &Settings, folder: &Folder) -> String {
    let statuses = folder.statuses();
    let devices = statuses.iter().flat_map(|status| &status.devices);
    let Some(busiest) = devices.max_by_key(|device| device.submits) else {
        return match statuses.iter().find_map(|status| status.refusal.as_ref()) {
            Some(refusal) => format!("the program's {refusal}"),
            None if statuses.is_empty() => never_loaded(arguments),
            None => "the program made a Vulkan instance, but no device that can be profiled".into(),
        };
    };
    let (submits, frames) = (busiest.submits, busiest.frames);
    let has_messages = statuses.iter().any(|status| !status.messages.is_empty());
    if has_messages {
        "see the warnings above".into()
    } else if folder.requests() == 0 {
        format!("the program ended before {}", if arguments.wait { "Enter" } else { "--after" })
    } else if submits == 0 && busiest.has_ended {
        "the program ended before it submitted a draw or a dispatch".into()
    } else if arguments.skip.is_some_and(|skip| skip >= frames) {
        format!("the program ended within --skip (frames: {frames})")
    } else if arguments.live {
        format!(
            "live mode found no repeating frame (submits with work: {submits}). Drop --live, or say \
             where a frame ends with --frame wait or --frame submits:N"
        )
    } else if settings.needs_a_frame {
        format!(
            "the baseline is of a frame, and the program ended before one could be measured (frames: {frames})"
        )
    } else if !settings.holds {
        "the program ended too soon for --preset time, which does not hold it. Drop that".into()
    } else if arguments.skip.is_some() || arguments.after.is_some() || arguments.wait {
        "the program did too little after the capture was to begin. Begin earlier".into()
    } else {
        "the program ended before a draw or a dispatch could be read: it ran none, or ended by a \
         signal or `_exit` within a second of the first"
            .into()
    }
}

pub fn of_no_frame(statuses: &[Status], process: u32) -> String {
    let devices = statuses.iter().filter(|it| it.process == process).flat_map(|it| &it.devices);
    match devices.map(|device| device.frames).max().unwrap_or(0) {
        0 => "no repeating frame was found, so this is a stretch of the program from its first draw \
              or dispatch. If it has frames, say where one ends with --frame wait or --frame submits:N"
            .into(),
        frames => format!(
            "no frame could be measured (frames: {frames}), so this is a stretch of the program from \
             its first draw or dispatch"
        ),
    }
}

fn never_loaded(arguments: &Arguments) -> String {
    let program = Path::new(&arguments.command[0]);
    let is_flatpak = arguments.command.iter().any(|it| Path::new(it).ends_with("flatpak"));
    let mut start = [0; ELF_32.len()];
    // A pipe or a terminal is not ours to read.
    _ = program.is_file().then(|| std::fs::File::open(program)?.read_exact(&mut start));
    let drivers = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].into_iter().find(|name| is_set(name));
    let unless = "the program made no Vulkan instance, or the loader refused it one, or it bypassed the loader";
    // The loader finds that it has no driver before it calls any layer.
    let refusal = Adapter::new(&<_>::default()).err();
    let cause = match (refusal, drivers) {
        _ if start == *ELF_32 => {
            "the program is a 32-bit one, and only 64-bit ones can load it".into()
        }
        _ if is_flatpak => "a Flatpak's sandbox hides it. Run a build that is no Flatpak".into(),
        (Some(error), _) => format!("Vulkan does not work here: {error}"),
        (_, Some(name)) => {
            format!("{unless}, as some do when {name} is set. Use VK_ADD_DRIVER_FILES instead")
        }
        _ if cfg!(windows) => format!(
            "{unless}, or ran as administrator, for whom the loader ignores the layer's path"
        ),
        _ => format!("{unless}, or cleared its environment, or is 32-bit, sandboxed or setuid"),
    };
    format!("the layer was never loaded: {cause}")
}
