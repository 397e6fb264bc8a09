//! A capture whose caller renders until the result is there.

use std::sync::Arc;
use std::time::Duration;

use super::Control;
use crate::engine::Failure;
use crate::engine::link::{Link, State};
use crate::{Capture, Error, Request};

/// It gives up after this many frames in a row with no range.
const MAX_EMPTY_FRAMES: u32 = 16;
/// How long it waits for the worker after a measured frame, before it renders an unmeasured one.
const WORKER_TURN: Duration = Duration::from_millis(2);

/// A requested capture. Dropping it withdraws the request, so that no result is left behind after
/// a panic in the renderer.
pub struct Pending {
    link: Arc<Link>,
    id: u64,
}

impl Control {
    /// Queues a capture whose result comes from [`Pending::wait`].
    pub fn request_pending(&mut self, request: Request) -> Pending {
        self.request_capture(request);
        Pending { link: self.link.clone(), id: self.next_id }
    }
}

impl Pending {
    /// The result, or `None` when it is time to render another frame.
    pub fn wait(&self, after_measured_frame: bool) -> Option<Result<Capture, Failure>> {
        let pause = if after_measured_frame { WORKER_TURN } else { WORKER_TURN / 20 };
        let finished = self.link.wait(Some(pause), |state| {
            if let Some(at) = state.results.iter().position(|(of, _)| *of == self.id) {
                return Some(state.results.remove(at).map(|(_, result)| result));
            }
            if state.empty_frames >= MAX_EMPTY_FRAMES {
                return Some(Some(Err(Error::NoRanges.into())));
            }
            needs_a_frame(state).then_some(None)
        });
        finished.flatten()
    }
}

fn needs_a_frame(state: &State) -> bool {
    !state.offers.is_empty() || state.errand.is_some() || !state.abandoned.is_empty()
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.link.update(|state| {
            state.requests.retain(|(id, _)| *id != self.id);
            state.results.retain(|(id, _)| *id != self.id);
            state.empty_frames = 0;
        });
    }
}
