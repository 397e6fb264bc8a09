//! The worker thread, which takes one job at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::capabilities::Capabilities;
use super::failure::Failure;
use super::frame_source::FrameSource;
use super::job::{Goal, Job, JobEnd};
use super::profiler::{Order, Profiler, WAIT_LIMIT};
use super::setup::Resources;
use super::{capture, exit, live, native};
use crate::capture::PassedOver;
use crate::gpu::{QueryAllocator, Queue};
use crate::sync::{holds_a_lock, spawn};
use crate::{Capture, Engine, Error, Request, Result, Sdk};

/// An exit from a signal handler may hold a lock that the worker needs, so it waits less.
const INTERRUPTED_LIMIT: Duration = Duration::from_secs(1);

pub(crate) struct Worker {
    capabilities: Arc<Capabilities>,
    profiler: Arc<Profiler>,
    queries: Arc<QueryAllocator>,
    /// `None` after a shutdown.
    thread: Option<JoinHandle<()>>,
    has_stopped: Arc<AtomicBool>,
    _at_exit: Arc<exit::Handler>,
}

impl Worker {
    /// Measures frames on `queue`. `before_exit` runs at an exit, while the worker still does.
    pub fn start(
        profiler: &Arc<Profiler>,
        queries: &Arc<QueryAllocator>,
        queue: Queue,
        sdk: Option<Sdk>,
        before_exit: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let capabilities = Arc::new(Capabilities::new(queue.gpu.clone(), sdk)?);
        let has_stopped = Arc::new(AtomicBool::new(!crate::ENABLED));
        let (gpu, it, stopped) = (queue.gpu.clone(), profiler.clone(), has_stopped.clone());
        let at_exit: Arc<exit::Handler> = Arc::new(move || {
            // One that is closed has had its wait.
            if !gpu.is_open() {
                return;
            }
            let is_clear = !holds_a_lock();
            is_clear.then(&before_exit);
            it.stop();
            gpu.close();
            if wait(&stopped, if is_clear { WAIT_LIMIT } else { INTERRUPTED_LIMIT }) && is_clear {
                // The queue is not ours to use, so the session stays open, and its thread asleep.
                it.range_session().iter().for_each(|session| session.stop_service());
            }
        });
        let shared = (capabilities.clone(), queries.clone(), profiler.clone(), has_stopped.clone());
        let work = move || {
            let (capabilities, queries, profiler, has_stopped) = shared;
            run(Resources::new(capabilities, FrameSource::new(queries, queue, profiler)));
            has_stopped.store(true, Ordering::Release);
        };
        let thread = if crate::ENABLED { Some(spawn("nvperf-worker", work)?) } else { None };
        thread.iter().for_each(|_| exit::at_exit(&at_exit));
        let (profiler, queries) = (profiler.clone(), queries.clone());
        Ok(Self { capabilities, profiler, queries, thread, has_stopped, _at_exit: at_exit })
    }

    pub fn engine_status(&self, engine: Engine) -> Result<()> {
        self.profiler.status()?;
        self.capabilities.status(engine)
    }

    /// The device as a capture would describe it now.
    #[cfg(feature = "bench")]
    pub fn device(&self) -> Result<crate::capture::Device> {
        self.profiler.status().map(|()| self.capabilities.blank().device)
    }

    /// Stops the thread, and destroys the objects that nothing holds once these queues have drained.
    ///
    /// # Safety
    /// The device must be closed and alive, and no other thread may use the queues during the call.
    pub unsafe fn shutdown(&mut self, queues: &[ash::vk::Queue]) -> Result<()> {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        self.profiler.stop();
        let has_stopped = wait(&self.has_stopped, WAIT_LIMIT);
        let session = self.profiler.range_session().take();
        // SAFETY: passed on to the caller.
        let ended = session.map_or(Ok(()), |session| unsafe { session.end() });
        if !has_stopped {
            let what = "the worker to stop, and leaked the profiler's objects";
            return Err(Error::Timeout { what });
        }
        let joined = thread.join().map_err(|_| Error::panicked());
        self.profiler.clear();
        // SAFETY: passed on to the caller.
        unsafe { self.queries.destroy_objects(queues, WAIT_LIMIT) }.and(ended).and(joined)
    }
}

fn wait(has_stopped: &AtomicBool, limit: Duration) -> bool {
    let began = Instant::now();
    while !has_stopped.load(Ordering::Acquire) && began.elapsed() < limit {
        std::thread::sleep(Duration::from_micros(100));
    }
    has_stopped.load(Ordering::Acquire)
}

fn run(mut resources: Resources) {
    let profiler = resources.frames.profiler.clone();
    while let Some(order) = profiler.next_order() {
        let Order::Run(job, request, goal) = order else {
            resources.release();
            profiler.released();
            continue;
        };
        resources.frames.begin_job(job, Some(&request));
        let result = catch_unwind(AssertUnwindSafe(|| do_job(&mut resources, &request, goal)));
        let result = result.unwrap_or_else(|_| Some(Err(Failure::of(&request, Error::panicked()))));
        resources.failed.clear();
        resources.frames.forget_frames();
        resources.sampler.rest(result.as_ref().is_some_and(Result::is_err));
        _ = catch_unwind(AssertUnwindSafe(|| profiler.finish_job(job, result)));
        resources.frames.begin_job(Job::Cleanup, None);
        native::clean_up(&resources.frames);
        // A guest keeps nothing between its jobs.
        if resources.frames.queue.gpu.facts.is_intercepted && profiler.is_idle() {
            resources.release();
        }
    }
    resources.frames.park();
}

/// `None` if it was interrupted.
fn do_job(
    resources: &mut Resources,
    request: &Request,
    goal: Goal,
) -> Option<Result<Capture, Failure>> {
    let mut timings = None;
    let outcome = match resources.frames.job {
        Job::Live(_) => live::run(resources, request).map(|never| match never {}),
        _ if goal == Goal::Prepare => capture::prepare(resources, request),
        _ => capture::run(resources, request, &mut timings),
    };
    match outcome {
        Ok(capture) => Some(Ok(capture)),
        Err(JobEnd::Failed(error)) => {
            let engine = resources.engine.filter(|&engine| engine != Engine::Timing);
            if let Some((timings, engine)) = timings.as_mut().zip(engine) {
                timings.passed_over.push(PassedOver { engine, reason: error.to_string() });
            }
            Some(Err(Failure { timings: timings.map(Box::new), ..Failure::of(request, error) }))
        }
        Err(JobEnd::Interrupted) => None,
    }
}
