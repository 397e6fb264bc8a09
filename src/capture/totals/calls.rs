//! Which ranges are added up together.

use std::collections::HashMap;
use std::hash::Hash;

use crate::capture::{Capture, Range};

/// The ranges of one group.
#[derive(Default)]
pub(super) struct Calls {
    /// Where that is more than their name.
    pub title: Option<String>,
    pub all: Vec<usize>,
    /// Those that lie in no other of them.
    pub outermost: Vec<usize>,
}

/// What parts ranges of one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind<'a> {
    Any,
    Shader(&'a str),
    /// An older capture does not say what a render pass drew with, so none are known to be alike.
    Alone(usize),
}

fn is_innermost(range: Range<'_>) -> bool {
    range.children().next().is_none()
}

pub(super) fn by_name(capture: &Capture) -> Vec<Calls> {
    let has_pipelines = capture.has_pipelines();
    let kind = |range: Range<'_>| match capture.ranges[range.index()].shader() {
        _ if !is_innermost(range) => Kind::Any,
        Some(hash) => Kind::Shader(hash),
        None if !has_pipelines && range.data().render_pass().is_some() => {
            Kind::Alone(range.index())
        }
        None => Kind::Any,
    };
    let mut groups = grouped(capture, |range| Some((range.name(), kind(range))));
    let mut counts = HashMap::<_, (usize, usize)>::new();
    groups.iter().for_each(|((name, _), _)| counts.entry(*name).or_default().0 += 1);
    for ((name, kind), calls) in &mut groups {
        let Some((2.., earlier)) = counts.get_mut(name) else { continue };
        calls.title = match kind {
            Kind::Any => None,
            Kind::Shader(hash) => Some(format!("{name} ({hash})")),
            Kind::Alone(_) => Some(format!("{name} #{}", *earlier + 1)),
        };
        *earlier += 1;
    }
    groups.into_iter().map(|(_, calls)| calls).collect()
}

pub(super) fn by_pipelines(capture: &Capture) -> Vec<Calls> {
    let hashes = |range: Range<'_>| {
        let mut hashes =
            Vec::from_iter(capture.ranges[range.index()].pipelines.iter().map(|it| &*it.hash));
        hashes.sort_unstable();
        (is_innermost(range) && !hashes.is_empty()).then_some(hashes)
    };
    let titled = |(hashes, calls): (Vec<&str>, Calls)| {
        let first = &capture.ranges[calls.all[0]].pipelines[0];
        let more = if hashes.len() > 1 {
            format!(" and {} more", hashes.len() - 1)
        } else {
            String::new()
        };
        Calls { title: Some(format!("{first}{more}")), ..calls }
    };
    grouped(capture, hashes).into_iter().map(titled).collect()
}

/// In order of appearance. A range with no key is in no group.
fn grouped<'a, K: Clone + Eq + Hash>(
    capture: &'a Capture,
    key: impl Fn(Range<'a>) -> Option<K>,
) -> Vec<(K, Calls)> {
    let (mut numbers, mut groups, mut open) =
        (HashMap::new(), Vec::<(K, Calls)>::new(), Vec::<u32>::new());
    let mut ancestors: Vec<Option<usize>> = Vec::new();
    for range in capture.ranges() {
        ancestors
            .drain(range.depth().min(ancestors.len())..)
            .flatten()
            .for_each(|number| open[number] -= 1);
        let number = key(range).map(|key| {
            *numbers.entry(key).or_insert_with_key(|key| {
                groups.push((key.clone(), Calls::default()));
                open.push(0);
                groups.len() - 1
            })
        });
        if let Some(number) = number {
            let calls = &mut groups[number].1;
            calls.all.push(range.index());
            calls.outermost.extend((open[number] == 0).then_some(range.index()));
            open[number] += 1;
        }
        ancestors.push(number);
    }
    groups
}
