//! How the worker gets frames: it offers slots, and waits for them to come back.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::job::{Job, JobEnd};
use super::lease::{FrameLease, Pass};
use super::profiler::{Activity, Profiler};
use super::warmth::Warmth;
use crate::capture::Rhythm;
use crate::command_log::{Digest, Log};
use crate::gpu::{Calibrator, Fence, QueryAllocator, Queue, Slot, SlotSpec};
use crate::metrics::range_profiler::RangeSession;
use crate::timeline::Timeline;
use crate::{Error, Request, Result};

/// How often a wait looks for a cancellation.
const SLICE: Duration = Duration::from_millis(10);
const FRAME_LIMIT: Duration = Duration::from_secs(60);
/// How long a release waits for the frames that were under way.
const RELEASE_LIMIT: Duration = Duration::from_millis(500);
/// After so many frames in a row that were stale or unlike the first, any will do.
const MOST_SKIPS: u32 = 6;

/// How to wait for a frame.
pub(super) enum Waiting<'a> {
    Idly,
    AtMost(Duration),
    /// Calling this as soon as the GPU has begun the frame's lead-in.
    ToStart(&'a mut dyn FnMut() -> Result<()>),
}

/// A frame that the GPU has finished.
pub(super) struct Finished {
    pub timeline: Timeline,
    /// From its `begin_frame` until then.
    pub latency: Duration,
    pub abandoned: bool,
    /// The shortest gap, in timestamps, that cannot be made longer.
    pub fixed_gap: Option<u32>,
}

impl Finished {
    /// Whether the renderer skipped it, so that it should use up no pass.
    pub fn is_skipped(&self) -> bool {
        self.abandoned || self.timeline.is_empty()
    }
}

pub(super) struct FrameSource {
    queries: Arc<QueryAllocator>,
    pub queue: Queue,
    pub profiler: Arc<Profiler>,
    pub calibrator: Calibrator,
    pub warmth: Warmth,
    pub job: Job,
    /// That of the last frame that was measured.
    pub rhythm: Rhythm,
    /// The job has one frame, whatever that is like.
    is_single: bool,
    /// From the next measured frame on, the renderer is asked to hold still.
    pub must_match: bool,
    has_measured: bool,
    /// The signature of the capture's first frame, and how many in a row were odd.
    reference: Option<Digest>,
    odd_frames: u32,
    /// Slots that the worker holds; the GPU may still be using some.
    #[allow(clippy::vec_box)]
    spare: Vec<Box<Slot>>,
    /// How many there are, with those that are lent.
    slots: usize,
    next_ticket: u64,
    /// Earlier tickets are of jobs that have ended.
    first_valid_ticket: u64,
}

impl FrameSource {
    pub fn new(queries: Arc<QueryAllocator>, queue: Queue, profiler: Arc<Profiler>) -> Self {
        Self {
            queries,
            queue,
            profiler,
            calibrator: Calibrator::default(),
            warmth: Warmth::default(),
            job: Job::Cleanup,
            rhythm: Rhythm::default(),
            is_single: false,
            must_match: false,
            has_measured: false,
            reference: None,
            odd_frames: 0,
            spare: Vec::new(),
            slots: 0,
            next_ticket: 0,
            first_valid_ticket: 0,
        }
    }

    pub fn begin_job(&mut self, job: Job, request: Option<&Request>) {
        let capture = request.filter(|_| matches!(job, Job::Capture(_)));
        self.warmth.begin_job(&self.queue, capture.is_some_and(|it| it.warms_clocks));
        self.is_single = capture.is_some_and(|it| it.single_frame.is_some());
        (self.job, self.must_match, self.has_measured) = (job, false, false);
        (self.reference, self.odd_frames) = (None, 0);
    }

    /// Whether a frame with ranges has been measured for the job.
    pub fn has_measured(&self) -> bool {
        self.has_measured
    }

    /// For a frame with one timestamp at each boundary.
    pub fn plain_spec(&self) -> SlotSpec {
        SlotSpec { max_ranges: self.queue.gpu.facts.max_ranges, ..SlotSpec::default() }
    }

    pub fn offer(&mut self, spec: SlotSpec, pass: Option<Pass>) -> Result<Arc<Fence>> {
        let (lease, lead_in) = self.lease(spec, pass)?;
        self.profiler.offer(lease, self.must_match);
        Ok(lead_in)
    }

    /// Makes so many slots now, so that offering them is quick.
    pub fn reserve(&mut self, count: usize, spec: &SlotSpec) -> Result<()> {
        let mut slots = Vec::new();
        let made = (0..count)
            .try_for_each(|_| self.lease(spec.clone(), None).map(|it| slots.push(it.0.slot)));
        self.spare.append(&mut slots);
        made
    }

    /// Has the render thread run a frame with nothing in it. That times a timestamp, and leaves
    /// the slot with all its queries reset, those of other queues too.
    pub fn run_blank(&mut self, spec: SlotSpec) -> Result<Timeline, JobEnd> {
        let expects_other_queues = spec.fill.is_none();
        let (lease, _) = self.lease(SlotSpec { expects_other_queues, ..spec }, None)?;
        self.profiler.close_later(FrameLease { abandoned: true, ..lease });
        Ok(self.next_frame(None)?.ok_or(JobEnd::Interrupted)?.timeline)
    }

    /// Brings the GPU's clock up for the next frame, unless it is up. No measured frame is on any
    /// queue meanwhile, so the work is beside no range.
    pub fn warm_up(&mut self) -> Result<(), JobEnd> {
        // A program that is busy with other things, such as uploads, is left alone.
        if self.warmth.is_due() && self.queue.gpu.facts.is_intercepted {
            self.profiler.wait_until_asked(self.job)?;
        }
        while let Some(fill) = self.warmth.next_fill(&self.queue)? {
            let timeline = self.run_blank(SlotSpec {
                fill: Some(fill.clone()),
                lead_in_timestamps: 1,
                signals_lead_in: true,
                ..SlotSpec::default()
            })?;
            self.warmth.ran(&fill, &timeline);
        }
        Ok(())
    }

    fn lease(&mut self, spec: SlotSpec, pass: Option<Pass>) -> Result<(FrameLease, Arc<Fence>)> {
        // The last one is the likeliest to have grown to the size that is needed.
        let mut slot = match self.spare.iter().rposition(|slot| is_free(slot)) {
            Some(at) => self.spare.remove(at),
            None => (Box::new(Slot::new(&self.queries, &self.queue)?), self.slots += 1).0,
        };
        // SAFETY: it is new, or the GPU is done with it.
        let lead_in = unsafe { slot.prepare(spec) }?;
        let (job, ticket, began) = (self.job, self.next_ticket, Instant::now());
        self.next_ticket += 1;
        Ok((FrameLease { slot, job, pass, ticket, number: 0, began, abandoned: false }, lead_in))
    }

    /// Destroys the slots and the queries that the GPU is done with.
    pub fn release(&mut self) {
        let began = Instant::now();
        self.warmth.release();
        loop {
            self.forget_frames();
            self.slots -= self.spare.extract_if(.., |slot| is_free(slot)).count();
            // A renderer that asks for this cannot end its frames meanwhile.
            let is_done = self.slots == 0 || !self.queue.gpu.facts.is_intercepted;
            if is_done
                || began.elapsed() > RELEASE_LIMIT
                || !self.profiler.is_idle()
                || !self.queue.gpu.is_open()
            {
                return self.queries.trim();
            }
            std::thread::sleep(SLICE);
        }
    }

    /// Leaves the slots that the GPU may still use for the shutdown.
    pub fn park(&mut self) {
        self.release();
        self.profiler.park(std::mem::take(&mut self.spare));
    }

    /// Takes back the offers that no frame has taken, and says whether there were any.
    fn withdraw(&mut self) -> bool {
        let offers = self.profiler.take_offers();
        let any = !offers.is_empty();
        self.spare.extend(offers.into_iter().map(|lease| lease.slot));
        any
    }

    /// Gives up on every frame that was offered so far.
    pub fn forget_frames(&mut self) {
        self.withdraw();
        self.spare.extend(self.profiler.take_returned().into_iter().map(|lease| lease.slot));
        self.first_valid_ticket = self.next_ticket;
    }

    /// The next frame to end, once the GPU has finished it; `None` if none ends within the limit.
    pub fn next_frame(&mut self, limit: Option<Duration>) -> Result<Option<Finished>, JobEnd> {
        while let Some(mut lease) = self.profiler.wait_for_frame(self.job, limit)? {
            let finished =
                (lease.ticket >= self.first_valid_ticket).then(|| self.finish(&mut lease));
            self.spare.push(lease.slot);
            if finished.is_some() {
                return finished.transpose();
            }
        }
        Ok(None)
    }

    fn finish(&mut self, lease: &mut FrameLease) -> Result<Finished, JobEnd> {
        lease.slot.error()?;
        let mut activity = Activity::AwaitingGpu;
        if lease.slot.frame.spec.fill.is_some() {
            self.wait_for_gpu(activity, &|limit| lease.slot.wait_for_lead_in(limit))?;
            // From there on the GPU cannot be waiting for the program.
            activity = Activity::Working;
        }
        self.wait_for_gpu(activity, &|limit| lease.slot.wait(limit))?;
        let (latency, log) = (lease.began.elapsed(), &lease.slot.frame.log);
        let was_held_up = self.profiler.was_held_up() && !self.is_single;
        let abandoned = was_held_up || lease.abandoned || self.passes_over(log);
        let (fixed_gap, rhythm) = (log.fixed_gap, log.rhythm);
        // SAFETY: the frame has come back, and the GPU is done with it.
        let mut timeline = unsafe { (lease.slot.read()?, lease.slot.clear()?).0 };
        timeline.number = lease.number;
        self.rhythm = if abandoned { self.rhythm } else { rhythm };
        Ok(Finished { timeline, latency, abandoned, fixed_gap })
    }

    fn passes_over<T>(&mut self, log: &Log<T>) -> bool {
        let signature = matches!(self.job, Job::Capture(_)).then(|| log.signature());
        let is_unlike =
            signature.is_some_and(|it| self.reference.map_or(log.is_unusual, |first| first != it));
        self.odd_frames =
            if log.is_stale || is_unlike { self.odd_frames.saturating_add(1) } else { 0 };
        let passes_over = (1..=MOST_SKIPS).contains(&self.odd_frames);
        self.reference = self.reference.or(signature.filter(|_| !passes_over));
        passes_over
    }

    fn wait_for_gpu(
        &self,
        activity: Activity,
        wait: &dyn Fn(Duration) -> Result<bool>,
    ) -> Result<(), JobEnd> {
        let deadline = Instant::now() + FRAME_LIMIT;
        self.profiler.set_activity(activity);
        while !wait(SLICE)? {
            self.profiler.check(self.job)?;
            if Instant::now() > deadline {
                return Err(Error::Timeout { what: "the GPU to finish a frame" }.into());
            }
        }
        self.profiler.set_activity(Activity::Working);
        Ok(())
    }

    /// Measures one frame of a capture; `None` if none begins within its patience, or while the
    /// clock is sure to be up.
    pub fn measure(
        &mut self,
        spec: SlotSpec,
        pass: Option<Pass>,
        waiting: Waiting,
    ) -> Result<Option<Finished>, JobEnd> {
        let ticket = self.next_ticket;
        let lead_in = self.offer(spec, pass)?;
        let warm_for = self.warmth.time_left();
        let patience = if let Waiting::AtMost(patience) = waiting { Some(patience) } else { None };
        let limit = patience.into_iter().chain(warm_for).min();
        let has_begun = || lead_in.is_submitted();
        let mut finished = None;
        match waiting {
            Waiting::ToStart(_) => {
                self.profiler.wait_for_begin(self.job, ticket, limit, has_begun)?
            }
            _ => finished = self.next_frame(limit)?,
        }
        if finished.is_none() && self.withdraw() {
            (warm_for == limit).then(|| self.warmth.missed());
            return Ok(None);
        }
        if let Waiting::ToStart(call) = waiting {
            self.profiler.wait_for_begin(self.job, ticket, None, has_begun)?;
            if has_begun() {
                self.wait_for_gpu(Activity::AwaitingGpu, &|limit| lead_in.wait(limit))?;
                call()?;
            }
        }
        if finished.is_none() {
            finished = self.next_frame(None)?;
        }
        if let Some(frame) = &mut finished {
            frame.abandoned =
                frame.abandoned || self.warmth.rejects(&frame.timeline, !self.is_single);
            self.profiler.count_frame(frame.is_skipped());
            self.has_measured |= !frame.is_skipped();
        }
        Ok(finished)
    }

    /// Has the render thread run `task` in its next `begin_frame`, where it has the queue.
    pub fn on_queue<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Option<RangeSession>) -> Result<T> + Send + 'static,
    ) -> Result<T, JobEnd> {
        let (reply, answer) = mpsc::channel();
        self.profiler
            .run_on_queue(self.job, Box::new(move |session| _ = reply.send(task(session))))?;
        Ok(answer.try_recv().map_err(|_| JobEnd::Interrupted)??)
    }
}

fn is_free(slot: &Slot) -> bool {
    matches!(slot.wait(Duration::ZERO), Ok(true))
}
