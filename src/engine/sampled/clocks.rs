//! The clocks of a capture's frames, as their samples show them.
#![forbid(unsafe_code)]

use std::ops::Range;

use crate::capture::{ClockRates, FrameClocks, STEADY_CLOCK};
use crate::timeline::{Spans, Timeline};

/// No GPU that has a sampler runs its shaders slower than this under load.
const LOWEST_FULL_MHZ: f64 = 500.0;

/// Each sample's span, and a clock in hertz.
pub(super) type Readings = [(Range<u64>, f64)];

/// Of the frames so far.
#[derive(Default)]
pub(in crate::engine) struct Clocks {
    frames: Vec<FrameClocks>,
    /// The SM and memory clocks: the highest, and the lowest of a frame that was trusted.
    highest: [f64; 2],
    lowest_trusted: [Option<f64>; 2],
    has_dropped: bool,
}

fn mean_mhz<'a>(readings: impl Iterator<Item = &'a (Range<u64>, f64)>) -> Option<f64> {
    let (cycles, ns) = readings.fold((0.0, 0.0), |(cycles, all_ns), (span, hertz)| {
        let ns = (span.end - span.start) as f64;
        (cycles + hertz * ns, all_ns + ns)
    });
    (cycles > 0.0).then(|| (cycles / ns / 1e6).round())
}

/// The means over the frame's ranges; `None` without the SM clock.
pub(super) fn of_frame(timeline: &Timeline, readings: [&Readings; 2]) -> Option<FrameClocks> {
    let ranges = Spans::from_iter(timeline.all_spans());
    let [sm_mhz, memory_mhz] =
        readings.map(|all| mean_mhz(all.iter().filter(|(span, _)| ranges.overlap(span, 0))));
    Some(FrameClocks { frame: timeline.number, sm_mhz: sm_mhz?, memory_mhz })
}

impl Clocks {
    /// Notes a frame's SM and memory clocks, and says whether one was under the highest so far.
    pub(super) fn add(&mut self, timeline: &Timeline, readings: [&Readings; 2]) -> bool {
        let Some(frame) = of_frame(timeline, readings) else { return false };
        self.frames.push(frame);
        // Its quarters show a clock that moved within it.
        for (highest, all) in self.highest.iter_mut().zip(readings) {
            let quarters = all.chunks(all.len().div_ceil(4).max(1));
            *highest = quarters.filter_map(|it| mean_mhz(it.iter())).fold(*highest, f64::max);
        }
        let own = [Some(frame.sm_mhz), frame.memory_mhz];
        self.has_dropped = self.is_low(own);
        for (lowest, own) in self.lowest_trusted.iter_mut().zip(own).filter(|_| !self.has_dropped) {
            *lowest = lowest.iter().copied().chain(own).reduce(f64::min);
        }
        self.has_dropped
    }

    fn is_low(&self, clocks: [Option<f64>; 2]) -> bool {
        std::iter::zip(clocks, self.highest)
            .any(|(own, top)| own.is_some_and(|it| it < STEADY_CLOCK * top))
    }

    /// Whether the last frame's clock had dropped, once.
    pub(super) fn take_drop(&mut self) -> bool {
        std::mem::take(&mut self.has_dropped)
    }

    /// Adds the frames. Says whether one that was trusted has turned out to be slow.
    pub fn describe(&self, rates: &mut ClockRates, is_warmed: bool) -> bool {
        let never_rose = self.lowest_trusted[0].is_some_and(|mhz| mhz < LOWEST_FULL_MHZ);
        let is_low = self.is_low(self.lowest_trusted) || is_warmed && never_rose;
        rates.frames = self.frames.clone();
        is_low
    }
}
