//! Where the time goes: a capture's ranges, added up by name.

mod calls;
mod findings;
mod sum;
#[cfg(test)]
mod tests;
mod verdict;

use std::fmt;

use self::calls::Calls;
pub use self::findings::Finding;
use self::sum::{Adder, Sum, total_time};
use self::verdict::Verdicts;
use super::{Capture, Column, Diagnosis, Quality, Range, Reason, Value};
use crate::text::printable::{NAME_WIDTH, told_apart};

/// A capture's ranges, added up by name. It displays as a table.
#[derive(Clone)]
pub struct Totals<'a> {
    capture: &'a Capture,
    groups: Vec<Group<'a>>,
    findings: Vec<Finding>,
}

/// All the ranges of one name, wherever they lie in the tree and on whichever queue. Those that
/// ran unlike shaders are in a group for each.
#[derive(Clone)]
pub struct Group<'a> {
    capture: &'a Capture,
    /// Where that is more than its name.
    title: Option<String>,
    short_title: String,
    ranges: Vec<usize>,
    #[cfg(feature = "json")]
    outermost: Vec<usize>,
    sum: Sum,
    self_ns: Value,
    share_percent: Option<f64>,
    is_disturbed: bool,
    diagnosis: Diagnosis,
}

impl Capture {
    /// Adds the ranges up by name, and ranks what there is to gain.
    pub fn by_name(&self) -> Totals<'_> {
        self.totals(calls::by_name(self))
    }

    /// Adds up the innermost ranges by the pipelines that they ran.
    pub(crate) fn by_shader(&self) -> Totals<'_> {
        self.totals(calls::by_pipelines(self))
    }

    fn totals(&self, names: Vec<Calls>) -> Totals<'_> {
        let adder = Adder::new(self);
        let verdicts = Verdicts::new(self, &adder);
        let self_ns_of: Vec<_> = self.ranges().map(|range| range.self_ns()).collect();
        let in_ranges: f64 = self_ns_of.iter().filter_map(Value::number).sum();
        let (mut groups, mut leads) = (Vec::new(), Vec::new());
        for Calls { title, all, outermost } in names {
            let sum = adder.sum(outermost.iter().map(|&index| &self.ranges[index]));
            let (diagnosis, lead) = verdicts.of_calls(&outermost, &sum);
            let self_ns = total_time(all.iter().map(|&index| self_ns_of[index]));
            let share_percent = percent(self_ns, in_ranges);
            let is_disturbed = is_mostly_disturbed(all.iter().map(|&index| self_ns_of[index]));
            groups.push(Group {
                title,
                short_title: String::new(),
                is_disturbed,
                capture: self,
                ranges: all,
                #[cfg(feature = "json")]
                outermost,
                sum,
                self_ns,
                share_percent,
                diagnosis,
            });
            leads.push(lead);
        }
        let short = told_apart(&Vec::from_iter(groups.iter().map(Group::title)), NAME_WIDTH);
        std::iter::zip(&mut groups, short).for_each(|(group, short)| group.short_title = short);
        let findings = findings::rank(&verdicts, &groups, leads);
        let key = |group: &Group<'_>| group.self_ns.number().unwrap_or(-1.0);
        groups.sort_by(|one, other| key(other).total_cmp(&key(one)));
        Totals { capture: self, groups, findings }
    }

    /// The frame's time that lies in no range of any queue: waits, and unmarked work.
    pub(crate) fn outside_ns(&self) -> Value {
        let quality = match self.losses.dropped_ranges {
            0 => Quality::Exact,
            _ => Quality::Estimated(Reason::DataLost),
        };
        Value::new(self.frame.elapsed_ns.saturating_sub(self.frame.busy_ns) as f64, quality)
    }

    /// Each column's value for the outermost ranges of the profiler's queue together.
    pub(crate) fn frame_values(&self) -> Vec<Value> {
        let roots = self.ranges.iter().filter(|it| it.depth == 0 && it.queue.is_none());
        Adder::new(self).sum(roots).values
    }

    /// A time as a share of the whole frame's.
    pub(crate) fn frame_percent(&self, time: Value) -> Option<f64> {
        percent(time, self.frame.elapsed_ns as f64)
    }
}

/// Whether most of these times may be another process's, or another queue's.
fn is_mostly_disturbed(times: impl Iterator<Item = Value>) -> bool {
    let signed = |it: Value| Some(if it.is_disturbed() { it.number()? } else { -it.number()? });
    times.filter_map(signed).sum::<f64>() > 0.0
}

fn percent(part: Value, whole: f64) -> Option<f64> {
    Some(100.0 * part.number()? / whole).filter(|percent| percent.is_finite())
}

impl<'a> Totals<'a> {
    pub(crate) fn capture(&self) -> &'a Capture {
        self.capture
    }

    /// The most [self time](Group::self_ns) first.
    pub fn groups(&self) -> &[Group<'a>] {
        &self.groups
    }

    /// The group with this [title](Group::title), or else the costliest of this name.
    pub fn group(&self, name: &str) -> Option<&Group<'a>> {
        let titled = self.groups.iter().find(|group| group.title() == name);
        titled.or_else(|| self.groups.iter().find(|group| group.name() == name))
    }

    /// The frame's time that lies in no range of any queue: waits, and unmarked work.
    pub(crate) fn outside_ns(&self) -> Value {
        self.capture.outside_ns()
    }

    /// What to work on, the most predicted gain first. With no prediction, a quarter of the time
    /// stands in for it. Work at a hardware limit follows, and last that whose time other work
    /// disturbed. No name is in two of them.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

impl<'a> Group<'a> {
    /// The name that its ranges were pushed with.
    pub fn name(&self) -> &'a str {
        &self.capture.ranges[self.ranges[0]].name
    }

    /// Its name, and its pipeline's hash if other groups have that name too.
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.name())
    }

    /// That, printable and cut to fit a table.
    pub(crate) fn short_title(&self) -> &str {
        &self.short_title
    }

    /// How many ranges it has.
    pub fn calls(&self) -> usize {
        self.ranges.len()
    }

    /// Its ranges, in the capture's order.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<'a>> + use<'a, '_> {
        self.ranges.iter().map(|&index| Range::new(self.capture, index))
    }

    /// The indices of those that lie in no other of them.
    #[cfg(feature = "json")]
    pub(super) fn outermost(&self) -> &[usize] {
        &self.outermost
    }

    /// Their durations added up. One that lies in another of the same name does not count again.
    pub fn total_ns(&self) -> Value {
        self.sum.duration_ns
    }

    /// Their [self times](Range::self_ns) added up.
    pub fn self_ns(&self) -> Value {
        self.self_ns
    }

    /// Its self time as a share of all groups', if it has one.
    pub fn share_percent(&self) -> Option<f64> {
        self.share_percent
    }

    /// Its value for a metric, as for [`Range::value`]. Counts add up, rates and percentages are
    /// weighted by time, and a derived column is computed from those.
    pub fn value(&self, metric: &str) -> Option<Value> {
        self.capture.column_index(metric).map(|column| self.sum.values[column])
    }

    /// Its value for each of the capture's columns.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&'a Column, Value)> + use<'a, '_> {
        self.capture.columns.iter().zip(self.sum.values.iter().copied())
    }

    /// What limits the calls that take most of its time.
    pub fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }

    /// Whether most of its time is of calls that other work may have lengthened.
    pub(crate) fn is_disturbed(&self) -> bool {
        self.is_disturbed
    }

    /// Its values, and the time that the rates among them are over.
    pub(crate) fn numbers(&self) -> (&[Value], Value) {
        (&self.sum.values, self.sum.time)
    }
}

impl fmt::Debug for Totals<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Totals").field("groups", &self.groups).finish_non_exhaustive()
    }
}

impl fmt::Debug for Group<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group")
            .field("name", &self.title())
            .field("calls", &self.calls())
            .field("total_ns", &self.total_ns())
            .field("self_ns", &self.self_ns)
            .finish_non_exhaustive()
    }
}
