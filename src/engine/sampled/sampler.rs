//! The sampler's session, which lasts from one job to the next.

use super::pacing::{Pacing, Workload};
use crate::Result;
use crate::metrics::sampler::SamplerSession;
use crate::sdk::NvidiaDevice;

#[derive(Default)]
pub(in crate::engine) struct Sampler {
    session: Option<SamplerSession>,
    /// The session was opened ahead of time, so it is kept for any frames that it can hold.
    opened_ahead: bool,
    /// The time of a timestamp in the fastest gap that came out too short.
    pub(super) fastest_timestamp_ns: Option<u64>,
}

impl Sampler {
    /// The open session if it is `good_enough`, or else a new one.
    pub(super) fn session(
        &mut self,
        device: &NvidiaDevice,
        wanted: Pacing,
        good_enough: impl Fn(Pacing) -> bool,
    ) -> Result<&mut SamplerSession> {
        let session = match self.session.take().filter(|open| good_enough(pacing_of(open))) {
            Some(open) => open,
            None => {
                self.opened_ahead = false;
                SamplerSession::begin(device, wanted.interval_ns, wanted.buffer_bytes)?
            }
        };
        Ok(self.session.insert(session))
    }

    pub(super) fn session_for(
        &mut self,
        device: &NvidiaDevice,
        workload: &Workload,
    ) -> Result<&mut SamplerSession> {
        let (wanted, opened_ahead) = (workload.pacing(), self.opened_ahead);
        let is_near = |open: Pacing| opened_ahead || open.is_near(wanted);
        self.session(device, wanted, |open| open == wanted || is_near(open) && workload.fits(open))
    }

    /// Opens a session for frames that are not known yet.
    pub fn open_ahead(&mut self, device: &NvidiaDevice) -> Result<()> {
        self.session(device, Pacing::AHEAD, |open| open == Pacing::AHEAD)?;
        self.opened_ahead = true;
        Ok(())
    }

    /// Stops sampling, and with `close` gives the counters back.
    pub fn rest(&mut self, close: bool) {
        self.session.take_if(|session| close || session.stop().is_err());
    }
}

pub(super) fn pacing_of(session: &SamplerSession) -> Pacing {
    Pacing { interval_ns: session.interval_ns, buffer_bytes: session.buffer_bytes }
}
