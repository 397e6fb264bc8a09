//! The profiler's own memory barriers. Each waits for all earlier commands.

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

/// Orders everything before it ahead of the transfers and host reads after it.
///
/// # Safety
/// `commands` must be recording, outside a render pass.
pub(super) unsafe fn transfer_barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    let after = Access::TRANSFER_READ | Access::TRANSFER_WRITE | Access::HOST_READ;
    let stages = Stage::TRANSFER | Stage::HOST;
    // SAFETY: passed on to the caller.
    unsafe { record(device, commands, Access::TRANSFER_WRITE, after, stages) }
}

/// Lets the host read what the shaders before it have written.
///
/// # Safety
/// As for [`transfer_barrier`].
#[cfg(feature = "lines")]
pub(crate) unsafe fn host_barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    // SAFETY: passed on to the caller.
    unsafe { record(device, commands, Access::SHADER_WRITE, Access::HOST_READ, Stage::HOST) }
}

/// Orders everything before it ahead of everything after it.
///
/// # Safety
/// As for [`transfer_barrier`].
#[cfg(any(feature = "bench", feature = "lines"))]
pub(crate) unsafe fn full_barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    let after = Access::MEMORY_READ | Access::MEMORY_WRITE;
    // SAFETY: passed on to the caller.
    unsafe { record(device, commands, Access::MEMORY_WRITE, after, Stage::ALL_COMMANDS) }
}

unsafe fn record(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    before: Access,
    after: Access,
    stages: Stage,
) {
    let memory = vk::MemoryBarrier::default().src_access_mask(before).dst_access_mask(after);
    let all = Stage::ALL_COMMANDS;
    // SAFETY: passed on to the caller.
    unsafe {
        device.cmd_pipeline_barrier(commands, all, stages, <_>::default(), &[memory], &[], &[])
    }
}
