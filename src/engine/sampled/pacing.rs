//! Choosing the sampling interval, the gaps and the record buffer from what is known of the frames.
//!
//! The first frame picks a power of two from 2,048 ns up, for at most 4,096 samples of work in a
//! frame, and for eight in each range if that fits. Decoding is slower than sampling, so the
//! record buffer holds the whole frame: 96 MiB for most, 1 GiB at most. If the frame will wait
//! behind others, and uses one queue, the sampler starts when the GPU reaches it, during a 3 ms
//! idle lead-in. Lost samples or short gaps repeat a frame with new pacing, at most twice; what is
//! still wrong then is flagged. A frame in which the renderer paused is repeated as it was, twice
//! in a capture at most.
//!
//! The interval at least doubles if the hardware merges samples or reports back-pressure, and
//! grows to fit a record buffer that the driver limits.
//!
//! Turing and GA100 have no time trigger, so their samples are paced by the system clock, whose
//! speed varies. Gaps are then sized from the samples' measured length. `NVPERF_SYSTEM_CLOCK=1`
//! forces that trigger on any chip, to test it. Each frame also measures the step of the GPU's
//! clock. If that is 1 us or more it is added to the gaps and the error bounds, and durations
//! under 20 steps are estimated.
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
const BUFFER_BYTES: u64 = 96 << 20;
const LARGEST_BUFFER_BYTES: u64 = 1 << 30;
/// The most that an early start makes it grow to; past that the interval grows.
const EARLY_BUFFER_BYTES: u64 = 384 << 20;
/// For scheduling delays between the worker, the render thread and the GPU.
const SLACK_NS: u64 = 10_000_000;
/// A frame this many times as long as expected had a pause in it.
const STALL_FACTOR: u64 = 3;
/// What a gap takes at most, beyond its timestamps.
const WAITS_NS: u64 = 3000;
const MOST_CAUTION: u64 = 4;
const MOST_GAP_TIMESTAMPS: u64 = 1 << 21;

/// What is known about the frames to come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Workload {
    /// The GPU time of a frame.
    pub frame_ns: u64,
    /// The part of it that is in no range.
    pub idle_ns: u64,
    /// From `begin_frame` until the GPU has finished, with the frames in flight before it.
    pub latency_ns: u64,
    /// From one `begin_frame` to the next.
    pub period_ns: u64,
    pub ranges: u64,
    /// Their boundaries, which neighbours share.
    pub boundaries: u64,
    /// The ranges, each counted once for each of its views.
    pub views: u64,
    /// The shortest gap that cannot be made longer.
    pub fixed_gap_ns: Option<u64>,
    /// The sampler must run from before `begin_frame`: other queues do not wait for a lead-in.
    pub starts_early: bool,
    /// The frame cannot be taken again, and its ranges are a guess.
    pub is_single: bool,
    pub timestamp_ns: u64,
    /// What the GPU's clock moves by.
    pub step_ns: u64,
    /// The hardware could not keep up with a shorter one.
    pub least_interval_ns: u64,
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

/// A gap outlasts the interval even if its timestamps are a little quicker than was measured.
fn gap_ns(interval_ns: u64) -> u64 {
    interval_ns + interval_ns / 8 + 512
}

impl Workload {
    /// The wait for a frame and the frame itself; twice over, since frames vary.
    fn wall_ns(&self) -> u64 {
        let wait_ns = self.period_ns.min(self.latency_ns) + SLACK_NS;
        2 * self.caution * (self.latency_ns + wait_ns + self.ranges * WAITS_NS)
    }

    /// The interval at which a record buffer holds that.
    fn early_interval_ns(&self, buffer_bytes: u64) -> u64 {
        self.wall_ns() / (buffer_bytes / self.sample_bytes).max(1)
    }

    /// The longest that the gaps can outlast.
    fn longest_interval_ns(&self) -> u64 {
        let affordable_ns = self.affordable_gap_timestamps() * self.timestamp_ns * 3 / 4;
        let fixed_ns = self.fixed_gap_ns.map_or(u64::MAX, |gap_ns| gap_ns * 9 / 10);
        let power_of_two = |ns: u64| 1 << ns.min(fixed_ns).max(SHORTEST_INTERVAL_NS).ilog2();
        // With very many ranges, shared samples are better than lost ones.
        match power_of_two(affordable_ns) {
            exact_ns if self.buffer_bytes(exact_ns) < LARGEST_BUFFER_BYTES => exact_ns,
            _ => power_of_two(affordable_ns.max(4 * LONGEST_EARLY_INTERVAL_NS)),
        }
    }

    fn affordable_gap_timestamps(&self) -> u64 {
        MOST_GAP_TIMESTAMPS / (2 * self.room())
    }

    /// What the gaps add to a frame.
    fn gaps_ns(&self, interval_ns: u64) -> u64 {
        self.boundaries * (gap_ns(interval_ns) + WAITS_NS)
    }

    /// Decoding is slower than sampling, so the record buffer must hold the whole frame.
    fn buffer_bytes(&self, interval_ns: u64) -> u64 {
        let gaps_ns = self.gaps_ns(interval_ns);
        let busy_ns = self.frame_ns * 5 / 4;
        let frame_ns = self.caution * (busy_ns + gaps_ns + LEAD_IN_NS + SLACK_NS);
        let sampled_ns = if self.starts_early { frame_ns.max(self.wall_ns()) } else { frame_ns };
        let samples = sampled_ns / interval_ns.min(WRAP_INTERVAL_NS) + busy_ns / WRAP_INTERVAL_NS;
        (samples * self.sample_bytes).min(LARGEST_BUFFER_BYTES)
    }

    /// `largest_bytes` is the driver's limit on the record buffer.
    pub fn pacing(&self, largest_bytes: Option<u64>) -> Pacing {
        let largest_bytes = largest_bytes.unwrap_or(u64::MAX);
        let busy_ns = self.frame_ns.saturating_sub(self.idle_ns).max(1);
        let for_ranges =
            (SAMPLES_FOR_A_RANGE * self.ranges).saturating_mul(self.frame_ns / busy_ns);
        let samples = (DECODED_FRAME_BYTES / self.decoded_bytes).max(for_ranges);
        let samples = samples.clamp(*SAMPLES_IN_A_FRAME.start(), *SAMPLES_IN_A_FRAME.end());
        let mut shortest_ns = self
            .early_interval_ns(BUFFER_BYTES.min(largest_bytes))
            .clamp(SHORTEST_INTERVAL_NS, LONGEST_EARLY_INTERVAL_NS);
        if self.starts_early {
            shortest_ns = shortest_ns.max(self.early_interval_ns(EARLY_BUFFER_BYTES));
        }
        let longest_ns = self.longest_interval_ns();
        let interval_ns = (self.caution * self.frame_ns / samples).max(shortest_ns);
        let mut interval_ns =
            interval_ns.max(self.least_interval_ns).next_power_of_two().min(longest_ns);
        // Past the interval at which narrow counters wrap, a longer one saves nothing.
        while self.buffer_bytes(interval_ns) > largest_bytes
            && interval_ns < longest_ns.min(WRAP_INTERVAL_NS)
        {
            interval_ns *= 2;
        }
        // Rounding up lets a session serve similar frames.
        let buffer_bytes =
            self.buffer_bytes(interval_ns).max(BUFFER_BYTES).next_multiple_of(16 << 20);
        Pacing { interval_ns, buffer_bytes: buffer_bytes.min(largest_bytes) }
    }

    /// Whether a session with this pacing loses nothing.
    pub fn fits(&self, pacing: Pacing) -> bool {
        (self.least_interval_ns..=self.longest_interval_ns()).contains(&pacing.interval_ns)
            && pacing.buffer_bytes >= self.buffer_bytes(pacing.interval_ns)
    }

    fn can_start_early(&self, pacing: Pacing) -> bool {
        let needed_ns = self.early_interval_ns(pacing.buffer_bytes);
        self.starts_early || needed_ns <= pacing.interval_ns.min(LONGEST_EARLY_INTERVAL_NS)
    }

    /// How many timestamps keep the GPU idle while the sampler starts late; 0 if it starts early.
    pub fn lead_in_timestamps(&self, pacing: Pacing) -> u32 {
        let lead_in_ns =
            if self.can_start_early(pacing) { 0 } else { self.caution.pow(2) * LEAD_IN_NS };
        lead_in_ns.div_ceil(self.timestamp_ns.max(32)) as u32
    }

    /// Room for the ranges of the first frame, and for more in case they change.
    fn room(&self) -> u64 {
        self.views + self.views / 2 + 64
    }

    /// How many ranges a counter frame has queries for.
    pub fn max_ranges(&self, pacing: Pacing) -> u64 {
        let affordable = MOST_GAP_TIMESTAMPS / (2 * u64::from(self.gap_timestamps(pacing)));
        if self.is_single { affordable } else { self.room() }
    }

    /// How many timestamps keep the GPU idle for longer than an interval.
    pub fn gap_timestamps(&self, pacing: Pacing) -> u32 {
        let affordable = self.affordable_gap_timestamps();
        (gap_ns(pacing.interval_ns) + 2 * self.step_ns)
            .div_ceil(self.timestamp_ns.max(32))
            .min(affordable)
            .max(1) as u32
    }

    /// How long the sampler can run before the frame must begin; `None` if it starts late, when
    /// the GPU reaches the frame.
    pub fn patience(&self, pacing: Pacing) -> Option<Duration> {
        let record_ns =
            pacing.interval_ns * WRAP_INTERVAL_NS / (pacing.interval_ns + WRAP_INTERVAL_NS);
        let holds_ns = pacing.buffer_bytes / self.sample_bytes * record_ns;
        let gaps_ns = self.gaps_ns(pacing.interval_ns);
        let patience_ns =
            holds_ns.saturating_sub(2 * self.latency_ns + SLACK_NS + gaps_ns).max(SLACK_NS / 2);
        self.can_start_early(pacing).then(|| Duration::from_nanos(patience_ns))
    }

    pub fn is_stall(&self, frame_ns: u64) -> bool {
        frame_ns > STALL_FACTOR * self.frame_ns + SLACK_NS + self.ranges * 10 * WAITS_NS
    }

    /// Takes these times instead, if they show that the first frame had a pause in it.
    pub fn correct(&mut self, frame_ns: u64, latency_ns: u64) {
        let shorter = Self { frame_ns, latency_ns, ..*self };
        if shorter.is_stall(self.frame_ns) {
            *self =
                Self { idle_ns: self.idle_ns.saturating_sub(self.frame_ns - frame_ns), ..shorter };
        }
    }

    /// Allows for a frame whose samples were lost.
    pub fn grow(&mut self, frame_ns: u64, latency_ns: u64, has_other_queues: bool) {
        self.frame_ns = self.frame_ns.max(frame_ns);
        self.latency_ns = self.latency_ns.max(latency_ns);
        self.starts_early |= has_other_queues;
        self.caution = (2 * self.caution).min(MOST_CAUTION);
    }
}

impl Pacing {
    /// Holds `triage` for a frame of 50 ms.
    pub const AHEAD: Pacing = Pacing { interval_ns: 4096, buffer_bytes: 256 << 20 };

    /// Whether an open session is near enough to `wanted` to save the 150 ms of opening another.
    pub fn is_near(self, wanted: Pacing) -> bool {
        (wanted.interval_ns..=2 * wanted.interval_ns).contains(&self.interval_ns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_buffer_that_the_driver_limits_takes_a_longer_interval() {
        let workload = Workload {
            frame_ns: 4_000_000,
            latency_ns: 4_000_000,
            ranges: 50,
            boundaries: 100,
            views: 50,
            timestamp_ns: 650,
            sample_bytes: 13_056,
            decoded_bytes: 5000,
            caution: 1,
            ..Workload::default()
        };
        let (free, limited) = (workload.pacing(None), workload.pacing(Some(16 << 20)));
        assert!(limited.buffer_bytes == 16 << 20 && limited.interval_ns > free.interval_ns);
        assert!(
            workload.fits(limited) && !workload.fits(Pacing { buffer_bytes: 16 << 20, ..free })
        );
    }

    #[test]
    fn the_gaps_of_20_000_dispatches_outlast_the_interval() {
        let workload = Workload {
            frame_ns: 114_000_000,
            latency_ns: 140_000_000,
            ranges: 20_000,
            boundaries: 20_001,
            views: 20_000,
            timestamp_ns: 635,
            sample_bytes: 15_008,
            decoded_bytes: 131_000,
            caution: 1,
            ..Workload::default()
        };
        let pacing = workload.pacing(None);
        assert!(u64::from(workload.gap_timestamps(pacing)) * 635 > gap_ns(pacing.interval_ns));
        assert!(pacing.buffer_bytes < LARGEST_BUFFER_BYTES);
    }

    #[test]
    fn a_longer_frame_takes_a_longer_interval_and_no_more_memory() {
        let workload = |frame_ns| Workload {
            frame_ns,
            latency_ns: 4 * frame_ns,
            period_ns: frame_ns,
            ranges: 200,
            boundaries: 400,
            views: 200,
            timestamp_ns: 650,
            sample_bytes: 13_056,
            decoded_bytes: 109_000,
            caution: 1,
            ..Workload::default()
        };
        let (short, long) = (workload(16_000_000), workload(160_000_000));
        assert!(long.pacing(None).interval_ns >= 4 * short.pacing(None).interval_ns);
        assert!(short.lead_in_timestamps(short.pacing(None)) > 0);
        for workload in [short, long] {
            let pacing = workload.pacing(None);
            assert!(pacing.buffer_bytes <= 128 << 20);
            assert!(u64::from(workload.gap_timestamps(pacing)) * 650 > pacing.interval_ns);
        }
    }
}
