//! What a frame had that gets no range.

use std::ops::BitOrAssign;

use crate::capture::Skipped;

/// A set of kinds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Unmeasured(u8);

const KINDS: [(&str, &str); 8] = [
    (
        "transfer, video and protected work",
        "its queue or command buffer cannot take the profiler's commands",
    ),
    ("some command buffers", "they were recorded before the profiler wanted them"),
    (
        "the inside of simultaneous-use secondary command buffers",
        "they may run twice with no chance to reset a query",
    ),
    ("a command buffer's earlier runs in one submit", "the last run overwrites their timestamps"),
    ("some labels and passes", "Vulkan allows no timestamp where they begin or end"),
    ("labels that end in another frame, or never", "a range must lie within its frame"),
    ("some ranges", "the profiler ran out of queries"),
    ("the work more than a second after the first draw or dispatch", "one frame holds no more"),
];

impl Unmeasured {
    pub const QUEUE: Self = Self(1);
    pub const RECORDED_EARLY: Self = Self(1 << 1);
    pub const SIMULTANEOUS: Self = Self(1 << 2);
    pub const REPEATED: Self = Self(1 << 3);
    pub const UNMARKABLE: Self = Self(1 << 4);
    pub const UNBALANCED: Self = Self(1 << 5);
    pub const NO_QUERIES: Self = Self(1 << 6);
    pub const OUTSIDE_THE_FRAME: Self = Self(1 << 7);

    pub fn has(self, kind: Self) -> bool {
        self.0 & kind.0 != 0
    }

    pub fn list(self) -> impl Iterator<Item = Skipped> {
        let kinds = KINDS.into_iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1);
        kinds.map(|(_, (name, reason))| Skipped { name: name.into(), reason: reason.into() })
    }
}

impl BitOrAssign for Unmeasured {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
