//! The further counters that a capture's findings call for, from frames that come after it.
#![forbid(unsafe_code)]

use super::merge::Tolerance;
use super::profiler::Profiler;
use crate::capture::matching::{pair, shapes};
use crate::capture::{Capture, Quality, Reason, Skipped, Value};
use crate::{Error, Request};

/// These counters tell causes apart by their ratios, and one tenth moves none of those.
const SAME_WORK: Tolerance = Tolerance { share: 0.1, piece_ns: 3000.0, pause_ns: 0.0 };

/// `None` if none are wanted, no frame will come, or a better capture will.
pub(super) fn request(
    capture: &Capture,
    request: &Request,
    profiler: &Profiler,
) -> Option<Request> {
    let is_wanted = profiler
        .wants_causes
        .as_ref()
        .filter(|_| request.single_frame.is_none() && !capture.rhythm.is_unsettled)?;
    let names =
        Some(capture.further_metrics()).filter(|it| !it.is_empty() && is_wanted(capture))?;
    Some(request.follow_up(capture.engine, names))
}

/// Appends the columns of `further`, a capture of later frames.
pub(super) fn add(capture: &mut Capture, further: Capture) {
    let (own_shapes, their_shapes) = (shapes(&capture.ranges), shapes(&further.ranges));
    let pairs = pair(&capture.ranges, &further.ranges);
    for ((range, other), shape) in capture.ranges.iter_mut().zip(pairs).zip(own_shapes) {
        let Some(at) = other else {
            range
                .values
                .extend(further.columns.iter().map(|_| Value::missing(Reason::AbsentFromPass)));
            continue;
        };
        let times = range.time_of_rates().number().zip(further.ranges[at].time_of_rates().number());
        let is_alike = shape == their_shapes[at]
            && times.is_some_and(|(own, other)| SAME_WORK.allows(own, other, 0));
        let doubt = if is_alike { Quality::Exact } else { Quality::Estimated(Reason::WorkChanged) };
        range.values.extend(further.ranges[at].values.iter().map(|it| it.degraded(doubt)));
    }
    capture.columns.extend(further.columns);
    capture.skipped.retain(|it| capture.columns.iter().all(|column| column.name != it.name));
    capture.further_passes = further.passes;
}

pub(super) fn skip(capture: &mut Capture, error: &Error) {
    let reason = match error {
        Error::ProgramEnded => "the program ended first".into(),
        error => error.to_string(),
    };
    capture.skipped.push(Skipped { name: "preset causes".into(), reason });
}
