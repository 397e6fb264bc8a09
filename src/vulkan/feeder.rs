//! What a profiler shares with its `Ranges`, frames and reusables.

use std::sync::Arc;

use super::labels::DebugLabels;
use super::repeating::Repeating;
use crate::gpu::Gpu;

pub(super) struct Feeder {
    pub gpu: Arc<Gpu>,
    pub labels: Option<DebugLabels>,
    pub repeating: Repeating,
}
