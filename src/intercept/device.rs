//! An intercepted device.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock, RwLock};

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::Next;
use super::instance::Instance;
use super::names::{Key, Names};
use super::pipelines::Pipelines;
#[cfg(feature = "lines")]
use super::probes::Probes;
use super::queue::Queue;
use super::semaphores::Semaphores;
use super::session::Session;
use super::statistics::Reader;
use crate::engine::WAIT_LIMIT;
use crate::error::log_failure;
use crate::gpu::{self, Gpu, QueryAllocator};
use crate::sync::{Lock, write};

#[derive(Default)]
pub(super) struct Pool {
    /// `None` if its commands cannot be profiled.
    pub family: Option<u32>,
    pub can_reset_each: bool,
    pub buffers: FxHashSet<vk::CommandBuffer>,
}

/// What is known of the program's objects.
#[derive(Default)]
pub(super) struct Objects {
    pub names: Names,
    pub pipelines: Pipelines,
    /// The number of views of each subpass.
    pub render_passes: FxHashMap<Key, Box<[u32]>>,
}

pub(super) struct Device {
    pub next: Next,
    pub handle: vk::Device,
    pub look_up: vk::PFN_vkGetDeviceProcAddr,
    pub instance: Arc<Instance>,
    pub queries: Arc<QueryAllocator>,
    /// It spans several GPUs.
    pub is_group: bool,
    /// Its program has `VK_EXT_debug_marker` from us alone.
    pub plays_markers: bool,
    /// `None` if its driver gives no statistics of pipelines.
    pub statistics: Option<Reader>,
    /// `None` unless it is to measure lines.
    #[cfg(feature = "lines")]
    pub probes: Option<Probes>,
    pub objects: RwLock<Objects>,
    pub pools: Lock<FxHashMap<vk::CommandPool, Pool>>,
    pub queues: Lock<Vec<Arc<Queue>>>,
    pub semaphores: Arc<Semaphores>,
    /// Set once it has a profiler.
    pub session: OnceLock<Arc<Session>>,
    /// How many command buffers in a row were given twins for reuse, and not reused.
    pub unused_twins: AtomicU32,
    /// Secondary command buffers have been seen in ones with twins, and so need their own.
    pub twins_secondaries: AtomicBool,
}

impl Device {
    pub fn new(
        instance: Arc<Instance>,
        handle: vk::Device,
        gpu: Gpu,
        (look_up, next): (vk::PFN_vkGetDeviceProcAddr, Next),
        is_group: bool,
        plays_markers: bool,
        statistics: Option<Reader>,
    ) -> Self {
        let (objects, pools, queues, session, unused_twins, twins_secondaries) = Default::default();
        Self {
            semaphores: Semaphores::new(handle, next.get_semaphore_counter_value).into(),
            queries: QueryAllocator::new(gpu),
            next,
            handle,
            look_up,
            instance,
            is_group,
            plays_markers,
            statistics,
            #[cfg(feature = "lines")]
            probes: None,
            objects,
            pools,
            queues,
            session,
            unused_twins,
            twins_secondaries,
        }
    }

    /// Runs the profiler's own code. If that panics, the program goes on unmeasured.
    #[inline]
    pub fn contain<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work)).inspect_err(|_| self.step_aside()).ok()
    }

    #[cold]
    fn step_aside(&self) {
        if let Some(session) = self.session() {
            log::error!("the profiler panicked, and measures this device no more");
            session.profiler.stop();
        }
    }

    /// Its session, while that measures.
    #[inline]
    pub fn session(&self) -> Option<&Arc<Session>> {
        self.session.get().filter(|session| !session.profiler.is_stopping())
    }

    /// Whether it has had a profiler, and that has ended.
    pub fn is_done(&self) -> bool {
        self.session.get().is_some_and(|session| session.profiler.is_stopping())
    }

    pub fn with_session<T>(&self, work: impl FnOnce(&Arc<Session>) -> T) -> Option<T> {
        self.session().and_then(|session| self.contain(|| work(session)))
    }

    /// For an object that is being destroyed.
    pub fn forget(&self, object: Key) {
        #[cfg(feature = "lines")]
        self.probes.iter().for_each(|probes| probes.set_twin(object, None));
        let objects = &mut *write(&self.objects);
        objects.pipelines.modules.remove(&object);
        objects.pipelines.all.remove(&object);
        objects.render_passes.remove(&object);
    }

    pub fn add_queue(&self, handle: vk::Queue, family: u32, index: u32) -> Arc<Queue> {
        let (mut queues, gpu) = (self.queues.lock(), self.queries.gpu.clone());
        let queue = Queue::new(gpu::Queue { gpu, handle, family }, index, queues.len() as u32 + 1);
        queues.push(queue.into());
        queues[queues.len() - 1].clone()
    }

    /// The first that the program has asked for.
    pub fn queue_of(&self, family: Option<u32>) -> Option<Arc<Queue>> {
        self.queues.lock().iter().find(|it| Some(it.own.family) == family).cloned()
    }

    /// Ends the profiler, and destroys its objects. `forget` lets go of the command buffers.
    ///
    /// # Safety
    /// The device must be about to be destroyed.
    pub unsafe fn shut_down(&self, forget: impl FnOnce()) {
        self.with_session(|session| session.finish());
        self.session.get().iter().for_each(|session| session.profiler.stop());
        self.queries.gpu.close();
        forget();
        #[cfg(feature = "lines")]
        self.probes.iter().for_each(Probes::release);
        let queues = Vec::from_iter(self.queues.lock().iter().map(|queue| queue.own.handle));
        // SAFETY: Vulkan has the program finish its work first, and leave the device to this call.
        self.contain(|| unsafe {
            let by_worker = self.session.get().and_then(|session| session.shut_down(&queues));
            log_failure(
                by_worker.unwrap_or_else(|| self.queries.destroy_objects(&queues, WAIT_LIMIT)),
            );
        });
    }
}
