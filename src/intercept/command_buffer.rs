//! A program's command buffer from its begin to its end, with its twins.
//!
//! Each `unsafe fn` must be called from the Vulkan function that it is named for.

use std::cell::UnsafeCell;
use std::ffi::CStr;
use std::mem::{take, transmute};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk::{self, CommandBufferLevel as Level, CommandBufferUsageFlags as Usage};

use super::device::Device;
use super::names::key;
use super::options::Detail;
use super::session::Session;
use super::structures::find_in_chain;
use super::tracker::Tracker;
use super::versions::{Contents, Version};
use crate::command_log::{Kind, Unmeasured};
use crate::error::log_failure;
use crate::gpu::{
    self, FIXED_GAP, OPEN_GAP, PROBES, Recorder, SPLITS, Sizes, Supply, Timestamps, Writer,
    allocate_command_buffer,
};
use crate::sync::read;
use crate::{Error, Result};

/// After so many command buffers in a row that could have been reused and were not, only those
/// that have been reused before are expected to be.
const MOST_UNUSED: u32 = 64;

pub(super) struct CommandBuffer {
    pub device: Arc<Device>,
    handle: vk::CommandBuffer,
    pool: vk::CommandPool,
    level: Level,
    /// `None` if its pool's commands cannot be profiled.
    family: Option<u32>,
    state: UnsafeCell<State>,
}

#[derive(Default)]
struct State {
    tracker: Tracker,
    /// Its twins and preambles. They are from its pool, which the program guards for us.
    companions: Vec<vk::CommandBuffer>,
    sizes: Sizes,
}

// SAFETY: Vulkan has the program keep a command buffer to one thread while it is recorded or reset.
// Only then is the state written; a submit reads it.
unsafe impl Sync for CommandBuffer {}

impl CommandBuffer {
    pub fn new(
        device: Arc<Device>,
        handle: vk::CommandBuffer,
        info: &vk::CommandBufferAllocateInfo,
        family: Option<u32>,
    ) -> Self {
        Self {
            device,
            handle,
            pool: info.command_pool,
            level: info.level,
            family,
            state: <_>::default(),
        }
    }

    /// # Safety
    /// The caller must be in a call that has the command buffer to itself, and hold no other
    /// reference to its state.
    #[inline(always)]
    #[expect(clippy::mut_from_ref, reason = "the program synchronizes it")]
    pub unsafe fn tracker(&self) -> &mut Tracker {
        // SAFETY: passed on to the caller.
        unsafe { &mut (*self.state.get()).tracker }
    }

    /// # Safety
    /// No other thread may be recording or resetting the command buffer.
    pub unsafe fn contents(&self) -> &Contents {
        // SAFETY: passed on to the caller.
        unsafe { &(*self.state.get()).tracker.contents }
    }

    /// Its contents are gone. Says whether they had run once, or more often.
    pub unsafe fn forget(&self) -> u32 {
        // SAFETY: passed on to the caller.
        let State { tracker, companions, .. } = unsafe { &mut *self.state.get() };
        // SAFETY: none of them is pending, if the program's own is not.
        unsafe { self.free(&take(companions)) };
        let (contents, unused) = (&tracker.contents, &self.device.unused_twins);
        let times_run = contents.times_run();
        if times_run > 1 {
            unused.store(0, Ordering::Relaxed);
        } else if contents.is_kept && contents.summary.launches > 0 {
            unused.fetch_add(1, Ordering::Relaxed);
        }
        *tracker = Tracker::default();
        times_run
    }

    unsafe fn raw(&self) -> &ash::Device {
        // SAFETY: the caller is in a call on the device.
        unsafe { self.device.queries.gpu.recording_device() }
    }

    unsafe fn free(&self, companions: &[vk::CommandBuffer]) {
        // SAFETY: the caller's call has the pool to itself.
        (!companions.is_empty())
            .then(|| unsafe { self.raw().free_command_buffers(self.pool, companions) });
    }

    unsafe fn companion(
        &self,
        level: Level,
        info: &vk::CommandBufferBeginInfo,
    ) -> Result<vk::CommandBuffer> {
        // SAFETY: the caller's call has the pool to itself.
        unsafe {
            let commands = allocate_command_buffer(&self.device.queries.gpu, self.pool, level)?;
            (*self.state.get()).companions.push(commands);
            let begun = self.raw().begin_command_buffer(commands, info);
            begun.map(|()| commands).map_err(Error::vulkan("vkBeginCommandBuffer"))
        }
    }

    pub unsafe fn begin(&self, info: &vk::CommandBufferBeginInfo) {
        // SAFETY: passed on to the caller.
        unsafe {
            let has_gaps = |it: &Version| it.timestamps.has_gaps();
            let had_gaps =
                !self.contents().is_kept && self.contents().versions.iter().any(has_gaps);
            let (times_run, device) = (self.forget(), &*self.device);
            had_gaps.then(|| self.release_memory());
            // It may inherit that.
            self.tracker().is_conditional = self.level == Level::SECONDARY;
            let contents = &mut self.tracker().contents;
            contents.usage = info.flags;
            let Some(session) = device.session() else { return };
            contents.runs.extend((!contents.runs_once()).then(Arc::default));
            if self.family.is_none() {
                contents.lack = Some(Unmeasured::Queue);
            } else if self.level == Level::SECONDARY && contents.is_simultaneous() {
                contents.lack = Some(Unmeasured::Simultaneous);
            } else {
                log_failure(self.begin_writers(session, info, times_run));
            }
        }
    }

    /// Gaps are many commands, and the driver would keep their memory for the pool.
    #[cold]
    unsafe fn release_memory(&self) {
        let device = &*self.device;
        let can_reset = device.pools.lock().get(&self.pool).is_some_and(|it| it.can_reset_each);
        // SAFETY: a begin has the pool to itself, and would reset the command buffer anyway. The
        // function has the type of its name.
        unsafe {
            let flags = vk::CommandBufferResetFlags::RELEASE_RESOURCES;
            can_reset.then(|| self.raw().reset_command_buffer(self.handle, flags));
            let find = |name: &CStr| (device.look_up)(device.handle, name.as_ptr());
            let trim = transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkTrimCommandPool>>(
                find(c"vkTrimCommandPool").or(find(c"vkTrimCommandPoolKHR")),
            );
            trim.iter().for_each(|trim| trim(device.handle, self.pool, <_>::default()));
        }
    }

    unsafe fn begin_writers(
        &self,
        session: &Arc<Session>,
        info: &vk::CommandBufferBeginInfo,
        times_run: u32,
    ) -> Result<()> {
        let (device, gpu, options) = (&*self.device, &self.device.queries.gpu, &session.options);
        let queue = || device.queue_of(self.family);
        let (wanted, runs_once) = (session.gap(queue), info.flags.contains(Usage::ONE_TIME_SUBMIT));
        let is_shared =
            self.level == Level::SECONDARY && device.twins_secondaries.load(Ordering::Relaxed);
        // A twin would lack the commands that we do not know.
        let can_twin = !device.instance.has_unknown_commands();
        // Probes in the program's own could run in a frame that is not to have them.
        let has_twins = can_twin && (!runs_once || is_shared || wanted == Some(PROBES));
        let has_probes = session.profiler.prober.get().is_some();
        // There may be no second chance to give it boundaries.
        let is_kept = can_twin
            && !runs_once
            && !(session.is_one_frame() && wanted.is_some())
            && (times_run > 1 || device.unused_twins.load(Ordering::Relaxed) < MOST_UNUSED);
        if !is_kept && (wanted.is_none() || !has_twins && !runs_once && times_run != 1) {
            return Ok(());
        }
        let has_gaps = gpu.facts.is_nvidia && options.sdk.is_some() && !options.is_live;
        let can_draw = |it| gpu.facts.family(it).queue_flags.contains(vk::QueueFlags::GRAPHICS);
        let has_splits = options.detail == Detail::Passes
            && !options.is_live
            && self.family.is_some_and(can_draw);
        let kept = [(0, true), (FIXED_GAP, has_gaps), (SPLITS, has_splits), (PROBES, has_probes)]
            .into_iter();
        let kept = kept.filter_map(|(gap, is_useful)| (is_kept && is_useful).then_some(gap));
        let first = wanted.filter(|&gap| gap != OPEN_GAP);
        // It comes last, to leave the secondary command buffers' lasting twins to the others.
        let open = wanted
            .filter(|_| first.is_none())
            .map(|gap| if is_kept && !has_gaps && !has_probes { 0 } else { gap });
        let rest = kept.filter(|&gap| Some(gap) != first.or(open));
        let gaps = first.into_iter().chain(rest).chain(open);
        let supply = Supply::Open { allocator: device.queries.clone(), is_reused: !runs_once };
        let writer = |gap| {
            // SAFETY: passed on to the caller.
            let twin = has_twins.then(|| unsafe { self.companion(self.level, info) });
            let commands = twin.transpose()?.unwrap_or(self.handle);
            let event = (gpu::has_gaps(gap) && gap != OPEN_GAP).then(|| gpu.event()).transpose()?;
            Ok(Writer::new(gpu, commands, supply.clone(), gap, event))
        };
        let writers = gaps.map(writer).collect::<Result<_>>()?;
        // SAFETY: passed on to the caller.
        let (State { tracker, sizes, .. }, views) =
            unsafe { (&mut *self.state.get(), self.inherited_views(info)) };
        (tracker.recorder, tracker.has_twins) = (Recorder::new(writers, *sizes), has_twins);
        (tracker.recorder.views, tracker.detail) = (views, options.detail);
        (tracker.contents.is_kept, tracker.contents.is_old) = (is_kept, first.is_none());
        (tracker.family, tracker.is_hasty) = (self.family, options.is_live);
        Ok(())
    }

    unsafe fn inherited_views(&self, info: &vk::CommandBufferBeginInfo) -> u32 {
        // Otherwise the pointer may be anything.
        if self.level == Level::PRIMARY || !info.flags.contains(Usage::RENDER_PASS_CONTINUE) {
            return 0;
        }
        // SAFETY: passed on to the caller.
        let (inherited, dynamic) = unsafe {
            let inherited = &*info.p_inheritance_info;
            (
                inherited,
                find_in_chain::<vk::CommandBufferInheritanceRenderingInfo>(inherited.p_next),
            )
        };
        let objects = read(&self.device.objects);
        let of_pass = objects.render_passes.get(&key(inherited.render_pass));
        let views = of_pass.and_then(|views| views.get(inherited.subpass as usize).copied());
        views.or(dynamic.map(|it| it.view_mask.count_ones())).unwrap_or(1).max(1)
    }

    /// Gives each of its versions, the program's own last, with the secondary command buffers that
    /// it is to execute. No two may share one, unless that is for simultaneous use.
    pub unsafe fn execute(
        &self,
        secondaries: &[&CommandBuffer],
    ) -> Vec<(vk::CommandBuffer, Vec<vk::CommandBuffer>)> {
        // SAFETY: passed on to the caller; secondary command buffers must be executable.
        let (tracker, all) = unsafe {
            (
                self.tracker(),
                Vec::from_iter(secondaries.iter().map(|it| (it.handle, it.contents()))),
            )
        };
        if all.first().is_some_and(|(_, first)| first.resumes) {
            tracker.resume();
        }
        // Those that have no boundaries of their own make one range.
        let is_one_range = tracker.has_ranges_for(Detail::Passes)
            && !tracker.recorder.is_closed
            && all.iter().all(|(_, it)| it.record.is_none());
        is_one_range.then(|| tracker.recorder.begin(Kind::Command, "execute commands", None));
        tracker.pace(&self.device, all.iter().any(|(_, it)| it.summary.launches > 0));
        // SAFETY: passed on to the caller.
        (!tracker.is_idle()).then(|| unsafe { tracker.recorder.mark_if_due() });
        let mut lists =
            Vec::from_iter(tracker.recorder.writers.iter().map(|it| (it.commands, Vec::new())));
        lists.extend((tracker.has_twins || tracker.is_idle()).then(|| (self.handle, Vec::new())));
        for &(handle, secondary) in &all {
            self.add_secondary(tracker, handle, secondary, &mut lists);
        }
        is_one_range.then(|| tracker.recorder.end(Kind::Command));
        if let Some((_, last)) =
            all.iter().rfind(|(_, it)| it.summary.has_work).filter(|_| tracker.recorder.views == 0)
        {
            tracker.recorder.is_closed = last.suspends;
        }
        lists
    }

    fn add_secondary(
        &self,
        Tracker { contents, recorder, has_twins, carried, .. }: &mut Tracker,
        handle: vk::CommandBuffer,
        secondary: &Contents,
        lists: &mut Vec<(vk::CommandBuffer, Vec<vk::CommandBuffer>)>,
    ) {
        contents.summary.add(&secondary.summary);
        contents.runs.extend_from_slice(&secondary.runs);
        contents.inner_gap = contents.inner_gap.into_iter().chain(secondary.fixed_gap()).min();
        let (own, boundaries) =
            (secondary.own(handle), secondary.record.as_ref().map_or(0, |it| it.boundaries()));
        let mut taken = vec![handle];
        let mut add =
            |to, chosen| lists.iter_mut().find(|it| it.0 == to).map(|it| it.1.push(chosen));
        recorder.writers.retain_mut(|writer| {
            let is_free =
                |it: &Version| !*has_twins || it.suits(writer.gap) && !taken.contains(&it.commands);
            let version = secondary.best(writer.gap, is_free);
            if version.is_none() && *has_twins && !secondary.is_simultaneous() {
                self.device.twins_secondaries.fetch_or(secondary.runs_once(), Ordering::Relaxed);
                return false;
            }
            contents.is_stale |= secondary.is_stale_for(writer.gap);
            let chosen = version.map_or(handle, |it| it.commands);
            writer.timestamps.append(version.or(own).map(|it| &*it.timestamps), boundaries);
            taken.push(chosen);
            add(writer.commands, chosen).is_some()
        });
        if !recorder.writers.iter().any(|it| it.commands == self.handle) {
            carried.append(own.map(|it| &*it.timestamps), 0);
            add(self.handle, handle);
        }
        lists.retain(|(to, _)| {
            *to == self.handle || recorder.writers.iter().any(|it| it.commands == *to)
        });
        match &secondary.record {
            _ if recorder.writers.is_empty() => {}
            Some(record) => {
                recorder.record.append(record);
                recorder.in_use = None;
            }
            None if secondary.summary.has_work => recorder
                .add_unmarked_work(secondary.lack.clone().unwrap_or(Unmeasured::RecordedEarly)),
            None => {}
        }
    }

    pub unsafe fn end(&self) {
        // SAFETY: passed on to the caller.
        let State { tracker, sizes, .. } = unsafe { &mut *self.state.get() };
        #[cfg(feature = "lines")]
        if self.level == Level::PRIMARY
            && !tracker.recorder.is_closed
            && tracker.contents.summary.launches > 0
        {
            // SAFETY: as above.
            tracker
                .probed(&self.device)
                .for_each(|it| unsafe { gpu::host_barrier(self.raw(), it) });
        }
        let Tracker { contents, recorder, has_twins, carried, .. } = tracker;
        contents.suspends = recorder.is_closed && recorder.views == 0;
        let is_plain = carried.is_empty() && !*has_twins;
        if is_plain && recorder.writers.is_empty() {
            return;
        }
        // SAFETY: as above.
        unsafe { recorder.finish() };
        *sizes = recorder.sizes();
        // Many hold only barriers: half of wgpu's.
        if is_plain && recorder.record.steps.is_empty() {
            return;
        }
        let (Recorder { record, writers, .. }, carried) = (take(recorder), take(carried));
        let is_whole = !*has_twins || !self.device.instance.has_unknown_commands();
        let marked = writers.into_iter().map(|it| (it.commands, Some(it.gap), it.timestamps));
        let own = (!carried.is_empty()).then_some((self.handle, None, carried));
        // SAFETY: as above.
        let version =
            |(commands, gap, timestamps)| unsafe { self.end_version(commands, gap, timestamps) };
        let versions = Vec::from_iter(marked.filter(|_| is_whole).chain(own).filter_map(version));
        // SAFETY: as above; the references from before are no longer used.
        let State { tracker: Tracker { contents, has_twins, .. }, companions, .. } =
            unsafe { &mut *self.state.get() };
        // A twin that was dropped is still recording.
        let is_used = |it| {
            versions.iter().any(|version| version.commands == it || version.preamble == Some(it))
        };
        // SAFETY: as above.
        unsafe { self.free(&Vec::from_iter(companions.extract_if(.., |it| !is_used(*it)))) };
        contents.record = versions.iter().any(|it| it.gap.is_some()).then(|| record.into());
        (contents.versions, *has_twins) = (versions, false);
    }

    /// `None` for a twin that fails.
    unsafe fn end_version(
        &self,
        commands: vk::CommandBuffer,
        gap: Option<u32>,
        timestamps: Timestamps,
    ) -> Option<Version> {
        let is_twin = commands != self.handle;
        // SAFETY: passed on to the caller.
        let preamble = unsafe {
            let (device, ended) = (self.raw(), Error::vulkan("vkEndCommandBuffer"));
            is_twin.then(|| device.end_command_buffer(commands)).transpose().ok()?;
            let record = || {
                let info = vk::CommandBufferBeginInfo::default().flags(Usage::SIMULTANEOUS_USE);
                let preamble = self.companion(Level::PRIMARY, &info)?;
                timestamps.record_preamble(device, preamble);
                device.end_command_buffer(preamble).map(|()| preamble).map_err(ended)
            };
            (self.level == Level::PRIMARY && timestamps.needs_preamble()).then(record).transpose()
        };
        let preamble = preamble
            .inspect_err(|error| log::warn!("{error}"))
            .ok()
            .or((!is_twin).then_some(None))?;
        Some(Version { commands, gap, timestamps: timestamps.into(), preamble })
    }
}
