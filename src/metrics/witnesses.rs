//! Counters that show whether a sample holds anything but a range's own work.
//!
//! | reason | witness | chips |
//! |---|---|---|
//! | another process or graphics queue ran | context switches | Ada on |
//! | a compute queue ran beside it | dispatches of compute queues | all |
//! | a copy engine ran beside it | the copy engines' cycles; on Hopper, L2's traffic with the hub | all |
//! | a graphics queue ran beside it (for a range of a compute queue) | its dispatches, and vertex and pixel warps. In a program with no graphics queue, the compute queue's own dispatches count as that queue's would, so only the warps tell. | all |
//!
//! A copy leaves the SMs' counts exact, and a time too if it ran for under 5% of that. The
//! program's own copy commands are its work.
//!
//! Hopper has no counter for the engine that a Vulkan transfer queue uses. Its copies show only in
//! samples that hold no timestamp, so a frame needs some ranges longer than two intervals, and a
//! copy under 20 us is missed.

use super::{MetricRequest, MetricSet};
use crate::capture::Reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Witness {
    ContextSwitch,
    /// Dispatches of a compute queue.
    AsyncCompute,
    /// Any of them.
    CopyEngine,
    /// The only one that some chips show. CUDA's uploads use it; a Vulkan transfer queue does not.
    FirstCopyEngine,
    /// What L2 gets from outside the SMs: from copy engines, but from timestamps too.
    HubTraffic,
    /// The engine that graphics and compute queues copy with, which explains such traffic.
    OwnCopy,
    /// Dispatches and copies of a graphics queue.
    SyncCompute,
    VertexWarps,
    PixelWarps,
    /// Anything on the SMs. It counts only where nothing should run.
    Activity,
    /// Shows whether two frames did the same work.
    Instructions,
    /// How fast the GPU ran, in hertz.
    SmClock,
    MemoryClock,
}

impl Witness {
    /// Those that can disturb a range of a graphics queue, or of a compute queue.
    pub fn of_other_work(graphics: bool) -> &'static [Witness] {
        use Witness::*;
        match graphics {
            true => &[ContextSwitch, AsyncCompute, CopyEngine, FirstCopyEngine, HubTraffic],
            false => &[
                ContextSwitch,
                SyncCompute,
                VertexWarps,
                PixelWarps,
                CopyEngine,
                FirstCopyEngine,
                HubTraffic,
            ],
        }
    }

    pub fn reason(self) -> Reason {
        match self {
            Witness::ContextSwitch => Reason::ContextSwitch,
            Witness::AsyncCompute => Reason::AsyncCompute,
            Witness::CopyEngine
            | Witness::FirstCopyEngine
            | Witness::HubTraffic
            | Witness::OwnCopy => Reason::CopyEngine,
            Witness::SyncCompute | Witness::VertexWarps | Witness::PixelWarps => {
                Reason::GraphicsWork
            }
            Witness::Activity => Reason::WorkInGap,
            Witness::Instructions => Reason::WorkChanged,
            Witness::SmClock | Witness::MemoryClock => Reason::LowClock,
        }
    }

    /// The witness that makes this one needless.
    pub(super) fn stands_in_for(self) -> Option<Witness> {
        matches!(self, Witness::FirstCopyEngine | Witness::HubTraffic)
            .then_some(Witness::CopyEngine)
    }

    /// NVIDIA's names. The first that the chip has and the sampler can schedule is used.
    pub(super) fn candidates(self) -> &'static [&'static str] {
        match self {
            Witness::ContextSwitch => &["gpu__gr_cycles_active_cmd_ctxsw.sum"],
            Witness::AsyncCompute => &["gr__compute_cycles_active_queue_async.sum"],
            Witness::CopyEngine => &[
                "gpu__engine_cycles_active_any_asyncce.sum",
                "gpu__scheduler_engine_asyncce_cycles_active.sum",
            ],
            Witness::FirstCopyEngine => &["gpu__scheduler_engine_asyncce0_cycles_active.sum"],
            Witness::HubTraffic => &[
                "LTS.TriageCompute.lts__t_sector_throughput_srcnode_hub.avg.pct_of_peak_sustained_elapsed",
            ],
            Witness::OwnCopy => &["gpu__engine_cycles_active_any_syncce.sum"],
            Witness::SyncCompute => &["gr__compute_cycles_active_queue_sync.sum"],
            Witness::VertexWarps => &["tpc__warps_active_shader_vtg_realtime.sum"],
            Witness::PixelWarps => &["tpc__warps_active_shader_ps_realtime.sum"],
            Witness::Activity => &["sm__cycles_active.avg.pct_of_peak_sustained_elapsed"],
            Witness::SmClock => &["sm__cycles_elapsed.avg.per_second"],
            Witness::MemoryClock => &["dram__cycles_elapsed.avg.per_second"],
            Witness::Instructions => &["sm__inst_executed_realtime.sum", "sm__inst_executed.sum"],
        }
    }
}

/// The witnesses of one pass.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    pub witnesses: Vec<Witness>,
    /// One for each witness.
    pub metrics: MetricSet,
    no_graphics_queue: bool,
}

impl Watch {
    pub(super) fn new<'a>(
        witnesses: impl Iterator<Item = &'a (Witness, MetricRequest)> + Clone,
        no_graphics_queue: bool,
    ) -> Self {
        Self {
            no_graphics_queue,
            witnesses: witnesses.clone().map(|(witness, _)| *witness).collect(),
            metrics: witnesses.map(|(_, metric)| metric).collect(),
        }
    }

    /// The kinds of other work that could disturb a range of such a queue unseen.
    /// A single frame is planned unseen, and may turn out to have a graphics queue after all.
    pub fn blind_spots(
        &self,
        graphics: bool,
        has_graphics_queue: bool,
    ) -> impl Iterator<Item = Reason> {
        let is_seen = move |witness: Witness| {
            self.witnesses.contains(&witness)
                || self.no_graphics_queue
                    && !has_graphics_queue
                    && witness.reason() == Reason::GraphicsWork
                || witness == Witness::CopyEngine && self.witnesses.contains(&Witness::HubTraffic)
        };
        let needed =
            Witness::of_other_work(graphics).iter().filter(|it| it.stands_in_for().is_none());
        needed.filter(move |&&witness| !is_seen(witness)).map(|witness| witness.reason())
    }
}
