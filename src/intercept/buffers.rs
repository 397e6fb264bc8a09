//! Finding a command buffer's state from its handle, quickly enough for every command.

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, RwLock};

use ash::vk;

use super::device::Device;
use super::hash::HandleMap;
use super::recorder::{Recorded, Recorder};
use crate::sync::{read, write};

pub(super) struct Buffer {
    pub device: Arc<Device>,
    /// `None` if its pool's commands cannot be profiled.
    pub family: Option<u32>,
    pub is_secondary: bool,
    state: UnsafeCell<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub recorder: Recorder,
    pub recorded: Option<Arc<Recorded>>,
}

// SAFETY: Vulkan has the program keep a command buffer to one thread while it is recorded or reset.
// Only then is the state written; a submit reads it.
unsafe impl Sync for Buffer {}

static ALL: LazyLock<RwLock<HandleMap<vk::CommandBuffer, Box<Buffer>>>> =
    LazyLock::new(Default::default);
/// Changes whenever a handle stops meaning what it did.
static EPOCH: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static LAST: Cell<(vk::CommandBuffer, u64, *const Buffer)> =
        const { Cell::new((vk::CommandBuffer::null(), 0, std::ptr::null())) };
}

impl Buffer {
    pub fn register(
        handle: vk::CommandBuffer,
        device: Arc<Device>,
        family: Option<u32>,
        is_secondary: bool,
    ) {
        let buffer = Box::new(Self { device, family, is_secondary, state: UnsafeCell::default() });
        write(&ALL).insert(handle, buffer);
    }

    /// # Safety
    /// The handles must be about to be freed, so that no thread uses them.
    pub unsafe fn unregister(handles: impl Iterator<Item = vk::CommandBuffer>) {
        let mut all = write(&ALL);
        let _dropped_outside_the_lock: Vec<_> =
            handles.filter_map(|handle| all.remove(&handle)).collect();
        EPOCH.fetch_add(1, Ordering::Release);
        drop(all);
    }

    /// # Safety
    /// The command buffer must not be freed while the result is in use.
    #[inline]
    pub unsafe fn of<'a>(handle: vk::CommandBuffer) -> Option<&'a Buffer> {
        let ((last, then, buffer), now) = (LAST.get(), EPOCH.load(Ordering::Acquire));
        let buffer =
            if (last, then) == (handle, now) { buffer } else { Self::look_up(handle, now)? };
        // SAFETY: its box stays where it is until the command buffer is freed.
        Some(unsafe { &*buffer })
    }

    #[cold]
    fn look_up(handle: vk::CommandBuffer, epoch: u64) -> Option<*const Buffer> {
        let buffer = std::ptr::from_ref(&**read(&ALL).get(&handle)?);
        LAST.set((handle, epoch, buffer));
        Some(buffer)
    }

    /// # Safety
    /// The caller must be in a call that has the command buffer to itself.
    #[inline]
    #[expect(clippy::mut_from_ref, reason = "the program synchronizes it")]
    pub unsafe fn state(&self) -> &mut State {
        // SAFETY: passed on to the caller.
        unsafe { &mut *self.state.get() }
    }

    /// # Safety
    /// The command buffer must be executable or pending.
    pub unsafe fn recorded(&self) -> Option<Arc<Recorded>> {
        // SAFETY: nothing writes it in those states.
        unsafe { &*self.state.get() }.recorded.clone()
    }
}
