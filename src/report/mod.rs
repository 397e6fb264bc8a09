//! Views of a capture. The terminal table is [`Capture`](crate::Capture)'s `Display`.
#![forbid(unsafe_code)]

mod by_name;
#[cfg(feature = "report")]
mod chart;
#[cfg(feature = "json")]
mod comparison;
#[cfg(feature = "report")]
mod csv;
mod findings;
#[cfg(feature = "report")]
mod format;
#[cfg(feature = "report")]
mod html;
#[cfg(any(feature = "report", feature = "puffin"))]
mod layout;
mod legend;
mod lines;
#[cfg(feature = "report")]
mod listing;
#[cfg(feature = "report")]
mod occupancy;
mod overview;
#[cfg(feature = "puffin")]
mod puffin;
mod shader;
pub(crate) mod summary;
#[cfg(feature = "json")]
mod sweep;
mod text;
mod theoretical;
#[cfg(feature = "report")]
mod trace;
mod widths;
mod words;

#[cfg(feature = "report")]
pub use format::Format;
#[cfg(feature = "report")]
pub use occupancy::write_occupancy_html;
pub use words::format_time;

#[cfg(feature = "puffin")]
pub use self::puffin::Puffin;
#[doc(hidden)]
pub use crate::text::Printable;
