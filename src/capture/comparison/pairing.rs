//! Finding each range again in a later build, where its name or its shader may have changed.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::capture::matching::{children, stem};
use crate::capture::{Capture, Range, RangeData};

const OLD: usize = 0;
const NEW: usize = 1;

/// For each range of the old capture, and of the new one, its partner.
pub(super) type Partners = [Vec<Option<usize>>; 2];

struct Pairing<'a> {
    captures: [&'a Capture; 2],
    /// Otherwise only single commands tell their shaders.
    have_tables: bool,
    partners: Partners,
}

pub(super) fn partners(captures: [&Capture; 2]) -> Partners {
    let mut pairing = Pairing {
        captures,
        have_tables: captures.iter().all(|it| it.has_pipelines()),
        partners: captures.map(|it| vec![None; it.ranges.len()]),
    };
    let (families, mut parents) = (captures.map(|it| children(&it.ranges)), vec![[0, 0]]);
    while let Some([old, new]) = parents.pop() {
        let siblings = [&families[OLD][old][..], &families[NEW][new]];
        if siblings.iter().all(|it| !it.is_empty()) {
            pairing.pair_siblings(siblings);
            let pair = |&at: &usize| Some([at + 1, pairing.partners[OLD][at]? + 1]);
            parents.extend(siblings[OLD].iter().filter_map(pair));
        }
    }
    pairing.partners
}

/// An unlabelled render pass is named after what it draws with, which may be what has changed.
fn name(range: &RangeData) -> &str {
    range.render_pass().unwrap_or(&range.name)
}

fn function(range: &RangeData) -> Option<&str> {
    range.command.as_ref().map(|it| it.name())
}

impl<'a> Pairing<'a> {
    /// The surest sign first.
    fn pair_siblings(&mut self, siblings: [&[usize]; 2]) {
        let have_tables = self.have_tables;
        let shader = move |it: &'a RangeData| match have_tables {
            true => it.shader(),
            false => it.command.as_ref()?.shader(),
        };
        let size = |it: &RangeData| it.command.as_ref()?.size;
        self.by(siblings, true, |it, _| Some((name(it), shader(it))));
        self.by(siblings, false, |it, _| Some((name(it), shader(it), size(it)?)));
        self.by(siblings, false, |it, _| Some((name(it), shader(it))));
        self.by(siblings, true, |it, _| Some(name(it)));
        self.by(siblings, false, |it, _| Some((shader(it)?, function(it))));
        self.by(siblings, true, |it, _| Some(stem(it)));
        self.by_place(siblings);
        self.by(siblings, false, |it, _| Some(name(it)));
    }

    /// Those with no partner yet pair in order, if they have the same key. With `needs_as_many`,
    /// only if both captures have as many with that key.
    fn by<K: Eq + Hash>(
        &mut self,
        siblings: [&[usize]; 2],
        needs_as_many: bool,
        key: impl Fn(&'a RangeData, (usize, usize)) -> Option<K>,
    ) {
        let mut all = HashMap::<K, [Vec<usize>; 2]>::new();
        for side in [OLD, NEW] {
            for &at in siblings[side].iter().filter(|&&at| self.partners[side][at].is_none()) {
                let key = key(&self.captures[side].ranges[at], (side, at));
                key.into_iter().for_each(|key| all.entry(key).or_default()[side].push(at));
            }
        }
        let lists = all.into_values().filter(|[old, new]| !needs_as_many || old.len() == new.len());
        for (old, new) in lists.flat_map(|[old, new]| std::iter::zip(old, new)) {
            (self.partners[OLD][old], self.partners[NEW][new]) = (Some(new), Some(old));
        }
    }

    /// Pairs those that follow the same sibling, and are the same kind of command. A label needs
    /// more to go by: a range inside it that both have, or else a sibling that both have.
    fn by_place(&mut self, siblings: [&[usize]; 2]) {
        let (mut places, captures) = (HashMap::new(), self.captures);
        for side in [OLD, NEW] {
            let mut before = None;
            for &at in siblings[side] {
                match self.partners[side][at] {
                    Some(partner) => before = Some([at, partner][side]),
                    None => _ = places.insert((side, at), before),
                }
            }
        }
        let inner = |(side, at): (usize, usize)| Range::new(captures[side], at).descendants();
        let mut names = [HashSet::new(), HashSet::new()];
        for &place in places.keys() {
            names[place.0].extend(inner(place).map(|it| name(it.data())));
        }
        let has_anchor = places.len() < siblings[OLD].len() + siblings[NEW].len();
        self.by(siblings, true, |range, place| {
            let is_parent = inner(place).next().is_some();
            let is_known = match is_parent {
                true => inner(place).any(|it| names[1 - place.0].contains(name(it.data()))),
                false => has_anchor || range.command.is_some() || !range.pipelines.is_empty(),
            };
            is_known.then(|| (places[&place], function(range), is_parent))
        });
    }
}

/// `old` with the names and pipelines of its ranges' partners, so that both add up alike.
pub(super) fn named_like(old: &Capture, new: &Capture, partners: &Partners) -> Capture {
    let (mut renamed, has_table) = (old.clone(), new.has_pipelines());
    for (range, partner) in renamed.ranges.iter_mut().zip(&partners[OLD]) {
        range.pipelines.retain(|_| has_table);
        let Some(like) = partner.map(|at| &new.ranges[at]) else { continue };
        (range.name, range.command) = (like.name.clone(), like.command.clone());
        (range.pipelines, range.pipeline_shares) = (like.pipelines.clone(), Vec::new());
    }
    renamed
}
