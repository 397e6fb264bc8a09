//! A frame while the renderer has it: the seam between the engine and whatever feeds it ranges.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::lease::{FrameLease, Pass};
use super::mailbox::Mailbox;
use crate::Result;
use crate::gpu::{Recording, Run, Slot};
use crate::metrics::range_profiler::RangeSession;

/// Dropping it skips the frame.
#[derive(Default)]
pub(crate) struct OpenFrame {
    measured: Option<(FrameLease, Arc<Mailbox>)>,
    status: Status,
}

/// What the profiler is doing as a frame begins.
#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    pub capturing: bool,
    pub hold_still: bool,
}

impl OpenFrame {
    /// The slot of a measured frame. Its spec has the instrumentation to record under.
    pub fn slot(&self) -> Option<&Slot> {
        self.measured.as_ref().map(|(lease, _)| &*lease.slot)
    }

    /// Blank queries for that instrumentation, which the frame has reset already.
    pub fn take_query_log(&mut self) -> Option<crate::gpu::QueryLog> {
        self.measured.as_mut()?.0.slot.take_query_log()
    }

    /// Says what ran in the frame, and keeps it until the GPU is done.
    pub fn hand_in(&mut self, runs: impl IntoIterator<Item = Run>) {
        if let Some((lease, _)) = &mut self.measured {
            lease.slot.add_runs(runs);
        }
    }

    /// Likewise for intercepted command buffers.
    #[cfg(feature = "intercept")]
    pub fn hand_in_sequence(&mut self, sequence: crate::gpu::Sequence) {
        if let Some((lease, _)) = &mut self.measured {
            lease.slot.sequences.push(sequence);
        }
    }

    /// Whether it must do the same work as the frames around it.
    pub fn hold_still(&self) -> bool {
        self.status.hold_still
    }

    pub fn pass(&self) -> Option<Pass> {
        self.measured.as_ref()?.0.pass
    }

    /// Begins a frame, which is measured if the worker has made an offer.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    pub(super) unsafe fn begin(
        mailbox: &Arc<Mailbox>,
        number: u64,
        repeatable: impl FnOnce() -> Vec<Arc<Recording>>,
    ) -> Self {
        let (offer, status) = mailbox.begin_frame();
        let lease = offer.and_then(|offer| {
            let lease = FrameLease { number, began: Instant::now(), ..offer };
            // SAFETY: passed on to the caller.
            unsafe { open(mailbox, lease, repeatable()) }
        });
        Self { measured: lease.map(|lease| (lease, mailbox.clone())), status }
    }

    /// Ends the frame, if it is this mailbox's.
    ///
    /// # Safety
    /// The caller must have that mailbox's queue to itself.
    pub(super) unsafe fn end(mut self, mailbox: &Arc<Mailbox>) {
        if let Some((lease, _)) = self.measured.take_if(|(_, own)| Arc::ptr_eq(own, mailbox)) {
            // SAFETY: passed on to the caller.
            unsafe { close(mailbox, lease) };
        }
    }
}

unsafe fn open(
    mailbox: &Mailbox,
    mut lease: FrameLease,
    repeatable: Vec<Arc<Recording>>,
) -> Option<FrameLease> {
    // SAFETY: passed on to the caller; the worker prepares a slot before it offers it.
    unsafe {
        let begun = lease.slot.begin(repeatable);
        if lease.slot.note(begun).is_none() {
            mailbox.give_back(lease);
        } else if native_pass(mailbox, &lease, RangeSession::begin_pass).is_none() {
            close(mailbox, lease);
        } else {
            if lease.slot.spec().signals_lead_in {
                mailbox.lead_in_submitted();
            }
            return Some(lease);
        }
    }
    None
}

/// Marks the end of a frame on the queue, and gives it back to the worker.
///
/// # Safety
/// The caller must have the queue to itself.
pub(super) unsafe fn close(mailbox: &Mailbox, mut lease: FrameLease) {
    // SAFETY: passed on to the caller.
    let ended = unsafe {
        native_pass(mailbox, &lease, RangeSession::end_pass);
        lease.slot.end()
    };
    lease.slot.note(ended);
    mailbox.give_back(lease);
}

/// Makes the call if the frame is a pass of the range profiler; `None` if it fails.
unsafe fn native_pass(
    mailbox: &Mailbox,
    lease: &FrameLease,
    call: unsafe fn(&mut RangeSession, u64) -> Result<()>,
) -> Option<()> {
    if lease.slot.spec().instrumentation.native.is_none() {
        return Some(());
    }
    // SAFETY: passed on to the caller.
    let called = mailbox.range_session().as_mut().map(|it| unsafe { call(it, lease.ticket) });
    lease.slot.note(called.unwrap_or(Ok(())))
}

impl fmt::Display for OpenFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hold = if self.status.hold_still { ": hold the scene still" } else { "" };
        match self.pass() {
            Some(Pass { number, of }) => write!(f, "pass {number} of {of}{hold}"),
            None if self.status.capturing => write!(f, "capturing{hold}"),
            None if self.measured.is_some() => f.write_str("live"),
            None => f.write_str("idle"),
        }
    }
}

impl Drop for OpenFrame {
    fn drop(&mut self) {
        if let Some((lease, mailbox)) = self.measured.take() {
            mailbox.abandon(lease);
        }
    }
}
