//! The token for one frame.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::backend::{Purpose, Slot};
use super::link::Link;

/// Which of a capture's counter frames this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// Counted from 1.
    pub number: u32,
    /// How many there are.
    pub of: u32,
}

/// A slot's use for one frame.
pub(super) struct Turn {
    pub slot: Box<dyn Slot>,
    pub purpose: Purpose,
    /// The frame is a pass of the range profiler.
    pub native: bool,
    pub has_lead_in: bool,
    /// Which of the worker's offers this is.
    pub ticket: u64,
    pub number: u64,
    pub began: Instant,
    /// The frame was dropped instead of ended.
    pub abandoned: bool,
}

/// One frame, from `VulkanProfiler::begin_frame` to `end_frame`. Share it with every thread that
/// records.
///
/// Dropping it skips the frame; submit none of its command buffers after that.
/// It displays as a line for an overlay, such as `pass 2 of 3: hold the scene still`.
#[derive(Default)]
#[must_use = "give the frame to `end_frame` after its last submit"]
pub struct Frame {
    pub(super) measured: Option<(Turn, Arc<Link>)>,
    pub(super) capturing: bool,
}

/// The slot that a measured frame records into.
#[inline]
pub fn slot_of(frame: &Frame) -> Option<&dyn Slot> {
    frame.measured.as_ref().map(|(turn, _)| &*turn.slot)
}

impl Frame {
    fn purpose(&self) -> Option<Purpose> {
        self.measured.as_ref().map(|(turn, _)| turn.purpose)
    }

    /// Whether this frame's ranges are measured.
    pub fn is_measured(&self) -> bool {
        self.measured.is_some()
    }

    /// Whether a capture is under way. It measures several frames, with others between them, and
    /// they should all do the same work: pause the camera and the animation while this is true.
    pub fn hold_still(&self) -> bool {
        self.capturing
    }

    /// Which counter frame of a capture this is, if it is one.
    pub fn pass(&self) -> Option<Pass> {
        match self.purpose() {
            Some(Purpose::Counters(pass)) => Some(pass),
            _ => None,
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.purpose() {
            Some(Purpose::Counters(Pass { number, of })) => {
                write!(f, "pass {number} of {of}: hold the scene still")
            }
            _ if self.capturing => f.write_str("capturing: hold the scene still"),
            Some(_) => f.write_str("live"),
            None => f.write_str("idle"),
        }
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({self})")
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        // Only the profiler's own calls may use the queue, so the next one closes the frame.
        if let Some((mut turn, link)) = self.measured.take() {
            turn.abandoned = true;
            link.update(|state| state.abandoned.push(turn));
        }
    }
}
