//! The renderer's device, and all that the profiler makes and records on it.
//!
//! Each Vulkan object has one owner, and lasts at least as long as that does. A shutdown destroys
//! only objects whose owners are gone, so it takes nothing from a command buffer that can still run.

mod boundary;
mod buffer;
mod calibrator;
mod commands;
mod device;
mod markers;
mod objects;
mod other_pool;
mod query_log;
mod query_pool;
mod queue;
mod recording;
mod repeatable;
#[cfg(feature = "intercept")]
mod sequence;
mod slot;
#[cfg(feature = "intercept")]
mod stamps;
#[cfg(feature = "intercept")]
mod stock;

pub(crate) use boundary::{Instrumentation, Target, truncated};
pub(crate) use calibrator::Calibrator;
#[cfg(feature = "bench")]
pub(crate) use commands::CommandPool;
pub(crate) use device::{Facts, Gpu, Handles};
pub(crate) use objects::Owned;
pub(crate) use query_log::{QueryLog, Writer};
pub(crate) use queue::{OtherQueue, can_be_profiled};
pub(crate) use recording::{Recording, Run};
pub(crate) use repeatable::Repeatable;
pub(crate) use slot::{LeadIn, Slot, SlotSpec};
#[cfg(feature = "intercept")]
pub(crate) use {
    boundary::MAX_NAME_BYTES,
    sequence::{Execution, Sequence},
    stamps::Stamps,
    stock::Stock,
};
