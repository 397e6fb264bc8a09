//! An intercepted device, and its queues.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, RwLock, RwLockReadGuard, RwLockWriteGuard};

use ash::vk;

use super::buffers::Buffer;
use super::chain::Instance;
use super::hash::HandleMap;
use super::hooks::Next;
use super::names::Names;
use super::options::{Detail, FrameEnd};
use super::recorder::{Place, Recorded, Recorder, Summary};
use super::session::Session;
use super::unmeasured::Unmeasured;
use crate::engine::Handle;
use crate::gpu::{Facts, Gpu, Handles, Stamps, Stock, can_be_profiled};
use crate::sync::{lock, read, try_lock, write};
use crate::{Result, Sdk};

/// Enough to outlast a sampling interval of 8 us.
const KEPT_GAP_TIMESTAMPS: u32 = 16;
/// After so many command buffers in a row that could have been reused and were not, only those
/// that have been reused before are expected to be.
const MOST_UNUSED: u32 = 64;
const NO_GAP: u32 = u32::MAX;

pub(super) struct Queue {
    pub handle: vk::Queue,
    pub device: Arc<Device>,
    pub family: u32,
    pub index: u32,
    /// From 1, in the order that the program asked for them.
    pub number: u32,
    pub can_draw: bool,
    pub can_be_profiled: bool,
    /// The program keeps its own calls apart. This keeps ours apart from them.
    pub in_use: Mutex<()>,
}

impl Queue {
    /// The queue, unless another thread is in a call on it. `held` is the caller's already.
    pub fn borrow(&self, held: Option<&Arc<Queue>>) -> Option<Option<MutexGuard<'_, ()>>> {
        if held.is_some_and(|held| held.handle == self.handle) {
            return Some(None);
        }
        try_lock(&self.in_use).map(Some)
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// `None` if its commands cannot be profiled.
    pub family: Option<u32>,
    pub buffers: HandleMap<vk::CommandBuffer, ()>,
}

/// The part of the options that recording needs.
#[derive(Clone, Copy)]
pub(super) struct Marking {
    pub detail: Detail,
    pub frame_end: FrameEnd,
    pub is_live: bool,
}

pub(super) struct Device {
    pub next: Next,
    /// The next functions again, for the profiler's own calls.
    pub own: ash::Device,
    instance: Arc<Instance>,
    physical: vk::PhysicalDevice,
    families: Vec<vk::QueueFamilyProperties>,
    is_nvidia: bool,
    /// It spans several GPUs.
    pub is_group: bool,
    pub stock: Arc<Stock>,
    names: RwLock<Names>,
    pub pools: Mutex<HandleMap<vk::CommandPool, Pool>>,
    pub queues: Mutex<Vec<Arc<Queue>>>,
    pub session: Mutex<Session>,
    /// Set once it has a profiler.
    pub marking: OnceLock<Marking>,
    /// What command buffers that begin now are to be recorded with.
    gap: AtomicU32,
    unused_in_a_row: AtomicU32,
    /// No more is to be measured.
    pub has_retired: AtomicBool,
}

impl Device {
    /// # Safety
    /// The handles must be alive, and `own` must call down the chain.
    pub unsafe fn new(
        instance: Arc<Instance>,
        physical: vk::PhysicalDevice,
        own: ash::Device,
        next: Next,
        host_reset: Option<vk::PFN_vkResetQueryPool>,
        is_group: bool,
    ) -> Self {
        // SAFETY: passed on to the caller; `destroy` ends all use of the stock.
        let (is_nvidia, families, stock) = unsafe {
            let properties = instance.own.get_physical_device_properties(physical);
            let families = instance.own.get_physical_device_queue_family_properties(physical);
            let stock = Arc::new(Stock::new(own.clone(), &properties, host_reset));
            (crate::sdk::physical::is_nvidia(&instance.own, physical), families, stock)
        };
        let (names, pools, queues, session, marking, unused_in_a_row, has_retired) =
            Default::default();
        Self {
            next,
            own,
            instance,
            physical,
            families,
            is_nvidia,
            is_group,
            stock,
            names,
            pools,
            queues,
            session,
            marking,
            gap: NO_GAP.into(),
            unused_in_a_row,
            has_retired,
        }
    }

    /// Runs the profiler's own code. If that panics, the program goes on unmeasured.
    #[inline]
    pub fn contain<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work)).inspect_err(|_| self.step_aside()).ok()
    }

    #[cold]
    fn step_aside(&self) {
        if !self.has_retired.swap(true, Ordering::Relaxed) {
            log::error!("the profiler panicked, and measures this device no more");
        }
        self.set_gap(None);
    }

    /// Works on the session, if there is a profiler that has not retired.
    pub fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Option<T> {
        self.is_profiled().then(|| self.contain(|| work(&mut lock(&self.session))))?
    }

    pub fn is_profiled(&self) -> bool {
        self.marking.get().is_some() && !self.has_retired.load(Ordering::Relaxed)
    }

    pub fn names(&self) -> RwLockReadGuard<'_, Names> {
        read(&self.names)
    }

    pub fn names_mut(&self) -> RwLockWriteGuard<'_, Names> {
        write(&self.names)
    }

    pub fn gap(&self) -> Option<u32> {
        Some(self.gap.load(Ordering::Relaxed)).filter(|&gap| gap != NO_GAP)
    }

    pub fn set_gap(&self, gap: Option<u32>) {
        self.gap.store(gap.unwrap_or(NO_GAP), Ordering::Relaxed);
    }

    pub fn can_profile(&self, family: u32) -> bool {
        self.families.get(family as usize).is_some_and(can_be_profiled)
    }

    pub fn new_queue(self: &Arc<Self>, handle: vk::Queue, family: u32, index: u32) -> Arc<Queue> {
        let mut queues = lock(&self.queues);
        let flags = self.families.get(family as usize).map(|it| it.queue_flags).unwrap_or_default();
        let queue = Arc::new(Queue {
            handle,
            device: self.clone(),
            family,
            index,
            number: queues.len() as u32 + 1,
            can_draw: flags.contains(vk::QueueFlags::GRAPHICS),
            can_be_profiled: self.can_profile(family),
            in_use: Mutex::default(),
        });
        queues.push(queue.clone());
        queue
    }

    pub fn start_engine(&self, queue: &Queue, sdk: Option<Sdk>) -> Result<Handle> {
        let Instance { entry, own, .. } = &*self.instance;
        let (entry, instance, device) = (entry.clone(), own.clone(), self.own.clone());
        let handles =
            Handles { entry, instance, physical: self.physical, device, queue: queue.handle };
        // SAFETY: the handles are alive until `vkDestroyDevice`, which shuts the engine down first.
        unsafe {
            let mut facts = Facts::new(&handles, queue.family);
            facts.is_intercepted = true;
            Handle::start(Arc::new(Gpu::new(handles, facts)), sdk)
        }
    }

    /// Notes that a command buffer's contents are gone.
    pub fn forget(&self, recorded: &Recorded) {
        if recorded.was_reused() {
            self.unused_in_a_row.store(0, Ordering::Relaxed);
        } else if recorded.summary.is_kept {
            self.unused_in_a_row.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// A recorder for a command buffer that begins now. `was_reused` is of its last contents.
    pub fn recorder(
        &self,
        handle: vk::CommandBuffer,
        buffer: &Buffer,
        mut summary: Summary,
        place: Place,
        was_reused: bool,
    ) -> Recorder {
        let marking = self.marking.get().filter(|_| self.is_profiled());
        let gap = match (marking, buffer.family) {
            (_, None) => Err(Unmeasured::QUEUE),
            _ if buffer.is_secondary && summary.is_simultaneous() => Err(Unmeasured::SIMULTANEOUS),
            (None, _) => Err(Unmeasured::RECORDED_EARLY),
            (Some(marking), Some(family)) => {
                if marking.frame_end == FrameEnd::All && self.gap().is_none() {
                    let queue = lock(&self.queues).iter().find(|it| it.family == family).cloned();
                    self.with_session(|session| {
                        queue.map(|queue| session.before_recording(self, queue))
                    });
                }
                // There may be no second chance to give it boundaries.
                summary.is_kept = self.gap().is_none()
                    && !summary.usage.contains(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT)
                    && (was_reused || self.unused_in_a_row.load(Ordering::Relaxed) < MOST_UNUSED);
                let kept = if self.is_nvidia && !marking.is_live { KEPT_GAP_TIMESTAMPS } else { 0 };
                let gap = self.gap().or(summary.is_kept.then_some(kept));
                gap.map(|gap| (family, gap)).ok_or(Unmeasured::RECORDED_EARLY)
            }
        };
        summary.unmeasured = gap.err().unwrap_or_default();
        let stamps = gap.ok().map(|(family, gap)| Stamps::new(self.stock.clone(), family, gap));
        Recorder::new(
            handle,
            summary,
            place,
            stamps,
            marking.map(|it| it.detail).unwrap_or_default(),
        )
    }

    /// # Safety
    /// The device must be about to be destroyed.
    pub unsafe fn destroy(&self) {
        self.with_session(|session| session.finish(self));
        self.has_retired.store(true, Ordering::Relaxed);
        // SAFETY: Vulkan has the program finish its work first, and leave the device to this call.
        self.contain(|| unsafe {
            lock(&self.session).shut_down();
            let pools = std::mem::take(&mut *lock(&self.pools));
            Buffer::unregister(pools.into_values().flat_map(|pool| pool.buffers.into_keys()));
            self.stock.destroy();
        });
    }
}
