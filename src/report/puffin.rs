//! Captures as puffin's scopes.

use std::collections::HashMap;

use puffin::{GlobalProfiler, NanoSecond, ScopeDetails, ScopeId, Stream, StreamInfo, ThreadInfo};

use super::layout::{Layout, Slice};
use crate::capture::Capture;
use crate::sdk::cpu_clock_ns;

/// puffin keeps each for good, and a program's labels may never repeat.
const MOST_NAMES: usize = 1 << 14;

/// Shows captures in puffin. Keep one for each `GlobalProfiler`.
///
/// ```no_run
/// # fn frames(profiler: &mut nvperf::VulkanProfiler) {
/// let (mut gpu, mut scopes) = (puffin::GlobalProfiler::default(), nvperf::report::Puffin::default());
/// // In each frame:
/// while let Some(frame) = profiler.poll_live() {
///     scopes.report(&mut gpu, &frame);
///     gpu.new_frame();
/// }
/// # }
/// ```
#[derive(Debug, Default)]
pub struct Puffin {
    scopes: HashMap<String, ScopeId>,
}

impl Puffin {
    /// Adds a capture to the profiler's current frame: a thread for each queue, and a scope for each
    /// range, with its verdict as the data. Names past the first 16,384 show as `other`.
    pub fn report(&mut self, profiler: &mut GlobalProfiler, capture: &Capture) {
        let since = cpu_clock_ns().zip(capture.frame.cpu_start_ns());
        let age = since.and_then(|(now, start)| now.checked_sub(start));
        let origin =
            puffin::now_ns().saturating_sub_unsigned(age.unwrap_or(capture.frame.elapsed_ns));
        let Layout { mut slices, tracks } = Layout::new(capture);
        slices.sort_by_key(|(track, _)| *track);
        for (slices, (_, name)) in slices.chunk_by(|one, next| one.0 == next.0).zip(tracks) {
            let stream = self.stream(profiler, slices.iter().map(|(_, slice)| *slice), origin);
            let thread = ThreadInfo { start_time_ns: None, name: format!("GPU {name}") };
            if let Ok(info) = StreamInfo::parse(stream) {
                profiler.report_user_scopes(thread, &info.as_stream_into_ref());
            }
        }
    }

    fn stream<'a>(
        &mut self,
        profiler: &mut GlobalProfiler,
        slices: impl Iterator<Item = Slice<'a>>,
        origin: NanoSecond,
    ) -> Stream {
        let (mut stream, mut open) = (Stream::default(), Vec::new());
        for Slice { range, start, end, .. } in slices {
            let [start, end] = [start, end].map(|ns| origin.saturating_add_unsigned(ns));
            while let Some((offset, end)) = open.pop_if(|(_, end)| *end <= start) {
                stream.end_scope(offset, end);
            }
            let (id, verdict) = (self.scope(profiler, range.name()), range.diagnosis().brief());
            open.push((stream.begin_scope(|| start, id, &verdict).0, end));
        }
        open.into_iter().rev().for_each(|(offset, end)| stream.end_scope(offset, end));
        stream
    }

    fn scope(&mut self, profiler: &mut GlobalProfiler, name: &str) -> ScopeId {
        let has_room = self.scopes.len() < MOST_NAMES || self.scopes.contains_key(name);
        let name = if has_room { name } else { "other" };
        *self.scopes.entry(name.into()).or_insert_with_key(|name| {
            profiler.register_user_scopes(&[ScopeDetails::from_scope_name(name.clone())])[0]
        })
    }
}
