//! Keeping the GPU's clock up during a capture: when to run work of our own, and how much.
//!
//! An H100 raises its clock within 0.3 s of steady work, and lowers it 1.6 s after the last such.
//! Short bursts do not put that off, so each warm-up is a whole one.
//!
//! A frame that would begin too long after one gets another, and one whose ranges began too late
//! is taken again. So are the ranges of a frame whose clock was 10% under the highest. The first
//! submits show the speed that the program had by itself.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Result;
use crate::capture::{ClockRates, STEADY_CLOCK};
use crate::gpu::{Fill, Filler, Queue};
use crate::timeline::Timeline;

const STEADY_NS: f64 = 400e6;
/// Other processes, and a reset of a hung GPU, wait for no longer than one submit.
const SUBMIT_NS: f64 = 4e6;
/// In case the driver drops the work after all.
const MOST_SUBMITS: f64 = 128.0;
/// For how long after a warm-up a frame may begin, and its ranges.
const OFFER_LIMIT: Duration = Duration::from_millis(1200);
const HOLD_NS: u64 = 1_500_000_000;
/// A frame with this much work shows by its counters whether the clock rose in it.
const HEAVY_NS: u64 = 200_000_000;
/// A warm-up in which the clock rose ends early, and takes another.
const MOST_FILLS: u32 = 2;
/// After so many warm-ups in a row that no frame followed in time, any frame will do.
const MOST_IN_VAIN: u32 = 2;

/// Of one device.
#[derive(Default)]
pub(super) struct Warmth {
    filler: Option<Arc<Filler>>,
    /// When the last warm-up ended: here, and on the GPU's clock.
    ended: Option<(Instant, u64)>,
    job: JobWarmth,
}

#[derive(Default)]
struct JobWarmth {
    is_wanted: bool,
    /// `unit_ns` is good enough to size a fill by.
    is_gauged: bool,
    /// Of the warm-up in progress.
    fills: u32,
    /// What a unit of the filler took before the first warm-up, and the least since.
    own_unit_ns: Option<f64>,
    unit_ns: Option<f64>,
    in_vain: u32,
    /// A frame was measured in time, and one too late.
    had_timely_frame: bool,
    had_late_frame: bool,
}

impl Warmth {
    pub fn begin_job(&mut self, queue: &Queue, is_wanted: bool) {
        let can_compute = queue.flags().contains(ash::vk::QueueFlags::COMPUTE);
        let is_wanted = is_wanted && can_compute && queue.gpu.facts.has_clocks();
        self.job = JobWarmth { is_wanted, ..JobWarmth::default() };
    }

    pub fn release(&mut self) {
        self.filler = None;
    }

    fn is_kept(&self) -> bool {
        self.job.is_wanted && self.job.in_vain < MOST_IN_VAIN
    }

    /// For how much longer a frame may begin; `None` if there is no limit.
    pub fn time_left(&self) -> Option<Duration> {
        let left = |(ended, _): (Instant, _)| OFFER_LIMIT.saturating_sub(ended.elapsed());
        self.is_kept().then(|| self.ended.map(left).unwrap_or_default())
    }

    /// Whether the next frame needs a warm-up first.
    pub fn is_due(&self) -> bool {
        self.time_left().is_some_and(|left| left < OFFER_LIMIT / 16)
    }

    /// What to run next; `None` once the clock is up.
    pub fn next_fill(&mut self, queue: &Queue) -> Result<Option<Fill>> {
        if !self.is_due() {
            return Ok(None);
        }
        let filler = match &self.filler {
            Some(filler) => filler.clone(),
            None => self.filler.insert(Arc::new(Filler::new(&queue.gpu)?)).clone(),
        };
        // A first, tiny run sizes a second, which is long enough to time.
        let Some(unit_ns) = self.job.unit_ns else {
            return Ok(Some(Fill { filler, submits: 1, units: 1 }));
        };
        let units = (SUBMIT_NS / unit_ns).ceil().min(u16::MAX.into());
        let submits = (STEADY_NS / (units * unit_ns)).ceil().min(MOST_SUBMITS);
        let submits = if self.job.is_gauged { submits as u32 } else { 1 };
        Ok(Some(Fill { filler, submits, units: units as u16 }))
    }

    /// Notes how that ran.
    pub fn ran(&mut self, fill: &Fill, timeline: &Timeline) {
        let (job, units) = (&mut self.job, f64::from(fill.submits) * f64::from(fill.units));
        let unit_ns = (timeline.work.end.saturating_sub(timeline.work.start)).max(1) as f64 / units;
        let Some(before_ns) = job.unit_ns.replace(unit_ns) else { return };
        job.unit_ns = Some(before_ns.min(unit_ns));
        if !job.is_gauged {
            (job.is_gauged, job.own_unit_ns) = (true, job.own_unit_ns.or(job.unit_ns));
            return;
        }
        job.fills += 1;
        if unit_ns < STEADY_CLOCK * before_ns && job.fills < MOST_FILLS {
            job.is_gauged = false;
        } else {
            (job.fills, self.ended) = (0, Some((Instant::now(), timeline.span.end)));
        }
    }

    /// Has the next frame warmed for.
    pub fn cool(&mut self) {
        self.ended = None;
    }

    /// Notes that no frame began in time.
    pub fn missed(&mut self) {
        self.job.in_vain += 1;
        self.cool();
    }

    /// Whether a frame is to be passed over, since the clock may have fallen before its ranges.
    pub fn rejects(&mut self, timeline: &Timeline, may_repeat: bool) -> bool {
        let Some(start) = timeline.all_spans().map(|span| span.start).min() else { return false };
        let is_late = self.ended.is_none_or(|(_, ended_ns)| start > ended_ns + HOLD_NS)
            && timeline.frame_times().busy_ns < HEAVY_NS;
        if !is_late {
            (self.job.in_vain, self.job.had_timely_frame) = (0, true);
        } else if self.is_kept() && may_repeat {
            self.missed();
            return true;
        }
        self.job.had_late_frame |= is_late;
        false
    }

    /// Adds what it knows. Says whether a frame may have run at a low clock that counters miss.
    pub fn describe(&self, rates: &mut ClockRates) -> bool {
        let job = &self.job;
        rates.warmed = job.is_wanted;
        rates.own_speed = job.unit_ns.zip(job.own_unit_ns).map(|(full, own)| full / own);
        job.is_wanted && job.had_late_frame && (rates.frames.is_empty() || !job.had_timely_frame)
    }
}
