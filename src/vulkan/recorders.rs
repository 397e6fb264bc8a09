//! The recorders of one frame, or of one reusable command buffer.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use super::device::OtherQueue;
use super::markers::Markers;
use crate::command_log::{PushId, Record, Step};
use crate::gpu::{FrameQueries, Gpu, Recorder, Sizes, Supply, Timestamps, Writer};
use crate::sync::{Lock, rank};

/// One command buffer's recorder, and what pushes need beside it.
// Each thread has its own, so two must not share a cache line.
#[repr(align(128))]
pub(super) struct Pusher {
    pub recorder: Recorder,
    /// `None` for the profiler's own.
    pub queue: Option<Arc<OtherQueue>>,
    next: PushId,
    markers: Markers,
    statistics_open: bool,
}

/// What a [`Pusher`] leaves.
pub(super) struct Finished {
    pub queue: Option<Arc<OtherQueue>>,
    pub record: Arc<Record>,
    pub timestamps: Arc<Timestamps>,
    pub sizes: Sizes,
}

#[derive(Default)]
struct List {
    /// Boxed, because they are borrowed while more are added.
    #[expect(clippy::vec_box)]
    all: Vec<Box<RefCell<Pusher>>>,
    /// Those that a command buffer keeps for the whole frame, with its queue's number.
    kept: HashMap<(vk::CommandBuffer, Option<u32>), usize>,
}

pub(super) struct Recorders {
    /// Tells these ranges' ids from those of every other frame; never 0.
    pub serial: u32,
    pub gpu: Arc<Gpu>,
    queries: FrameQueries,
    like: Vec<Sizes>,
    list: Lock<List, { rank::RECORDERS }>,
}

/// Tells pushers apart, and frames.
fn serial() -> u32 {
    static SERIAL: AtomicU32 = AtomicU32::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1
}

impl Recorders {
    pub fn new(gpu: &Arc<Gpu>, queries: FrameQueries, like: Vec<Sizes>) -> Self {
        Self { serial: serial(), gpu: gpu.clone(), queries, like, list: Lock::default() }
    }

    /// A pusher for the calling thread alone. With `is_kept`, each call with this command buffer
    /// gives the same one, so that its ranges nest.
    ///
    /// # Safety
    /// With `is_kept`, the caller must have the command buffer to itself while it uses the pusher.
    pub unsafe fn pusher(
        &self,
        commands: vk::CommandBuffer,
        queue: Option<Arc<OtherQueue>>,
        is_kept: bool,
    ) -> &RefCell<Pusher> {
        let List { all, kept } = &mut *self.list.lock();
        let key = (commands, queue.as_ref().map(|it| it.about.number));
        let index = if is_kept { *kept.entry(key).or_insert(all.len()) } else { all.len() };
        if index == all.len() {
            let writer = self.writer(commands, queue.as_deref());
            let recorder =
                Recorder::new(vec![writer], self.like.get(index).copied().unwrap_or_default());
            let (next, markers) = (PushId { recorder: serial(), number: 0 }, Markers::default());
            all.push(Box::new(
                Pusher { recorder, queue, next, markers, statistics_open: false }.into(),
            ));
        }
        // SAFETY: the box stays where it is while `self` is borrowed, and only this thread has it.
        unsafe { &*std::ptr::from_ref(&*all[index]) }
    }

    fn writer(&self, commands: vk::CommandBuffer, queue: Option<&OtherQueue>) -> Writer {
        let FrameQueries { instrumentation, main, other, event, .. } = &self.queries;
        let gap = instrumentation.gap_timestamps;
        let Some(OtherQueue { has_timestamps, added, .. }) = queue else {
            return Writer::new(&self.gpu, commands, main.clone(), gap, event.clone());
        };
        let supply = if *has_timestamps { other.clone() } else { Supply::None };
        // With no wait, what follows a gap can start before its last timestamps.
        let (gap, event) =
            (gap << u32::from(added.is_none()), added.as_ref().map(|it| it.1.clone()));
        Writer::new(&self.gpu, commands, supply, gap, event)
    }

    pub fn finish(mut self, is_reused: bool) -> impl Iterator<Item = Finished> {
        std::mem::take(&mut self.list.get_mut().all).into_iter().filter_map(move |pusher| {
            let Pusher { mut recorder, queue, .. } = pusher.into_inner();
            let (sizes, timestamps) = (recorder.sizes(), recorder.writers.pop()?.timestamps.into());
            let record = Record { is_reused, ..recorder.record }.into();
            Some(Finished { queue, record, timestamps, sizes })
        })
    }

    /// Opens a range, unless there is no room for it.
    ///
    /// # Safety
    /// For this and the calls below, as for [`Ranges::on`](super::Ranges::on).
    #[inline]
    pub unsafe fn push(&self, pusher: &mut Pusher, views: u32, name: &str) -> Option<PushId> {
        let Pusher { recorder, queue, next, markers, .. } = pusher;
        // Another queue's range is listed even if it is not measured.
        if !recorder.writers[0].reserve(views, false) && queue.is_none() {
            recorder.record.dropped += 1;
            return None;
        }
        (next.number, recorder.views) = (next.number + 1, views);
        // SAFETY: passed on to the caller.
        unsafe {
            recorder.push(*next, name);
            if let (Some(sdk), None) = (&self.queries.instrumentation.native, queue) {
                markers.push(sdk, recorder.writers[0].commands, &mut recorder.record, *next, name);
            }
        }
        Some(*next)
    }

    #[inline]
    pub unsafe fn pop(&self, pusher: &mut Pusher, views: u32, id: PushId) {
        let Pusher { recorder, queue, markers, .. } = pusher;
        recorder.views = views;
        // SAFETY: passed on to the caller.
        unsafe {
            if let (Some(sdk), None) = (&self.queries.instrumentation.native, queue) {
                markers.pop(sdk, recorder.writers[0].commands, &mut recorder.record, id);
            }
            recorder.pop(id);
        }
    }

    /// Begins the pipeline statistics of the range pushed last, if it is to get any.
    ///
    /// # Safety
    /// Vulkan must allow the query here, and at its [end](Self::end_statistics).
    pub unsafe fn begin_statistics(&self, pusher: &mut Pusher) -> Option<u32> {
        let is_free = !pusher.statistics_open && pusher.queue.is_none();
        let (page, recorder) =
            (self.queries.statistics.as_ref().filter(|_| is_free)?, &mut pusher.recorder);
        let count = recorder.views.max(1);
        let first = page.take(count, page.len)?.start;
        pusher.statistics_open = true;
        recorder.record.steps.push(Step::Statistics { first, count });
        let commands = recorder.writers[0].commands;
        // SAFETY: the query is reset and unused; the rest is passed on to the caller.
        unsafe {
            self.gpu.recording_device().cmd_begin_query(
                commands,
                page.handle,
                first,
                <_>::default(),
            )
        };
        Some(first)
    }

    pub unsafe fn end_statistics(&self, pusher: &mut Pusher, query: u32) {
        pusher.statistics_open = false;
        if let Some(page) = &self.queries.statistics {
            let commands = pusher.recorder.writers[0].commands;
            // SAFETY: passed on to the caller.
            unsafe { self.gpu.recording_device().cmd_end_query(commands, page.handle, query) };
        }
    }
}
