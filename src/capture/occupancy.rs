//! How much of a multiprocessor a shader can fill.

use std::fmt;

use super::{Capture, Range, Value};

/// Something that a multiprocessor (an SM, or AMD's compute unit) can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "json", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Resource {
    /// NVIDIA's registers.
    Registers,
    /// NVIDIA's shared memory.
    SharedMemory,
    /// NVIDIA's warp slots, which only whole workgroups fill.
    Warps,
    /// NVIDIA's workgroup slots.
    Blocks,
    /// AMD's vector registers.
    Vgpr,
    /// AMD's scalar registers.
    Sgpr,
    /// AMD's local data share.
    Lds,
    /// AMD's wavefront and workgroup slots, which the workgroup size decides.
    Workgroup,
}

impl Resource {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Resource::Registers => ("registers", "registers"),
            Resource::SharedMemory => ("shared_memory", "shared memory"),
            Resource::Warps => ("warps", "warp slots"),
            Resource::Blocks => ("blocks", "block slots"),
            Resource::Vgpr => ("vgpr", "VGPRs"),
            Resource::Sgpr => ("sgpr", "SGPRs"),
            Resource::Lds => ("lds", "LDS"),
            Resource::Workgroup => ("workgroup", "workgroup size"),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names().1)
    }
}

/// Theoretical occupancy: the warps (AMD's wavefronts) of a shader that fit on one multiprocessor.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
pub struct Occupancy {
    pub(crate) max_warps: std::num::NonZeroU32,
    pub(crate) warps_per_workgroup: std::num::NonZeroU32,
    /// The warps that each resource alone would allow.
    pub(crate) limits: Vec<(Resource, u32)>,
}

impl Occupancy {
    /// The warps that fit at once. 0 if not even one workgroup does.
    pub fn warps(&self) -> u32 {
        self.limits().map(|(_, warps)| warps).fold(self.max_warps(), u32::min)
    }

    /// The warps that the multiprocessor can hold.
    pub fn max_warps(&self) -> u32 {
        self.max_warps.get()
    }

    /// The workgroups (CUDA's blocks) that fit at once.
    pub fn workgroups(&self) -> u32 {
        self.warps() / self.warps_per_workgroup
    }

    /// [`warps`](Self::warps) as a percentage of [`max_warps`](Self::max_warps).
    pub fn percent(&self) -> f64 {
        100.0 * f64::from(self.warps()) / f64::from(self.max_warps())
    }

    /// The warps that each resource allows, at most [`max_warps`](Self::max_warps).
    pub fn limits(&self) -> impl Iterator<Item = (Resource, u32)> {
        self.limits.iter().copied()
    }

    /// The resources that hold the occupancy down: several on a tie, none at 100%.
    pub fn limited_by(&self) -> Vec<Resource> {
        let warps = self.warps();
        if warps == self.max_warps() {
            return Vec::new();
        }
        let tied: Vec<Resource> =
            self.limits().filter(|limit| limit.1 == warps).map(|limit| limit.0).collect();
        // AMD's other limits are capped by the workgroup's, so they tie without being a cause.
        if tied.contains(&Resource::Workgroup) { vec![Resource::Workgroup] } else { tied }
    }
}

/// As in `37.5%, limited by registers`.
impl fmt::Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", (self.percent() * 100.0).round() / 100.0)?;
        for (index, resource) in self.limited_by().iter().enumerate() {
            write!(f, "{}{resource}", if index == 0 { ", limited by " } else { " and " })?;
        }
        Ok(())
    }
}

impl Capture {
    /// Notes the theoretical occupancy of the shader that ran in the ranges with this name or
    /// path, so that reports show it beside the achieved one. Returns how many ranges matched.
    pub fn set_theoretical_occupancy(&mut self, range: &str, occupancy: &Occupancy) -> usize {
        let matching = self.ranges().filter(|it| it.name() == range || it.has_path(range));
        let indices: Vec<usize> = matching.map(|it| it.index()).collect();
        indices.iter().for_each(|&index| self.set_theoretical(index, occupancy));
        indices.len()
    }

    pub(crate) fn set_theoretical(&mut self, range: usize, occupancy: &Occupancy) {
        self.theoretical.resize(self.ranges.len(), None);
        self.theoretical[range] = Some(occupancy.clone());
    }
}

impl<'a> Range<'a> {
    /// What [`Capture::set_theoretical_occupancy`] noted for it.
    pub fn theoretical_occupancy(&self) -> Option<&'a Occupancy> {
        self.capture().theoretical.get(self.index())?.as_ref()
    }

    /// The measured share of the GPU's warp slots that were in use, in percent: the metric
    /// `occupancy`, or else a percentage of `sm__warps_active`.
    pub(crate) fn achieved_occupancy(&self) -> Option<Value> {
        let counts_warps = |source: &str| source.starts_with("sm__warps_active.avg.pct");
        let by_source = || self.values().find(|(it, _)| counts_warps(&it.source)).map(|it| it.1);
        self.value("occupancy").or_else(by_source)
    }
}

/// Occupancy as one input changes and the others stay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OccupancyCurve {
    /// The input, such as `Registers per thread`.
    pub input: &'static str,
    /// The shader's own amount.
    pub used: u32,
    /// Each amount, rising, with its occupancy in percent.
    pub points: Vec<(u32, f64)>,
}

/// A shader's occupancy, and what would change it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OccupancyStudy {
    /// The shader and its device.
    pub title: String,
    /// The occupancy as the shader stands.
    pub occupancy: Occupancy,
    /// One curve for each input.
    pub curves: Vec<OccupancyCurve>,
}
