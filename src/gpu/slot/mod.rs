//! One measured frame's own Vulkan objects and submits.

mod readback;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::vk;

use super::boundary::{Step, Tools};
use super::buffer::{HostBuffer, transfer_barrier};
use super::commands::CommandPool;
use super::other_pool::OtherPool;
use super::query_pool::QueryPool;
use super::repeatable::record_clear_runs;
use super::{Gpu, Instrumentation, Owned, QueryLog, Recording, Run};
use crate::sync::lock;
use crate::timeline::{FrameMarks, Mark};
use crate::{Error, Result};

/// The frame's own gaps hold whole samples, which show whether anything else is running.
const QUIET_GAP_FACTOR: u32 = 3;

/// What to prepare a slot for.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotSpec {
    pub instrumentation: Instrumentation,
    /// How many ranges its query log has room for.
    pub max_ranges: u32,
    /// How many timestamps keep the GPU idle before the frame. They show what one takes, and give
    /// the sampler time to start.
    pub lead_in_timestamps: u32,
    /// Whether the worker is to learn when the GPU reaches them.
    pub signals_lead_in: bool,
    /// Whether to get queries for other queues ready for the slot's next frame, even if this one
    /// has no range on any.
    pub expects_other_queues: bool,
    /// Whether to let the frame overlap the one before it, as it would with no profiler.
    pub live: bool,
}

impl SlotSpec {
    fn drains(&self) -> bool {
        !self.live && self.marks().start.is_gap()
    }

    fn marks(&self) -> FrameMarks {
        let (gap, mut next) = (self.instrumentation.gap_timestamps, 0);
        let mut take = |extra| {
            next += extra + 1;
            Mark { first: next - extra - 1, last: next - 1 }
        };
        FrameMarks {
            start: take(self.lead_in_timestamps + QUIET_GAP_FACTOR * gap),
            empty: (gap > 0).then(|| take(gap)),
            end: take(QUIET_GAP_FACTOR * gap),
        }
    }
}

/// A fence in front of the lead-in, which the worker can wait for wherever the slot is.
pub(crate) struct LeadIn {
    pub fence: Owned<vk::Fence>,
    /// A fence may not be looked at while it is being submitted.
    submitted: AtomicBool,
}

impl LeadIn {
    pub fn is_submitted(&self) -> bool {
        self.submitted.load(Ordering::Acquire)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unused,
    /// Commands may have been submitted, and no fence follows them.
    Open,
    Fenced,
}

/// It goes from the worker to the render thread and back, so only one of them has it at a time.
pub(crate) struct Slot {
    gpu: Arc<Gpu>,
    spec: SlotSpec,
    state: State,
    commands: Mutex<CommandPool>,
    prologue: vk::CommandBuffer,
    /// For the frame's own marks.
    timestamps: QueryPool,
    fence: Owned<vk::Fence>,
    lead_in: Arc<LeadIn>,
    /// A blank one for the feeder, whose queries the prologue resets.
    query_log: Option<QueryLog>,
    /// What the frame's own gaps wait for.
    event: Owned<vk::Event>,
    /// Queries for other queues that the epilogue has reset, and used ones that it is to reset.
    clean_other: Option<OtherPool>,
    used_other: Option<OtherPool>,
    /// The recordings that the frame's commands refer to.
    cleared: Vec<Arc<Recording>>,
    runs: Vec<Run>,
    #[cfg(feature = "intercept")]
    pub sequences: Vec<super::Sequence>,
    /// The frame's copy of the results of each repeatable run, one after another.
    copies: Option<HostBuffer>,
    /// The first thing that failed on the render thread.
    error: Mutex<Option<Error>>,
}

impl Slot {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            spec: SlotSpec::default(),
            state: State::Unused,
            commands: Mutex::new(CommandPool::new(gpu)?),
            prologue: vk::CommandBuffer::null(),
            timestamps: QueryPool::timestamps(gpu, 64)?,
            fence: gpu.fence()?,
            lead_in: Arc::new(LeadIn { fence: gpu.fence()?, submitted: AtomicBool::new(false) }),
            query_log: None,
            event: gpu.event()?,
            clean_other: None,
            used_other: None,
            cleared: Vec::new(),
            runs: Vec::new(),
            #[cfg(feature = "intercept")]
            sequences: Vec::new(),
            copies: None,
            error: Mutex::default(),
        })
    }

    pub fn spec(&self) -> &SlotSpec {
        &self.spec
    }

    /// Waits for the GPU to be done with the slot; false if it is not in time.
    pub fn wait(&self, limit: Duration) -> Result<bool> {
        match self.state {
            State::Unused => Ok(true),
            State::Open => Ok(false),
            State::Fenced => self.fence.wait(limit),
        }
    }

    /// Lets go of the recordings, and keeps the objects of one that nobody else holds.
    fn release_recordings(&mut self) {
        self.cleared.clear();
        #[cfg(feature = "intercept")]
        self.sequences.clear();
        let unshared = self.runs.drain(..).filter_map(|run| Arc::into_inner(run.recording));
        if let Some(recording) = unshared.into_iter().find(|it| it.results.is_none()) {
            self.query_log = Some(recording.into_query_log());
        }
    }

    /// Records the commands that reset the queries and mark the start of the frame. A lead-in has
    /// thousands, so the worker does this.
    ///
    /// # Safety
    /// The GPU must be done with the slot.
    pub unsafe fn prepare(&mut self, spec: SlotSpec) -> Result<Arc<LeadIn>> {
        (self.state, self.error) = (State::Unused, Mutex::default());
        self.lead_in.submitted.store(false, Ordering::Relaxed);
        self.release_recordings();
        let (instrumentation, marks) = (spec.instrumentation.clone(), spec.marks());
        let max_ranges = if self.gpu.facts.is_intercepted { 0 } else { spec.max_ranges };
        let mut query_log = match self.query_log.take() {
            Some(used) => used.reused(instrumentation, max_ranges)?,
            None => QueryLog::new(&self.gpu, instrumentation, max_ranges)?,
        };
        if let Some(clean) = self.clean_other.take() {
            self.used_other = query_log.other.replace(clean).and_then(OtherPool::reused);
        } else if query_log.other.as_ref().is_some_and(|pool| pool.used() > 0) {
            self.used_other = query_log.other.take().and_then(OtherPool::reused);
        }
        self.spec = spec;
        self.timestamps.reuse(marks.end.last + 1)?;
        self.timestamps.take(marks.end.last + 1, self.timestamps.len);
        let mut pool = lock(&self.commands);
        // SAFETY: nothing of the slot is pending, and the queries are reset before their marks.
        let (prologue, ()) = unsafe {
            self.fence.reset()?;
            self.lead_in.fence.reset()?;
            pool.reset()?;
            pool.record(|commands| {
                query_log.record_reset(commands)?;
                self.timestamps.record_reset(commands)?;
                if self.spec.drains() {
                    self.event.record_set(commands)?;
                }
                let mut marks = std::iter::once(marks.start).chain(marks.empty);
                marks.try_for_each(|mark| self.record_mark(commands, mark))
            })?
        };
        drop(pool);
        (self.prologue, self.query_log) = (prologue, Some(query_log));
        Ok(self.lead_in.clone())
    }

    unsafe fn record_mark(&self, commands: vk::CommandBuffer, mark: Mark) -> Result<()> {
        let event = self.spec.drains().then_some(*self.event);
        let tools = Tools { pool: *self.timestamps.handle, event };
        for step in Step::of(mark, 1) {
            // SAFETY: passed on to the caller.
            unsafe { step.record(&self.gpu.guard()?.device, commands, tools) };
        }
        Ok(())
    }

    /// Starts the frame on the queue. `repeatable` are the recordings that may run in it already.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the slot must be prepared.
    pub unsafe fn begin(&mut self, repeatable: Vec<Arc<Recording>>) -> Result<()> {
        (self.cleared, self.state) = (repeatable, State::Open);
        let handles = self.gpu.guard()?;
        // SAFETY: passed on to the caller.
        unsafe {
            if !self.cleared.is_empty() {
                self.submit(|commands| {
                    transfer_barrier(&handles.device, commands);
                    for results in self.cleared.iter().flat_map(|it| &it.results) {
                        record_clear_runs(&handles.device, commands, results);
                    }
                })?;
            }
            if self.spec.signals_lead_in {
                handles.submit(&[], *self.lead_in.fence)?;
                self.lead_in.submitted.store(true, Ordering::Release);
            }
            handles.submit(&[self.prologue], vk::Fence::null())?;
        }
        self.timestamps.mark_reset();
        self.query_log.iter_mut().for_each(QueryLog::mark_reset);
        Ok(())
    }

    /// The blank query log of a frame that has begun.
    pub fn take_query_log(&mut self) -> Option<QueryLog> {
        self.query_log.take()
    }

    /// Records one of the slot's own command buffers, and submits it.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the frame must be open.
    pub unsafe fn submit<T>(&self, record: impl FnOnce(vk::CommandBuffer) -> T) -> Result<T> {
        let (commands, value) = lock(&self.commands).record(|commands| Ok(record(commands)))?;
        // SAFETY: passed on to the caller.
        unsafe { self.gpu.guard()?.submit(&[commands], vk::Fence::null()) }.map(|()| value)
    }

    /// Keeps what ran in the frame, until the GPU is done with it.
    pub fn add_runs(&mut self, runs: impl IntoIterator<Item = Run>) {
        self.runs.extend(runs);
    }

    /// Marks the end of the frame, behind everything that was submitted in it. One that has not
    /// begun runs blank.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the slot must be prepared.
    pub unsafe fn end(&mut self) -> Result<()> {
        if self.state == State::Unused {
            // SAFETY: passed on to the caller.
            unsafe { self.begin(Vec::new()) }?;
        }
        let wants_other = self.spec.expects_other_queues
            || self.runs.iter().any(|run| run.recording.uses_other_queues());
        if wants_other && self.used_other.is_none() {
            self.used_other = OtherPool::new(&self.gpu)?;
        }
        let results = || self.runs.iter().flat_map(|run| &run.recording.results);
        let words = results().map(|results| results.len).sum();
        if words > self.copies.as_ref().map_or(0, |copies| copies.len) {
            self.copies = Some(HostBuffer::new(&self.gpu, words)?);
        }
        let handles = self.gpu.guard()?;
        // SAFETY: the caller has the queue, and `copies` has room for every copy.
        unsafe {
            let (epilogue, ()) = lock(&self.commands).record(|commands| {
                self.record_mark(commands, self.spec.marks().end)?;
                self.used_other.iter().try_for_each(|pool| pool.record_reset(commands))?;
                let Some(copies) = self.copies.as_ref().filter(|_| words > 0) else {
                    return Ok(());
                };
                transfer_barrier(&handles.device, commands);
                let mut dst_offset = 0;
                for results in results() {
                    let size = 8 * results.len as u64;
                    let copy = vk::BufferCopy { src_offset: 0, dst_offset, size };
                    handles.device.cmd_copy_buffer(
                        commands,
                        *results.buffer,
                        *copies.buffer,
                        &[copy],
                    );
                    dst_offset += size;
                }
                transfer_barrier(&handles.device, commands);
                Ok(())
            })?;
            handles.submit(&[epilogue], *self.fence)?;
        }
        self.used_other.iter_mut().for_each(|pool| pool.pool_mut().mark_reset());
        (self.state, self.clean_other) = (State::Fenced, self.used_other.take());
        Ok(())
    }

    /// Notes a failure on the render thread, for the worker to find.
    pub fn note<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = lock(&self.error).get_or_insert(error)).ok()
    }

    /// The first failure that was noted.
    pub fn error(&self) -> Result<()> {
        lock(&self.error).clone().map_or(Ok(()), Err)
    }
}
