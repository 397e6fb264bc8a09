//! Recording ranges into command buffers.

mod labels;
mod log;
mod ranges;
mod recorder;
mod reusable;
mod sheet;

pub(super) use log::{Event, Log, Mark, NONE};
pub use ranges::Ranges;
pub use recorder::{RangeId, Recorder, Scope};
pub use reusable::Reusable;
pub(super) use reusable::{Recording, transfer_barrier};
pub(super) use sheet::{Mode, STATISTICS, Sheet};
