//! The tree of ranges.

use std::fmt;
use std::sync::Arc;

use super::{Capture, Column, Command, Pipeline, Quality, Value};

/// In bytes.
const LONGEST_PATH: usize = 2048;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RangeData {
    pub name: String,
    /// How many earlier siblings have the same name.
    pub occurrence: u32,
    pub depth: u32,
    pub parent: Option<u32>,
    /// `None` for the profiler's own.
    pub queue: Option<Arc<str>>,
    pub command: Option<Box<Command>>,
    pub pipelines: Vec<Arc<Pipeline>>,
    /// One for each of them, or none.
    pub pipeline_shares: Vec<f64>,
    pub start_ns: Option<u64>,
    pub duration_ns: Value,
    /// Its duration in each of the first repeats, if it has one in all. Sums of ranges need them.
    pub repeats_ns: Vec<u64>,
    pub alone_ns: Option<Value>,
    /// One for each of the capture's columns.
    pub values: Vec<Value>,
}

impl RangeData {
    pub(crate) fn time_of_rates(&self) -> Value {
        self.alone_ns.unwrap_or(self.duration_ns)
    }

    /// This range's part of a path.
    fn segment(&self) -> String {
        self.segment_of(&self.name)
    }

    fn segment_of(&self, name: &str) -> String {
        let mut segment = String::with_capacity(name.len());
        for character in name.chars() {
            if matches!(character, '/' | '[' | '\\') {
                segment.push('\\');
            }
            segment.push(character);
        }
        if self.occurrence > 0 {
            segment += &format!("[{}]", self.occurrence);
        }
        segment
    }
}

/// A range of a [`Capture`]. Its values include those of its children on the same queue.
#[derive(Clone, Copy)]
pub struct Range<'a> {
    capture: &'a Capture,
    index: usize,
}

impl<'a> Range<'a> {
    pub(crate) fn new(capture: &'a Capture, index: usize) -> Self {
        Self { capture, index }
    }

    pub(super) fn capture(&self) -> &'a Capture {
        self.capture
    }

    /// Its position among the capture's ranges.
    pub(crate) fn index(&self) -> usize {
        self.index
    }

    pub(crate) fn data(&self) -> &'a RangeData {
        &self.capture.ranges[self.index]
    }

    /// The name that it was pushed with.
    pub fn name(&self) -> &'a str {
        &self.data().name
    }

    /// How many earlier siblings have the same name.
    pub fn occurrence(&self) -> usize {
        self.data().occurrence as usize
    }

    /// How many ancestors it has.
    pub fn depth(&self) -> usize {
        self.data().depth as usize
    }

    /// Its identity: the names from the root down, joined by `/`. A repeated name is followed by
    /// its occurrence, as in `frame/blur[1]`. In a name, `/`, `[` and `\` get a `\` before them.
    pub fn path(&self) -> String {
        let mut segments: Vec<String> =
            self.lineage().map(|range| range.data().segment()).collect();
        segments.reverse();
        segments.join("/")
    }

    /// Its path, or `…` and the end of it past [`LONGEST_PATH`]. A view with a path for each range
    /// would otherwise grow with the square of the file.
    pub(crate) fn bounded_path(&self) -> String {
        let (mut segments, mut room) = (Vec::new(), LONGEST_PATH);
        for range in self.lineage().map(|range| range.data()) {
            let name = &range.name;
            if name.len() >= room {
                let start = (name.len() - room..).find(|&at| name.is_char_boundary(at));
                segments.push(format!("…{}", range.segment_of(&name[start.unwrap_or(0)..])));
                break;
            }
            room -= name.len() + 1;
            segments.push(range.segment());
        }
        segments.reverse();
        segments.join("/")
    }

    pub(super) fn has_path(&self, path: &str) -> bool {
        path.ends_with(&self.data().segment()) && self.path() == path
    }

    fn lineage(&self) -> impl Iterator<Item = Range<'a>> + use<'a> {
        std::iter::successors(Some(*self), Range::parent)
    }

    /// The range that it is nested in.
    pub fn parent(&self) -> Option<Range<'a>> {
        self.data().parent.map(|parent| Range::new(self.capture, parent as usize))
    }

    /// The ranges nested directly in it, in the order that they ran.
    pub fn children(&self) -> impl Iterator<Item = Range<'a>> + use<'a> {
        let depth = self.depth();
        self.descendants().filter(move |range| range.depth() == depth + 1)
    }

    pub(crate) fn is_leaf(&self) -> bool {
        self.descendants().next().is_none()
    }

    pub(crate) fn descendants(&self) -> impl Iterator<Item = Range<'a>> + use<'a> {
        let (capture, depth) = (self.capture, self.depth());
        (self.index + 1..capture.ranges.len())
            .map(move |index| Range::new(capture, index))
            .take_while(move |range| range.depth() > depth)
    }

    /// The name of the queue that it ran on, unless that is the profiler's own.
    pub fn queue(&self) -> Option<&'a str> {
        self.data().queue.as_deref()
    }

    /// The draw, dispatch, ray trace, copy or clear that it consists of, if it was intercepted as one.
    pub fn command(&self) -> Option<&'a Command> {
        self.data().command.as_deref()
    }

    /// When it began, in nanoseconds from the start of the frame, if it ran.
    pub fn start_ns(&self) -> Option<u64> {
        self.data().start_ns
    }

    /// Its GPU time in nanoseconds, in the running frame.
    pub fn duration_ns(&self) -> Value {
        self.data().duration_ns
    }

    /// Its [duration](Self::duration_ns), less that of its children on the same queue.
    pub fn self_ns(&self) -> Value {
        // A child that did not run took none of the time.
        let counts =
            |child: &Range<'_>| child.queue() == self.queue() && child.start_ns().is_some();
        let less = |left: Value, part: Value| match (left.number(), part.number(), part.quality()) {
            (Some(number), Some(part), quality) => {
                Value::new((number - part).max(0.0), left.quality().worst(quality))
            }
            (_, _, Quality::Missing(reason)) => left.degraded(Quality::Estimated(reason)),
            _ => left,
        };
        self.children()
            .filter(counts)
            .map(|child| child.duration_ns())
            .fold(self.duration_ns(), less)
    }

    /// Its GPU time while gaps parted it from its neighbours, in a capture of the sampled engine.
    /// Rates are over this time. For a draw it can be several times the
    /// [duration](Self::duration_ns), in which part of its work hides behind other draws.
    pub fn alone_ns(&self) -> Option<Value> {
        self.data().alone_ns
    }

    /// Its value for a metric, by [`Column::name`] or [`Column::source`]. `None` if the capture
    /// has no such column.
    pub fn value(&self, metric: &str) -> Option<Value> {
        self.capture.column_index(metric).map(|column| self.data().values[column])
    }

    /// Its value for each of the capture's columns.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&'a Column, Value)> + use<'a> {
        self.capture.columns.iter().zip(self.data().values.iter().copied())
    }
}

impl fmt::Debug for Range<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.data().fmt(f)
    }
}
