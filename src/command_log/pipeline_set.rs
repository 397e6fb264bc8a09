//! Which pipelines some commands use, in a fixed size.

use super::digest::Digest;

/// A Bloom filter. With many hundreds of pipelines it fills up, and all such sets are alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PipelineSet(pub(super) [u64; 8]);

impl PipelineSet {
    #[inline(always)]
    pub fn insert(&mut self, handle: u64) {
        let hash = (handle ^ handle >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.set((hash >> 55) as usize);
        self.set((hash >> 46) as usize % 512);
    }

    #[inline(always)]
    pub(super) fn set(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    /// Says whether it grew.
    pub fn add(&mut self, other: &Self) -> bool {
        let before = *self;
        std::iter::zip(&mut self.0, other.0).for_each(|(own, other)| *own |= other);
        *self != before
    }

    pub(super) fn digest(&self, mut digest: Digest) -> Digest {
        self.0.iter().for_each(|&word| digest.add(word));
        digest
    }
}
