//! Choosing the sampling interval, the gaps and the record buffer from a timing frame.
#![forbid(unsafe_code)]

use std::time::Duration;

const SHORTEST_INTERVAL_NS: u64 = 2048;
/// Decoding and summing take time in proportion to the decoded size, so a frame's is limited.
const DECODED_FRAME_BYTES: u64 = 48 << 20;
const SAMPLES_IN_A_FRAME: std::ops::RangeInclusive<u64> = 128..=4096;
/// With fewer samples than this for each range, the gaps would make the frame a third longer.
const SAMPLES_FOR_A_RANGE: u64 = 8;
/// Narrow counters write records whatever the interval, to keep from wrapping: with `triage` on
/// GH100, a sample's worth in every 60 us.
const WRAP_INTERVAL_NS: u64 = 50_000;
/// If holding the wait for a frame takes a longer interval than this, the sampler starts late.
const LONGEST_EARLY_INTERVAL_NS: u64 = 8192;
/// For the worker to wake up and start the sampler, which takes 0.5 ms.
const LEAD_IN_NS: u64 = 3_000_000;
/// The least record buffer, apart from the samples that gaps add.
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
    /// 1, and doubled each time that samples are lost.
    pub caution: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pacing {
    pub interval_ns: u64,
    pub buffer_bytes: u64,
}

impl Workload {
    /// The interval at which the record buffer holds the wait for a frame as well as the frame;
    /// twice over, since frames vary. `None` if that is too long.
    fn early_interval_ns(&self) -> Option<u64> {
        let wall_ns = 2
            * (self.latency_ns
                + self.period_ns.min(self.latency_ns)
                + SLACK_NS
                + self.ranges * BARRIERS_NS);
        let interval_ns = self.caution * wall_ns / (BUFFER_BYTES / self.sample_bytes).max(1);
        (interval_ns <= LONGEST_EARLY_INTERVAL_NS).then_some(interval_ns)
    }

    /// Decoding is slower than sampling, so the record buffer must hold the whole frame.
    pub fn pacing(&self) -> Pacing {
        let samples =
            (DECODED_FRAME_BYTES / self.decoded_bytes).max(SAMPLES_FOR_A_RANGE * self.ranges);
        let samples = samples.clamp(*SAMPLES_IN_A_FRAME.start(), *SAMPLES_IN_A_FRAME.end());
        let shortest_ns =
            self.early_interval_ns().unwrap_or(LONGEST_EARLY_INTERVAL_NS).max(SHORTEST_INTERVAL_NS);
        let interval_ns =
            (self.caution * self.frame_ns / samples).max(shortest_ns).next_power_of_two();

        let gaps_ns = 2 * self.ranges * (interval_ns * 3 / 2 + BARRIERS_NS);
        let sampled_ns = self.caution * (self.frame_ns * 5 / 4 + gaps_ns + LEAD_IN_NS + SLACK_NS);
        let frame_bytes =
            (sampled_ns / interval_ns + sampled_ns / WRAP_INTERVAL_NS) * self.sample_bytes;
        // Each gap adds up to two samples. Rounding up lets a session serve similar frames.
        let least_bytes = BUFFER_BYTES + 4 * self.ranges * self.sample_bytes;
        let buffer_bytes = frame_bytes.max(least_bytes).next_multiple_of(16 << 20);
        Pacing { interval_ns, buffer_bytes: buffer_bytes.min(LARGEST_BUFFER_BYTES) }
    }

    /// How many timestamps keep the GPU idle while the sampler starts late; 0 if it starts early.
    pub fn lead_in_timestamps(&self) -> u32 {
        let lead_in_ns =
            if self.early_interval_ns().is_some() { 0 } else { self.caution.pow(2) * LEAD_IN_NS };
        lead_in_ns.div_ceil(self.timestamp_ns.max(32)) as u32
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

    /// How long the sampler can run before the frame must begin; `None` if it starts late, when
    /// the GPU reaches the frame.
    pub fn patience(&self, pacing: Pacing) -> Option<Duration> {
        let holds_ns = pacing.buffer_bytes / self.sample_bytes * pacing.interval_ns;
        let gaps_ns = 2 * self.ranges * (2 * pacing.interval_ns + BARRIERS_NS);
        let patience_ns =
            holds_ns.saturating_sub(2 * self.latency_ns + SLACK_NS + gaps_ns).max(SLACK_NS / 2);
        self.early_interval_ns().map(|_| Duration::from_nanos(patience_ns))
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
            caution: 1,
        };
        let (short, long) = (workload(16_000_000), workload(160_000_000));
        assert!(long.pacing().interval_ns >= 4 * short.pacing().interval_ns);
        assert!(short.patience(short.pacing()).is_none() && short.lead_in_timestamps() > 0);
        for workload in [short, long] {
            let pacing = workload.pacing();
            assert!(pacing.buffer_bytes <= 128 << 20);
            assert!(u64::from(workload.gap_timestamps(pacing)) * 650 > pacing.interval_ns);
        }
    }
}
