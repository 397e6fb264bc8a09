//! Following the commands of one command buffer, and telling its recorder what is a range.
//!
//! Each `unsafe fn` comes just before the command that it is named for, with that one's arguments.
//! The hooks call the quick ones first; if they return true, nothing more is needed.

#[cfg(feature = "lines")]
mod probing;

use std::borrow::Cow;
use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::names::{Key, key};
use super::options::Detail;
use super::pipelines::Pipeline;
use super::structures::{array, text};
use super::versions::Contents;
use crate::capture::Command;
use crate::capture::pipeline::RENDER_PASS;
use crate::command_log::{Kind, Step, Use};
use crate::error::log_failure;
use crate::gpu::{OPEN_GAP, Recorder, Timestamps};
use crate::sync::read;

/// What a command that takes time does.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Draw,
    Dispatch,
    Trace,
    /// It launches shaders other than the bound ones; and what to call it.
    Program(&'static str),
    /// A copy, a clear or a build, and what to call it.
    Other(&'static str),
    /// It is not worth a range.
    Minor,
}

impl Action {
    #[inline(always)]
    fn bind_point(self) -> Option<usize> {
        match self {
            Action::Draw => Some(0),
            Action::Dispatch => Some(1),
            Action::Trace => Some(2),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Tracker {
    pub contents: Contents,
    pub recorder: Recorder,
    /// The recorder's command buffers are twins, which get each command too.
    pub has_twins: bool,
    pub detail: Detail,
    pub family: Option<u32>,
    /// The queries of secondary command buffers in the program's own, if that has none itself.
    pub carried: Timestamps,
    /// Only ranges of one command get their pipelines, which saves a look-up for each bind.
    pub is_hasty: bool,
    /// Conditional rendering may drop its dispatches.
    pub is_conditional: bool,
    /// By [`Action::bind_point`].
    bound: [Option<Key>; 3],
    /// That of the last draw of the render pass in progress.
    last_drawn: Option<Key>,
    /// The shader objects that draws have beside the fragment shader.
    other_shaders: Vec<(vk::ShaderStageFlags, Key)>,
    /// The views of each subpass to come, the last first.
    subpasses: Vec<u32>,
    /// The dynamic rendering in progress ends by being suspended.
    suspends: bool,
}

impl Tracker {
    #[inline(always)]
    pub fn never(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn is_single(&self) -> bool {
        !self.has_twins
    }

    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.recorder.writers.is_empty()
    }

    /// Counts the command with this number. Most draws only go on with the work before them.
    #[inline(always)]
    pub fn counts(&mut self, number: u64, action: Action) -> bool {
        let summary = &mut self.contents.summary;
        summary.signature.add(number);
        summary.launches += u64::from(!matches!(action, Action::Other(_) | Action::Minor));
        summary.has_work = true;
        let least = if matches!(action, Action::Draw) { Detail::Draws } else { Detail::Passes };
        self.is_idle()
            || self.detail < least
                && self.is_single()
                && self.recorder.goes_on()
                && (self.is_hasty || self.uses_again(action))
    }

    /// Counts a launch, unless its pipeline is yet to be noted.
    #[inline(always)]
    fn uses_again(&mut self, action: Action) -> bool {
        let (point, recorder) = (action.bind_point(), &mut self.recorder);
        let last =
            recorder.record.uses.last_mut().filter(|_| point.is_some() && recorder.in_use == point);
        last.map(|last| last.launches = last.launches.saturating_add(1)).is_some()
            || point.is_none()
    }

    #[inline(always)]
    pub fn binds_pipeline(&mut self, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) -> bool {
        self.bind(point, key(pipeline));
        (point == vk::PipelineBindPoint::GRAPHICS).then(|| self.other_shaders.clear());
        self.is_single()
    }

    #[inline(always)]
    fn bind(&mut self, point: vk::PipelineBindPoint, pipeline: Key) {
        self.contents.summary.signature.add(pipeline.1);
        self.contents.summary.pipelines.insert(pipeline.1);
        self.recorder.in_use = None;
        match point {
            vk::PipelineBindPoint::GRAPHICS => self.bound[0] = Some(pipeline),
            vk::PipelineBindPoint::COMPUTE => self.bound[1] = Some(pipeline),
            vk::PipelineBindPoint::RAY_TRACING_KHR => self.bound[2] = Some(pipeline),
            _ => {}
        }
    }

    /// Counts a label's begin (1) or end (-1).
    #[inline(always)]
    pub fn nests(&mut self, change: i32) -> bool {
        self.contents.summary.labels = self.contents.summary.labels.wrapping_add(change);
        self.is_idle()
    }

    /// Sets the length of a stretch's gaps, before a command that does work.
    pub fn pace(&mut self, device: &Device, is_launch: bool) {
        let is_due = self.recorder.is_due();
        let writer = self.recorder.writers.last_mut().filter(|it| it.gap == OPEN_GAP);
        if let Some((writer, session)) = writer.zip(device.session()) {
            let length = session.gap_in_stretch(is_launch, is_due, || device.queue_of(self.family));
            log_failure(writer.set_length(length));
        }
    }

    pub unsafe fn nothing(&mut self, _: &Device) {}

    pub unsafe fn begin_conditional(&mut self, _: &Device) {
        self.is_conditional = true;
    }

    pub unsafe fn drop_twins(&mut self, _: &Device) {
        self.recorder.writers.retain(|_| !self.has_twins);
    }

    pub unsafe fn bind_shaders(
        &mut self,
        _: &Device,
        count: u32,
        stages: *const vk::ShaderStageFlags,
        shaders: *const vk::ShaderEXT,
    ) {
        use vk::{PipelineBindPoint as Point, ShaderStageFlags as Stage};
        // SAFETY: passed on to the caller.
        let (stages, shaders) = unsafe { (array(stages, count), array(shaders, count)) };
        for (at, &stage) in stages.iter().enumerate() {
            // With no array, all are unbound.
            let shader = shaders.get(at).copied().unwrap_or_default();
            match stage {
                Stage::COMPUTE => self.bind(Point::COMPUTE, key(shader)),
                Stage::FRAGMENT => self.bind(Point::GRAPHICS, key(shader)),
                _ => {
                    self.other_shaders.retain(|(other, _)| *other != stage);
                    self.other_shaders.push((stage, key(shader)));
                    self.recorder.in_use = None;
                }
            }
        }
    }

    pub fn has_ranges_for(&self, detail: Detail) -> bool {
        !self.is_idle() && self.detail >= detail
    }

    pub unsafe fn work(
        &mut self,
        device: &Device,
        function: &'static str,
        action: Action,
        size: Option<[u32; 3]>,
    ) {
        let detail = if self.recorder.views > 0 { Detail::Draws } else { Detail::Passes };
        let name = match action {
            Action::Draw => Some("draw"),
            Action::Dispatch => Some("dispatch"),
            Action::Trace => Some("trace rays"),
            Action::Program(name) | Action::Other(name) => Some(name),
            Action::Minor => None,
        };
        let range = name.filter(|_| self.has_ranges_for(detail));
        let is_new =
            range.is_some() || !self.is_idle() && !self.is_hasty && !self.uses_again(action);
        let point = action.bind_point().filter(|_| is_new);
        let pipelines = point.map(|point| self.pipelines(device, point)).unwrap_or_default();
        if let Some(name) = range {
            let shader = pipelines.first().map(|it| it.hash.clone());
            let command = Command { name: Cow::Borrowed(function), size, shader };
            self.recorder.begin(Kind::Command, name, Some(command));
        }
        let is_split = range.is_none() && self.detail == Detail::Passes && point == Some(0);
        let bound = self.bound[0].filter(|_| is_split);
        // Programs bind the same pipeline again and again.
        if is_split
            && std::mem::replace(&mut self.last_drawn, bound).is_none_or(|it| Some(it) != bound)
        {
            // SAFETY: passed on to the caller.
            unsafe { self.recorder.split() };
        }
        // The first comes last, and so gets the launches that follow.
        for (at, pipeline) in pipelines.into_iter().enumerate().rev() {
            self.recorder.record.steps.push(Step::Use);
            self.recorder.record.uses.push(Use { pipeline, launches: (at == 0).into(), is_split });
            self.recorder.in_use = point;
        }
        self.pace(device, !matches!(action, Action::Other(_) | Action::Minor));
        #[cfg(feature = "lines")]
        // SAFETY: passed on to the caller.
        point.into_iter().for_each(|point| unsafe { self.bind_twin(device, point) });
        // SAFETY: passed on to the caller.
        unsafe { self.recorder.add_work() };
        range.into_iter().for_each(|_| self.recorder.end(Kind::Command));
    }

    /// The one that is bound, or each shader object.
    fn pipelines(&self, device: &Device, point: usize) -> Vec<Arc<Pipeline>> {
        let others = self.other_shaders.iter().map(|(_, shader)| *shader).filter(|_| point == 0);
        let known = &read(&device.objects).pipelines.all;
        self.bound[point]
            .into_iter()
            .chain(others)
            .filter_map(|it| known.get(&it).cloned())
            .collect()
    }

    unsafe fn minor_work(&mut self, device: &Device) {
        if !self.counts(0, Action::Minor) {
            self.pace(device, false);
            // SAFETY: passed on to the caller.
            unsafe { self.recorder.add_work() };
        }
    }

    /// A change of an image's layout can be work, and is no part of the range before it.
    pub unsafe fn barrier(
        &mut self,
        device: &Device,
        count: u32,
        images: *const vk::ImageMemoryBarrier,
    ) {
        // SAFETY: passed on to the caller.
        unsafe {
            array(images, count)
                .iter()
                .any(|it| it.old_layout != it.new_layout)
                .then(|| self.minor_work(device))
        };
    }

    pub unsafe fn barrier2(&mut self, device: &Device, info: *const vk::DependencyInfo) {
        // SAFETY: passed on to the caller.
        unsafe {
            let images = array((*info).p_image_memory_barriers, (*info).image_memory_barrier_count);
            images.iter().any(|it| it.old_layout != it.new_layout).then(|| self.minor_work(device));
        }
    }

    pub unsafe fn begin_label(&mut self, _: &Device, label: *const vk::DebugUtilsLabelEXT) {
        // SAFETY: passed on to the caller.
        self.recorder.begin(Kind::Label, &unsafe { text((*label).p_label_name) }, None);
    }

    pub unsafe fn begin_marker(&mut self, _: &Device, marker: *const vk::DebugMarkerMarkerInfoEXT) {
        // SAFETY: passed on to the caller.
        self.recorder.begin(Kind::Label, &unsafe { text((*marker).p_marker_name) }, None);
    }

    pub unsafe fn end_label(&mut self, _: &Device) {
        self.recorder.end(Kind::Label);
    }
}

/// Render passes decide where a timestamp may go, and how many queries it takes.
impl Tracker {
    /// Notes that the next command resumes a render pass, with nothing allowed before it.
    pub fn resume(&mut self) {
        self.contents.resumes |= !self.contents.summary.has_work;
        self.recorder.is_closed = true;
    }

    unsafe fn begin_pass(
        &mut self,
        device: &Device,
        vk::Rect2D { extent, .. }: vk::Rect2D,
        resumes: bool,
    ) {
        self.last_drawn = None;
        if resumes {
            self.resume();
        } else if self.has_ranges_for(Detail::Passes) {
            let name = format!("{RENDER_PASS}{}x{}", extent.width, extent.height);
            self.recorder.begin(Kind::RenderPass, &name, None);
        }
        self.pace(device, true);
        // SAFETY: passed on to the caller.
        unsafe { self.minor_work(device) };
    }

    fn enter_subpass(&mut self, contents: vk::SubpassContents) {
        self.recorder.views = self.subpasses.pop().unwrap_or(1);
        self.recorder.is_closed = contents == vk::SubpassContents::SECONDARY_COMMAND_BUFFERS;
    }

    pub unsafe fn begin_render_pass(
        &mut self,
        device: &Device,
        info: *const vk::RenderPassBeginInfo,
        contents: vk::SubpassContents,
    ) {
        // SAFETY: passed on to the caller.
        let vk::RenderPassBeginInfo { render_pass, render_area, .. } = unsafe { *info };
        self.subpasses.clear();
        if !self.is_idle()
            && let Some(views) = read(&device.objects).render_passes.get(&key(render_pass))
        {
            self.subpasses.extend(views.iter().rev());
        }
        // SAFETY: as above.
        unsafe { self.begin_pass(device, render_area, false) };
        self.enter_subpass(contents);
    }

    pub unsafe fn begin_render_pass2(
        &mut self,
        device: &Device,
        info: *const vk::RenderPassBeginInfo,
        begin: *const vk::SubpassBeginInfo,
    ) {
        // SAFETY: passed on to the caller.
        unsafe { self.begin_render_pass(device, info, (*begin).contents) }
    }

    pub unsafe fn next_subpass(&mut self, device: &Device, contents: vk::SubpassContents) {
        // SAFETY: passed on to the caller.
        unsafe { self.minor_work(device) };
        self.enter_subpass(contents);
    }

    pub unsafe fn next_subpass2(&mut self, device: &Device, begin: *const vk::SubpassBeginInfo) {
        // SAFETY: passed on to the caller.
        unsafe { self.next_subpass(device, (*begin).contents) }
    }

    pub unsafe fn begin_rendering(&mut self, device: &Device, info: *const vk::RenderingInfo) {
        use vk::RenderingFlags as Flags;
        // SAFETY: passed on to the caller.
        let vk::RenderingInfo { flags, render_area, view_mask, .. } = unsafe { *info };
        // SAFETY: as above.
        unsafe { self.begin_pass(device, render_area, flags.contains(Flags::RESUMING)) };
        self.recorder.views = view_mask.count_ones().max(1);
        self.recorder.is_closed = flags.contains(Flags::CONTENTS_SECONDARY_COMMAND_BUFFERS);
        self.suspends = flags.contains(Flags::SUSPENDING);
    }

    pub unsafe fn end_pass(&mut self, device: &Device) {
        // SAFETY: passed on to the caller.
        unsafe { self.minor_work(device) };
        (self.recorder.views, self.recorder.is_closed) = (0, std::mem::take(&mut self.suspends));
        if !self.recorder.is_closed && self.has_ranges_for(Detail::Passes) {
            self.recorder.end(Kind::RenderPass);
        }
    }
}
