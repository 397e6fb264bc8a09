//! Choosing the sampling interval, the gaps and the record buffer from a timing frame.
#![forbid(unsafe_code)]

use std::time::Duration;

pub(super) const SHORTEST_INTERVAL_NS: u64 = 2048;
/// Decoding and summing take time in proportion to the decoded size, so a frame's is limited.
const DECODED_FRAME_BYTES: u64 = 48 << 20;
const SAMPLES_IN_A_FRAME: std::ops::RangeInclusive<u64> = 128..=4096;
/// With fewer samples than this for each range, the gaps would make the frame a third longer.
const SAMPLES_FOR_A_RANGE: u64 = 8;
/// Busy counters write a record about this often whatever the interval, to keep from wrapping.
/// From this interval on, records are also skipped faster than they come.
const WRAP_INTERVAL_NS: u64 = 32_768;
/// The record buffer at short intervals and in live mode, apart from the samples that gaps add.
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
    /// Decoding is slower than sampling, so the record buffer holds the whole frame. At short
    /// intervals it also holds the wait for that frame; twice over, since frames vary.
    pub fn pacing(&self) -> Pacing {
        let barriers_ns = 2 * self.ranges * BARRIERS_NS;
        let wall_ns =
            2 * (self.latency_ns + self.period_ns.min(self.latency_ns) + SLACK_NS) + barriers_ns;
        let to_fit = (wall_ns / (BUFFER_BYTES / self.sample_bytes).max(1)).min(WRAP_INTERVAL_NS);
        let samples =
            (DECODED_FRAME_BYTES / self.decoded_bytes).max(SAMPLES_FOR_A_RANGE * self.ranges);
        let samples = samples.clamp(*SAMPLES_IN_A_FRAME.start(), *SAMPLES_IN_A_FRAME.end());
        let interval_ns =
            to_fit.max(self.frame_ns / samples).max(self.shortest_interval_ns).next_power_of_two();

        let frame_ns = self.frame_ns + self.frame_ns / 4 + barriers_ns + 2 * SLACK_NS;
        let frame_bytes =
            (frame_ns / interval_ns + frame_ns / WRAP_INTERVAL_NS) * self.sample_bytes;
        // Each gap adds up to two samples. Rounding up lets a session serve similar frames.
        let gap_bytes = 4 * self.ranges * self.sample_bytes;
        let buffer_bytes = (frame_bytes.max(BUFFER_BYTES) + gap_bytes).next_multiple_of(16 << 20);
        Pacing { interval_ns, buffer_bytes: buffer_bytes.min(LARGEST_BUFFER_BYTES) }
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

    /// How long the sampler can run before the frame must begin; `None` if records can be skipped
    /// until it does.
    pub fn patience(&self, pacing: Pacing) -> Option<Duration> {
        let holds_ns = pacing.buffer_bytes / self.sample_bytes * pacing.interval_ns;
        let gaps_ns = 2 * self.ranges * (2 * pacing.interval_ns + BARRIERS_NS);
        let patience_ns =
            holds_ns.saturating_sub(2 * self.latency_ns + SLACK_NS + gaps_ns).max(SLACK_NS / 2);
        (pacing.interval_ns < WRAP_INTERVAL_NS).then(|| Duration::from_nanos(patience_ns))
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
            sample_bytes: 13_056,
            decoded_bytes: 109_000,
            shortest_interval_ns: SHORTEST_INTERVAL_NS,
        };
        let (short, long) = (workload(16_000_000), workload(160_000_000));
        assert!(long.pacing().interval_ns >= 4 * short.pacing().interval_ns);
        assert!(
            short.patience(short.pacing()).is_none_or(|patience| patience.as_nanos() > 16_000_000)
        );
        for workload in [short, long] {
            let pacing = workload.pacing();
            assert!(pacing.buffer_bytes <= 128 << 20);
            assert!(u64::from(workload.gap_timestamps(pacing)) * 650 > pacing.interval_ns);
        }
    }
}
