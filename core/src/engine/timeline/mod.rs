//! One frame's ranges on the GPU's clock, made from the recorders' logs. No Vulkan call is made.
#![forbid(unsafe_code)]

pub(crate) mod events;
mod nesting;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;

pub(super) use nesting::{Place, depth_first};

use self::events::{Event, Mark, NONE, STATISTICS};
use crate::Error;
use crate::capture::{FrameTimes, Quality, RangeData, Reason, Value};
use crate::sort::sort_by_key;

/// One recorder's log.
pub struct Entries<'a> {
    /// What it did, in order.
    pub events: &'a [Event],
    /// The names of its ranges, one after another.
    pub names: &'a str,
    /// The id of the range that its outermost ranges belong to.
    pub parent: Option<u32>,
    /// It recorded for a queue that is not profiled.
    pub other_queue: bool,
}

/// The logs that share a query pool, and that pool's results.
#[derive(Default)]
pub struct Page<'a> {
    /// One for each recorder.
    pub logs: Vec<Entries<'a>>,
    /// Each query's ticks, and whether it was written.
    pub queries: &'a [[u64; 2]],
    /// How many ranges found no room.
    pub dropped: u64,
    /// The first mistake in recording it.
    pub error: Option<Error>,
    /// It is a reusable command buffer's.
    pub reusable: bool,
    /// That command buffer ran more than once in the frame.
    pub ran_again: bool,
}

impl Page<'_> {
    fn ticks(&self, query: u32) -> Option<u64> {
        self.queries
            .get(query as usize)
            .filter(|[_, written]| *written != 0)
            .map(|[ticks, _]| *ticks)
    }
}

/// How a queue counts time.
#[derive(Clone, Copy)]
pub struct Clock {
    /// Vulkan's `timestampPeriod`.
    pub tick_ns: f64,
    /// Vulkan's `timestampValidBits`.
    pub valid_bits: u32,
}

impl Clock {
    /// An `f64` would lose the last 256 ns of NVIDIA's timestamps, which count from 1970.
    fn to_ns(self, ticks: u64) -> u64 {
        if self.tick_ns == 1.0 { ticks } else { (ticks as f64 * self.tick_ns) as u64 }
    }

    /// The time from one timestamp to another across a wrap; `None` if it ran backwards.
    fn between(self, from: u64, to: u64) -> Option<u64> {
        let mask = u64::MAX >> (64 - self.valid_bits.clamp(1, 64));
        Some(to.wrapping_sub(from) & mask)
            .filter(|&ticks| ticks <= mask / 2)
            .map(|ticks| self.to_ns(ticks))
    }
}

/// The profiler's own boundaries in a frame.
#[derive(Clone, Copy)]
pub struct FrameMarks {
    /// Before the renderer's work.
    pub start: Mark,
    /// A gap right after the first, with nothing between them.
    pub empty: Option<Mark>,
    /// After the renderer's work.
    pub end: Mark,
}

impl Default for FrameMarks {
    fn default() -> Self {
        let none = Mark { first: NONE, last: NONE };
        Self { start: none, empty: None, end: none }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub name: String,
    pub occurrence: u32,
    pub depth: u32,
    pub parent: Option<usize>,
    /// From the end of its push to the start of its pop.
    pub span: Option<Range<u64>>,
    /// That of its duration; missing exactly if there is no span.
    pub quality: Quality,
    pub in_render_pass: bool,
    /// Both of its boundaries are gaps.
    pub gapped: bool,
    pub reusable: bool,
    /// What NVIDIA's range profiler calls it.
    pub label: Option<u64>,
    /// Its rows of [`Timeline::statistics`].
    pub statistics: Range<usize>,
    /// Which recorder pushed it.
    log: usize,
}

/// One frame's ranges on the GPU's clock.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub(super) number: u64,
    /// The whole frame in nanoseconds, with the profiler's own marks.
    pub(super) span: Range<u64>,
    /// The part of it that the renderer had.
    pub(super) work: Range<u64>,
    /// Depth first, siblings in the order that they ran.
    pub(super) nodes: Vec<Node>,
    /// In order of time.
    pub(super) gaps: Vec<Range<u64>>,
    /// The idle time before the start of each gap, summed.
    idle_before: Vec<u64>,
    /// What one timestamp takes.
    pub(super) timestamp_ns: u64,
    /// What the barriers between two gaps take beyond that.
    barriers_ns: u64,
    /// Each pipeline-statistics query's counts.
    pub statistics: Vec<[Option<u64>; STATISTICS.len()]>,
    pub(super) dropped: u64,
    /// The first mistake in recording it.
    pub(super) error: Option<Error>,
}

impl Timeline {
    /// The first page holds the frame's own marks.
    pub fn new(clock: Clock, marks: FrameMarks, pages: &[Page]) -> Self {
        let origin = pages[0].ticks(marks.start.first).unwrap_or(0);
        let start_ns = clock.to_ns(origin).min(u64::MAX / 2);
        let times = |page: &Page, mark: Mark| {
            let time = |query| {
                let ticks = page.ticks(query).ok_or(Reason::NotSubmitted)?;
                Ok(start_ns
                    .saturating_add(clock.between(origin, ticks).ok_or(Reason::BadTimestamps)?))
            };
            let (first, last) = (time(mark.first)?, time(mark.last)?);
            if first <= last { Ok(first..last) } else { Err(Reason::BadTimestamps) }
        };
        let own = |mark| times(&pages[0], mark).unwrap_or(start_ns..start_ns);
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
        for page in pages {
            timeline.add_page(page, first_log, |mark| times(page, mark));
            first_log += page.logs.len();
        }
        sort_by_key(&mut timeline.gaps, |gap| (gap.start, gap.end));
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

    fn add_page(
        &mut self,
        page: &Page,
        first_log: usize,
        times: impl Fn(Mark) -> Result<Range<u64>, Reason>,
    ) {
        self.dropped += page.dropped;
        self.error = self.error.take().or(page.error.clone());
        let first_node = self.nodes.len();
        let mut pushes = Vec::new();
        let mut by_id = HashMap::new();
        let mut pops = Vec::new();
        let mut adopted = Vec::new();
        for (index, log) in page.logs.iter().enumerate() {
            let (mut open, mut name_start) = (Vec::<(u32, usize)>::new(), 0);
            for event in log.events {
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
                            quality: Quality::Missing(if log.other_queue {
                                Reason::OtherQueue
                            } else {
                                Reason::Unbalanced
                            }),
                            in_render_pass,
                            gapped: false,
                            reusable: page.reusable,
                            label: None,
                            statistics: 0..0,
                            log: first_log + index,
                        });
                        name_start = name_end as usize;
                        open.push((mark.first, node));
                        by_id.insert(mark.first, node);
                        pushes.push((mark, None));
                    }
                    (Event::Pop { id, mark }, _) => {
                        open.iter().rposition(|&(open, _)| open == id).map(|at| open.remove(at));
                        pops.push((id, mark));
                    }
                    (Event::Statistics { first, count }, Some(node)) => {
                        node.statistics = first as usize..(first + count) as usize
                    }
                    (Event::Label(label), Some(node)) => node.label = Some(label),
                    (_, None) => {}
                }
            }
        }
        for (node, id) in adopted {
            self.nodes[node].parent = by_id.get(&id).copied();
        }
        let marks = pushes.iter().map(|&(mark, _)| mark).chain(pops.iter().map(|&(_, mark)| mark));
        self.gaps.extend(
            marks.filter(|mark| mark.first != mark.last).filter_map(|mark| times(mark).ok()),
        );
        for (id, mark) in pops {
            let Some(&node) = by_id.get(&id) else { continue };
            if pushes[node - first_node].1.replace(mark).is_some() {
                self.error.get_or_insert(Error::PopWithoutPush {
                    name: Some(self.nodes[node].name.clone()),
                });
                pushes[node - first_node].0.first = NONE;
            }
        }
        for (node, (push, pop)) in self.nodes[first_node..].iter_mut().zip(pushes) {
            let Some(pop) = pop else {
                self.error.get_or_insert(Error::PushWithoutPop { name: node.name.clone() });
                continue;
            };
            if push.first == NONE || node.quality == Quality::Missing(Reason::OtherQueue) {
                continue;
            }
            let span = times(push).and_then(|begin| match times(pop) {
                _ if pop.first == NONE => Err(Reason::DataLost),
                Ok(end) if end.start < begin.end => Err(Reason::BadTimestamps),
                end => Ok(begin.end..end?.start),
            });
            node.quality = match span {
                Err(reason) => Quality::Missing(reason),
                Ok(_) if page.ran_again => Quality::Estimated(Reason::RanAgain),
                Ok(_) if node.in_render_pass => Quality::Estimated(Reason::InRenderPass),
                Ok(_) => Quality::Exact,
            };
            node.span = span.ok();
            node.gapped = push.first != push.last && pop.first != pop.last;
        }
    }

    /// Whether nothing of the frame's ranges reached the GPU.
    pub(super) fn is_empty(&self) -> bool {
        self.error.is_none()
            && self.nodes.iter().all(|node| node.quality == Quality::Missing(Reason::NotSubmitted))
    }

    pub(super) fn uses_other_queue(&self) -> bool {
        self.nodes.iter().any(|node| node.quality == Quality::Missing(Reason::OtherQueue))
    }

    /// What a span would have lasted without gaps, and how many pieces the gaps cut it into.
    pub(super) fn without_gaps(&self, span: &Range<u64>) -> (u64, u64) {
        let first = self.gaps.partition_point(|gap| gap.start < span.start);
        let last = self.gaps.partition_point(|gap| gap.end <= span.end).max(first);
        let pieces = (last - first) as u64 + 1;
        let length = span.end.saturating_sub(span.start);
        let added = self.idle_before[last] - self.idle_before[first] + pieces * self.barriers_ns;
        (length.saturating_sub(added).max(self.timestamp_ns.min(length)), pieces)
    }

    pub(super) fn frame_times(&self) -> FrameTimes {
        let mut spans: Vec<_> = self.nodes.iter().filter_map(|node| node.span.clone()).collect();
        sort_by_key(&mut spans, |span| (span.start, span.end));
        let (mut busy_ns, mut reached) = (0, 0);
        for span in spans {
            busy_ns += span.end.saturating_sub(span.start.max(reached));
            reached = reached.max(span.end);
        }
        FrameTimes {
            number: self.number,
            elapsed_ns: self.work.end.saturating_sub(self.work.start),
            busy_ns,
        }
    }

    /// A node as a capture holds it, with no values yet.
    pub(super) fn range_data(&self, node: &Node) -> RangeData {
        let start_ns =
            node.span.as_ref().map(|span| self.without_gaps(&(self.work.start..span.start)).0);
        let duration = node.span.as_ref().map_or(0, |span| self.without_gaps(span).0);
        RangeData {
            name: node.name.clone(),
            occurrence: node.occurrence,
            depth: node.depth,
            parent: node.parent.map(|parent| parent as u32),
            start_ns,
            duration_ns: Value::new(duration as f64, node.quality),
            values: Vec::new(),
        }
    }
}
