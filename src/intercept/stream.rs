//! From what a queue ran in a frame, to its ranges.
#![forbid(unsafe_code)]

use std::sync::Arc;

use super::recorder::{Kind, Name, Recorded, Step};
use super::unmeasured::Unmeasured;
use crate::capture::Command;
use crate::gpu::{Execution, Sequence};
use crate::sync::lock;
use crate::timeline::{Event, Queue};

const MOST_RANGES: usize = 1 << 16;
const KINDS: usize = Kind::Command as usize + 1;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Boundary {
    execution: u32,
    number: u32,
    views: u8,
}

struct Span {
    kind: Kind,
    name: Option<Name>,
    command: Option<Command>,
    begin: Option<Boundary>,
    end: Option<Boundary>,
    /// How much work the stream had had at its begin, and at its end.
    work: (u64, Option<u64>),
}

/// A range takes the boundary that has no work between it and the range's edge.
#[derive(Default)]
pub(super) struct Stream {
    executions: Vec<Arc<Execution>>,
    spans: Vec<Span>,
    /// The index of each span as it begins, and again as it ends.
    edges: Vec<usize>,
    open: [Vec<usize>; KINDS],
    /// The last boundary, until work follows it.
    boundary: Option<Boundary>,
    /// The begins, and the ends, since the last work or boundary.
    waiting: [Vec<usize>; 2],
    work: u64,
    pub unmeasured: Unmeasured,
}

impl Stream {
    /// Adds a run of a command buffer, and gives the executions that it makes.
    pub fn run(&mut self, recorded: &Recorded, name: impl FnOnce() -> Name) -> &[Arc<Execution>] {
        let first = self.executions.len();
        if recorded.stamps.is_some() && recorded.summary.has_work {
            self.begin(Kind::Buffer, Some(name()), None);
            self.follow(recorded);
            self.end(Kind::Buffer);
        } else {
            self.follow(recorded);
        }
        &self.executions[first..]
    }

    fn follow(&mut self, recorded: &Recorded) {
        self.unmeasured |= recorded.summary.unmeasured;
        let Some(stamps) = &recorded.stamps else {
            if recorded.summary.has_work {
                self.add_work();
            }
            return;
        };
        let execution = self.executions.len() as u32;
        if !stamps.is_empty() {
            let run = Arc::new(Execution::new(stamps.clone()));
            *lock(&recorded.last_run) = Arc::downgrade(&run);
            self.executions.push(run);
        }
        for step in &recorded.steps {
            match step {
                &Step::Boundary(number, views) => {
                    self.add_boundary(Boundary { execution, number, views })
                }
                Step::Work => self.add_work(),
                Step::Begin(kind, name, command) => {
                    self.begin(*kind, name.clone(), command.clone())
                }
                Step::End(kind) => self.end(*kind),
                Step::Execute(secondary) => self.follow(secondary),
            }
        }
    }

    pub fn add_work(&mut self) {
        self.waiting.iter_mut().for_each(Vec::clear);
        (self.boundary, self.work) = (None, self.work + 1);
    }

    fn add_boundary(&mut self, boundary: Boundary) {
        let [begins, ends] = &mut self.waiting;
        begins.drain(..).for_each(|span| self.spans[span].begin = Some(boundary));
        ends.drain(..).for_each(|span| self.spans[span].end = Some(boundary));
        self.boundary = Some(boundary);
    }

    pub fn begin(&mut self, kind: Kind, name: Option<Name>, command: Option<Command>) {
        let index = self.spans.len();
        self.spans.push(Span {
            kind,
            name,
            command,
            begin: self.boundary,
            end: None,
            work: (self.work, None),
        });
        self.edges.push(index);
        self.open[kind as usize].push(index);
        self.waiting[0].push(index);
    }

    pub fn end(&mut self, kind: Kind) {
        let Some(index) = self.open[kind as usize].pop() else {
            self.unmeasured |= Unmeasured::UNBALANCED;
            return;
        };
        self.edges.push(index);
        (self.spans[index].end, self.spans[index].work.1) = (self.boundary, Some(self.work));
        self.waiting[1].extend(self.boundary.is_none().then_some(index));
    }

    pub fn has_labels(&self) -> bool {
        self.spans.iter().any(|span| span.is_label() && span.name.is_some() && span.has_work())
    }

    /// `queue` is `None` for the profiler's own. Command buffers are ranges only `with_buffers`.
    pub fn finish(mut self, queue: Option<Queue>, with_buffers: bool) -> (Sequence, Unmeasured) {
        self.choose_spans(with_buffers);
        let mut sequence = Sequence::default();
        (sequence.log.queue, sequence.executions) = (queue, self.executions);
        let (mut ids, mut count) = (vec![None; self.spans.len()], 0);
        for index in self.edges {
            let span = &mut self.spans[index];
            let (Some(name), Some(begin), Some(end)) = (&span.name, span.begin, span.end) else {
                continue;
            };
            if let Some(id) = ids[index] {
                let mark = sequence.mark(end.execution, end.number);
                sequence.log.events.push(Event::Pop { id, mark, in_render_pass: end.views > 0 });
            } else if count == MOST_RANGES {
                (span.name, sequence.log.dropped) = (None, sequence.log.dropped + 1);
            } else {
                let (mark, log) = (sequence.mark(begin.execution, begin.number), &mut sequence.log);
                log.names.push_str(match name {
                    Name::Fixed(name) => name,
                    Name::Given(name) => name,
                });
                log.events.push(Event::Push {
                    mark,
                    name_end: log.names.len() as u32,
                    views: begin.views,
                });
                log.events.extend(span.command.is_some().then_some(Event::Command));
                log.commands.extend(span.command.take());
                (ids[index], count) = (Some(mark.first), count + 1);
            }
        }
        (sequence, self.unmeasured)
    }

    /// Takes the name from each span that is to be no range.
    fn choose_spans(&mut self, with_buffers: bool) {
        for span in self.spans.iter_mut().filter(|span| span.name.is_some()) {
            if span.work.1.is_none() {
                self.unmeasured |= Unmeasured::UNBALANCED;
            } else if span.has_work() && (with_buffers || span.kind != Kind::Buffer) {
                if span.begin.is_some() && span.end.is_some() {
                    continue;
                }
                self.unmeasured |= Unmeasured::UNMARKABLE;
            }
            span.name = None;
        }
        // A label around just one pass or command is its name.
        let mut label = None;
        for index in 0..self.spans.len() {
            let span = &self.spans[index];
            match label.map(|label: usize| (label, &self.spans[label])) {
                _ if span.name.is_none() => {}
                _ if span.is_label() => label = Some(index),
                Some((outer, around)) if around.work == span.work => {
                    self.spans[outer].command = self.spans[index].command.take();
                    self.spans[index].name = None;
                }
                _ => label = None,
            }
        }
    }
}

impl Span {
    fn is_label(&self) -> bool {
        matches!(self.kind, Kind::Label | Kind::QueueLabel)
    }

    fn has_work(&self) -> bool {
        self.work.1 > Some(self.work.0)
    }
}
