//! What a frame had that gets no range.

use std::sync::Arc;

use crate::capture::Skipped;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unmeasured {
    Queue,
    RecordedEarly,
    Simultaneous,
    StillRunning,
    Unmarkable,
    Unbalanced,
    OutsideTheFrame,
    /// The program has fetched this function.
    UnknownCommand(Arc<str>),
}

impl Unmeasured {
    pub fn skipped(&self) -> Skipped {
        let (name, reason) = match self {
            Self::Queue => (
                "transfer, video and protected work",
                "its queue or command buffer cannot take the profiler's commands",
            ),
            Self::RecordedEarly => {
                ("some command buffers", "they were recorded before the profiler wanted them")
            }
            Self::Simultaneous => (
                "the inside of simultaneous-use secondary command buffers",
                "they may run twice with no chance to reset a query",
            ),
            Self::StillRunning => (
                "runs of a command buffer that was still running",
                "they would overwrite its timestamps",
            ),
            Self::Unmarkable => {
                ("some labels and passes", "Vulkan allows no timestamp where they begin or end")
            }
            Self::Unbalanced => {
                ("labels that end in another frame, or never", "a range must lie within its frame")
            }
            Self::OutsideTheFrame => (
                "the program's later work",
                "a stretch holds a second from its first draw or dispatch",
            ),
            Self::UnknownCommand(name) => (
                &**name,
                "this command is newer than nvperf, so its time may be in any range; update nvperf",
            ),
        };
        Skipped { name: name.into(), reason: reason.into() }
    }
}
