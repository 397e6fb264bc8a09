//! What a profiler shares with its `Ranges`, frames and reusables.

use std::sync::{Arc, Mutex};

use super::labels::DebugLabels;
use super::repeating::Repeating;
use crate::gpu::{Gpu, OtherQueue};

/// Which of a feeder's queues stands for any that was not added.
pub(super) const UNKNOWN_QUEUE: usize = 0;

pub(super) struct Feeder {
    pub gpu: Arc<Gpu>,
    pub labels: Option<DebugLabels>,
    pub repeating: Repeating,
    /// The queues beside the profiler's own; none after a shutdown.
    pub queues: Mutex<Vec<Arc<OtherQueue>>>,
}
