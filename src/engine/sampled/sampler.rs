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
    /// What the driver gave, if that was less than was asked for.
    largest_buffer_bytes: Option<u64>,
    /// The time of a timestamp in the fastest gap that came out too short.
    pub(super) fastest_timestamp_ns: Option<u64>,
}

impl Sampler {
    /// The open session if it was opened for this pacing, or else a new one.
    pub(super) fn session(
        &mut self,
        device: &NvidiaDevice,
        wanted: Pacing,
    ) -> Result<&mut SamplerSession> {
        let asked = (wanted.interval_ns, wanted.buffer_bytes);
        let session = match self.session.take().filter(|open| open.asked == asked) {
            Some(open) => open,
            None => {
                self.opened_ahead = false;
                SamplerSession::begin(device, asked.0, asked.1)?
            }
        };
        if session.buffer_bytes < asked.1 {
            self.largest_buffer_bytes = Some(session.buffer_bytes);
        }
        Ok(self.session.insert(session))
    }

    /// The open session if it is good enough, or else a new one.
    pub(super) fn session_for(
        &mut self,
        device: &NvidiaDevice,
        workload: &Workload,
    ) -> Result<&mut SamplerSession> {
        let largest_bytes = self.largest_buffer_bytes;
        let wanted = workload.pacing(largest_bytes);
        let asked = self.session.as_ref().map(|open| {
            let pacing = Pacing { interval_ns: open.asked.0, buffer_bytes: open.asked.1 };
            (pacing, Pacing { buffer_bytes: open.buffer_bytes, ..pacing })
        });
        let serves = |&(_, got): &(Pacing, Pacing)| {
            got == wanted || (self.opened_ahead || got.is_near(wanted)) && workload.fits(got)
        };
        let mut pacing = asked.filter(serves).map_or(wanted, |(asked, _)| asked);
        self.session(device, pacing)?;
        // Only opening a session shows that the driver limits the record buffer.
        let limited = workload.pacing(self.largest_buffer_bytes);
        if self.largest_buffer_bytes != largest_bytes && limited.interval_ns != pacing.interval_ns {
            pacing = limited;
        }
        self.session(device, pacing)
    }

    /// Opens a session for frames that are not known yet.
    pub fn open_ahead(&mut self, device: &NvidiaDevice) -> Result<()> {
        self.session(device, Pacing::AHEAD)?;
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
