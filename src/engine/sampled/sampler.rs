//! The sampler's session, which lasts from one job to the next.

use super::pacing::Pacing;
use crate::Result;
use crate::metrics::sampler::SamplerSession;
use crate::sdk::NvidiaDevice;

#[derive(Default)]
pub(in crate::engine) struct Sampler {
    session: Option<SamplerSession>,
    /// The time of a timestamp in the fastest gap that came out too short.
    pub(super) fastest_timestamp_ns: Option<u64>,
}

impl Sampler {
    /// The open session if it is `good_enough`, or else a new one.
    pub(super) fn session(
        &mut self,
        device: &NvidiaDevice,
        wanted: Pacing,
        good_enough: fn(Pacing, Pacing) -> bool,
    ) -> Result<&mut SamplerSession> {
        let session = match self.session.take().filter(|open| good_enough(pacing_of(open), wanted))
        {
            Some(open) => open,
            None => SamplerSession::begin(device, wanted.interval_ns, wanted.buffer_bytes)?,
        };
        Ok(self.session.insert(session))
    }

    /// Stops sampling, and with `close` gives the counters back.
    pub fn rest(&mut self, close: bool) {
        self.session.take_if(|session| close || session.stop().is_err());
    }
}

pub(super) fn pacing_of(session: &SamplerSession) -> Pacing {
    Pacing { interval_ns: session.interval_ns, buffer_bytes: session.buffer_bytes }
}
