//! Render passes, which decide where a timestamp may go and how many queries it takes.

use ash::vk;

use super::{Answer, array, find_in_chain, record};
use crate::intercept::chain;
use crate::intercept::device::Device;
use crate::intercept::options::Detail;
use crate::intercept::recorder::{Action, Kind, Name, Place, Recorder};

impl Recorder {
    /// These three come just before their commands, in a command buffer that is recording.
    unsafe fn begin_pass(
        &mut self,
        device: &Device,
        area: vk::Rect2D,
        inside: Place,
        resumes: bool,
    ) {
        if resumes {
            self.resume();
        } else if self.has_ranges_for(Detail::Passes) {
            let name = format!("render pass {}x{}", area.extent.width, area.extent.height);
            self.begin(Kind::Pass, Some(Name::Given(name.into())), None);
        }
        // SAFETY: passed on to the caller.
        unsafe { self.act(device, Action::Minor, "vkCmdBeginRenderPass", None) };
        self.place = inside;
    }

    unsafe fn next_subpass(&mut self, device: &Device, contents: vk::SubpassContents) {
        // SAFETY: passed on to the caller.
        unsafe { self.act(device, Action::Minor, "vkCmdNextSubpass", None) };
        self.place = subpass(self.subpasses.pop(), contents);
    }

    unsafe fn end_pass(&mut self, device: &Device) {
        // SAFETY: passed on to the caller.
        unsafe { self.act(device, Action::Minor, "vkCmdEndRenderPass", None) };
        self.place = Place { views: 0, is_closed: std::mem::take(&mut self.suspends) };
        if !self.place.is_closed && self.has_ranges_for(Detail::Passes) {
            self.end(Kind::Pass);
        }
    }

    unsafe fn begin_pass_object(
        &mut self,
        device: &Device,
        info: &vk::RenderPassBeginInfo<'_>,
        contents: vk::SubpassContents,
    ) {
        self.subpasses.clear();
        if let Some(views) = self
            .is_marking()
            .then(|| device.names().render_passes.get(&info.render_pass).cloned())
            .flatten()
        {
            self.subpasses.extend(views.iter().rev());
        }
        let inside = subpass(self.subpasses.pop(), contents);
        // SAFETY: passed on to the caller.
        unsafe { self.begin_pass(device, info.render_area, inside, false) }
    }
}

fn subpass(views: Option<u32>, contents: vk::SubpassContents) -> Place {
    Place {
        views: views.unwrap_or(1),
        is_closed: contents == vk::SubpassContents::SECONDARY_COMMAND_BUFFERS,
    }
}

fn note_views(device: &Device, pass: vk::RenderPass, masks: impl Iterator<Item = u32>) {
    device
        .names_mut()
        .render_passes
        .insert(pass, masks.map(|mask| mask.count_ones().max(1)).collect());
}

pub(super) unsafe extern "system" fn create_render_pass(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_render_pass(handle, info, allocator, pass));
        let multiview = find_in_chain::<vk::RenderPassMultiviewCreateInfo<'_>>((*info).p_next);
        if let Some(it) = multiview.filter(|_| result == vk::Result::SUCCESS) {
            note_views(&device, *pass, array(it.p_view_masks, it.subpass_count).iter().copied());
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_render_pass2(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo2<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_render_pass2(handle, info, allocator, pass));
        if result == vk::Result::SUCCESS {
            note_views(
                &device,
                *pass,
                array((*info).p_subpasses, (*info).subpass_count).iter().map(|it| it.view_mask),
            );
        }
        result
    }
}

pub(super) unsafe extern "system" fn cmd_begin_render_pass(
    commands: vk::CommandBuffer,
    info: *const vk::RenderPassBeginInfo<'_>,
    contents: vk::SubpassContents,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.begin_pass_object(device, &*info, contents);
        next!(device.cmd_begin_render_pass(commands, info, contents))
    }
}

pub(super) unsafe extern "system" fn cmd_begin_render_pass2(
    commands: vk::CommandBuffer,
    info: *const vk::RenderPassBeginInfo<'_>,
    begin: *const vk::SubpassBeginInfo<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.begin_pass_object(device, &*info, (*begin).contents);
        next!(device.cmd_begin_render_pass2(commands, info, begin))
    }
}

pub(super) unsafe extern "system" fn cmd_next_subpass(
    commands: vk::CommandBuffer,
    contents: vk::SubpassContents,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.next_subpass(device, contents);
        next!(device.cmd_next_subpass(commands, contents))
    }
}

pub(super) unsafe extern "system" fn cmd_next_subpass2(
    commands: vk::CommandBuffer,
    begin: *const vk::SubpassBeginInfo<'_>,
    end: *const vk::SubpassEndInfo<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.next_subpass(device, (*begin).contents);
        next!(device.cmd_next_subpass2(commands, begin, end))
    }
}

pub(super) unsafe extern "system" fn cmd_end_render_pass(commands: vk::CommandBuffer) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.end_pass(device);
        next!(device.cmd_end_render_pass(commands))
    }
}

pub(super) unsafe extern "system" fn cmd_end_render_pass2(
    commands: vk::CommandBuffer,
    end: *const vk::SubpassEndInfo<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.end_pass(device);
        next!(device.cmd_end_render_pass2(commands, end))
    }
}

pub(super) unsafe extern "system" fn cmd_begin_rendering(
    commands: vk::CommandBuffer,
    info: *const vk::RenderingInfo<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        let vk::RenderingInfo { flags, render_area, view_mask, .. } = *info;
        let is_closed = flags.contains(vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS);
        let inside = Place { views: view_mask.count_ones().max(1), is_closed };
        recorder.begin_pass(
            device,
            render_area,
            inside,
            flags.contains(vk::RenderingFlags::RESUMING),
        );
        recorder.suspends = flags.contains(vk::RenderingFlags::SUSPENDING);
        next!(device.cmd_begin_rendering(commands, info))
    }
}

pub(super) unsafe extern "system" fn cmd_end_rendering(commands: vk::CommandBuffer) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.end_pass(device);
        next!(device.cmd_end_rendering(commands))
    }
}
