//! Views of a capture. The terminal table is [`Capture`](crate::Capture)'s `Display`.
#![forbid(unsafe_code)]

mod findings;
pub(crate) mod numbers;
pub(crate) mod printable;
pub(crate) mod summary;
pub(crate) mod table;
pub(crate) mod text;

pub use printable::Printable;
