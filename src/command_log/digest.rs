//! A quick hash that is the same in every run and release: captures are compared by it.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digest(pub u64);

impl Digest {
    #[inline]
    pub fn add(&mut self, word: u64) {
        self.0 =
            (self.0.rotate_left(26) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// Joins two in a way that their order does not change.
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    pub fn of(bytes: &[u8]) -> Self {
        let mut digest = Self::default();
        digest.write(bytes);
        digest
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.add(u64::from_le_bytes(*word)));
        rest.iter().for_each(|&byte| self.add(byte.into()));
    }

    pub fn finish(self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }
}
