//! Recording the ranges of one command buffer.
//!
//! Where the work can be seen, a boundary is written only just before work or at the end, and only
//! if a range has begun or ended since the last one. So an end and the next begin share one, and a
//! barrier counts with the work that it waits for. A push or a pop gets its own at once.
//!
//! Every `unsafe fn` needs the writers' command buffers to be this device's, recording and this
//! thread's alone, at the place that `views` and `is_closed` describe.

use super::boundary::Writer;
use crate::command_log::{Kind, PushId, Record, Step};

#[derive(Default)]
pub(crate) struct Recorder {
    pub record: Record,
    /// The command buffers that get the boundaries. All have the same commands otherwise.
    pub writers: Vec<Writer>,
    /// 0 outside a render pass.
    pub views: u32,
    /// Vulkan allows no timestamp here.
    #[cfg(feature = "intercept")]
    pub is_closed: bool,
    /// No range has begun or ended since the last boundary.
    is_marked: bool,
    /// The last step that matters is work that no boundary follows yet.
    #[cfg(feature = "intercept")]
    has_unmarked_work: bool,
    /// The bind point whose pipeline is the record's last use, with no begin or end since.
    #[cfg(feature = "intercept")]
    pub in_use: Option<usize>,
}

/// How large a record came out. The next is often the same, and then never has to grow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sizes {
    steps: usize,
    names: usize,
    commands: usize,
    marks: usize,
    blocks: usize,
}

impl Recorder {
    pub fn new(mut writers: Vec<Writer>, like: Sizes) -> Self {
        let mut record = Record::default();
        for Writer { timestamps, .. } in &mut writers {
            record.steps.reserve(like.steps);
            record.names.reserve(like.names);
            record.commands.reserve(like.commands);
            timestamps.marks.reserve(like.marks);
            timestamps.blocks.reserve(like.blocks);
        }
        Self { record, writers, ..Self::default() }
    }

    pub fn sizes(&self) -> Sizes {
        let Record { steps, names, commands, .. } = &self.record;
        let first = self.writers.first().map(|it| &it.timestamps);
        let (marks, blocks) = first.map_or((0, 0), |it| (it.marks.len(), it.blocks.len()));
        Sizes { steps: steps.len(), names: names.len(), commands: commands.len(), marks, blocks }
    }

    #[inline]
    pub unsafe fn push(&mut self, id: PushId, name: &str) {
        self.record.begin(Kind::Pushed(id), name, None);
        // SAFETY: passed on to the caller.
        unsafe { self.mark(true) };
    }

    #[inline]
    pub unsafe fn pop(&mut self, id: PushId) {
        self.record.steps.push(Step::End(Kind::Pushed(id)));
        // SAFETY: passed on to the caller.
        unsafe { self.mark(true) };
    }

    #[inline]
    unsafe fn mark(&mut self, precedes_work: bool) {
        self.is_marked = true;
        self.record.steps.push(Step::Boundary { views: self.views as u8, precedes_work });
        // SAFETY: passed on to the caller.
        self.writers.iter_mut().for_each(|writer| unsafe { writer.mark(self.views) });
    }
}

#[cfg(feature = "intercept")]
impl Recorder {
    /// A label with no name makes no range.
    pub fn begin(&mut self, kind: Kind, name: &str, command: Option<crate::capture::Command>) {
        (self.is_marked, self.in_use) = (self.is_marked && name.is_empty(), None);
        self.record.begin(kind, name, command);
    }

    pub fn end(&mut self, kind: Kind) {
        (self.is_marked, self.in_use) = (false, None);
        self.record.steps.push(Step::End(kind));
    }

    /// Whether the next work gets a boundary before it.
    pub fn is_due(&self) -> bool {
        !self.is_marked && !self.is_closed
    }

    /// Writes the boundary that is due. One that cannot be would be in the wrong place later.
    pub unsafe fn mark_if_due(&mut self) {
        if !std::mem::replace(&mut self.is_marked, true) && !self.is_closed {
            self.has_unmarked_work = false;
            // SAFETY: passed on to the caller.
            unsafe { self.mark(false) };
        }
    }

    /// Comes before the draws of another pipeline, unless they get a boundary anyway.
    pub unsafe fn split(&mut self) {
        if self.is_marked && !self.is_closed {
            self.record
                .steps
                .push(Step::Boundary { views: self.views as u8, precedes_work: false });
            // SAFETY: passed on to the caller.
            self.writers.iter_mut().for_each(|writer| unsafe { writer.split(self.views) });
        }
    }

    /// Comes just before a command that does work.
    pub unsafe fn add_work(&mut self) {
        // SAFETY: passed on to the caller.
        unsafe { self.mark_if_due() };
        self.record.add_work();
        self.has_unmarked_work = true;
    }

    /// Whether more work would only go on with the work before it.
    #[inline(always)]
    pub fn goes_on(&self) -> bool {
        self.is_marked && self.has_unmarked_work && self.record.ends_in_work()
    }

    /// Notes a secondary command buffer that has work and no boundaries.
    pub fn add_unmarked_work(&mut self, cause: crate::command_log::Unmeasured) {
        self.record.add_work();
        self.record.unmeasured.insert(cause);
        self.has_unmarked_work = true;
    }

    /// Comes just before the command buffers are ended.
    pub unsafe fn finish(&mut self) {
        self.is_marked = !self.has_unmarked_work;
        // SAFETY: passed on to the caller.
        unsafe { self.mark_if_due() };
    }
}
