//! The boundaries in one intercepted command buffer.

use std::sync::Arc;

use ash::vk;

use super::boundary::Tools;
use super::stock::{Block, Shape, Stock};
use super::{Target, query_pool};
use crate::Result;
use crate::timeline::Mark;

/// The first block has room for this many boundaries, and each further one for four times more.
const FIRST_BOUNDARIES: u32 = 16;
const LARGEST_BLOCK: u32 = 1 << 16;

/// It must be kept for as long as its command buffer can run.
pub(crate) struct Stamps {
    stock: Arc<Stock>,
    family: u32,
    /// How many more timestamps make each boundary a gap.
    pub gap_timestamps: u32,
    blocks: Vec<Block>,
    /// Each boundary's block, and its queries there.
    marks: Vec<(usize, Mark)>,
}

impl Stamps {
    /// For a command buffer of a queue family that can be profiled.
    pub fn new(stock: Arc<Stock>, family: u32, gap_timestamps: u32) -> Self {
        Self { stock, family, gap_timestamps, blocks: Vec::new(), marks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// Records a boundary, and gives its number.
    ///
    /// # Safety
    /// As for any [`Target`], and the [`preambles`](Self::preambles) must run before each run of it.
    pub unsafe fn mark(&mut self, target: Target) -> Result<u32> {
        let (gap, is_lazy) = (self.gap_timestamps, self.stock.has_lazy_timestamps);
        let needed = target.queries(gap, is_lazy);
        let last = self.blocks.last().map(|block| (block.shape.queries, block.used));
        if last.is_none_or(|(queries, used)| used + needed > queries) {
            let wanted = last.map_or(FIRST_BOUNDARIES * needed, |(queries, _)| 4 * queries);
            let queries = wanted.min(LARGEST_BLOCK).max(needed).next_power_of_two();
            let shape = Shape { family: self.family, queries, has_gaps: gap > 0 };
            self.blocks.push(self.stock.take(shape)?);
        }
        let index = self.blocks.len() - 1;
        let Block { pool, event, used, .. } = &mut self.blocks[index];
        let tools = Tools { pool: *pool, event: *event };
        // SAFETY: passed on to the caller; these queries are not yet in use.
        self.marks
            .push((index, unsafe { target.mark(&self.stock.device, tools, *used, gap, is_lazy) }));
        *used += needed;
        Ok(self.marks.len() as u32 - 1)
    }

    /// The command buffers that get its queries ready, for its queue.
    pub fn preambles(&self, is_first_run: bool) -> impl Iterator<Item = vk::CommandBuffer> {
        let blocks = self.blocks.iter().filter(move |block| !(block.is_ready && is_first_run));
        blocks.map(|block| block.preamble)
    }

    pub(super) fn device(&self) -> &ash::Device {
        &self.stock.device
    }

    /// The first and the last timestamp of each boundary.
    ///
    /// # Safety
    /// The device must be alive, and the command buffer must have run.
    pub(super) unsafe fn read(&self) -> Result<Vec<[[u64; 2]; 2]>> {
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for block in &self.blocks {
            let mut results = vec![[0; 2]; block.used as usize];
            // SAFETY: passed on to the caller.
            unsafe { query_pool::read(self.device(), block.pool, results.as_flattened_mut(), 2) }?;
            blocks.push(results);
        }
        let ends = |&(block, mark): &(usize, Mark)| {
            [mark.first, mark.last].map(|it| blocks[block][it as usize])
        };
        Ok(self.marks.iter().map(ends).collect())
    }
}

impl Drop for Stamps {
    fn drop(&mut self) {
        if !self.blocks.is_empty() {
            self.stock.give_back(self.blocks.drain(..));
        }
    }
}
