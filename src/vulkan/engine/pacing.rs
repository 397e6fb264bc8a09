//! Choosing the sampling interval, the gaps and the record buffer from a timing frame.
#![forbid(unsafe_code)]

use std::time::Duration;

pub(super) const SHORTEST_INTERVAL_NS: u64 = 2048;
/// Decoding and summing take time in proportion to the decoded size, so a frame's is limited.
const DECODED_FRAME_BYTES: u64 = 48 << 20;
const SAMPLES_IN_A_FRAME: std::ops::RangeInclusive<u64> = 128..=4096;
/// From this interval on, samples are decoded while the frame is awaited, and the newest are kept.
/// Decoding keeps up, and the record buffer would not last: busy counters write records every few
/// tens of microseconds whatever the interval, to keep from wrapping.
const DRAINED_INTERVAL_NS: u64 = 32_768;
/// The record buffer, apart from the samples that gaps add. Half will do if it is drained.
pub(super) const BUFFER_BYTES: u64 = 96 << 20;
const LARGEST_BUFFER_BYTES: u64 = 1 << 30;
/// For scheduling delays between the worker, the render thread and the GPU.
const SLACK_NS: u64 = 10_000_000;
/// What the barriers of one gap take at most.
const BARRIERS_NS: u64 = 8000;
const MOST_GAP_TIMESTAMPS: u64 = 1 << 21;

/// What is known about the frames to come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Workload {
    /// The GPU time of a frame.
    pub frame_ns: u64,
    /// From `begin_frame` until the GPU has finished, with the frames in flight before it.
    pub latency_ns: u64,
    /// From one `begin_frame` to the next.
    pub period_ns: u64,
    pub ranges: u64,
    pub timestamp_ns: u64,
    /// What a sample takes in the record buffer, and once decoded.
    pub sample_bytes: u64,
    pub decoded_bytes: u64,
    /// Raised after an interval proved too short.
    pub shortest_interval_ns: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pacing {
    pub interval_ns: u64,
    pub buffer_bytes: u64,
}

impl Workload {
    /// At short intervals decoding is slower than sampling, so the buffer holds everything from the
    /// start of sampling to the end of the frame; twice over, since frames vary.
    pub fn pacing(&self) -> Pacing {
        let wall_ns = 2 * (self.latency_ns + self.period_ns.min(self.latency_ns) + SLACK_NS)
            + 2 * self.ranges * BARRIERS_NS;
        let to_fit = (wall_ns / (BUFFER_BYTES / self.sample_bytes).max(1)).min(DRAINED_INTERVAL_NS);
        let samples = (DECODED_FRAME_BYTES / self.decoded_bytes)
            .clamp(*SAMPLES_IN_A_FRAME.start(), *SAMPLES_IN_A_FRAME.end());
        let interval_ns =
            to_fit.max(self.frame_ns / samples).max(self.shortest_interval_ns).next_power_of_two();
        // Each gap adds up to two samples. Rounding up lets a session serve similar frames.
        let gap_bytes = (4 * self.ranges * self.sample_bytes).next_multiple_of(16 << 20);
        let buffer_bytes =
            (BUFFER_BYTES >> u32::from(interval_ns >= DRAINED_INTERVAL_NS)) + gap_bytes;
        Pacing { interval_ns, buffer_bytes: buffer_bytes.min(LARGEST_BUFFER_BYTES) }
    }

    /// How many of the newest samples to keep while draining; `None` if that is not done.
    pub fn backlog_samples(&self, pacing: Pacing) -> Option<u64> {
        let frame_ns = self.frame_ns + self.frame_ns / 4 + 2 * self.ranges * BARRIERS_NS + SLACK_NS;
        (pacing.interval_ns >= DRAINED_INTERVAL_NS)
            .then(|| frame_ns / pacing.interval_ns + 3 * self.ranges + 16)
    }

    /// Room for the ranges of the timing frame, and for more in case they change.
    pub fn max_ranges(&self) -> u64 {
        self.ranges + self.ranges / 2 + 64
    }

    /// How many timestamps keep the GPU idle for longer than an interval.
    pub fn gap_timestamps(&self, pacing: Pacing) -> u32 {
        let gap_ns = pacing.interval_ns + pacing.interval_ns / 4 + 256;
        let affordable = MOST_GAP_TIMESTAMPS / (2 * self.max_ranges());
        gap_ns.div_ceil(self.timestamp_ns.max(32)).min(affordable).max(1) as u32
    }

    /// How long the sampler can run before the frame must begin.
    pub fn patience(&self, pacing: Pacing) -> Duration {
        let holds_ns = pacing.buffer_bytes / self.sample_bytes * pacing.interval_ns;
        let gaps_ns = 2 * self.ranges * (2 * pacing.interval_ns + BARRIERS_NS);
        Duration::from_nanos(
            holds_ns.saturating_sub(2 * self.latency_ns + SLACK_NS + gaps_ns).max(SLACK_NS / 2),
        )
    }
}

impl Pacing {
    /// Whether an open session is near enough to `wanted` to save the 150 ms of opening another.
    pub fn serves(self, wanted: Pacing) -> bool {
        (wanted.interval_ns..=2 * wanted.interval_ns).contains(&self.interval_ns)
            && self.buffer_bytes >= wanted.buffer_bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_frame_takes_a_longer_interval_and_no_more_memory() {
        let workload = |frame_ns| Workload {
            frame_ns,
            latency_ns: 4 * frame_ns,
            period_ns: frame_ns,
            ranges: 200,
            timestamp_ns: 650,
            sample_bytes: 5800,
            decoded_bytes: 30_000,
            shortest_interval_ns: SHORTEST_INTERVAL_NS,
        };
        let (short, long) = (workload(16_000_000), workload(160_000_000));
        assert!(long.pacing().interval_ns >= 8 * short.pacing().interval_ns);
        assert!(short.patience(short.pacing()) > Duration::from_nanos(short.period_ns));
        for workload in [short, long] {
            let pacing = workload.pacing();
            assert!(
                pacing.buffer_bytes + workload.backlog_samples(pacing).unwrap_or(0) * 30_000
                    < 160 << 20
            );
            assert!(u64::from(workload.gap_timestamps(pacing)) * 650 > pacing.interval_ns);
        }
    }
}
