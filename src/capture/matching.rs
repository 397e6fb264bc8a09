//! Finding the same range in another frame or capture.

use std::collections::HashMap;
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use super::tree::{Place, depth_first};
use super::{Capture, RangeData};

/// Stands for a range's path: equal for the same range of any frame in this process.
pub(crate) type PathKey = u64;

/// The key of each range. Parents must come before their children.
pub(crate) fn path_keys(ranges: &[RangeData]) -> Vec<PathKey> {
    // Random, so that no file can be made to collide.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let mut keys: Vec<PathKey> = Vec::with_capacity(ranges.len());
    for range in ranges {
        let parent = range.parent.map(|parent| keys[parent as usize]);
        keys.push(HASHER.hash_one((parent, &range.name, range.occurrence)));
    }
    keys
}

/// For each of a frame's ranges, the same one among those of another frame of the program.
///
/// Siblings pair by name. Those left pair in order if only numbers in their names differ, since a
/// label may hold the frame's number or an address.
pub(crate) fn pair(ranges: &[RangeData], known: &[RangeData]) -> Vec<Option<usize>> {
    let name = |range: &'_ RangeData| (range.name.clone(), range.occurrence);
    let (own_children, known_children) = (children(ranges), children(known));
    let (mut pairs, mut parents) = (vec![None; ranges.len()], vec![(0, 0)]);
    while let Some((own, other)) = parents.pop() {
        let (own, others) = (&own_children[own], &known_children[other]);
        if own.is_empty() {
            continue;
        }
        let mut by_name: HashMap<_, _> = others.iter().map(|&at| (name(&known[at]), at)).collect();
        own.iter().for_each(|&at| pairs[at] = by_name.remove(&name(&ranges[at])));
        let mut by_stem = HashMap::<_, Vec<usize>>::new();
        for &at in others.iter().rev().filter(|&&at| by_name.contains_key(&name(&known[at]))) {
            by_stem.entry(stem(&known[at])).or_default().push(at);
        }
        for &at in own {
            pairs[at] = pairs[at].or_else(|| by_stem.get_mut(&stem(&ranges[at]))?.pop());
            parents.extend(pairs[at].map(|other| (at + 1, other + 1)));
        }
    }
    pairs
}

/// Its name without the words that hold numbers, and its shader.
pub(super) fn stem(range: &RangeData) -> (Vec<&str>, Option<&str>) {
    let words = range.render_pass().unwrap_or(&range.name).split(|it: char| !it.is_alphanumeric());
    let words = words.filter(|word| !word.contains(|it: char| it.is_ascii_digit()));
    (words.collect(), range.command.as_ref().and_then(|it| it.shader()))
}

/// The roots, and then each range's children.
pub(super) fn children(ranges: &[RangeData]) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); ranges.len() + 1];
    for (at, range) in ranges.iter().enumerate() {
        children[range.parent.map_or(0, |parent| parent as usize + 1)].push(at);
    }
    children
}

/// Stands for a range's command and size, and those of the ranges in it.
pub(crate) type Shape = u64;

pub(crate) fn shapes(ranges: &[RangeData]) -> Vec<Shape> {
    let mut hashers = vec![DefaultHasher::new(); ranges.len()];
    // Children come after their parents.
    for (at, range) in ranges.iter().enumerate().rev() {
        range.command.hash(&mut hashers[at]);
        let shape = hashers[at].finish();
        range.parent.into_iter().for_each(|parent| shape.hash(&mut hashers[parent as usize]));
    }
    hashers.iter().map(Hasher::finish).collect()
}

/// One path, and its index among the ranges of each capture.
pub(super) struct Match {
    pub indices: Vec<Option<usize>>,
    /// The position of the parent's match.
    pub parent: Option<usize>,
}

/// Every path of the captures once, depth first. Siblings come in the order that they first appear.
pub(super) fn match_ranges(captures: &[&Capture]) -> Vec<Match> {
    let (mut paths, mut matches) = (HashMap::new(), Vec::new());
    for (which, capture) in captures.iter().enumerate() {
        let number = |key| {
            let next = paths.len();
            *paths.entry(key).or_insert(next)
        };
        let numbers = Vec::from_iter(path_keys(&capture.ranges).into_iter().map(number));
        for (index, (range, &number)) in capture.ranges.iter().zip(&numbers).enumerate() {
            if number == matches.len() {
                let parent = range.parent.map(|parent| numbers[parent as usize]);
                matches.push(Match { indices: vec![None; captures.len()], parent });
            }
            matches[number].indices[which] = Some(index);
        }
    }
    let order = depth_first(&Vec::from_iter(0..matches.len()), |number| matches[number].parent);
    let moved = |Place { index, parent, .. }| Match {
        indices: std::mem::take(&mut matches[index].indices),
        parent,
    };
    order.into_iter().map(moved).collect()
}

#[test]
fn names_that_differ_only_in_numbers_pair_in_order() {
    let frame = |names: [&str; 5]| {
        super::testing::capture(&[], &names.map(|name| (name, 1.0, &[][..]))).ranges
    };
    let known = frame(["frame 7", " k0 of 7", " blur", " k1 of 7", "ui"]);
    let later = frame(["frame 8", " blur", " k0 of 8", " k1 of 8", "sky"]);
    assert_eq!(pair(&later, &known), [Some(0), Some(2), Some(1), Some(3), None]);
}
