//! How a measured frame is to be marked, and the queries that its pushed ranges get.

use std::sync::Arc;

use super::allocator::{QueryAllocator, Supply};
use super::boundary::{PROBES, SPLITS};
use super::device::Gpu;
use super::filler::Fill;
use super::owned::Event;
use super::query_pool::{Page, statistic_flags};
use super::queue::Queue;
use crate::capture::MAX_DEPTH;
use crate::metrics::Stages;
use crate::{Result, Sdk};

/// How to mark a boundary. The default is one timestamp.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "intercept"), allow(dead_code))]
pub(crate) struct Instrumentation {
    /// How many more timestamps make an idle gap that outlasts a sampling interval.
    pub gap_timestamps: u32,
    /// Whether intercepted render passes get a timestamp at each change of pipeline.
    pub splits_passes: bool,
    /// Whether intercepted pipelines give way to their probed twins.
    pub has_probes: bool,
    /// The library whose range markers to record.
    pub native: Option<Sdk>,
    /// The pipeline statistics that leaves get.
    pub statistics: Option<Stages>,
}

#[cfg_attr(not(feature = "intercept"), allow(dead_code))]
impl Instrumentation {
    /// What intercepted command buffers are to be recorded with.
    pub fn gap(&self) -> u32 {
        match self {
            Self { splits_passes: true, .. } => SPLITS,
            Self { has_probes: true, .. } => PROBES,
            _ => self.gap_timestamps,
        }
    }
}

/// What to prepare a slot for.
#[derive(Clone, Default)]
pub(crate) struct SlotSpec {
    pub instrumentation: Instrumentation,
    /// How many pushed ranges it has queries for.
    pub max_ranges: u32,
    /// How many timestamps keep the GPU idle before the frame. They show what one takes, and give
    /// the sampler time to start.
    pub lead_in_timestamps: u32,
    /// Whether the worker is to learn when the GPU reaches them.
    pub signals_lead_in: bool,
    /// Whether to get queries for other queues ready for the next frame, even if this one has no
    /// range on any.
    pub expects_other_queues: bool,
    /// Whether to let the frame overlap the one before it, as it would with no profiler.
    pub live: bool,
    /// Work of the profiler's own to run in it, in place of the program's.
    pub fill: Option<Fill>,
}

/// What a frame's command buffers refer to, if the renderer pushes its ranges.
#[derive(Clone)]
pub(crate) struct FrameQueries {
    pub instrumentation: Instrumentation,
    pub main: Supply,
    /// With none, the ranges of other queues are listed and not measured.
    pub other: Supply,
    /// The profiler's own queue has set it, if there are gaps.
    pub event: Option<Event>,
    pub statistics: Option<Arc<Page>>,
}

impl FrameQueries {
    pub(super) fn new(
        queries: &QueryAllocator,
        queue: &Queue,
        SlotSpec { instrumentation, max_ranges, .. }: &SlotSpec,
        event: Option<Event>,
    ) -> Result<Self> {
        let other = queries.clean_page().map(|page| Supply::Page { push_limit: page.len, page });
        let (push_limit, len) =
            query_limits(&queue.gpu, instrumentation.gap_timestamps, *max_ranges);
        let flags = instrumentation.statistics.map(|it| statistic_flags(queue.flags(), it));
        let statistics = flags.filter(|flags| !flags.is_empty());
        let statistics = statistics.map(|flags| queries.page(queue.gpu.facts.max_ranges, flags));
        Ok(Self {
            instrumentation: instrumentation.clone(),
            main: Supply::Page { page: queries.page(len, <_>::default())?, push_limit },
            other: other.unwrap_or(Supply::None),
            event,
            statistics: statistics.transpose()?,
        })
    }

    /// Those that the frame must reset first.
    pub(super) fn pages(&self) -> impl Iterator<Item = &Arc<Page>> {
        let main = if let Supply::Page { page, .. } = &self.main { Some(page) } else { None };
        main.into_iter().chain(&self.statistics)
    }
}

/// The limit of pushes, and of all queries.
pub(super) fn query_limits(gpu: &Gpu, gap: u32, max_ranges: u32) -> (u32, u32) {
    // Blocks can waste as many queries as they use; gaps take theirs one at a time.
    let boundary = (gap + 1).max(2) << u32::from(gpu.facts.has_lazy_timestamps());
    let pushes = 2 * max_ranges * boundary + 32;
    (pushes, pushes + max_ranges.min(MAX_DEPTH as u32) * boundary)
}
