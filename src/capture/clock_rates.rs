//! How fast the GPU ran while it was measured.

use super::median::quantile;

/// A clock that is this much under the highest has moved. A loaded GPU gives way by less.
pub(crate) const STEADY_CLOCK: f64 = 0.9;

/// How fast the GPU ran while it was measured.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct ClockRates {
    /// Whether the profiler brought the clock up with work of its own.
    pub warmed: bool,
    /// The speed that the GPU had before that, as a share of its speed after it.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub own_speed: Option<f64>,
    /// Each sampled frame, where the sampler had a counter for the clock.
    pub frames: Vec<FrameClocks>,
}

/// The mean clocks during one frame's ranges.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FrameClocks {
    /// The frame's [number](super::FrameTimes::number).
    pub frame: u64,
    /// The clock of the SMs, which run the shaders.
    pub sm_mhz: f64,
    /// That of the GPU's memory.
    pub memory_mhz: Option<f64>,
}

impl ClockRates {
    /// The median of the frames' SM clocks.
    pub fn sm_mhz(&self) -> Option<f64> {
        self.median(|it| Some(it.sm_mhz))
    }

    /// The median of their memory clocks.
    pub fn memory_mhz(&self) -> Option<f64> {
        self.median(|it| it.memory_mhz)
    }

    fn median(&self, of: fn(&FrameClocks) -> Option<f64>) -> Option<f64> {
        let mut clocks = Vec::from_iter(self.frames.iter().filter_map(of));
        clocks.sort_by(f64::total_cmp);
        quantile(&clocks, 0.5)
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.warmed &= other.warmed;
        self.own_speed = self.own_speed.or(other.own_speed);
        self.frames.extend_from_slice(&other.frames);
    }
}
