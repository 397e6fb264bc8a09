//! Measuring the lines of a capture's costliest shaders, in frames of their own that come after it.

use super::frame_source::FrameSource;
use super::job::{JobEnd, unless_ended};
use super::profiler::{Prober, Probing};
use super::timing;
use crate::Request;
use crate::capture::{Capture, Reason, ShaderLines};
use crate::gpu::Instrumentation;

const MOST_PIPELINES: usize = 6;
/// Of the time of all pipelines.
const LEAST_SHARE: f64 = 0.02;

pub(super) fn add(
    capture: &mut Capture,
    frames: &mut FrameSource,
    request: &Request,
    prober: &dyn Prober,
) -> Result<(), JobEnd> {
    let mut chosen = capture.pipeline_times();
    let least_ns = LEAST_SHARE * chosen.iter().map(|(_, ns)| ns).sum::<f64>();
    chosen.truncate(MOST_PIPELINES);
    chosen.retain(|&(_, ns)| ns >= least_ns);
    let hashes = Vec::from_iter(chosen.iter().map(|(hash, _)| *hash));
    // A single frame has had the probes already.
    let (is_probed, has_probes) =
        (request.single_frame.is_some(), hashes.iter().any(|it| prober.can_probe(it)));
    let mut probed_ns = None;
    let mut frame = |probing| {
        let instrumentation = Instrumentation { has_probes: true, ..Instrumentation::default() };
        let frame = timing::measure_with(frames, request, instrumentation, &|| {
            prober.arm(&hashes, probing)
        });
        let frame = unless_ended(frame)?;
        if let (Some(frame), Probing::Counts) = (&frame, probing) {
            probed_ns = Some(frame.timeline.frame_times().busy_ns);
        }
        Ok::<_, JobEnd>(frame.is_some())
    };
    let read = || Vec::from_iter(hashes.iter().flat_map(|hash| prober.read(hash)));
    let lines = if is_probed || !has_probes {
        read()
    } else if frame(Probing::Counts)? {
        let first = read();
        let refits = chosen.iter().filter(|&&(hash, ns)| prober.fit_sampling(hash, ns)).count();
        match refits == 0 || frame(Probing::Counts)? {
            true => (frame(Probing::Times)?, read()).1,
            false => first,
        }
    } else {
        let refusal = Some("the program ended before a frame could be probed".to_owned());
        let unprobed = |&hash: &&str| ShaderLines {
            pipeline: hash.into(),
            refusal: refusal.clone(),
            ..<_>::default()
        };
        hashes.iter().map(unprobed).collect()
    };
    (capture.lines, capture.frame.probed_busy_ns) = (lines, probed_ns);
    (is_probed && has_probes).then(|| capture.doubt_times(Reason::Probed));
    Ok(())
}
