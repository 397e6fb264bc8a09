//! A set of times.

use std::ops::Range;

/// Spans in order of time, none of which overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spans(Vec<Range<u64>>);

impl FromIterator<Range<u64>> for Spans {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(spans: I) -> Self {
        let mut spans: Vec<_> = spans.into_iter().collect();
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, span| {
            let overlaps = next.start < span.end;
            span.end = if overlaps { span.end.max(next.end) } else { span.end };
            overlaps
        });
        Self(spans)
    }
}

impl Spans {
    pub fn iter(&self) -> impl Iterator<Item = &Range<u64>> {
        self.0.iter()
    }

    /// How much of `span` they cover.
    pub fn share_of(&self, span: &Range<u64>) -> f64 {
        let from_first = &self.0[self.0.partition_point(|own| own.end <= span.start)..];
        let parts = from_first.iter().take_while(|own| own.start < span.end);
        let ns: u64 = parts.map(|own| own.end.min(span.end) - own.start.max(span.start)).sum();
        ns as f64 / (span.end - span.start).max(1) as f64
    }

    /// Whether any comes nearer to `span` than `margin_ns`.
    pub fn overlap(&self, span: &Range<u64>, margin_ns: u64) -> bool {
        let first = self.0.partition_point(|own| own.end.saturating_add(margin_ns) <= span.start);
        self.0.get(first).is_some_and(|own| own.start < span.end.saturating_add(margin_ns))
    }
}
