//! The device as the engines see it.

use std::sync::Arc;
use std::time::Duration;

use nvperf_core::internal::driver::QueueHandles;
use nvperf_core::internal::{Backend, Mode, Slot};

use super::devices::device_handles;
use super::gpu::Gpu;
use super::slot::FrameSlot;
use super::{device_requirements, nvidia_device, raw};
use crate::sdk::NvidiaDevice;
use crate::{Result, Sdk};

impl Backend for Gpu {
    fn max_ranges(&self) -> u32 {
        self.max_ranges
    }

    fn has_statistics(&self) -> bool {
        self.features.pipeline_statistics_query
    }

    fn has_native_features(&self, sdk: &Sdk) -> Result<bool> {
        if self.features.timeline_semaphore {
            return Ok(true);
        }
        // SAFETY: the builder's contract.
        let needs =
            unsafe { device_requirements(Some(sdk), &self.entry, &self.instance, self.physical) }?;
        Ok(!needs.features.timeline_semaphore)
    }

    fn nvidia_device(&self, sdk: &Sdk) -> Result<NvidiaDevice> {
        // SAFETY: the builder's contract.
        unsafe { nvidia_device(sdk, &self.entry, &self.instance, self.physical, &self.device) }
    }

    fn handles(&self) -> QueueHandles {
        QueueHandles {
            queue: raw(self.queue),
            ..device_handles(&self.entry, &self.instance, self.physical, &self.device)
        }
    }

    fn new_slot(self: Arc<Self>, mode: Mode) -> Result<Box<dyn Slot>> {
        Ok(Box::new(FrameSlot::new(&self, mode)?))
    }

    fn begin_closing(&self) {
        self.freeze_objects();
    }

    unsafe fn close(&self, limit: Duration) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.destroy_objects(limit) }
    }
}
