//! Making a timeline from a frame's log, and what was read back of its queries.

use std::collections::HashMap;
use std::ops::Range;

use super::clock::Clock;
use super::origin::Origin;
use super::pipelines::Ran;
use super::stamps::{FrameStamps, Stamp, Stamps, Statistics};
use super::stream::{Edge, Stream};
use super::track::{Boundary, Track};
use super::{Node, Timeline, nesting, pipelines};
use crate::Error;
use crate::capture::{Quality, Reason};
use crate::command_log::{Entry, Kind, Log, Queue, Unmeasured};

/// If the waits of a gap seem to take more timestamps' time than this, other work ran in between.
const LONGEST_DRAIN: u64 = 3;
/// For the ranges that one queue's calls give. Pushed ranges have the builder's limit.
const MOST_RANGES: usize = 1 << 16;

/// The boundaries of a node.
struct Bounds {
    begin: Edge,
    end: Option<Edge>,
    popped_twice: bool,
    ran_again: bool,
}

/// The time that one of a stream's boundaries took, if it has that one and it was read.
fn boundary_span(origin: Origin, stream: &Stream, at: usize) -> Option<Range<u64>> {
    origin.span(stream.boundaries.get(at)?.stamp, stream.track > 0).ok()
}

impl Timeline {
    /// `own` were written on the profiler's `queue`. `stamps` gives `None` for what did not run.
    pub fn new<T>(
        clock: Clock,
        queue: &Queue,
        own: &FrameStamps,
        log: &Log<T>,
        stamps: impl Fn(&T) -> Option<&Stamps>,
    ) -> Self {
        let origin = Origin::new(clock, &own.start);
        let span = |stamp| origin.span(stamp, false).unwrap_or(origin.ns..origin.ns);
        let ticks = own.start.first().zip(own.start.last()).map(|(&first, &last)| [first, last]);
        let start = span(Stamp { ticks: ticks.ok_or(Reason::NotSubmitted), is_gap: true });
        let (empty, end, timestamp_ns) = (own.empty.map(span), span(own.end), origin.timestamp_ns);
        let mut timeline = Self {
            span: start.start..end.end,
            work: empty.as_ref().unwrap_or(&start).end..end.start,
            timestamp_ns,
            step_ns: origin.step_ns,
            is_net: clock.additive && timestamp_ns > 0,
            unmeasured: log.unmeasured.clone(),
            ..Self::default()
        };

        let used = log.runs().filter(|run| run.recorded.is_some() || run.is_hidden);
        let mut queues: Vec<_> = used.filter_map(|run| run.queue.as_ref()).chain([queue]).collect();
        queues.sort_unstable_by_key(|queue| queue.number);
        queues.dedup_by_key(|queue| queue.number);
        let mut streams = timeline.follow(log, &queues, stamps);

        // The two waits of a gap take about one more timestamp's time.
        let measured = empty.as_ref().map(|empty| empty.start.saturating_sub(start.end));
        let measured = measured.filter(|_| origin.blur_ns == 0);
        let drained_ns = measured.unwrap_or(2 * timestamp_ns).min(LONGEST_DRAIN * timestamp_ns);
        for (track, queue) in queues.into_iter().enumerate() {
            let boundary = |span, is_gap, views| {
                let tail_ns = match is_gap {
                    true if queue.drains => drained_ns,
                    // Inside a render pass, a lone timestamp holds nothing up.
                    false if views > 0 || !clock.additive => 0,
                    _ => timestamp_ns,
                };
                Boundary { span, tail_ns: tail_ns + 2 * origin.blur_ns * u64::from(is_gap), is_gap }
            };
            let own = empty.iter().filter(|_| track == 0).flat_map(|empty| [&start, empty, &end]);
            let edges = streams.iter().filter(|it| it.track == track).flat_map(|it| &it.boundaries);
            let recorded = edges.filter_map(|&Edge { stamp, views }| {
                Some(boundary(origin.span(stamp, track > 0).ok()?, stamp.is_gap, views))
            });
            let boundaries = own.map(|gap| boundary(gap.clone(), true, 0)).chain(recorded);
            timeline.tracks.push(Track::new(queue.clone(), boundaries.collect()));
        }

        for stream in &streams {
            let span = |at| boundary_span(origin, stream, at);
            let between = |&at: &usize| {
                span(at.wrapping_sub(1)).map_or(0, |it| it.end)
                    ..span(at).map_or(u64::MAX, |it| it.start)
            };
            timeline.tracks[stream.track].hidden.extend(stream.hidden.iter().map(between));
        }

        let with_buffers = log.names_command_buffers && !streams.iter().any(Stream::has_labels);
        streams.iter_mut().for_each(|it| it.choose(with_buffers, &mut timeline.unmeasured));
        let bounds = timeline.add_nodes(origin, &streams, &own.statistics);
        timeline.add_times(origin, bounds);
        timeline.dropped += nesting::arrange(&mut timeline.nodes);
        timeline
    }

    /// A stream for each of the `queues`, and one for each unordered run.
    fn follow<'a, T>(
        &mut self,
        log: &'a Log<T>,
        queues: &[&Queue],
        stamps: impl Fn(&T) -> Option<&Stamps>,
    ) -> Vec<Stream<'a>> {
        let mut streams: Vec<_> = (0..queues.len()).map(Stream::new).collect();
        for entry in &log.entries {
            let (Entry::Run(run) | Entry::Unordered(run)) = entry else { continue };
            let number = run.queue.as_ref().map_or(0, |queue| queue.number);
            let Ok(mut at) = queues.binary_search_by_key(&number, |queue| queue.number) else {
                continue;
            };
            if let Entry::Unordered(_) = entry {
                streams.push(Stream::new(at));
                at = streams.len() - 1;
            }
            match run.recorded.as_ref().and_then(|(record, it)| Some((record, stamps(it)?))) {
                Some((record, stamps)) => {
                    self.dropped += record.dropped;
                    self.unmeasured.extend(record.unmeasured.iter().cloned());
                    self.error = self.error.take().or_else(|| record.error.clone());
                    streams[at].follow(record, stamps, run.name.as_deref());
                }
                None => {
                    let stream = &mut streams[at];
                    stream.hidden.extend(run.is_hidden.then_some(stream.boundaries.len()));
                    stream.add_work();
                }
            }
        }
        streams
    }

    /// Adds a node for each range, under the one that was open in its stream.
    fn add_nodes(
        &mut self,
        origin: Origin,
        streams: &[Stream],
        statistics: &[Statistics],
    ) -> Vec<Bounds> {
        let (mut bounds, mut adopted, mut by_id) = (Vec::new(), Vec::new(), HashMap::new());
        for (number, stream) in streams.iter().enumerate() {
            let (first, mut open) = (self.nodes.len(), Vec::<(usize, usize)>::new());
            let mut begun = 0;
            for &index in &stream.order {
                if index < begun {
                    open.iter().rposition(|&(open, _)| open == index).map(|at| open.remove(at));
                    continue;
                }
                let (it, node) = (&stream.candidates[index], self.nodes.len());
                begun = index + 1;
                let Some((name, begin)) = it.name.zip(it.begin) else { continue };
                if let Kind::Pushed(id) = it.kind {
                    by_id.insert(id, node);
                } else if node - first == MOST_RANGES {
                    self.dropped += 1;
                    continue;
                }
                let parent = open.last().map(|&(_, parent)| parent);
                adopted.extend(stream.parent.filter(|_| parent.is_none()).map(|id| (node, id)));
                let span = |at| boundary_span(origin, stream, at);
                let time_ns = |next: usize| {
                    Some(span(next)?.start.saturating_sub(span(next.checked_sub(1)?)?.end))
                };
                let Ran { pipelines, can_be_split, shares } =
                    pipelines::of(&stream.uses[it.uses.clone()], time_ns);
                self.nodes.push(Node {
                    name: pipelines::name(it.kind, name, &pipelines),
                    pipelines,
                    can_be_split,
                    pipeline_shares: shares,
                    occurrence: 0,
                    depth: 0,
                    parent,
                    span: None,
                    quality: Quality::Missing(Reason::Unbalanced),
                    track: stream.track,
                    views: begin.views,
                    gapped: false,
                    takes_marker: stream.track == 0 && !stream.is_reused,
                    marker: it.marker,
                    statistics: sum(statistics, it.statistics.clone()),
                    command: it.command.cloned().map(Box::new),
                    stream: number,
                });
                open.push((index, node));
                let ran_again = stream.ran_again;
                bounds.push(Bounds { begin, end: it.end, popped_twice: false, ran_again });
            }
        }
        for (node, id) in adopted {
            self.nodes[node].parent = by_id.get(&id).copied();
        }
        for (id, edge) in streams.iter().flat_map(|stream| &stream.pops) {
            let Some(&node) = by_id.get(id) else { continue };
            if bounds[node].end.replace(*edge).is_some() {
                let name = Some(self.nodes[node].name.clone());
                self.error.get_or_insert(Error::PopWithoutPush { name });
                bounds[node].popped_twice = true;
            }
        }
        bounds
    }

    fn add_times(&mut self, origin: Origin, bounds: Vec<Bounds>) {
        let may_hide_work =
            self.unmeasured.iter().any(|it| matches!(it, Unmeasured::UnknownCommand(_)));
        for (node, Bounds { begin, end, popped_twice, ran_again }) in
            self.nodes.iter_mut().zip(bounds)
        {
            let Some(end) = end else {
                self.error.get_or_insert(Error::PushWithoutPop { name: node.name.clone() });
                continue;
            };
            if popped_twice {
                continue;
            }
            let times = |edge: Edge| origin.span(edge.stamp, node.track > 0);
            let span = times(begin).and_then(|begin| match times(end)? {
                end if end.start < begin.end => Err(Reason::BadTimestamps),
                end => Ok(begin.end..end.start),
            });
            node.quality = match span {
                Err(reason) => Quality::Missing(reason),
                Ok(_) if ran_again => Quality::Estimated(Reason::RanAgain),
                Ok(_) if may_hide_work => Quality::Estimated(Reason::UnknownCommand),
                Ok(_) => Quality::Exact,
            };
            node.span = span.ok();
            let is_parted = node.views == 0 || self.tracks[node.track].queue.drains;
            node.gapped = begin.stamp.is_gap && end.stamp.is_gap && is_parted;
        }
    }
}

/// With multiview there is a query for each view, and their sum counts.
fn sum(statistics: &[Statistics], queries: Option<Range<usize>>) -> Statistics {
    let views = queries.and_then(|queries| statistics.get(queries));
    std::array::from_fn(|column| views?.iter().map(|view| view[column]).sum())
}
