//! A slot, lent to the render thread for one frame.

use std::time::Instant;

use super::job::Job;
use crate::gpu::Slot;

/// Which of a capture's counter frames this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// Counted from 1.
    pub number: u32,
    /// How many there are.
    pub of: u32,
}

pub(super) struct FrameLease {
    pub slot: Box<Slot>,
    pub job: Job,
    /// Set in a capture's counter frames.
    pub pass: Option<Pass>,
    /// Which of the worker's offers this is.
    pub ticket: u64,
    /// Which of the renderer's frames took it, and when.
    pub number: u64,
    pub began: Instant,
    /// The frame was dropped instead of ended.
    pub abandoned: bool,
}
