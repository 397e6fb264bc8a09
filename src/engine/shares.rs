//! Which pipelines take the time of a render pass.
//!
//! A timestamp at each change of pipeline would lengthen the pass, so one frame of its own has them.

use super::frame_source::FrameSource;
use super::job::{JobEnd, unless_ended};
use super::timing;
use crate::Request;
use crate::capture::matching::pair;
use crate::capture::{Capture, RangeData};
use crate::gpu::Instrumentation;
use crate::timeline::Timeline;

/// The ranges of that frame, if one like `first` needs it and the program gives it.
pub(super) fn measure(
    frames: &mut FrameSource,
    request: &Request,
    first: &Timeline,
) -> Result<Vec<RangeData>, JobEnd> {
    if request.is_follow_up()
        || request.single_frame.is_some()
        || !first.nodes.iter().any(|it| it.can_be_split)
    {
        return Ok(Vec::new());
    }
    let instrumentation = Instrumentation { splits_passes: true, ..Instrumentation::default() };
    let frame = unless_ended(timing::measure_with(frames, request, instrumentation, &|| ()))?;
    Ok(frame.map(|it| it.timeline.ranges()).unwrap_or_default())
}

/// Gives the capture's ranges the shares that they had in that frame.
pub(super) fn add(capture: &mut Capture, split: &[RangeData]) {
    for (other, range) in pair(&capture.ranges, split).into_iter().zip(&mut capture.ranges) {
        let other = other.map(|at| &split[at]).filter(|it| !it.pipeline_shares.is_empty());
        let Some(RangeData { pipelines, pipeline_shares, .. }) = other else { continue };
        let shares: std::collections::HashMap<_, _> =
            pipelines.iter().zip(pipeline_shares).collect();
        // One that only this frame drew with has an unknown share, and may be the costliest.
        let own = range.pipelines.iter().map(|it| shares.get(it).copied().copied());
        range.pipeline_shares = own.collect::<Option<_>>().unwrap_or_default();
    }
}
