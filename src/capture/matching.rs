//! Finding the same range in another frame or capture.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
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

/// Numbers the paths of several frames, in the order that they first appear.
#[derive(Clone, Default)]
pub(crate) struct PathIndex(HashMap<PathKey, usize>);

impl PathIndex {
    /// The number of each range's path.
    pub fn add(&mut self, ranges: &[RangeData]) -> Vec<usize> {
        let number = |key| {
            let next = self.0.len();
            *self.0.entry(key).or_insert(next)
        };
        path_keys(ranges).into_iter().map(number).collect()
    }
}

/// One path, and its index among the ranges of each capture.
pub(super) struct Match {
    pub indices: Vec<Option<usize>>,
    /// The position of the parent's match.
    pub parent: Option<usize>,
}

/// Every path of the captures once, depth first. Siblings come in the order that they first appear.
pub(super) fn match_ranges(captures: &[&Capture]) -> Vec<Match> {
    let (mut paths, mut matches) = (PathIndex::default(), Vec::new());
    for (which, capture) in captures.iter().enumerate() {
        let numbers = paths.add(&capture.ranges);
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
