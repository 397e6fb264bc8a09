//! The native engine: NVIDIA's range profiler, one frame for each pass and nesting level.
//!
//! The library's queue calls submit work, so they run as tasks on the render thread.
//!
//! Each capture has a session of its own, with a thread that services its GPU operations.
//!
//! NVIDIA's library matches ranges between passes by name. It is given a hash of each range's path
//! and occurrence, so any name works. Ranges of different command buffers with the same path are
//! matched in the order that they ran, or else are missing. Ranges in reusable command buffers,
//! and ranges that overlap without nesting, get no counters. Dropped ranges and trace bytes are
//! counted in `losses`.

mod collection;

use std::time::{Duration, Instant};

use self::collection::{Collection, nesting_levels};
use super::counters::Counters;
use super::frame_source::{FrameSource, Waiting};
use super::job::JobEnd;
use super::lease::Pass;
use crate::capture::Capture;
use crate::gpu::{Instrumentation, SlotSpec};
use crate::metrics::range_profiler::{DecodedPass, RangeSession, Replay};
use crate::sdk::{AlignedBytes, NvidiaDevice};
use crate::sync::lock;
use crate::timeline::Timeline;
use crate::{Error, Result};

const DECODE_LIMIT: Duration = Duration::from_secs(5);
/// A slow renderer gets this many looks even if they take longer than the limit.
const DECODE_TRIES: u32 = 8;
/// How often skipped frames may undo replays that had been collected.
const MOST_RESTARTS: u32 = 16;

pub(super) fn availability(
    frames: &FrameSource,
    device: &NvidiaDevice,
) -> Result<AlignedBytes, JobEnd> {
    let (handles, sdk) = (frames.queue.for_range_profiler()?, device.sdk.clone());
    // SAFETY: a task has the queue.
    frames.on_queue(move |_| unsafe { handles.availability(&sdk) })
}

/// Ends the session, if one is open. It costs GPU time while it is, so it lasts for one capture.
fn end_session(frames: &FrameSource) -> Result<(), JobEnd> {
    if frames.profiler.range_session().is_none() {
        return Ok(());
    }
    // SAFETY: a task has the queue.
    frames.on_queue(|session| session.take().map_or(Ok(()), |session| unsafe { session.end() }))
}

/// Ends the session that a failed or cancelled capture left open.
pub(super) fn clean_up(frames: &FrameSource) {
    if let Err(JobEnd::Failed(error)) = end_session(frames) {
        log::warn!("{error}");
    }
}

fn open(session: &mut Option<RangeSession>) -> Result<&mut RangeSession> {
    session.as_mut().ok_or(Error::ShutDown)
}

/// Adds counters to the capture of a timing frame.
pub(super) fn collect(
    frames: &mut FrameSource,
    counters: &Counters,
    timed: Capture,
    timeline: &Timeline,
) -> Result<Capture, JobEnd> {
    let config = counters.config()?;
    let levels = nesting_levels(timeline).into_iter().max().unwrap_or(0).max(1);
    let max_ranges = (timeline.nodes.len() * 3 / 2 + 64) as u32;
    let (handles, session_config) = (frames.queue.for_range_profiler()?, config.clone());
    // SAFETY: a task has the queue.
    frames.on_queue(move |place| unsafe {
        let session = RangeSession::begin(handles, &session_config, max_ranges, levels)?;
        place.insert(session).rewind()
    })?;

    let replays = config.passes() as u32 * u32::from(levels);
    let native = Some(counters.device.sdk.clone());
    let instrumentation = Instrumentation { native, ..Instrumentation::default() };
    let spec = SlotSpec { instrumentation, ..frames.plain_spec() };
    let mut collection = Collection::new(config, max_ranges, &timed)?;
    let mut restarts = 0;
    loop {
        let unfinished = Error::Timeout { what: "the range profiler to finish its passes" };
        let replay =
            next_replay(frames)?.filter(|_| collection.replays < replays).ok_or(unfinished)?;
        let pass = Pass { number: collection.replays + 1, of: replays };
        frames.warm_up()?;
        let Some(frame) = frames.measure(spec.clone(), Some(pass), Waiting::Idly)? else {
            continue;
        };
        if !frame.abandoned {
            frame.timeline.error.clone().map_or(Ok(()), Err)?;
        }
        let decoded = decode(frames, &collection)?;
        if !frame.is_skipped() {
            let is_complete = decoded.is_complete;
            collection.add(replay, &frame.timeline, decoded);
            if is_complete {
                break;
            }
            continue;
        }
        // The library has spent a pass on it, which cannot be taken back.
        restarts += u32::from(collection.replays > 0);
        if restarts > MOST_RESTARTS {
            return Err(
                Error::Timeout { what: "enough measured frames in a row to have ranges" }.into()
            );
        }
        collection = Collection::new(config, max_ranges, &timed)?;
        // SAFETY: a task has the queue.
        frames.on_queue(move |session| unsafe { open(session)?.rewind() })?;
    }
    end_session(frames)?;
    Ok(collection.finish(counters)?)
}

fn next_replay(frames: &FrameSource) -> Result<Option<Replay>> {
    Ok(open(&mut frames.profiler.range_session())?.next)
}

/// Moves the pass that has just ended into the collection's image.
fn decode(frames: &FrameSource, collection: &Collection) -> Result<DecodedPass, JobEnd> {
    let deadline = Instant::now() + DECODE_LIMIT;
    for tries in 1.. {
        let image = collection.image.clone();
        // SAFETY: a task has the queue.
        match frames.on_queue(move |session| unsafe { open(session)?.decode(&mut lock(&image)) })? {
            Some(dropped) => return Ok(dropped),
            None if tries >= DECODE_TRIES && Instant::now() > deadline => break,
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    Err(Error::Timeout { what: "the range profiler to deliver a pass" }.into())
}
