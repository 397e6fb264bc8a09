//! Memory for the library's images.

use crate::{Error, Result};

const LARGEST_IMAGE: usize = 2 << 30;

/// Zeroed bytes that are 8-byte aligned, as the library needs, and stay put when the owner moves.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct AlignedBytes {
    words: Vec<u64>,
    len: usize,
}

impl AlignedBytes {
    pub fn zeroed(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(8)], len }
    }

    /// For an image that grows with the number of ranges. Running out of memory would abort.
    pub fn for_ranges(bytes: usize) -> Result<Self> {
        if bytes > LARGEST_IMAGE {
            Err(Error::TooMuchData { bytes })
        } else {
            Ok(Self::zeroed(bytes))
        }
    }

    pub fn copy_of(bytes: &[u8]) -> Self {
        let mut copy = Self::zeroed(bytes.len());
        // SAFETY: the new buffer has room for `bytes`, and does not overlap it.
        unsafe { copy.as_mut_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        copy
    }

    /// Runs a call that gives its size for a null buffer, and then fills one of that size.
    pub fn fetch(mut fill: impl FnMut(*mut u8, usize) -> Result<usize>) -> Result<Self> {
        let mut bytes = Self::zeroed(fill(std::ptr::null_mut(), 0)?);
        fill(bytes.as_mut_ptr(), bytes.len)?;
        Ok(bytes)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.words.as_ptr().cast()
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.words.as_mut_ptr().cast()
    }

    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: the words are initialised and cover `len` bytes.
        unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len) }
    }
}

impl std::fmt::Debug for AlignedBytes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "[{} bytes]", self.len)
    }
}
