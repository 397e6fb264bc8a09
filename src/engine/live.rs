//! Live mode: every frame, one pass, no gaps.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use super::failure::Failure;
use super::job::JobEnd;
use super::sampled::{LiveSampler, MOST_SLOTS};
use super::setup::Resources;
use super::timing;
use crate::capture::history::Rolling;
use crate::capture::matching::path_keys;
use crate::{Capture, Request};

/// Frames in flight, and those that pile up while the worker is held up. Short frames need more.
const FIRST_SLOTS: usize = 32;
/// Making one takes as long as ten short frames, from which the worker must catch up.
const FRAMES_BETWEEN_SLOTS: u32 = 32;
const IDLE_CHECK: Duration = Duration::from_millis(50);

/// The interval grows so much once frames were lost in so many runs of so many frames in a row.
const SLOWER: u32 = 4;
const RUNS_BEHIND: u32 = 3;
const RUN_FRAMES: u64 = 64;

/// Tells a worker that cannot keep up from one that was held up for a moment.
#[derive(Default)]
struct Lag {
    /// All frames when the run began, and the lost ones.
    before: (u64, u64),
    runs_behind: u32,
}

impl Lag {
    /// For each frame that is read.
    fn is_lasting(&mut self, capture: &Capture) -> bool {
        let all = capture.sampling.map_or(0, |it| it.live_frames);
        let lost = capture.losses.frames_without_counters;
        if all >= self.before.0 + RUN_FRAMES {
            self.runs_behind = if lost > self.before.1 { self.runs_behind + 1 } else { 0 };
            self.before = (all, lost);
        }
        self.runs_behind >= RUNS_BEHIND
    }
}

/// Runs until it is interrupted or fails.
pub(super) fn run(resources: &mut Resources, request: &Request) -> Result<Infallible, JobEnd> {
    let (blank, counters) = resources.set_up(request, true)?;
    let Resources { frames, sampler, .. } = resources;
    let spec = timing::live_spec(frames, request);
    // Otherwise the first frames and their samples would pile up meanwhile.
    frames.reserve(FIRST_SLOTS, &spec)?;
    let mut sampled = match &counters {
        Some(it) => Some(LiveSampler::start(sampler, it, request.live_interval, <_>::default())?),
        None => None,
    };
    for _ in 0..FIRST_SLOTS {
        frames.offer(spec.clone(), None)?;
    }
    frames.profiler.live_began();
    let mut rolling = Rolling::default();
    let (mut last_mistake, mut slots, mut wanted_slots, mut since_growing) =
        (None, FIRST_SLOTS, FIRST_SLOTS, 0);
    // Before the interval changes, this counts down the slots whose frames have yet to be read.
    let (mut lag, mut draining) = (Some(Lag::default()), None);
    loop {
        if let (Some(0), Some(counters)) = (draining, &counters) {
            let count = sampled.take().map(|it| it.count).unwrap_or_default();
            sampled =
                Some(LiveSampler::start(sampler, counters, SLOWER * request.live_interval, count)?);
            (0..slots).try_for_each(|_| frames.offer(spec.clone(), None).map(drop))?;
            frames.profiler.set_live_restarts(false);
            draining = None;
        }
        let Some(frame) = frames.next_frame(Some(IDLE_CHECK))? else {
            let no_frame_is_open = frames.profiler.open_offers() == draining.unwrap_or(slots);
            sampled
                .as_mut()
                .filter(|_| no_frame_is_open)
                .map(LiveSampler::make_room)
                .transpose()?;
            continue;
        };
        if let Some(left) = &mut draining {
            *left -= 1;
        } else {
            frames.offer(spec.clone(), None)?;
            if frames.profiler.open_offers() < slots / 2 {
                wanted_slots = MOST_SLOTS.min(2 * slots);
            }
            since_growing = FRAMES_BETWEEN_SLOTS.min(since_growing + 1);
            if slots < wanted_slots && since_growing == FRAMES_BETWEEN_SLOTS {
                frames.offer(spec.clone(), None)?;
                (slots, since_growing) = (slots + 1, 0);
            }
        }
        if frame.is_skipped() {
            continue;
        }
        let mut capture = timing::capture(blank.clone(), &frame.timeline, request, frames);
        let keys = path_keys(&capture.ranges);
        if let Some(sampled) = &mut sampled {
            let unmeasured = frames.profiler.unmeasured_frames();
            sampled.add_counters(&mut capture, &frame.timeline, &keys, unmeasured)?;
            if lag.take_if(|lag| lag.is_lasting(&capture)).is_some() {
                frames.profiler.set_live_restarts(true);
                draining = Some(slots);
            }
        }
        capture.held_ns = frames.profiler.time_held().as_nanos() as u64;
        capture.derive_or_skip(request.derived());
        let overview = Arc::new(rolling.add(&capture, &keys));
        #[cfg(feature = "tracy-remote")]
        if request.tracy {
            resources.tracy.send(&frame.timeline, &overview);
        }
        // A mistake that is made in every frame is reported once.
        let is_new =
            |mistake: &_| last_mistake.replace(Clone::clone(mistake)).as_ref() != Some(mistake);
        let mistake = frame.timeline.error.filter(is_new).map(|it| Failure::of(request, it));
        frames.profiler.publish_live(frames.job, capture, overview, mistake)?;
    }
}
