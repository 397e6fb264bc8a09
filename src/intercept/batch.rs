//! The batches of `vkQueueSubmit` and `vkQueueSubmit2`, and changing their command buffers.
//!
//! Each `unsafe fn` needs structures that are valid for that call.

use std::ffi::c_void;

use ash::vk;

use super::semaphores::Semaphores;
use super::structures::{array, find_in_chain};

pub(super) trait Batch: Copy + Default {
    type Entry: Copy + 'static;

    fn chain(&self) -> *const c_void;
    unsafe fn entries(&self) -> &[Self::Entry];
    /// The result must not outlive `entries`.
    fn with_entries(self, entries: &[Self::Entry]) -> Self;
    fn handle(entry: &Self::Entry) -> vk::CommandBuffer;
    fn entry(like: Option<Self::Entry>, handle: vk::CommandBuffer) -> Self::Entry;
    /// Whether a command buffer of ours may join it.
    unsafe fn is_open(&self) -> bool;
    unsafe fn note_semaphores(&self, semaphores: &Semaphores);

    unsafe fn ends_a_frame(&self) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { ends_a_frame(self.chain()) }
    }
}

pub(super) unsafe fn ends_a_frame(chain: *const c_void) -> bool {
    // SAFETY: passed on to the caller.
    let boundary = unsafe { find_in_chain::<vk::FrameBoundaryEXT>(chain) };
    boundary.is_some_and(|it| it.flags.contains(vk::FrameBoundaryFlagsEXT::FRAME_END))
}

impl Batch for vk::SubmitInfo<'_> {
    type Entry = vk::CommandBuffer;

    fn chain(&self) -> *const c_void {
        self.p_next
    }

    unsafe fn entries(&self) -> &[Self::Entry] {
        // SAFETY: passed on to the caller.
        unsafe { array(self.p_command_buffers, self.command_buffer_count) }
    }

    fn with_entries(self, entries: &[Self::Entry]) -> Self {
        Self {
            command_buffer_count: entries.len() as u32,
            p_command_buffers: entries.as_ptr(),
            ..self
        }
    }

    fn handle(entry: &Self::Entry) -> vk::CommandBuffer {
        *entry
    }

    fn entry(_: Option<Self::Entry>, handle: vk::CommandBuffer) -> Self::Entry {
        handle
    }

    unsafe fn is_open(&self) -> bool {
        // SAFETY: passed on to the caller. The first has an entry for each command buffer.
        unsafe {
            find_in_chain::<vk::DeviceGroupSubmitInfo>(self.p_next).is_none()
                && find_in_chain::<vk::ProtectedSubmitInfo>(self.p_next).is_none()
        }
    }

    unsafe fn note_semaphores(&self, semaphores: &Semaphores) {
        // SAFETY: passed on to the caller.
        unsafe {
            let Some(it) = find_in_chain::<vk::TimelineSemaphoreSubmitInfo>(self.p_next) else {
                return;
            };
            let waits = array(self.p_wait_semaphores, self.wait_semaphore_count).iter();
            let waits = waits.zip(array(it.p_wait_semaphore_values, it.wait_semaphore_value_count));
            waits.for_each(|(&semaphore, &value)| semaphores.note(semaphore, value, true));
            let signals = array(self.p_signal_semaphores, self.signal_semaphore_count).iter();
            let signals =
                signals.zip(array(it.p_signal_semaphore_values, it.signal_semaphore_value_count));
            signals.for_each(|(&semaphore, &value)| semaphores.note(semaphore, value, false));
        }
    }
}

impl Batch for vk::SubmitInfo2<'_> {
    type Entry = vk::CommandBufferSubmitInfo<'static>;

    fn chain(&self) -> *const c_void {
        self.p_next
    }

    unsafe fn entries(&self) -> &[Self::Entry] {
        // SAFETY: passed on to the caller.
        unsafe { array(self.p_command_buffer_infos.cast(), self.command_buffer_info_count) }
    }

    fn with_entries(self, entries: &[Self::Entry]) -> Self {
        let (count, entries) = (entries.len() as u32, entries.as_ptr().cast());
        Self { command_buffer_info_count: count, p_command_buffer_infos: entries, ..self }
    }

    fn handle(entry: &Self::Entry) -> vk::CommandBuffer {
        entry.command_buffer
    }

    fn entry(like: Option<Self::Entry>, handle: vk::CommandBuffer) -> Self::Entry {
        like.unwrap_or_default().command_buffer(handle)
    }

    unsafe fn is_open(&self) -> bool {
        !self.flags.contains(vk::SubmitFlags::PROTECTED)
    }

    unsafe fn note_semaphores(&self, semaphores: &Semaphores) {
        for (infos, count, is_wait) in [
            (self.p_wait_semaphore_infos, self.wait_semaphore_info_count, true),
            (self.p_signal_semaphore_infos, self.signal_semaphore_info_count, false),
        ] {
            // SAFETY: passed on to the caller.
            unsafe { array(infos, count) }
                .iter()
                .for_each(|it| semaphores.note(it.semaphore, it.value, is_wait));
        }
    }
}

#[derive(Default)]
pub(super) struct Changes {
    /// Ours, before all of the program's. Between two, they would add to a label that spans them,
    /// or part a suspended render pass from its resumption.
    pub ahead: Vec<vk::CommandBuffer>,
    /// Each with the place of the command buffer that it stands in for, in order.
    pub twins: Vec<(usize, vk::CommandBuffer)>,
}

impl Changes {
    pub unsafe fn apply<B: Batch, T>(&self, batches: &[B], call: impl FnOnce(&[B]) -> T) -> T {
        if self.ahead.is_empty() && self.twins.is_empty() {
            return call(batches);
        }
        let mut entries = Vec::from_iter(self.ahead.iter().map(|&ours| B::entry(None, ours)));
        // SAFETY: passed on to the caller.
        let (own, is_open) = unsafe {
            (Vec::from_iter(batches.iter().map(|it| it.entries())), batches[0].is_open())
        };
        entries.extend(own.iter().copied().flatten());
        for &(at, twin) in &self.twins {
            let entry = &mut entries[self.ahead.len() + at];
            *entry = B::entry(Some(*entry), twin);
        }
        let (mut rest, mut changed) = (&entries[..], Vec::with_capacity(batches.len() + 1));
        let mut ours = self.ahead.len();
        if !is_open {
            changed.extend(
                rest.split_off(..std::mem::take(&mut ours)).map(|it| B::default().with_entries(it)),
            );
        }
        for (batch, own) in batches.iter().zip(own) {
            changed.extend(
                rest.split_off(..std::mem::take(&mut ours) + own.len())
                    .map(|it| batch.with_entries(it)),
            );
        }
        call(&changed)
    }
}
