//! Recording ranges into command buffers.

mod labels;
mod log;
mod ranges;
mod recorder;
mod reusable;
mod sheet;

use log::Log;
pub use ranges::Ranges;
pub use recorder::{RangeId, Recorder, Scope};
pub use reusable::Reusable;
pub(super) use reusable::{Recording, transfer_barrier};
pub(super) use sheet::{STATISTIC_FLAGS, Sheet};
