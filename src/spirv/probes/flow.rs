//! The branches between a function's blocks, which go by their indices.

use std::collections::HashMap;

use rspirv::dr::{Block, Function};
use rspirv::spirv::{Op, Word};

use super::code::{id, op};

/// A longer selection's end is counted by itself, which keeps the search linear.
const LONGEST_SELECTION: usize = 64;

pub(super) struct Flow {
    places: HashMap<Option<Word>, usize>,
    /// For each block, those that it branches to.
    pub targets: Vec<Vec<usize>>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let places = HashMap::from_iter(function.blocks.iter().map(Block::label_id).zip(0..));
        let targets = function.blocks.iter().map(|block| {
            let operands = block.instructions.last().into_iter().flat_map(|it| &it.operands);
            operands.filter_map(|it| places.get(&it.id_ref_any()).copied()).collect()
        });
        Self { targets: targets.collect(), places }
    }

    /// The end of the loop or the selection that a block heads.
    pub fn merge(&self, block: &Block, kind: Op) -> Option<usize> {
        let merge = block.instructions.iter().find(|it| op(it) == kind)?;
        self.places.get(&Some(id(merge, 0))).copied()
    }

    /// For each block that runs just as often as an earlier one, that one. It needs no probe of its
    /// own, each of which takes a driver milliseconds to compile.
    pub fn leaders(&self, function: &Function) -> HashMap<usize, usize> {
        let mut entries = vec![0; self.targets.len()];
        self.targets.iter().flatten().for_each(|&at| entries[at] += 1);
        let may_end = Vec::from_iter(function.blocks.iter().map(|block| {
            let mut all = block.instructions.iter().map(op);
            all.any(|it| matches!(it, Op::FunctionCall | Op::DemoteToHelperInvocation))
        }));
        let follower = |(first, block): (usize, &Block)| {
            let end = self.merge(block, Op::SelectionMerge).unwrap_or(first + 1);
            let stays = |at: usize| {
                let (targets, inside) = (&self.targets[at], first + 1..=end);
                !may_end[at] && !targets.is_empty() && targets.iter().all(|it| inside.contains(it))
            };
            let arrivals =
                || (first..end).flat_map(|at| &self.targets[at]).filter(|&&it| it == end);
            let is_closed = (first + 1..first + LONGEST_SELECTION).contains(&end)
                && (first..end).all(stays)
                && arrivals().count() == entries[end];
            is_closed.then_some((end, first))
        };
        function.blocks.iter().enumerate().filter_map(follower).collect()
    }
}
