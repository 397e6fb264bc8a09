//! From ticks to nanoseconds.

/// How a queue counts time.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// Vulkan's `timestampPeriod`.
    pub tick_ns: f64,
    /// Vulkan's `timestampValidBits`.
    pub valid_bits: u32,
    /// A timestamp is known to add its own time to the work around it, so that can be taken out.
    pub additive: bool,
    /// The least that one took in earlier frames.
    pub usual_timestamp_ns: Option<u64>,
}

impl Clock {
    /// An `f64` would lose the last 256 ns of NVIDIA's timestamps, which count from 1970.
    pub fn to_ns(self, ticks: u64) -> u64 {
        if self.tick_ns == 1.0 { ticks } else { (ticks as f64 * self.tick_ns) as u64 }
    }

    /// The time from one timestamp to another across a wrap; `None` if it ran backwards.
    pub(super) fn between(self, from: u64, to: u64) -> Option<u64> {
        let mask = u64::MAX >> (64 - self.valid_bits.clamp(1, 64));
        Some(to.wrapping_sub(from) & mask)
            .filter(|&ticks| ticks <= mask / 2)
            .map(|ticks| self.to_ns(ticks))
    }
}
