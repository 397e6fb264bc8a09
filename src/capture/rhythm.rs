//! What part of a program a capture is.

use std::collections::HashMap;

use super::{Capture, RangeData, Reason};

/// How a capture stands among the frames of an intercepted program. By default it is one of
/// frames that are all alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Rhythm {
    /// It is no frame, but a stretch of the program from a first draw or dispatch.
    pub is_stretch: bool,
    /// The program was still making pipelines, or its frames were still changing.
    pub is_unsettled: bool,
    /// How many kinds of frame there were among the last `frames`; 0 if all were alike.
    pub kinds: u32,
    /// How many were compared.
    pub frames: u32,
    /// How many of them were like this one.
    pub frames_alike: u32,
}

impl Capture {
    /// Joins a stretch and the one that came next. If they have different metrics, it gives the
    /// busier. Not a stable interface.
    #[doc(hidden)]
    pub fn followed_by(mut self, next: Capture) -> Capture {
        if (self.engine, &self.columns) != (next.engine, &next.columns) {
            return std::cmp::max_by_key(self, next, |it| it.frame.busy_ns);
        }
        let (first, offset_ns) = (self.ranges.len() as u32, self.frame.elapsed_ns);
        let mut earlier = HashMap::<_, u32>::new();
        self.roots().for_each(|root| *earlier.entry(root.name().to_owned()).or_default() += 1);
        self.ranges.extend(next.ranges.into_iter().map(|range| RangeData {
            occurrence: range.occurrence
                + earlier.get(&range.name).filter(|_| range.parent.is_none()).unwrap_or(&0),
            parent: range.parent.map(|parent| first + parent),
            start_ns: range.start_ns.map(|start_ns| offset_ns + start_ns),
            ..range
        }));
        let frame = &mut self.frame;
        frame.elapsed_ns += next.frame.elapsed_ns;
        frame.busy_ns += next.frame.busy_ns;
        frame.added_ns = frame.added_ns.zip(next.frame.added_ns).map(|(own, next)| own + next);
        if let Some((own, next)) = self.sampling.as_mut().zip(next.sampling) {
            own.gaps_ns += next.gaps_ns;
            own.busy_gaps += next.busy_gaps;
        }
        (self.losses, self.held_ns) = (self.losses.plus(next.losses), next.held_ns);
        // Probes go on counting from one to the next.
        self.lines = next.lines;
        self.clock_rates.join(&next.clock_rates);
        Reason::add_new(&mut self.unwatched, next.unwatched);
        let new = Vec::from_iter(next.skipped.into_iter().filter(|it| !self.skipped.contains(it)));
        self.skipped.extend(new);
        self
    }
}

#[test]
fn a_sequel_goes_on_counting_the_calls_of_each_name() {
    use super::testing::capture;
    let stretch = || capture(&[], &[("a", 10.0, &[]), (" b", 4.0, &[])]);
    let joined = stretch().followed_by(stretch());
    let paths = Vec::from_iter(joined.ranges().map(|range| range.path()));
    assert_eq!(paths, ["a", "a/b", "a[1]", "a[1]/b"]);
    assert_eq!(joined.frame.busy_ns, 2 * stretch().frame.busy_ns);
}
