//! Finding our state from the program's handles.

use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};
use std::sync::{Arc, RwLock};

use ash::vk::{self, Handle};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::command_buffer::CommandBuffer;
use super::device::Device;
use super::dispatch::dispatch_key;
use super::instance::Instance;
use super::queue::Queue;
use crate::sync::{read, write};

type Registry<K, V> = RwLock<FxHashMap<K, V>>;

const fn registry<K, V>() -> Registry<K, V> {
    RwLock::new(FxHashMap::with_hasher(FxBuildHasher))
}

/// By their [`dispatch_key`].
pub(super) static INSTANCES: Registry<usize, Arc<Instance>> = registry();
pub(super) static DEVICES: Registry<usize, Arc<Device>> = registry();
pub(super) static QUEUES: Registry<vk::Queue, (Arc<Device>, Arc<Queue>)> = registry();
static BUFFERS: Registry<vk::CommandBuffer, Box<CommandBuffer>> = registry();

/// Finds most command buffers with no lock. An entry is its handle's from the allocation until that
/// is freed, so a thread that uses the handle never sees it change.
static INDEX: [IndexEntry; 1 << INDEX_BITS] =
    [const { IndexEntry(AtomicU64::new(0), AtomicPtr::new(std::ptr::null_mut())) };
        1 << INDEX_BITS];
const INDEX_BITS: u32 = 14;
const PROBES: usize = 8;

struct IndexEntry(AtomicU64, AtomicPtr<CommandBuffer>);

/// The places where a handle may be, the likeliest first.
#[inline(always)]
fn places(handle: vk::CommandBuffer) -> impl Iterator<Item = &'static IndexEntry> {
    let first = (handle.as_raw().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - INDEX_BITS)) as usize;
    (0..PROBES).map(move |step| &INDEX[first ^ step])
}

impl IndexEntry {
    #[inline(always)]
    fn of(&self, handle: vk::CommandBuffer) -> Option<*const CommandBuffer> {
        (self.0.load(Ordering::Relaxed) == handle.as_raw())
            .then(|| self.1.load(Ordering::Relaxed).cast_const())
    }
}

/// # Safety
/// The handle must be an instance or a physical device that is alive.
pub(super) unsafe fn instance(handle: impl Handle) -> Option<Arc<Instance>> {
    // SAFETY: passed on to the caller.
    read(&INSTANCES).get(&unsafe { dispatch_key(handle) }).cloned()
}

/// # Safety
/// The handle must be a device or a command buffer that is alive.
pub(super) unsafe fn device(handle: impl Handle) -> Option<Arc<Device>> {
    // SAFETY: passed on to the caller.
    read(&DEVICES).get(&unsafe { dispatch_key(handle) }).cloned()
}

/// For a handle that may not be alive.
pub(super) fn device_by_handle(handle: vk::Device) -> Option<Arc<Device>> {
    read(&DEVICES).values().find(|device| device.handle == handle).cloned()
}

pub(super) fn queue(handle: vk::Queue) -> Option<(Arc<Device>, Arc<Queue>)> {
    read(&QUEUES).get(&handle).cloned()
}

pub(super) fn add_buffer(handle: vk::CommandBuffer, buffer: CommandBuffer) {
    let mut all = write(&BUFFERS);
    let buffer = &raw mut **all.entry(handle).insert_entry(Box::new(buffer)).into_mut();
    let is_free = |it: &&IndexEntry| it.0.load(Ordering::Relaxed) == 0;
    if let Some(entry) =
        places(handle).find(|it| it.of(handle).is_some()).or_else(|| places(handle).find(is_free))
    {
        entry.1.store(buffer, Ordering::Relaxed);
        entry.0.store(handle.as_raw(), Ordering::Relaxed);
    }
}

/// # Safety
/// The command buffer must be about to be freed, so that no thread uses it.
pub(super) unsafe fn remove_buffer(handle: vk::CommandBuffer) -> Option<Box<CommandBuffer>> {
    let mut all = write(&BUFFERS);
    let buffer = all.remove(&handle)?;
    places(handle)
        .filter(|it| it.of(handle).is_some())
        .for_each(|it| it.0.store(0, Ordering::Relaxed));
    Some(buffer)
}

/// The state of a command buffer, if it is in the likeliest place.
///
/// # Safety
/// The command buffer must be alive, and not be freed while the result is in use.
#[inline(always)]
pub(super) unsafe fn buffer_quickly<'a>(handle: vk::CommandBuffer) -> Option<&'a CommandBuffer> {
    // SAFETY: its box stays where it is until the command buffer is freed.
    places(handle).next()?.of(handle).map(|buffer| unsafe { &*buffer })
}

/// # Safety
/// As for [`buffer_quickly`].
pub(super) unsafe fn buffer<'a>(handle: vk::CommandBuffer) -> Option<&'a CommandBuffer> {
    let unindexed = || read(&BUFFERS).get(&handle).map(|buffer| &raw const **buffer);
    // SAFETY: as in `buffer_quickly`.
    places(handle).find_map(|it| it.of(handle)).or_else(unindexed).map(|buffer| unsafe { &*buffer })
}
