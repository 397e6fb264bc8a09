//! Whether submitted work is waiting for a signal that the program has yet to give.

use ash::vk;
use rustc_hash::FxHashMap;

use crate::sync::Lock;

/// The highest values in submits so far.
#[derive(Default)]
struct Values {
    awaited: u64,
    signalled: u64,
}

/// A device's timeline semaphores. A binary one's signal must be submitted before its wait.
pub(super) struct Semaphores {
    device: vk::Device,
    counter: Option<vk::PFN_vkGetSemaphoreCounterValue>,
    all: Lock<FxHashMap<vk::Semaphore, Values>>,
}

impl Semaphores {
    pub fn new(device: vk::Device, counter: Option<vk::PFN_vkGetSemaphoreCounterValue>) -> Self {
        Self { device, counter, all: Lock::default() }
    }

    /// # Safety
    /// It must be a timeline semaphore of the device, and be removed before it is destroyed.
    pub unsafe fn add(&self, semaphore: vk::Semaphore) {
        self.all.lock().insert(semaphore, Values::default());
    }

    pub fn remove(&self, semaphore: vk::Semaphore) {
        self.all.lock().remove(&semaphore);
    }

    /// Notes a value that a submit waits for, or else signals.
    pub fn note(&self, semaphore: vk::Semaphore, value: u64, is_wait: bool) {
        if let Some(Values { awaited, signalled }) = self.all.lock().get_mut(&semaphore) {
            let highest = if is_wait { awaited } else { signalled };
            *highest = value.max(*highest);
        }
    }

    /// Whether each wait has its signal: in a submit, or from the host or another API.
    pub fn are_all_signalled(&self) -> bool {
        self.all.lock().iter_mut().all(|(&semaphore, Values { awaited, signalled })| {
            if let Some(counter) = self.counter.filter(|_| awaited > signalled) {
                let mut value = 0;
                // SAFETY: the contract of `add`, and the lock keeps it from being removed.
                _ = unsafe { counter(self.device, semaphore, &mut value) };
                *signalled = value.max(*signalled);
            }
            awaited <= signalled
        })
    }
}
