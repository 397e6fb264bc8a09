//! What one command buffer holds.
//!
//! A boundary is written only just before work, or at the buffer's end, and only if a range has
//! begun or ended since the last one. So a pop and the next push share one, and a barrier counts
//! with the work that it waits for.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};

use ash::vk;

use super::device::Device;
use super::hash::Digest;
use super::names::Key;
use super::options::Detail;
use super::unmeasured::Unmeasured;
use crate::capture::Command;
use crate::gpu::{Execution, Stamps, Target};

/// Each kind nests on its own: a label may begin inside a pass and end outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    QueueLabel,
    Label,
    Buffer,
    Pass,
    Command,
}

#[derive(Clone, Debug)]
pub(super) enum Name {
    Fixed(&'static str),
    Given(Arc<str>),
}

#[derive(Clone)]
pub(super) enum Step {
    /// Its number among the buffer's stamps, and the views of the render pass that it is in.
    Boundary(u32, u8),
    Work,
    /// A label with no name makes no range.
    Begin(Kind, Option<Name>, Option<Command>),
    End(Kind),
    Execute(Arc<Recorded>),
}

/// What an action command does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Draw,
    Dispatch,
    Trace,
    /// A copy, a clear or a build, and what to call it.
    Other(&'static str),
    /// Work that is not worth a range.
    Minor,
}

/// Where in a render pass the next command goes.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// 0 outside a render pass.
    pub views: u32,
    /// Vulkan allows no timestamp here.
    pub is_closed: bool,
}

/// A command buffer that has been ended.
#[derive(Default)]
pub(super) struct Recorded {
    pub summary: Summary,
    /// `None` if it was recorded while nothing was to be measured.
    pub stamps: Option<Arc<Stamps>>,
    pub steps: Vec<Step>,
    /// Those that it executes and that have stamps, at any depth.
    pub secondaries: Vec<Arc<Recorded>>,
    /// Its last measured run, until the engine has read it.
    pub last_run: Mutex<Weak<Execution>>,
    pub submits: AtomicU32,
}

/// What is known of a command buffer even if it is not measured.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// Of its commands and pipelines, without their sizes.
    pub signature: Digest,
    /// Its draws, dispatches and ray traces.
    pub launches: u64,
    pub has_work: bool,
    pub usage: vk::CommandBufferUsageFlags,
    /// It goes on with a render pass that the one before it suspended.
    pub resumes: bool,
    /// It ends with a render pass suspended.
    pub suspends: bool,
    /// Its stamps are there because it may be reused, and not for a certain frame.
    pub is_kept: bool,
    pub unmeasured: Unmeasured,
}

impl Summary {
    pub fn is_simultaneous(&self) -> bool {
        self.usage.contains(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)
    }
}

impl Recorded {
    pub fn was_reused(&self) -> bool {
        self.submits.load(Ordering::Relaxed) > 1
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    commands: vk::CommandBuffer,
    summary: Summary,
    detail: Detail,
    stamps: Option<Stamps>,
    steps: Vec<Step>,
    secondaries: Vec<Arc<Recorded>>,
    pub place: Place,
    /// The views of each subpass to come, the last first.
    pub subpasses: Vec<u32>,
    /// The dynamic rendering in progress ends by being suspended.
    pub suspends: bool,
    needs_boundary: bool,
    has_unmarked_work: bool,
    /// For draws, dispatches and ray traces.
    bound: [Option<Key>; 3],
}

impl Recorder {
    pub fn new(
        commands: vk::CommandBuffer,
        summary: Summary,
        place: Place,
        stamps: Option<Stamps>,
        detail: Detail,
    ) -> Self {
        Self { commands, summary, detail, stamps, place, needs_boundary: true, ..Self::default() }
    }

    #[inline]
    pub fn is_marking(&self) -> bool {
        self.stamps.is_some()
    }

    pub fn begin(&mut self, kind: Kind, name: Option<Name>, command: Option<Command>) {
        self.needs_boundary |= name.is_some();
        self.steps.push(Step::Begin(kind, name, command));
    }

    pub fn end(&mut self, kind: Kind) {
        if self.is_marking() {
            self.needs_boundary = true;
            self.steps.push(Step::End(kind));
        }
    }

    pub fn has_ranges_for(&self, detail: Detail) -> bool {
        self.is_marking() && self.detail >= detail
    }

    #[inline]
    pub fn bind(&mut self, point: vk::PipelineBindPoint, shader: Key) {
        self.summary.signature.add(shader.1);
        match point {
            vk::PipelineBindPoint::GRAPHICS => self.bound[0] = Some(shader),
            vk::PipelineBindPoint::COMPUTE => self.bound[1] = Some(shader),
            vk::PipelineBindPoint::RAY_TRACING_KHR => self.bound[2] = Some(shader),
            _ => {}
        }
    }

    /// Notes that the next command resumes a render pass, with nothing allowed before it.
    pub fn resume(&mut self) {
        self.summary.resumes |= !self.summary.has_work;
        self.place.is_closed = true;
    }

    /// Comes just before the command `function`.
    ///
    /// # Safety
    /// The command buffer must be recording, at [`Self::place`].
    #[inline]
    pub unsafe fn act(
        &mut self,
        device: &Device,
        action: Action,
        function: &'static str,
        size: Option<[u32; 3]>,
    ) {
        self.summary.signature.add(function.len() as u64);
        self.summary.launches +=
            u64::from(matches!(action, Action::Draw | Action::Dispatch | Action::Trace));
        self.summary.has_work = true;
        if self.is_marking() && !self.adds_nothing(action) {
            // SAFETY: passed on to the caller.
            device.contain(|| unsafe { self.note(device, action, function, size) });
        }
    }

    /// Whether a command only goes on with the work before it, as most draws do.
    #[inline]
    fn adds_nothing(&self, action: Action) -> bool {
        let has_no_range = match action {
            Action::Draw => self.detail < Detail::Draws,
            _ => self.detail == Detail::Labels,
        };
        has_no_range && matches!(self.steps.last(), Some(Step::Work))
    }

    #[inline(never)]
    unsafe fn note(
        &mut self,
        device: &Device,
        action: Action,
        function: &'static str,
        size: Option<[u32; 3]>,
    ) {
        let range = match action {
            Action::Draw => Some((Detail::Draws, "draw", self.bound[0])),
            Action::Dispatch => Some((Detail::Passes, "dispatch", self.bound[1])),
            Action::Trace => Some((Detail::Passes, "trace rays", self.bound[2])),
            Action::Other(name) if self.place.views > 0 => Some((Detail::Draws, name, None)),
            Action::Other(name) => Some((Detail::Passes, name, None)),
            Action::Minor => None,
        };
        let range = range.filter(|(detail, ..)| self.detail >= *detail);
        if let Some((_, fallback, bound)) = range {
            let (name, shader) = bound.and_then(|bound| device.names().shader(bound)).unzip();
            let command = Command { name: Cow::Borrowed(function), size, shader };
            self.begin(
                Kind::Command,
                Some(name.map_or(Name::Fixed(fallback), Name::Given)),
                Some(command),
            );
        }
        // SAFETY: passed on to the caller.
        unsafe { self.mark_if_needed() };
        if !matches!(self.steps.last(), Some(Step::Work)) {
            self.steps.push(Step::Work);
        }
        self.has_unmarked_work = true;
        if range.is_some() {
            self.end(Kind::Command);
        }
    }

    unsafe fn mark_if_needed(&mut self) {
        let Some(stamps) = self.stamps.as_mut().filter(|_| self.needs_boundary) else { return };
        // One that cannot be written now would be in the wrong place later.
        self.needs_boundary = false;
        if self.place.is_closed {
            return;
        }
        // SAFETY: passed on to the caller, and `submit` runs the preambles.
        match unsafe { stamps.mark(Target { commands: self.commands, views: self.place.views }) } {
            Ok(number) => self.steps.push(Step::Boundary(number, self.place.views as u8)),
            Err(_) => self.summary.unmeasured |= Unmeasured::NO_QUERIES,
        }
        self.has_unmarked_work = false;
    }

    /// Comes just before `vkCmdExecuteCommands`.
    ///
    /// # Safety
    /// As for [`act`](Self::act).
    pub unsafe fn execute(&mut self, secondaries: &[Arc<Recorded>]) {
        if secondaries.first().is_some_and(|it| it.summary.resumes) {
            self.resume();
        }
        // Those that have no boundaries of their own make one range.
        let is_one_range = self.has_ranges_for(Detail::Passes)
            && !self.place.is_closed
            && secondaries.iter().all(|it| it.stamps.is_none());
        if is_one_range {
            self.begin(Kind::Command, Some(Name::Fixed("execute commands")), None);
        }
        // SAFETY: passed on to the caller.
        unsafe { self.mark_if_needed() };
        self.add_secondaries(secondaries);
        if is_one_range {
            self.end(Kind::Command);
        }
        if let Some(last) =
            secondaries.iter().rfind(|it| it.summary.has_work).filter(|_| self.place.views == 0)
        {
            self.place.is_closed = last.summary.suspends;
        }
    }

    fn add_secondaries(&mut self, secondaries: &[Arc<Recorded>]) {
        for secondary in secondaries {
            let Summary { signature, launches, has_work, unmeasured, .. } = secondary.summary;
            self.summary.signature.add(signature.0);
            self.summary.launches += launches;
            self.summary.has_work |= has_work;
            self.summary.unmeasured |= unmeasured;
            self.secondaries.extend(secondary.stamps.iter().map(|_| secondary.clone()));
            self.secondaries.extend_from_slice(&secondary.secondaries);
            if self.is_marking() {
                self.steps.push(Step::Execute(secondary.clone()));
                self.has_unmarked_work |= has_work && secondary.stamps.is_none();
            }
        }
    }

    /// Comes just before `vkEndCommandBuffer`.
    ///
    /// # Safety
    /// As for [`act`](Self::act).
    pub unsafe fn finish(mut self) -> Recorded {
        self.needs_boundary = self.has_unmarked_work;
        // SAFETY: passed on to the caller.
        unsafe { self.mark_if_needed() };
        if !self.summary.has_work {
            self.summary.unmeasured = Unmeasured::default();
        }
        self.summary.suspends = self.place.is_closed && self.place.views == 0;
        let Self { summary, stamps, steps, secondaries, .. } = self;
        Recorded {
            summary,
            stamps: stamps.map(Arc::new),
            steps,
            secondaries,
            ..Recorded::default()
        }
    }
}
