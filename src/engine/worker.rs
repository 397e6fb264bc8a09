//! The worker thread, which takes one job at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::capabilities::Capabilities;
use super::failure::Failure;
use super::frames::FrameSource;
use super::job::{Goal, Job, JobEnd};
use super::mailbox::{Mailbox, Order};
use super::setup::Resources;
use super::{capture, live, native};
use crate::{Capture, Error, Request};

pub(super) fn run(capabilities: Arc<Capabilities>, mailbox: Arc<Mailbox>) {
    let frames = FrameSource::new(capabilities.gpu.clone(), mailbox.clone());
    let mut resources = Resources::new(capabilities, frames);
    while let Some(order) = mailbox.next_order() {
        let Order::Run(job, request, goal) = order else {
            resources.release();
            mailbox.released();
            continue;
        };
        resources.frames.begin_job(job);
        let result = catch_unwind(AssertUnwindSafe(|| do_job(&mut resources, &request, goal)));
        let result = result.unwrap_or_else(|_| Some(Err(Failure::of(&request, Error::panicked()))));
        resources.failed.clear();
        resources.frames.forget_frames();
        resources.sampler.rest(result.as_ref().is_some_and(Result::is_err));
        mailbox.finish_job(job, result);
        resources.frames.begin_job(Job::Cleanup);
        native::clean_up(&resources.frames);
    }
    drop(resources);
    mailbox.stopped();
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
            Some(Err(Failure { timings: timings.map(Box::new), ..Failure::of(request, error) }))
        }
        Err(JobEnd::Interrupted) => None,
    }
}
