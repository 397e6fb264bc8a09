//! One measured frame's Vulkan objects, from the profiler's first submit to reading the results.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use ash::vk;
use nvperf_core::internal::{
    Clock, Entries, FrameMarks, LeadIn, Mark, Mode, NONE, Page, Purpose, Slot, Timeline, lock,
    slot_of,
};

use super::commands::CommandPool;
use super::gpu::{Gpu, HostBuffer, Owned};
use super::record::{Recording, STATISTIC_FLAGS, Sheet, transfer_barrier};
use super::{Frame, failed};
use crate::{Error, Result};

/// Back-to-back timestamps that show what one costs.
const CALIBRATION_TIMESTAMPS: u32 = 16;
/// The frame's own gaps hold whole samples, which show whether anything else is running.
const QUIET_GAP_FACTOR: u32 = 3;

pub(super) struct FrameSlot {
    pub sheet: Sheet,
    commands: Mutex<CommandPool>,
    /// The first thing that failed on the render thread.
    error: Mutex<Option<Error>>,
    fence: Owned<vk::Fence>,
    start: Arc<Start>,
    state: State,
    prologue: vk::CommandBuffer,
    marks: FrameMarks,
    reusables: Vec<Arc<Recording>>,
    /// The frame's copy of each reusable's results, one after another.
    copies: Option<HostBuffer>,
    results: Vec<[u64; 2]>,
}

/// A fence in front of the lead-in.
struct Start {
    fence: Owned<vk::Fence>,
    /// A fence may not be looked at while it is being submitted.
    submitted: AtomicBool,
}

impl LeadIn for Start {
    fn is_submitted(&self) -> bool {
        self.submitted.load(Ordering::Acquire)
    }

    fn wait(&self, limit: Duration) -> Result<bool> {
        self.fence.wait(limit)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unused,
    /// Commands may have been submitted, and no fence follows them.
    Open,
    Fenced,
}

impl FrameSlot {
    pub fn new(gpu: &Arc<Gpu>, mode: Mode) -> Result<Self> {
        Ok(Self {
            sheet: Sheet::new(gpu, mode)?,
            commands: Mutex::new(CommandPool::new(gpu)?),
            error: Mutex::default(),
            fence: gpu.fence()?,
            start: Arc::new(Start { fence: gpu.fence()?, submitted: AtomicBool::new(false) }),
            state: State::Unused,
            prologue: vk::CommandBuffer::null(),
            marks: FrameMarks::default(),
            reusables: Vec::new(),
            copies: None,
            results: Vec::new(),
        })
    }

    /// The slot of a measured frame.
    #[inline]
    pub fn of(frame: &Frame) -> Option<&Self> {
        (slot_of(frame)? as &dyn Any).downcast_ref()
    }

    /// Records one of the slot's own command buffers and submits it.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    pub unsafe fn submit<T>(
        &self,
        fence: vk::Fence,
        record: impl FnOnce(vk::CommandBuffer) -> T,
    ) -> Result<T> {
        let (commands, value) = lock(&self.commands).record(record)?;
        // SAFETY: passed on to the caller.
        unsafe { self.sheet.gpu.submit(&[commands], fence) }.map(|()| value)
    }

    fn live_reusables(&self) -> Vec<Arc<Recording>> {
        lock(&self.sheet.gpu.reusables).iter().filter_map(Weak::upgrade).collect()
    }

    unsafe fn record_mark(&self, commands: vk::CommandBuffer, mark: Mark) {
        // SAFETY: passed on to the caller.
        unsafe {
            if mark.first == mark.last {
                self.sheet.record_timestamp(commands, mark.first)
            } else {
                self.sheet.record_gap(commands, mark)
            }
        }
    }
}

impl Slot for FrameSlot {
    fn wait(&self, limit: Duration) -> Result<bool> {
        match self.state {
            State::Unused => Ok(true),
            State::Open => Ok(false),
            State::Fenced => self.fence.wait(limit),
        }
    }

    fn has_room_for(&self, mode: &Mode) -> bool {
        self.sheet.has_room_for(mode)
    }

    fn reuse(&mut self, mode: Mode) -> Result<()> {
        let device = &self.sheet.gpu.device;
        // SAFETY: nothing of the slot is pending.
        unsafe {
            device
                .reset_fences(&[*self.fence, *self.start.fence])
                .map_err(failed("vkResetFences"))?;
            self.state = State::Unused;
            self.start.submitted.store(false, Ordering::Relaxed);
            lock(&self.commands).reset()?;
        }
        *lock(&self.error) = None;
        self.reusables.clear();
        self.sheet.reuse(mode)
    }

    fn fail(&self, error: Error) {
        lock(&self.error).get_or_insert(error);
    }

    fn error(&self) -> Result<()> {
        lock(&self.error).clone().map_or(Ok(()), Err)
    }

    fn prepare(&mut self, purpose: Purpose) -> Result<Arc<dyn LeadIn>> {
        let (sheet, gap) = (&self.sheet, self.sheet.mode.gap_timestamps);
        // A new sheet always has room for these.
        let take = |extra| {
            let first = sheet.timestamps.take(extra + 1, sheet.timestamps.len).unwrap_or(NONE);
            Mark { first, last: first + extra }
        };
        let calibration = if purpose == Purpose::Timing { CALIBRATION_TIMESTAMPS } else { 0 };
        let (quiet, lead_in) = (QUIET_GAP_FACTOR * gap, sheet.mode.lead_in_timestamps);
        let marks = FrameMarks {
            start: take(calibration + lead_in + quiet),
            empty: (gap > 0).then(|| take(gap)),
            end: take(quiet),
        };
        // SAFETY: the queries are reset first, and were taken for this.
        let (prologue, ()) = lock(&self.commands).record(|commands| unsafe {
            sheet.record_reset(commands);
            std::iter::once(marks.start)
                .chain(marks.empty)
                .for_each(|mark| self.record_mark(commands, mark));
        })?;
        (self.prologue, self.marks) = (prologue, marks);
        Ok(self.start.clone())
    }

    unsafe fn begin(&mut self) -> Result<()> {
        self.reusables = self.live_reusables();
        self.state = State::Open;
        let gpu = &self.sheet.gpu;
        // SAFETY: the caller has the queue, and the slot has been prepared.
        unsafe {
            if !self.reusables.is_empty() {
                self.submit(vk::Fence::null(), |commands| {
                    transfer_barrier(gpu, commands);
                    self.reusables
                        .iter()
                        .for_each(|reusable| reusable.record_clear_runs(gpu, commands));
                })?;
            }
            if self.sheet.mode.lead_in_timestamps > 0 {
                gpu.submit(&[], *self.start.fence)?;
                self.start.submitted.store(true, Ordering::Release);
            }
            gpu.submit(&[self.prologue], vk::Fence::null())?;
        }
        self.sheet.mark_reset();
        Ok(())
    }

    unsafe fn end(&mut self) -> Result<()> {
        // Those of `begin` are still held, so this list includes them.
        self.reusables = self.live_reusables();
        let (gpu, words) =
            (&self.sheet.gpu, self.reusables.iter().map(|reusable| reusable.results.len).sum());
        if words > self.copies.as_ref().map_or(0, |copies| copies.len) {
            self.copies = Some(gpu.host_buffer(words)?);
        }
        // SAFETY: the caller has the queue, and `copies` has room for every copy.
        unsafe {
            self.submit(*self.fence, |commands| {
                self.record_mark(commands, self.marks.end);
                let Some(copies) = self.copies.as_ref().filter(|_| words > 0) else { return };
                transfer_barrier(gpu, commands);
                let mut dst_offset = 0;
                for results in self.reusables.iter().map(|reusable| &reusable.results) {
                    let copy =
                        vk::BufferCopy { src_offset: 0, dst_offset, size: 8 * results.len as u64 };
                    gpu.device.cmd_copy_buffer(commands, *results.buffer, *copies.buffer, &[copy]);
                    dst_offset += copy.size;
                }
                transfer_barrier(gpu, commands);
            })?;
        }
        self.state = State::Fenced;
        Ok(())
    }

    fn read(&mut self) -> Result<Timeline> {
        let gpu = self.sheet.gpu.clone();
        self.results.resize(self.sheet.timestamps.used() as usize, [0; 2]);
        read_queries(&gpu, *self.sheet.timestamps.handle, self.results.as_flattened_mut(), 2)?;
        let flags = self.sheet.statistic_flags();
        let stride = flags.as_raw().count_ones() as usize + 1;
        let mut statistics = Vec::new();
        if let Some(pool) = &self.sheet.statistics {
            statistics.resize(pool.used() as usize * stride, 0);
            read_queries(&gpu, *pool.handle, &mut statistics, stride)?;
        }

        let mut frame = Page { queries: &self.results, ..Page::default() };
        for log in self.sheet.logs() {
            frame.dropped += log.dropped;
            frame.error = frame.error.or(log.error.take());
            frame.logs.push(Entries {
                events: &log.events,
                names: &log.names,
                parent: log.parent,
                other_queue: log.other_queue,
            });
        }
        let mut pages = vec![frame];
        // SAFETY: the fence has been signalled.
        let mut copies = self.copies.as_ref().map_or(&[][..], |copies| unsafe { copies.words() });
        for reusable in &self.reusables {
            pages.extend(
                copies.split_off(..reusable.results.len).and_then(|copy| reusable.page(copy)),
            );
        }
        let clock =
            Clock { tick_ns: gpu.tick_ns, valid_bits: gpu.family_properties.timestamp_valid_bits };
        let mut timeline = Timeline::new(clock, self.marks, &pages);
        // The flags are a run of `STATISTIC_FLAGS`: all of it, its front or its back.
        let offset = STATISTIC_FLAGS.iter().position(|&flag| flags.contains(flag)).unwrap_or(0);
        let spread = |row: &[u64]| {
            std::array::from_fn(|column| {
                row[..stride - 1]
                    .get(column.checked_sub(offset)?)
                    .copied()
                    .filter(|_| row[stride - 1] != 0)
            })
        };
        timeline.statistics = statistics.chunks_exact(stride).map(spread).collect();
        self.reusables.clear();
        Ok(timeline)
    }
}

/// Reads the first queries of a pool. The last word of each says whether it was written.
fn read_queries(gpu: &Gpu, pool: vk::QueryPool, into: &mut [u64], stride: usize) -> Result<()> {
    if into.is_empty() {
        return Ok(());
    }
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
    let (device, count) = (&gpu.device, (into.len() / stride) as u32);
    // SAFETY: the queries were reset, and `into` has the size given.
    let result = unsafe {
        (device.fp_v1_0().get_query_pool_results)(
            device.handle(),
            pool,
            0,
            count,
            size_of_val(into),
            into.as_mut_ptr().cast(),
            8 * stride as u64,
            flags,
        )
    };
    match result {
        vk::Result::SUCCESS | vk::Result::NOT_READY => Ok(()),
        error => Err(failed("vkGetQueryPoolResults")(error)),
    }
}
