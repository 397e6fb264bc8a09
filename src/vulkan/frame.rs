//! The token for one frame.

use std::fmt;
use std::sync::{Arc, RwLock};

use super::device::Device;
use super::recorders::{Finished, Recorders};
use crate::command_log::{Entry, Run};
use crate::engine::{OpenFrame, Pass};
use crate::gpu::{Completion, Execution, Slot};
use crate::sync::write;

/// A measured frame's recorders as its handles reach them: only under this lock, and until it ends.
pub(super) type Lent = Arc<RwLock<Option<Arc<Recorders>>>>;

/// One frame, from `VulkanProfiler::begin_frame` to `end_frame`. Share it with every thread that
/// records, or give them a [`FrameHandle`](super::FrameHandle).
///
/// It owns the queries that its command buffers write, even past a shutdown. Dropping it skips the
/// frame; submit none of its command buffers after that.
/// It displays as a line for an overlay, such as `pass 2 of 3: hold the scene still`.
#[derive(Default)]
#[must_use = "give the frame to `end_frame` after its last submit"]
pub struct Frame {
    open: OpenFrame,
    /// Set if the frame is measured.
    recording: Option<(Arc<Recorders>, Lent, Arc<Device>)>,
}

impl Frame {
    pub(super) fn new(open: OpenFrame, device: &Arc<Device>) -> Self {
        let recording = open.slot().and_then(|slot| slot.frame.queries.clone()).map(|queries| {
            let like = device.sizes.lock().clone();
            let recorders = Arc::new(Recorders::new(&device.queue.gpu, queries, like));
            (recorders.clone(), Arc::new(RwLock::new(Some(recorders))), device.clone())
        });
        Self { recording, open }
    }

    /// What a measured frame's ranges are recorded into.
    #[inline]
    pub(super) fn recorders(&self) -> Option<&Recorders> {
        self.recording.as_ref().map(|(recorders, ..)| &**recorders)
    }

    #[inline]
    pub(super) fn lend(&self) -> Option<Lent> {
        self.recording.as_ref().map(|(_, lent, _)| lent.clone())
    }

    pub(super) fn slot(&self) -> Option<&Slot> {
        self.open.slot()
    }

    /// Hands in all that may have run, and leaves an idle frame.
    pub(super) fn finish(&mut self) -> OpenFrame {
        if let Some(((recorders, lent, device), slot)) =
            self.recording.take().zip(self.open.slot_mut())
        {
            *write(&lent) = None;
            let recorders =
                Arc::into_inner(recorders).expect("handles never clone what they are lent");
            let (entries, mut all_sizes) = (&mut slot.frame.log.entries, Vec::new());
            for Finished { queue, record, timestamps, sizes } in recorders.finish(false) {
                all_sizes.push(sizes);
                if record.steps.is_empty() && record.dropped == 0 && record.error.is_none() {
                    continue;
                }
                let queue = queue.map(|queue| queue.about.clone());
                queue.iter().for_each(|_| timestamps.expect_writes());
                let completion =
                    if queue.is_some() { Completion::Polled } else { Completion::Frame };
                let recorded = Some((record, Execution::new(timestamps, completion)));
                entries.push(Entry::Unordered(Run {
                    queue,
                    recorded,
                    is_hidden: false,
                    name: None,
                }));
            }
            entries.extend(device.reusables.runs().into_iter().map(Entry::Unordered));
            *device.sizes.lock() = all_sizes;
        }
        std::mem::take(&mut self.open)
    }

    /// Whether this frame's ranges are measured.
    pub fn is_measured(&self) -> bool {
        self.recording.is_some()
    }

    /// Whether this frame must do the same work as the next ones: pause the camera and the
    /// animation while this is true. It is, from the first frame that a capture compares with others
    /// until the capture ends, and never for a [single frame](crate::Request::single_frame).
    pub fn hold_still(&self) -> bool {
        self.open.hold_still
    }

    /// Which counter frame of a capture this is, if it is one.
    pub fn pass(&self) -> Option<Pass> {
        self.open.pass()
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.open.fmt(f)
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({self})")
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        // What was submitted may still be running, so the engine must keep the queries.
        if self.is_measured() {
            self.finish();
        }
    }
}
