//! What recorders note down for the timeline.

use std::sync::Arc;

use crate::Error;
use crate::capture::Command;

/// Stands for no query and no range.
pub(crate) const NONE: u32 = u32::MAX;

/// Queries from this one on are those of the pool for other queues.
pub(crate) const FIRST_OTHER_QUERY: u32 = 1 << 31;

/// The timestamp queries of a boundary. It has more than one where it is an idle gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub first: u32,
    pub last: u32,
}

impl Mark {
    pub const NONE: Mark = Mark { first: NONE, last: NONE };

    pub fn is_gap(self) -> bool {
        self.first != self.last
    }
}

/// One entry of a recorder's log. A range's id is the first query of its push.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    Push {
        mark: Mark,
        /// The name runs from where the previous one ended to here.
        name_end: u32,
        /// 0 outside a render pass.
        views: u8,
    },
    /// The mark is [`Mark::NONE`] if the queries ran out.
    Pop { id: u32, mark: Mark, in_render_pass: bool },
    /// The pipeline-statistics queries of the range pushed last, one for each view.
    Statistics { first: u32, count: u32 },
    /// What NVIDIA's range profiler calls the range pushed last.
    Label(u64),
    /// The range pushed last is the log's next command.
    #[cfg_attr(not(feature = "intercept"), expect(dead_code))]
    Command,
}

/// Where commands ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Queue {
    /// Queues are listed by this. The profiler's own is 0.
    pub number: u32,
    /// `None` for the profiler's own.
    pub name: Option<Arc<str>>,
    /// Whether it is known to be able to draw.
    pub graphics: bool,
    /// Whether its gaps wait for the GPU to drain, and so part draws too.
    pub drains: bool,
}

/// What one recorder did, kept as cheaply as possible.
#[derive(Default)]
pub(crate) struct Log {
    pub events: Vec<Event>,
    /// The names of its ranges, one after another.
    pub names: String,
    pub commands: Vec<Command>,
    /// The id of the range that its outermost ranges belong to.
    pub parent: Option<u32>,
    /// Its queue, if that was known while it recorded.
    pub queue: Option<Queue>,
    /// How many ranges found no room.
    pub dropped: u64,
    /// A mistake in recording it.
    pub error: Option<Error>,
}

impl Log {
    /// Empties the log, and keeps its memory.
    pub fn clear(&mut self) {
        self.events.clear();
        self.names.clear();
        self.commands.clear();
        (self.parent, self.queue, self.dropped, self.error) = (None, None, 0, None);
    }

    /// The boundaries that it recorded, in order, and whether each is inside a render pass.
    pub fn marks(&self) -> impl Iterator<Item = (Mark, bool)> {
        let marks = self.events.iter().filter_map(|event| match *event {
            Event::Push { mark, views, .. } => Some((mark, views > 0)),
            Event::Pop { mark, in_render_pass, .. } => Some((mark, in_render_pass)),
            _ => None,
        });
        marks.filter(|(mark, _)| *mark != Mark::NONE)
    }
}
