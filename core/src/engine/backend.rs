//! What the engines need of Vulkan. `nvperf` implements it on ash.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use super::Pass;
use super::timeline::Timeline;
use crate::sdk::{NvidiaDevice, QueueHandles};
use crate::{Error, Result, Sdk};

/// What a boundary records beyond one timestamp.
#[derive(Clone, Debug, Default)]
pub struct Mode {
    /// How many more timestamps make an idle gap that outlasts a sampling interval.
    pub gap_timestamps: u32,
    /// How many timestamps keep the GPU idle before the frame, while the sampler starts.
    pub lead_in_timestamps: u32,
    /// How many ranges to have room for.
    pub max_ranges: u32,
    /// The library whose range markers to record.
    pub native: Option<Sdk>,
    /// Whether leaves get pipeline statistics.
    pub statistics: bool,
}

/// What a slot is offered for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A capture's durations.
    Timing,
    /// A capture's counters.
    Counters(Pass),
    /// Live mode.
    Live,
}

/// The renderer's device and queue.
pub trait Backend: Send + Sync {
    /// The most ranges that a frame has room for.
    fn max_ranges(&self) -> u32;

    /// Whether pipeline statistics are enabled.
    fn has_statistics(&self) -> bool;

    /// Whether every feature that the native engine needs is enabled.
    fn has_native_features(&self, sdk: &Sdk) -> Result<bool>;

    /// The device among the library's. This loads the driver.
    fn nvidia_device(&self, sdk: &Sdk) -> Result<NvidiaDevice>;

    /// The handles for the range profiler.
    fn handles(&self) -> QueueHandles;

    /// Makes a slot for a mode.
    fn new_slot(self: Arc<Self>, mode: Mode) -> Result<Box<dyn Slot>>;

    /// Makes recording inert, and leaves the destruction of every object to [`close`](Self::close).
    fn begin_closing(&self);

    /// Destroys every object once the queue has drained, or leaks them if it does not in time.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and no other thread may use the objects.
    unsafe fn close(&self, limit: Duration) -> Result<()>;
}

/// One measured frame's Vulkan objects, from the profiler's first submit to reading the results.
///
/// A slot goes from the worker to the render thread and back, so only one of them has it at a time.
pub trait Slot: Any + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Whether it has enough queries for a mode.
    fn has_room_for(&self, mode: &Mode) -> bool;

    /// Readies a slot that the GPU is done with for another frame.
    fn reuse(&mut self, mode: Mode) -> Result<()>;

    /// Records the commands that reset the queries and mark the start of the frame. A lead-in has
    /// thousands, so the worker does this.
    fn prepare(&mut self, purpose: Purpose) -> Result<Arc<dyn LeadIn>>;

    /// Starts the frame on the queue.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the slot must be prepared.
    unsafe fn begin(&mut self) -> Result<()>;

    /// Marks the end of the frame, behind everything that was submitted in it.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    unsafe fn end(&mut self) -> Result<()>;

    /// Notes a failure on the render thread.
    fn fail(&self, error: Error);

    /// The first failure that was noted.
    fn error(&self) -> Result<()>;

    /// Waits for the GPU to be done with the slot; false if it is not in time.
    fn wait(&self, limit: Duration) -> Result<bool>;

    /// The frame's ranges, once [`wait`](Self::wait) has succeeded.
    fn read(&mut self) -> Result<Timeline>;
}

/// Tells the worker when the GPU reaches a frame that has a lead-in, wherever its slot is.
pub trait LeadIn: Send + Sync {
    /// Whether it has been submitted.
    fn is_submitted(&self) -> bool;

    /// Waits for the GPU to reach a lead-in that has been submitted; false if it is not in time.
    fn wait(&self, limit: Duration) -> Result<bool>;
}
