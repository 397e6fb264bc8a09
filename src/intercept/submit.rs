//! One call that submits: which version of each command buffer runs, and its entries in the log.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ash::vk;

use super::batch::{Batch, Changes};
use super::device::Device;
use super::frame_log::{Entry, FrameLog};
use super::names::key;
use super::options::Detail;
use super::queue::Queue;
use super::registry;
use super::session::Session;
use super::versions::{Contents, Version};
use crate::command_log::{self, Run, Summary, Unmeasured};
use crate::engine::Chores;
use crate::error::log_failure;
use crate::gpu::{Completion, Execution, Fence, OPEN_GAP, Opening, Slot};
use crate::sync::read;

/// How long to wait for the last run of a command buffer for simultaneous use. Outside a capture
/// that only covers the time between the program's fence and ours.
const CAPTURE_LIMIT: Duration = Duration::from_millis(240);
const LIVE_LIMIT: Duration = Duration::from_micros(100);

/// What the profiler adds to the call.
#[derive(Default)]
struct Additions {
    changes: Changes,
    /// What must come first, if this is the profiler's queue.
    chores: Option<Chores>,
    opening: Option<Opening>,
    /// To submit behind it.
    fence: Option<Arc<Fence>>,
    has_chores_after: bool,
}

/// Each command buffer that we know, with its place among all those of the call.
unsafe fn buffers<B: Batch>(
    batches: &[B],
) -> impl Iterator<Item = (usize, vk::CommandBuffer, &Contents)> {
    // SAFETY: passed on to the caller; submitted command buffers are executable.
    let all =
        batches.iter().flat_map(|batch| unsafe { batch.entries() }).map(B::handle).enumerate();
    // SAFETY: as above.
    all.filter_map(|(at, handle)| unsafe {
        Some((at, handle, registry::buffer(handle)?.contents()))
    })
}

/// # Safety
/// The program must be submitting these batches to the queue, and `call` must do that.
pub(super) unsafe fn submit<B: Batch>(
    device: &Device,
    queue: &Arc<Queue>,
    batches: &[B],
    call: impl Fn(&[B]) -> vk::Result,
) -> vk::Result {
    // SAFETY: passed on to the caller, who has the queue to itself.
    unsafe {
        let summary = device.with_session(|session| get_ready(session, queue, batches));
        let (in_use, mut additions) = (queue.enter(), Additions::default());
        let is_logged = summary.and_then(|summary| {
            device
                .with_session(|session| additions.append(device, session, queue, batches, summary))
        });
        if is_logged.is_none() {
            additions.changes = Changes::default();
            buffers(batches)
                .for_each(|(at, it, contents)| additions.choose(at, it, contents.own(it)));
        }
        let Additions { mut changes, chores, opening, fence, has_chores_after } = additions;
        if let Some((session, chores)) = device.session.get().zip(chores) {
            device.contain(|| chores.run(&session.profiler));
            if let Some(lead_in) = opening.as_ref().and_then(|it| it.lead_in.as_deref()) {
                log_failure(queue.own.submit(&[], Some(lead_in)));
                session.profiler.lead_in_submitted();
            }
        }
        // In the program's call, since one of our own would delay its work.
        changes.ahead.splice(..0, opening.as_ref().map(|it| it.prologue));
        let result = changes.apply(batches, call);
        if let Some(opening) = opening.filter(|_| result != vk::Result::SUCCESS) {
            log_failure(queue.own.submit(&[opening.prologue], None));
        }
        fence.iter().for_each(|fence| log_failure(queue.own.submit(&[], Some(fence))));
        drop(in_use);
        has_chores_after.then(|| device.with_session(|session| session.do_chores()));
        result
    }
}

/// All that may wait. Gives the summary of the call, unless it has no command buffer.
unsafe fn get_ready<B: Batch>(
    session: &Arc<Session>,
    queue: &Arc<Queue>,
    batches: &[B],
) -> Option<Summary> {
    let mut summary: Option<Summary> = None;
    // SAFETY: passed on to the caller.
    for (.., contents) in unsafe { buffers(batches) } {
        summary.get_or_insert_with(Summary::default).add(&contents.summary);
    }
    let is_measured = session.begin_frame(queue, Some(summary?.launches));
    // SAFETY: as above.
    for (_, handle, contents) in unsafe { buffers(batches) } {
        let writes_queries = is_measured || contents.own(handle).is_some();
        for last in contents.runs.iter().filter(|_| writes_queries).filter_map(|runs| runs.unread())
        {
            let facts = &queue.own.gpu.facts;
            if facts.drains_to_read_queries() && !session.semaphores.are_all_signalled() {
                continue;
            }
            // Otherwise Vulkan requires that the run has ended.
            if let (Completion::Fence(fence), true) = (&last.completion, contents.is_simultaneous())
            {
                let may_wait = session.may_wait_for_gpu();
                if fence.wait(if may_wait { CAPTURE_LIMIT } else { LIVE_LIMIT }) != Ok(true) {
                    may_wait.then(|| session.profiler.give_up_on_gpu());
                    continue;
                }
            }
            // SAFETY: it has ended.
            log_failure(unsafe { last.read(&queue.own.gpu) });
        }
    }
    summary
}

impl Additions {
    unsafe fn append<B: Batch>(
        &mut self,
        device: &Device,
        session: &Session,
        queue: &Arc<Queue>,
        batches: &[B],
        summary: Option<Summary>,
    ) {
        // SAFETY: passed on to the caller.
        batches.iter().for_each(|batch| unsafe { batch.note_semaphores(&session.semaphores) });
        let log = &mut *session.log.lock();
        if session.is_main(queue) && summary.is_some() {
            let (chores, opening) = session.take_chores(log);
            (self.chores, self.opening) = (Some(chores), opening);
        }
        // SAFETY: as above.
        for (at, handle, contents) in unsafe { buffers(batches) } {
            let measured = self.measure(device, session, log, queue, handle, contents);
            self.choose(at, handle, measured.or_else(|| contents.own(handle)));
            contents.runs.iter().for_each(|runs| _ = runs.count.fetch_add(1, Ordering::Relaxed));
        }
        // Uploads come and go as they please, and would hide a cycle.
        let submit = summary.filter(|_| queue.can_be_profiled).map(|it| log.submit(queue, it));
        // SAFETY: as above.
        let boundary =
            batches.iter().any(|it| unsafe { it.ends_a_frame() }).then_some(Entry::FrameBoundary);
        for entry in submit.into_iter().chain(boundary) {
            self.has_chores_after |= session.append(log, entry);
        }
        // Another thread may end the frame while this one has the queue.
        self.has_chores_after |= self.chores.is_some() && log.slot().is_some();
    }

    /// Logs the run in a measured frame, and gives the version that has its boundaries.
    fn measure<'a>(
        &mut self,
        device: &Device,
        session: &Session,
        log: &mut FrameLog,
        queue: &Queue,
        handle: vk::CommandBuffer,
        contents: &'a Contents,
    ) -> Option<&'a Version> {
        let (slot, is_main) = (log.slot()?, session.is_main(queue));
        let gap = match session.wants_stretch() {
            true => OPEN_GAP,
            false => slot.frame.spec.instrumentation.gap(),
        };
        slot.frame.log.is_stale |= contents.is_stale_for(gap);
        let is_running = contents.runs.iter().any(|runs| runs.unread().is_some());
        let version = contents.best(gap, |it| it.commands == handle || !is_running);
        let needs_fence = !is_main || contents.is_simultaneous();
        let recorded = contents.record.clone().zip(version).and_then(|(record, version)| {
            let completion =
                if needs_fence { Completion::Fence(self.fence(slot)?) } else { Completion::Frame };
            let execution = Execution::new(version.timestamps.clone(), completion);
            contents.runs.iter().for_each(|runs| *runs.last.lock() = Arc::downgrade(&execution));
            Some((record, execution))
        });
        let frame = &mut slot.frame.log;
        if recorded.is_none() && !contents.summary.has_work {
            return None;
        } else if recorded.is_none() {
            let otherwise =
                if is_running { Unmeasured::StillRunning } else { Unmeasured::RecordedEarly };
            frame.unmeasured.insert(contents.lack.clone().unwrap_or(otherwise));
        }
        frame.fixed_gap = frame.fixed_gap.into_iter().chain(contents.fixed_gap()).min();
        let is_named = session.options.detail == Detail::Labels && contents.summary.has_work;
        let name = is_named.then(|| {
            let given = read(&device.objects).names.get(key(handle)).cloned();
            given.unwrap_or_else(|| COMMAND_BUFFER.clone())
        });
        let version = version.filter(|_| recorded.is_some());
        let (queue, is_hidden) =
            (about(device, session, queue), recorded.is_none() && contents.summary.launches > 0);
        log.append(Entry::Run(Run { queue, recorded, is_hidden, name }));
        version
    }

    /// The one fence behind the call.
    fn fence(&mut self, slot: &mut Slot) -> Option<Arc<Fence>> {
        if self.fence.is_none() {
            let fence = slot.fence();
            self.fence = slot.note(fence);
        }
        self.fence.clone()
    }

    fn choose(&mut self, at: usize, handle: vk::CommandBuffer, version: Option<&Version>) {
        let Some(&Version { commands, preamble, .. }) = version else { return };
        self.changes.ahead.extend(preamble);
        self.changes.twins.extend((commands != handle).then_some((at, commands)));
    }
}

static COMMAND_BUFFER: std::sync::LazyLock<Arc<str>> =
    std::sync::LazyLock::new(|| "command buffer".into());

/// A queue as the log has it.
pub(super) fn about(
    device: &Device,
    session: &Session,
    queue: &Queue,
) -> Option<command_log::Queue> {
    (!session.is_main(queue)).then(|| {
        let name = read(&device.objects).names.get(key(queue.own.handle)).cloned();
        let name =
            name.unwrap_or_else(|| format!("queue {}.{}", queue.own.family, queue.index).into());
        queue.own.about(queue.number, Some(name))
    })
}
