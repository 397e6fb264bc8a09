//! What recorders note down for the timeline.

/// Stands for no query and no range.
pub const NONE: u32 = u32::MAX;

/// Name and unit of each pipeline statistic, in the order that Vulkan writes them.
pub const STATISTICS: [(&str, &str); 6] = [
    ("input_vertices", "vertices"),
    ("input_primitives", "primitives"),
    ("vertex_invocations", "threads"),
    ("clipped_primitives", "primitives"),
    ("fragment_invocations", "threads"),
    ("compute_invocations", "threads"),
];

/// The timestamp queries of a boundary. It has more than one where it is an idle gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The first query.
    pub first: u32,
    /// The last query.
    pub last: u32,
}

/// One entry of a recorder's log. A range's id is the first query of its push.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// A range begins.
    Push {
        /// Its boundary.
        mark: Mark,
        /// The name runs from where the previous one ended to here.
        name_end: u32,
        /// Whether it lies in a render pass.
        in_render_pass: bool,
    },
    /// A range ends.
    Pop {
        /// The range.
        id: u32,
        /// Its queries are [`NONE`] if they ran out.
        mark: Mark,
    },
    /// The pipeline-statistics queries of the range pushed last.
    Statistics {
        /// The first query.
        first: u32,
        /// One for each view.
        count: u32,
    },
    /// What NVIDIA's range profiler calls the range pushed last.
    Label(u64),
}
