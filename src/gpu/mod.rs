//! The renderer's device, and all that the profiler makes and records on it.
//!
//! A [`Recorder`] notes a command buffer's ranges, and writes their boundaries with queries from the
//! [`QueryAllocator`]. Each run of it is an [`Execution`] in the log of a frame's [`Slot`].
//!
//! Each Vulkan object has one owner, and lasts at least as long as that does. A shutdown destroys
//! only objects whose owners are gone, so it takes nothing from a command buffer that can still run.

mod allocator;
mod barrier;
mod boundary;
mod buffer;
mod calibrator;
mod commands;
mod device;
mod execution;
mod filler;
mod frame_spec;
mod kernel;
mod owned;
mod query_pool;
mod queue;
mod recorder;
mod result_buffer;
mod slot;

pub(crate) use allocator::{QueryAllocator, Supply};
#[cfg(any(feature = "bench", feature = "lines"))]
pub(crate) use barrier::full_barrier;
pub(crate) use boundary::{FIXED_GAP, Timestamps, Writer};
#[cfg(feature = "intercept")]
pub(crate) use boundary::{OPEN_GAP, PROBES, SPLITS, has_gaps};
pub(crate) use calibrator::Calibrator;
pub(crate) use commands::CommandPool;
#[cfg(feature = "intercept")]
pub(crate) use commands::allocate_command_buffer;
pub(crate) use device::{Facts, Gpu, Handles};
pub(crate) use execution::{Completion, Execution};
pub(crate) use filler::{Fill, Filler};
pub(crate) use frame_spec::{FrameQueries, Instrumentation, SlotSpec};
#[cfg(feature = "lines")]
pub(crate) use kernel::OwnKernel;
pub(crate) use owned::Event;
pub(crate) use queue::{Fence, Queue};
pub(crate) use recorder::{Recorder, Sizes};
pub(crate) use result_buffer::ResultBuffer;
#[cfg(feature = "intercept")]
pub(crate) use slot::Opening;
pub(crate) use slot::Slot;
#[cfg(feature = "lines")]
pub(crate) use {barrier::host_barrier, buffer::HostBuffer, owned::Owned};
