//! Making a timeline from what was read back of a frame.

use std::collections::HashMap;
use std::ops::Range;

use super::{Clock, Event, Log, Mark, Node, Queue, Statistics, Timeline, nesting};
use crate::Error;
use crate::capture::{Quality, Reason};

/// One run of a recording: its logs, and the results of their queries.
#[derive(Default)]
pub(crate) struct Readback<'a> {
    pub logs: &'a [Log],
    /// Where the logs that name no queue ran.
    pub queue: Queue,
    /// Each query's ticks, and whether it was written.
    pub timestamps: Vec<[u64; 2]>,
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
}

impl Origin {
    /// From a mark's first timestamp to its last.
    fn span(self, timestamps: &[[u64; 2]], mark: Mark) -> Result<Range<u64>, Reason> {
        let time = |query| {
            let ticks = written(timestamps, query).ok_or(Reason::NotSubmitted)?;
            let since = self.clock.between(self.ticks, ticks).ok_or(Reason::BadTimestamps)?;
            Ok(self.ns.saturating_add(since))
        };
        let (first, last) = (time(mark.first)?, time(mark.last)?);
        if first <= last { Ok(first..last) } else { Err(Reason::BadTimestamps) }
    }
}

fn written(timestamps: &[[u64; 2]], query: u32) -> Option<u64> {
    timestamps.get(query as usize).filter(|[_, written]| *written != 0).map(|[ticks, _]| *ticks)
}

/// The boundaries of a node, as far as its run's logs have them.
struct Bounds {
    push: Mark,
    pop: Option<Mark>,
    popped_twice: bool,
}

impl Timeline {
    /// `timestamps` are those of the frame's own marks.
    pub fn new(
        clock: Clock,
        marks: FrameMarks,
        timestamps: &[[u64; 2]],
        runs: &[Readback],
    ) -> Self {
        let ticks = written(timestamps, marks.start.first).unwrap_or(0);
        let origin = Origin { clock, ticks, ns: clock.to_ns(ticks).min(u64::MAX / 2) };
        let own = |mark| origin.span(timestamps, mark).unwrap_or(origin.ns..origin.ns);
        let (start, empty, end) = (own(marks.start), marks.empty.map(own), own(marks.end));
        let timestamp_ns =
            (start.end - start.start) / u64::from(marks.start.last - marks.start.first).max(1);
        let mut timeline = Self {
            span: start.start..end.end,
            work: empty.as_ref().unwrap_or(&start).end..end.start,
            timestamp_ns,
            ..Self::default()
        };
        if let Some(empty) = empty {
            timeline.barriers_ns = empty.start.saturating_sub(start.end + timestamp_ns);
            timeline.gaps = vec![start, empty, end];
        }
        let mut first_log = 0;
        for run in runs {
            let first_node = timeline.nodes.len();
            let bounds = timeline.add_nodes(run, first_log);
            timeline.add_times(run, origin, first_node, bounds);
            first_log += run.logs.len();
        }
        timeline.gaps.sort_unstable_by_key(|gap| (gap.start, gap.end));
        let mut idle = 0;
        timeline.idle_before = std::iter::once(0)
            .chain(timeline.gaps.iter().map(|gap| {
                idle += gap.end - gap.start;
                idle
            }))
            .collect();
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
            let unmeasured = match log.queue.unwrap_or(run.queue) {
                Queue::Profiled => Reason::Unbalanced,
                Queue::Other => Reason::OtherQueue,
            };
            let (mut open, mut name_start) = (Vec::<(u32, usize)>::new(), 0);
            for event in &log.events {
                match (*event, self.nodes.last_mut()) {
                    (Event::Push { mark, name_end, in_render_pass }, _) => {
                        let node = self.nodes.len();
                        let parent = open.last().map(|&(_, parent)| parent);
                        adopted
                            .extend(log.parent.filter(|_| parent.is_none()).map(|id| (node, id)));
                        self.nodes.push(Node {
                            name: log.names[name_start..name_end as usize].to_owned(),
                            occurrence: 0,
                            depth: 0,
                            parent,
                            span: None,
                            quality: Quality::Missing(unmeasured),
                            in_render_pass,
                            gapped: false,
                            instrumented: run.instrumented,
                            label: None,
                            statistics: Statistics::default(),
                            log: first_log + index,
                        });
                        name_start = name_end as usize;
                        open.push((mark.first, node));
                        by_id.insert(mark.first, node);
                        bounds.push(Bounds { push: mark, pop: None, popped_twice: false });
                    }
                    (Event::Pop { id, mark }, _) => {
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

    /// Gives the nodes from `first_node` on their spans, and adds the run's gaps.
    fn add_times(
        &mut self,
        run: &Readback,
        origin: Origin,
        first_node: usize,
        bounds: Vec<Bounds>,
    ) {
        let times = |mark| origin.span(&run.timestamps, mark);
        let gaps = run.logs.iter().flat_map(Log::marks).filter(|mark| mark.is_gap());
        self.gaps.extend(gaps.filter_map(|mark| times(mark).ok()));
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
                Ok(_) if node.in_render_pass => Quality::Estimated(Reason::InRenderPass),
                Ok(_) => Quality::Exact,
            };
            node.span = span.ok();
            node.gapped = push.is_gap() && pop.is_gap();
        }
    }
}
