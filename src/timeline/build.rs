//! Making a timeline from what was read back of a frame.

use std::collections::HashMap;
use std::ops::Range;

use super::track::{Boundary, Track};
use super::{
    COARSE_STEP_NS, Clock, Event, FIRST_OTHER_QUERY, Log, Mark, Node, Queue, Statistics, Timeline,
    nesting,
};
use crate::Error;
use crate::capture::{Quality, Reason};

/// So many timestamps are timed together, since a GPU's clock may move in steps of 1 us.
const CALIBRATION_STEPS: u32 = 8;
/// If the waits of a gap seem to take more timestamps' time than this, other work ran in between.
const LONGEST_DRAIN: u64 = 3;

/// One run of a recording: its logs, and the results of their queries.
#[derive(Default)]
pub(crate) struct Readback<'a> {
    pub logs: &'a [Log],
    /// Where the logs that name no queue ran, if not on the profiler's.
    pub queue: Option<Queue>,
    /// Each query's ticks, and whether it was written.
    pub timestamps: Vec<[u64; 2]>,
    /// Those from [`FIRST_OTHER_QUERY`] on.
    pub other_timestamps: Vec<[u64; 2]>,
    /// Each pipeline-statistics query's counts.
    pub statistics: Vec<Statistics>,
    /// It was recorded under the frame's instrumentation.
    pub instrumented: bool,
    /// It ran more than once in the frame, and these are its last results.
    pub ran_again: bool,
}

/// The profiler's own boundaries in a frame.
#[derive(Clone, Copy)]
pub(crate) struct FrameMarks {
    /// Before the renderer's work.
    pub start: Mark,
    /// A gap right after the first, with nothing between them.
    pub empty: Option<Mark>,
    /// After the renderer's work.
    pub end: Mark,
}

/// The frame's first timestamp. Later ones are placed by their distance from it.
#[derive(Clone, Copy)]
struct Origin {
    clock: Clock,
    ticks: u64,
    ns: u64,
    /// On a coarse clock, work can reach this far into what reads as a gap.
    blur_ns: u64,
}

impl Origin {
    /// From a mark's first timestamp to its last.
    fn span(self, run: &Readback, mark: Mark) -> Result<Range<u64>, Reason> {
        let time = |query| {
            let ticks = run.written(query).ok_or(Reason::NotSubmitted)?;
            let later = self.clock.between(self.ticks, ticks).map(|ns| self.ns.saturating_add(ns));
            // Another queue does not wait for the frames before this one.
            let earlier = || {
                let ns =
                    self.clock.between(ticks, self.ticks).filter(|_| query >= FIRST_OTHER_QUERY);
                self.ns.checked_sub(ns?)
            };
            later.or_else(earlier).ok_or(Reason::BadTimestamps)
        };
        let (first, last) = (time(mark.first)?, time(mark.last)?);
        let blur = self.blur_ns.min(last.checked_sub(first).ok_or(Reason::BadTimestamps)? / 2);
        Ok(first + blur..last - blur)
    }

    /// The greatest common divisor of the times of a run's timestamps.
    fn step_ns(self, run: &Readback) -> u64 {
        fn gcd(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let queries = (0..run.timestamps.len() as u32)
            .filter(|_| run.timestamps.len() > CALIBRATION_STEPS as usize);
        queries.filter_map(|query| self.clock.between(self.ticks, run.written(query)?)).fold(0, gcd)
    }

    /// What one timestamp of a mark takes, in the stretch that other work held up least.
    fn timestamp_ns(self, run: &Readback, mark: Mark) -> u64 {
        let steps = (mark.last - mark.first).min(CALIBRATION_STEPS);
        let stretch = |first| self.clock.between(run.written(first)?, run.written(first + steps)?);
        let shortest = (mark.first..=mark.last - steps).filter_map(stretch).min();
        let measured = shortest.unwrap_or(0) / u64::from(steps.max(1));
        // A copy over PCIe makes them several times as slow, for as long as it lasts.
        self.clock.usual_timestamp_ns.filter(|usual| measured > usual * 5 / 4).unwrap_or(measured)
    }
}

impl Readback<'_> {
    fn written(&self, query: u32) -> Option<u64> {
        let result = match query.checked_sub(FIRST_OTHER_QUERY) {
            Some(other) => self.other_timestamps.get(other as usize),
            None => self.timestamps.get(query as usize),
        };
        result.filter(|[_, written]| *written != 0).map(|[ticks, _]| *ticks)
    }

    fn queue_of<'a>(&'a self, log: &'a Log) -> Option<&'a Queue> {
        log.queue.as_ref().or(self.queue.as_ref())
    }
}

/// The boundaries of a node, as far as its run's logs have them.
struct Bounds {
    push: Mark,
    pop: Option<Mark>,
    popped_twice: bool,
}

impl Timeline {
    /// `timestamps` are those of the frame's own marks, on the profiler's `queue`.
    pub fn new(
        clock: Clock,
        queue: &Queue,
        marks: FrameMarks,
        timestamps: Vec<[u64; 2]>,
        runs: &[Readback],
    ) -> Self {
        let frame = Readback { timestamps, ..Readback::default() };
        let ticks = frame.written(marks.start.first).unwrap_or(0);
        let origin = Origin { clock, ticks, ns: clock.to_ns(ticks).min(u64::MAX / 2), blur_ns: 0 };
        let step_ns = origin.step_ns(&frame);
        let origin =
            Origin { blur_ns: if step_ns >= COARSE_STEP_NS { step_ns } else { 0 }, ..origin };
        let own = |mark| origin.span(&frame, mark).unwrap_or(origin.ns..origin.ns);
        let (start, empty, end) = (own(marks.start), marks.empty.map(own), own(marks.end));
        let timestamp_ns = origin.timestamp_ns(&frame, marks.start);
        // The two waits of a gap take about one more timestamp's time.
        let measured = empty.as_ref().map(|empty| empty.start.saturating_sub(start.end));
        let measured = measured.filter(|_| origin.blur_ns == 0);
        let drained_ns = measured.unwrap_or(2 * timestamp_ns).min(LONGEST_DRAIN * timestamp_ns);
        let mut timeline = Self {
            span: start.start..end.end,
            work: empty.as_ref().unwrap_or(&start).end..end.start,
            timestamp_ns,
            step_ns,
            is_net: clock.additive && timestamp_ns > 0,
            ..Self::default()
        };

        let logs = || runs.iter().flat_map(|run| run.logs.iter().map(move |log| (run, log)));
        let used = logs().filter(|(_, log)| !log.events.is_empty());
        let mut queues: Vec<_> = used.filter_map(|(run, log)| run.queue_of(log)).collect();
        queues.push(queue);
        queues.sort_unstable_by_key(|queue| queue.number);
        queues.dedup_by_key(|queue| queue.number);
        for (index, queue) in queues.into_iter().enumerate() {
            let boundary = |span, is_gap, in_render_pass: bool| {
                let tail_ns = match is_gap {
                    true if queue.drains => drained_ns,
                    // Inside a render pass, a lone timestamp holds nothing up.
                    false if in_render_pass || !clock.additive => 0,
                    _ => timestamp_ns,
                };
                Boundary { span, tail_ns: tail_ns + 2 * origin.blur_ns * u64::from(is_gap), is_gap }
            };
            let own = empty.iter().filter(|_| index == 0).flat_map(|empty| [&start, empty, &end]);
            let mut boundaries: Vec<_> =
                own.map(|gap| boundary(gap.clone(), true, false)).collect();
            for (run, log) in logs() {
                if run.queue_of(log).map_or(0, |it| it.number) == queue.number {
                    boundaries.extend(log.marks().filter_map(|(mark, in_render_pass)| {
                        Some(boundary(origin.span(run, mark).ok()?, mark.is_gap(), in_render_pass))
                    }));
                }
            }
            timeline.tracks.push(Track::new(queue.clone(), boundaries));
        }

        let mut first_log = 0;
        for run in runs {
            let first_node = timeline.nodes.len();
            let bounds = timeline.add_nodes(run, first_log);
            timeline.add_times(run, origin, first_node, bounds);
            first_log += run.logs.len();
        }
        timeline.dropped += nesting::arrange(&mut timeline.nodes);
        timeline
    }

    /// Adds a node for each push, with the parent that its recorder gave it.
    fn add_nodes(&mut self, run: &Readback, first_log: usize) -> Vec<Bounds> {
        let first_node = self.nodes.len();
        let (mut bounds, mut pops, mut adopted) = (Vec::new(), Vec::new(), Vec::new());
        let mut by_id = HashMap::new();
        for (index, log) in run.logs.iter().enumerate() {
            self.dropped += log.dropped;
            self.error = self.error.take().or_else(|| log.error.clone());
            let number = run.queue_of(log).map_or(0, |queue| queue.number);
            let track = self.tracks.partition_point(|track| track.queue.number < number);
            let (mut open, mut name_start) = (Vec::<(u32, usize)>::new(), 0);
            let mut commands = log.commands.iter();
            for event in &log.events {
                match (*event, self.nodes.last_mut()) {
                    (Event::Push { mark, name_end, views }, _) => {
                        let node = self.nodes.len();
                        let parent = open.last().map(|&(_, parent)| parent);
                        adopted
                            .extend(log.parent.filter(|_| parent.is_none()).map(|id| (node, id)));
                        let unmeasured = match log.queue {
                            Some(_) if mark.first < FIRST_OTHER_QUERY => Reason::OtherQueue,
                            _ => Reason::Unbalanced,
                        };
                        self.nodes.push(Node {
                            name: log.names[name_start..name_end as usize].to_owned(),
                            occurrence: 0,
                            depth: 0,
                            parent,
                            span: None,
                            quality: Quality::Missing(unmeasured),
                            track,
                            views,
                            gapped: false,
                            instrumented: run.instrumented,
                            label: None,
                            statistics: Statistics::default(),
                            command: None,
                            log: first_log + index,
                        });
                        name_start = name_end as usize;
                        open.push((mark.first, node));
                        by_id.insert(mark.first, node);
                        bounds.push(Bounds { push: mark, pop: None, popped_twice: false });
                    }
                    (Event::Pop { id, mark, .. }, _) => {
                        open.iter().rposition(|&(open, _)| open == id).map(|at| open.remove(at));
                        pops.push((id, mark));
                    }
                    (Event::Statistics { first, count }, Some(node)) => {
                        // With multiview there is a query for each view, and their sum counts.
                        let views = run.statistics.get(first as usize..(first + count) as usize);
                        node.statistics = std::array::from_fn(|column| {
                            views?.iter().map(|view| view[column]).sum()
                        });
                    }
                    (Event::Label(label), Some(node)) => node.label = Some(label),
                    (Event::Command, Some(node)) => {
                        node.command = commands.next().cloned().map(Box::new)
                    }
                    (_, None) => {}
                }
            }
        }
        for (node, id) in adopted {
            self.nodes[node].parent = by_id.get(&id).copied();
        }
        for (id, mark) in pops {
            let Some(&node) = by_id.get(&id) else { continue };
            let bounds = &mut bounds[node - first_node];
            if bounds.pop.replace(mark).is_some() {
                let name = Some(self.nodes[node].name.clone());
                self.error.get_or_insert(Error::PopWithoutPush { name });
                bounds.popped_twice = true;
            }
        }
        bounds
    }

    /// Gives the nodes from `first_node` on their spans.
    fn add_times(
        &mut self,
        run: &Readback,
        origin: Origin,
        first_node: usize,
        bounds: Vec<Bounds>,
    ) {
        let times = |mark| origin.span(run, mark);
        for (node, Bounds { push, pop, popped_twice }) in
            self.nodes[first_node..].iter_mut().zip(bounds)
        {
            let Some(pop) = pop else {
                self.error.get_or_insert(Error::PushWithoutPop { name: node.name.clone() });
                continue;
            };
            if popped_twice || node.quality == Quality::Missing(Reason::OtherQueue) {
                continue;
            }
            let span = times(push).and_then(|begin| match times(pop) {
                _ if pop == Mark::NONE => Err(Reason::DataLost),
                Ok(end) if end.start < begin.end => Err(Reason::BadTimestamps),
                end => Ok(begin.end..end?.start),
            });
            node.quality = match span {
                Err(reason) => Quality::Missing(reason),
                Ok(_) if run.ran_again => Quality::Estimated(Reason::RanAgain),
                Ok(_) => Quality::Exact,
            };
            node.span = span.ok();
            let is_parted = node.views == 0 || self.tracks[node.track].queue.drains;
            node.gapped = push.is_gap() && pop.is_gap() && is_parted;
        }
    }
}
