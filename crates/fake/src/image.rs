//! The fake's counter-data image: a header, the records, then their names. It may be moved.

use std::ffi::c_char;
use std::slice;

use crate::counts::Counts;
use crate::outcome::{Outcome, check_aligned, rule};

const MAGIC: u64 = u64::from_le_bytes(*b"fake-img");
pub(crate) const MAX_PASSES: usize = u64::BITS as usize;

/// A sample, or a range.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub start: u64,
    pub end: u64,
    pub counts: Counts,
    /// One bit for each pass that the config has, and for each that was collected.
    pub passes_needed: u64,
    pub passes_seen: u64,
    /// One bit for each of the sampler's configs that it has the counters of.
    pub configs: u64,
    pub parent: Option<usize>,
    pub occurrence: usize,
}

impl Record {
    /// Only the last pass counts anything, so a skipped, repeated or misnumbered pass shows.
    pub fn of_pass(counts: Counts, pass: usize, passes: usize) -> Self {
        Self {
            counts: if pass + 1 == passes { counts } else { Counts::default() },
            passes_needed: u64::MAX >> (MAX_PASSES - passes),
            passes_seen: 1 << pass,
            ..Self::default()
        }
    }

    /// Touches only the counters of the passes that `other` has.
    pub fn add(&mut self, own_weight: f64, other: &Self, weight: f64) {
        let has_last_pass = other.passes_seen > other.passes_needed >> 1;
        let own_weight = if has_last_pass { own_weight } else { 1.0 };
        self.counts = Counts::default().plus(self.counts, own_weight).plus(other.counts, weight);
        self.passes_needed |= other.passes_needed;
        self.passes_seen |= other.passes_seen;
        self.configs |= other.configs;
    }

    pub fn is_complete(&self) -> bool {
        self.passes_seen != 0 && self.passes_seen == self.passes_needed
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub capacity: usize,
    /// Bytes for each name, with its NUL.
    pub name_size: usize,
}

#[repr(C)]
struct Header {
    magic: u64,
    shape: Shape,
    len: usize,
}

impl Shape {
    pub fn size(self) -> usize {
        size_of::<Header>() + self.capacity * (size_of::<Record>() + self.name_size)
    }

    pub unsafe fn initialize(self, bytes: *mut u8, size: usize) -> Outcome {
        check_aligned(bytes)?;
        rule(size >= self.size(), "the image must have the calculated size")?;
        bytes.cast::<Header>().write(Header { magic: MAGIC, shape: self, len: 0 });
        Ok(())
    }
}

pub(crate) unsafe fn check_prefix(prefix: *const u8, size: usize) -> Outcome {
    check_aligned(prefix)?;
    rule(size > 0, "the prefix must not be empty")
}

/// A view of an image in the caller's memory.
pub(crate) struct Image(*mut Header);

impl Image {
    pub unsafe fn at(bytes: *const u8) -> Outcome<Self> {
        check_aligned(bytes)?;
        rule(*bytes.cast::<u64>() == MAGIC, "the image must be initialised, and still in place")?;
        Ok(Self(bytes.cast_mut().cast()))
    }

    pub unsafe fn sized(bytes: *const u8, size: usize) -> Outcome<Self> {
        let image = Self::at(bytes)?;
        rule(size >= image.shape().size(), "the size must be that of the whole image")?;
        Ok(image)
    }

    pub unsafe fn shape(&self) -> Shape {
        debug_assert_eq!((*self.0).magic, MAGIC);
        (*self.0).shape
    }

    unsafe fn slot(&self, index: usize) -> *mut Record {
        self.0.add(1).cast::<Record>().add(index)
    }

    pub unsafe fn records(&self) -> &[Record] {
        slice::from_raw_parts(self.slot(0), (*self.0).len)
    }

    pub unsafe fn record(&self, index: usize) -> Outcome<*mut Record> {
        rule(index < (*self.0).len, "the range index must be in bounds")?;
        Ok(self.slot(index))
    }

    pub unsafe fn name(&self, index: usize) -> *mut c_char {
        let Shape { capacity, name_size } = self.shape();
        self.slot(capacity).cast::<c_char>().add(index * name_size)
    }

    pub unsafe fn pop(&mut self) {
        (*self.0).len -= 1;
    }

    /// `None` if the image is full. A long name is cut.
    pub unsafe fn push(&mut self, record: Record, name: &[u8]) -> Option<usize> {
        let (index, shape) = ((*self.0).len, self.shape());
        if index == shape.capacity {
            return None;
        }
        self.slot(index).write(record);
        if let Some(room) = shape.name_size.checked_sub(1) {
            let kept = name.len().min(room);
            self.name(index).copy_from(name.as_ptr().cast(), kept);
            self.name(index).add(kept).write(0);
        }
        (*self.0).len += 1;
        Some(index)
    }
}
