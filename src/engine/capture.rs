//! A capture: for each repeat a timing frame, and then the counter frames of its engine.

use std::time::Instant;

use super::frame_source::FrameSource;
use super::job::{JobEnd, unless_ended};
use super::sampled::{Clocks, FrameSampler};
use super::setup::Resources;
use super::{causes, lines, merge, native, sampled, shares, timing};
use crate::{Capture, Engine, Error, Reason, Request};

/// The median of the repeats so far may take one part in so many of the time.
const DRAFT_SPACING: u32 = 4;

/// Does the slow part of a capture's set-up, and keeps the result for it.
pub(super) fn prepare(resources: &mut Resources, request: &Request) -> Result<Capture, JobEnd> {
    let (blank, counters) = resources.set_up(request, false)?;
    let Resources { frames, sampler, .. } = resources;
    match (counters.filter(|it| it.engine == Engine::Sampled), request.single_frame) {
        (Some(counters), Some(longest)) => {
            FrameSampler::for_single_frame(frames, sampler, &counters, longest)?;
        }
        (Some(counters), None) => sampler.open_ahead(&counters.device)?,
        (None, _) => {}
    }
    Ok(blank)
}

/// `timings` gets the durations as soon as there are any, for the case of a failure.
pub(super) fn run(
    resources: &mut Resources,
    request: &Request,
    timings: &mut Option<Capture>,
) -> Result<Capture, JobEnd> {
    let outcome = loop {
        resources.engine = None;
        let outcome =
            measure(resources, request, timings).and_then(|it| follow_up(resources, request, it));
        let may_repeat = request.single_frame.is_none() || !resources.frames.has_measured();
        match (&outcome, resources.engine) {
            // Permission and busy counters are for the user to mend, and would stop any engine.
            (
                Err(JobEnd::Failed(error @ (Error::Sdk { .. } | Error::ClockMismatch))),
                Some(engine),
            ) if request.engine.is_none() && engine != Engine::Timing && may_repeat => {
                resources.failed.push((engine, error.clone()));
                resources.frames.forget_frames();
                resources.sampler.rest(true);
                native::clean_up(&resources.frames);
            }
            _ => break outcome,
        }
    };
    if let (Err(JobEnd::Failed(_)), None, false) =
        (&outcome, &timings, resources.frames.has_measured())
    {
        let Resources { capabilities, frames, .. } = resources;
        let frame = timing::measure(frames, request)?;
        *timings = Some(timing::capture(capabilities.blank(), &frame.timeline, request, frames));
    }
    outcome
}

/// Adds what frames of their own must measure, now that the capture shows where to look.
fn follow_up(
    resources: &mut Resources,
    request: &Request,
    mut capture: Capture,
) -> Result<Capture, JobEnd> {
    let profiler = resources.frames.profiler.clone();
    let (further, prober) = (causes::request(&capture, request, &profiler), profiler.prober.get());
    if let Some(further) = further {
        profiler.give_so_far(&capture);
        match measure(resources, &further, &mut None) {
            Ok(further) => causes::add(&mut capture, further),
            Err(JobEnd::Failed(error)) => causes::skip(&mut capture, &error),
            Err(interrupted) => return Err(interrupted),
        }
    }
    if let Some(prober) = prober {
        request.single_frame.is_none().then(|| profiler.give_so_far(&capture));
        lines::add(&mut capture, &mut resources.frames, request, &**prober)?;
    }
    Ok(Capture { held_ns: profiler.time_held().as_nanos() as u64, ..capture })
}

fn measure(
    resources: &mut Resources,
    request: &Request,
    timings: &mut Option<Capture>,
) -> Result<Capture, JobEnd> {
    // The slow set-up comes first, so that the measured frames are close together.
    let (mut blank, mut counters) = resources.set_up(request, false)?;
    let (mut first, mut split) = (None, None);
    if blank.engine == Engine::Sampled && request.single_frame.is_none() {
        // The gaps are sized from a first frame, which need not match the others.
        let frames = &mut resources.frames;
        let (_, frame) = timing::take(frames, &blank, request, timings)?;
        for track in &frame.timeline.tracks {
            resources.saw_compute_queue |= !track.queue.graphics;
            resources.saw_graphics_queue |= track.queue.graphics;
        }
        split = Some(shares::measure(frames, request, &frame.timeline)?);
        (blank, counters) = resources.set_up(request, false)?;
        first = Some(frame);
    } else if request.single_frame.is_none() && resources.frames.profiler.prober.get().is_some() {
        // So far only probed twins may have run, and some drivers compile a shader at its first use.
        timing::measure(&mut resources.frames, request)?;
    }
    let Resources { frames, sampler, .. } = resources;
    frames.must_match =
        request.single_frame.is_none() && (counters.is_some() || request.repeats > 1);
    #[cfg(feature = "monitor")]
    let monitor = frames.profiler.monitor().or_else(|| own_monitor(frames, blank.engine));
    #[cfg(feature = "monitor")]
    let window = match &monitor {
        Some(monitor) => Some(frames.warm_up().map(|()| monitor.start())?),
        None => None,
    };
    let has_follow_up = frames.profiler.prober.get().is_some()
        || frames.profiler.wants_causes.is_some() && !request.is_follow_up();
    let mut sampler = match (&counters, first, request.single_frame) {
        (Some(counters), Some(first), _) => {
            Ok(FrameSampler::new(frames, sampler, counters, &first)?)
        }
        (Some(counters), None, Some(longest)) => {
            Ok(FrameSampler::for_single_frame(frames, sampler, counters, longest)?)
        }
        _ => Err(frames),
    };
    let (mut repeats, mut next_draft) = (Vec::new(), Instant::now());
    let capture = loop {
        let is_last = repeats.len() + 1 >= request.repeats as usize;
        let repeat = match &mut sampler {
            Ok(sampler) => {
                sampler.is_last_repeat = is_last && !has_follow_up;
                sampled::collect(sampler, &blank, request, timings)
            }
            Err(frames) => {
                timing::take(frames, &blank, request, timings).and_then(|(timed, frame)| {
                    if split.is_none() {
                        split = Some(shares::measure(frames, request, &frame.timeline)?);
                    }
                    match &counters {
                        Some(counters) => native::collect(frames, counters, timed, &frame.timeline),
                        None => Ok(timed),
                    }
                })
            }
        };
        // There are as many repeats as the program gives the frames for.
        let repeat = if repeats.is_empty() { Some(repeat?) } else { unless_ended(repeat)? };
        let is_done = is_last || repeat.is_none();
        repeats.extend(repeat);
        if let ([first], Some(split)) = (&mut repeats[..], &split) {
            shares::add(first, split);
        }
        let (frames, clocks) = match &sampler {
            Ok(sampler) => (&*sampler.frames, &sampler.clocks),
            Err(frames) => (&**frames, &Default::default()),
        };
        let (mut median, began) =
            (|| median(&mut repeats, request, frames, clocks), Instant::now());
        if is_done {
            break median();
        } else if began >= next_draft {
            if let Some(enough) = frames.profiler.give_draft(median) {
                break enough;
            }
            next_draft = began + began.elapsed() * DRAFT_SPACING;
        }
    };
    #[cfg(feature = "monitor")]
    let capture = Capture { readings: window.and_then(|window| window.stop_or_log()), ..capture };
    Ok(capture)
}

/// An intercepted program cannot give one, and with no sampler nothing else can tell its clocks.
#[cfg(feature = "monitor")]
fn own_monitor(frames: &FrameSource, engine: Engine) -> Option<crate::monitor::Monitor> {
    let gpu = &frames.queue.gpu;
    let is_needed = engine != Engine::Sampled && gpu.facts.is_intercepted && gpu.facts.has_clocks();
    let handles = gpu.guard().ok().filter(|_| is_needed)?;
    // SAFETY: the guard keeps the handles alive.
    unsafe { crate::monitor::Monitor::builder().open_device(&handles.instance, handles.physical) }
        .ok()
}

fn median(
    repeats: &mut [Capture],
    request: &Request,
    frames: &FrameSource,
    clocks: &Clocks,
) -> Capture {
    merge::rename_like_the_first(repeats);
    let mut capture = Capture::median(repeats)
        .expect("repeats of one request have the same device, engine and columns");
    let rates = &mut capture.clock_rates;
    if clocks.describe(rates, request.warms_clocks) | frames.warmth.describe(rates) {
        capture.doubt_times(Reason::LowClock);
    }
    #[cfg(feature = "occupancy")]
    capture.add_occupancies();
    capture.derive_or_skip(request.derived());
    capture.held_ns = frames.profiler.time_held().as_nanos() as u64;
    capture
}
