//! The switches that make known programs label their work.

use nvperf::{Capture, Range};

/// These cost nothing to speak of, so every program gets them.
pub const HARMLESS: [(&str, &str); 1] = [("GGML_VK_DEBUG_MARKERS", "1")];
/// These slow their engine down, so they are for the user to set. The names are those given to Vulkan.
const OTHERS: [(&str, &str, &str); 3] = [
    // With `1`, Python's wgpu looks for a debug build of its library, and stops.
    ("wgpu", "WGPU_DEBUG", "on"),
    ("DXVK", "DXVK_DEBUG", "markers"),
    ("vkd3d", "VKD3D_CONFIG", "debug_utils"),
];

/// For a capture in which the program named nothing.
pub fn advice(engine: &str, capture: &Capture) -> Option<String> {
    let (name, variable, value) = OTHERS.iter().find(|(name, ..)| engine.starts_with(name))?;
    let is_set = std::env::var(variable).is_ok_and(|it| it.contains(value) || it == "1");
    let is_ours = |range: Range<'_>| {
        let is_command = range.command().is_some()
            && range.pipelines().next().is_none_or(|it| it.name == range.name());
        is_command
            || ["render pass ", "command buffer"].iter().any(|it| range.name().starts_with(it))
    };
    // Source files come with the same switch, so there the program has no labels to give.
    let mut shaders = capture.pipelines().into_iter().flat_map(|it| &it.shaders);
    let is_set = is_set || *name == "wgpu" && shaders.any(|it| it.source_file.is_some());
    let in_code = if *name == "wgpu" { ", or give its instance the flag Debug" } else { "" };
    (!is_set && capture.ranges().all(is_ours))
        .then(|| format!("{name} labels its work if you run it with {variable}={value}{in_code}"))
}
