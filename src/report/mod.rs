//! Views of a capture. The terminal table is [`Capture`](crate::Capture)'s `Display`.
#![forbid(unsafe_code)]

#[cfg(feature = "report")]
mod chart;
mod findings;
pub(crate) mod numbers;
#[cfg(feature = "report")]
mod occupancy;
pub(crate) mod printable;
pub(crate) mod summary;
pub(crate) mod table;
pub(crate) mod text;

#[cfg(feature = "report")]
pub use occupancy::save_occupancy_html;
pub use printable::Printable;
