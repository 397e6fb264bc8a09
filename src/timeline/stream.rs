//! Following records in the order that they ran, to find each range's two boundaries.
//!
//! A range takes the boundary that has no work between it and the range's edge.

use std::collections::BTreeSet;

use super::stamps::{Stamp, Stamps};
use crate::capture::Command;
use crate::command_log::{Kind, PushId, Record, Step, Unmeasured, Use};

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub stamp: Stamp,
    /// 0 outside a render pass.
    pub views: u8,
}

/// What may become a node.
pub(super) struct Candidate<'a> {
    pub kind: Kind,
    /// `None` if it is to be no range.
    pub name: Option<&'a str>,
    pub command: Option<&'a Command>,
    pub begin: Option<Edge>,
    pub end: Option<Edge>,
    pub marker: Option<u64>,
    pub statistics: Option<std::ops::Range<usize>>,
    /// Which of the stream's lie in it.
    pub uses: std::ops::Range<usize>,
    /// How much work the stream had had at its begin, and at its end.
    work: (u64, Option<u64>),
}

#[derive(Default)]
pub(super) struct Stream<'a> {
    pub track: usize,
    pub parent: Option<PushId>,
    pub is_reused: bool,
    pub ran_again: bool,
    pub candidates: Vec<Candidate<'a>>,
    /// The index of each candidate as it begins, and again as it ends.
    pub order: Vec<usize>,
    pub boundaries: Vec<Edge>,
    /// How many of them came before each hidden run.
    pub hidden: Vec<usize>,
    /// Each with the number of boundaries before its work.
    pub uses: Vec<(&'a Use, usize)>,
    /// A pushed range may be popped in another stream.
    pub pops: Vec<(PushId, Edge)>,
    /// How many of them have had work.
    used: usize,
    open: Vec<usize>,
    /// The last boundary, until work follows it.
    boundary: Option<Edge>,
    /// The begins, the ends and the pop since the last work or boundary.
    waiting: [Vec<usize>; 2],
    popped: Option<PushId>,
    work: u64,
    is_unbalanced: bool,
}

impl<'a> Stream<'a> {
    pub fn new(track: usize) -> Self {
        Self { track, ..Self::default() }
    }

    /// With a `name`, the command buffer is a candidate too.
    pub fn follow(&mut self, record: &'a Record, stamps: &Stamps, name: Option<&'a str>) {
        (self.parent, self.is_reused) = (record.parent, record.is_reused);
        self.ran_again = stamps.ran_again;
        name.into_iter().for_each(|name| self.begin(Kind::CommandBuffer, name, None));
        let (mut names, mut commands) = (record.names.as_str(), record.commands.iter());
        let (mut stamps, mut uses) = (stamps.boundaries.iter(), record.uses.iter());
        for step in &record.steps {
            match (*step, self.candidates.last_mut()) {
                (Step::Boundary { views, precedes_work }, _) => {
                    stamps.next().into_iter().for_each(|&stamp| self.mark(Edge { stamp, views }));
                    precedes_work.then(|| self.add_work());
                }
                (Step::Work, _) => self.add_work(),
                (Step::Use, _) => {
                    self.uses.extend(uses.next().map(|it| (it, self.boundaries.len())))
                }
                (Step::Begin { kind, name_len, has_command }, _) => {
                    let name;
                    (name, names) = names.split_at(name_len as usize);
                    self.begin(kind, name, has_command.then(|| commands.next()).flatten());
                }
                (Step::End(kind), _) => self.end(kind),
                (Step::Marker(marker), Some(last)) => last.marker = Some(marker),
                (Step::Statistics { first, count }, Some(last)) => {
                    last.statistics = Some(first as usize..(first + count) as usize)
                }
                (_, None) => {}
            }
        }
        name.into_iter().for_each(|_| self.end(Kind::CommandBuffer));
    }

    pub fn add_work(&mut self) {
        self.waiting.iter_mut().for_each(Vec::clear);
        (self.boundary, self.work, self.used) = (None, self.work + 1, self.uses.len());
    }

    fn mark(&mut self, edge: Edge) {
        let [begins, ends] = &mut self.waiting;
        begins.drain(..).for_each(|at| self.candidates[at].begin = Some(edge));
        ends.drain(..).for_each(|at| self.candidates[at].end = Some(edge));
        self.pops.extend(self.popped.take().map(|id| (id, edge)));
        self.boundaries.push(edge);
        // A use is noted before the boundary that its work is due.
        let count = self.boundaries.len();
        self.uses[self.used..].iter_mut().for_each(|(_, before)| *before = count);
        self.boundary = Some(edge);
    }

    fn begin(&mut self, kind: Kind, name: &'a str, command: Option<&'a Command>) {
        let index = self.candidates.len();
        self.candidates.push(Candidate {
            kind,
            name: Some(name).filter(|name| !(name.is_empty() && is_label(kind))),
            command,
            begin: self.boundary,
            end: None,
            marker: None,
            statistics: None,
            uses: self.uses.len()..self.uses.len(),
            work: (self.work, None),
        });
        self.order.push(index);
        self.open.push(index);
        self.waiting[0].push(index);
    }

    fn end(&mut self, kind: Kind) {
        let at = self.open.iter().rposition(|&open| self.candidates[open].kind == kind);
        let index = at.map(|at| self.open.remove(at));
        self.order.extend(index);
        match (kind, index) {
            (Kind::Pushed(id), _) => self.popped = Some(id),
            (_, None) => self.is_unbalanced = true,
            (_, Some(index)) => {
                let candidate = &mut self.candidates[index];
                (candidate.end, candidate.work.1) = (self.boundary, Some(self.work));
                candidate.uses.end = self.uses.len();
                self.waiting[1].extend(self.boundary.is_none().then_some(index));
            }
        }
    }

    pub fn has_labels(&self) -> bool {
        self.candidates.iter().any(|it| is_label(it.kind) && it.name.is_some() && it.has_work())
    }

    /// Takes the name from each candidate that is to be no range.
    pub fn choose(&mut self, with_buffers: bool, unmeasured: &mut BTreeSet<Unmeasured>) {
        unmeasured.extend(self.is_unbalanced.then_some(Unmeasured::Unbalanced));
        for it in self.candidates.iter_mut().filter(|it| it.name.is_some()) {
            if matches!(it.kind, Kind::Pushed(_)) {
                continue;
            } else if it.work.1.is_none() {
                unmeasured.insert(Unmeasured::Unbalanced);
            } else if it.has_work() && (with_buffers || it.kind != Kind::CommandBuffer) {
                if it.begin.is_some() && it.end.is_some() {
                    continue;
                }
                unmeasured.insert(Unmeasured::Unmarkable);
            }
            it.name = None;
        }
        // A label around just one pass or command is its name.
        let mut label = None;
        for index in 0..self.candidates.len() {
            let it = &self.candidates[index];
            match label.map(|label: usize| (label, &self.candidates[label])) {
                _ if it.name.is_none() => {}
                _ if is_label(it.kind) => label = Some(index),
                Some((outer, around)) if around.work == it.work => {
                    self.candidates[outer].command = self.candidates[index].command.take();
                    self.candidates[index].name = None;
                }
                _ => label = None,
            }
        }
    }
}

impl Candidate<'_> {
    fn has_work(&self) -> bool {
        self.work.1 > Some(self.work.0)
    }
}

fn is_label(kind: Kind) -> bool {
    matches!(kind, Kind::Label | Kind::QueueLabel)
}
