//! Occupancy on AMD's GPUs, up to GFX9.

use std::num::NonZeroU32;

use super::Dispatch;
use crate::occupancy::{Error, Occupancy, OccupancyStudy, Resource, curve, steps};

#[derive(Clone, Copy, PartialEq)]
enum Generation {
    /// Before GCN.
    TeraScale,
    /// GFX6 and GFX7.
    EarlyGcn,
    /// GFX8 and GFX9.
    LateGcn,
}

const EARLY_GCN: &[&str] = &[
    "tahiti",
    "pitcairn",
    "capeverde",
    "oland",
    "hainan",
    "bonaire",
    "hawaii",
    "kalindi",
    "spectre",
    "spooky",
    "mullins",
];
const LATE_GCN: &[&str] =
    &["iceland", "tonga", "carrizo", "fiji", "stoney", "ellesmere", "baffin", "vegam"];

/// The inputs that a kernel's author can change.
#[derive(Clone, Copy)]
struct Usage {
    threads: u32,
    vgprs: u32,
    sgprs: u32,
    lds: u32,
}

/// The graphics IP version that a device's name stands for, as far as the formulas differ.
fn version_by_name(device: &str) -> Option<u32> {
    let name = device.to_ascii_lowercase().replace(' ', "");
    if let Some(target) = name.strip_prefix("gfx") {
        // The last two characters are the minor version and the stepping, as in gfx90c.
        let length = target.bytes().take_while(u8::is_ascii_alphanumeric).count();
        return target[..length.checked_sub(2)?].parse().ok();
    }
    let mut names = [(7, EARLY_GCN), (8, LATE_GCN)].into_iter();
    names.find(|(_, names)| names.contains(&name.as_str())).map(|(version, _)| version)
}

impl Dispatch {
    /// The limits and the occupancy, computed anew from the device's sizes and the kernel's usage.
    ///
    /// Fails for GFX10 and later, for a dispatch that was recorded without its sizes, and where the
    /// answer depends on a generation that the file does not reveal.
    pub fn occupancy(&self) -> Result<Occupancy, Error> {
        Ok(self.fit(self.generation()?, self.usage()))
    }

    /// Whether the recomputed occupancy equals the recorded one, to 0.05 percentage points.
    pub fn agrees(&self) -> bool {
        let both = self.recorded_percent.zip(self.occupancy().ok());
        both.is_some_and(|(recorded, computed)| (recorded - computed.percent()).abs() < 0.0501)
    }

    /// Its occupancy, and the occupancy against each resource.
    pub fn study(&self) -> Result<OccupancyStudy, Error> {
        let (generation, used) = (self.generation()?, self.usage());
        let fit = |usage| self.fit(generation, usage);
        let sizes = steps(self.wave_size, self.max_workgroup_size, self.wave_size);
        let mut curves = vec![
            curve("Workgroup size", used.threads, sizes, |threads| fit(Usage { threads, ..used })),
            curve("VGPRs", used.vgprs, steps(0, self.max_vgprs, 1), |vgprs| {
                fit(Usage { vgprs, ..used })
            }),
            curve("LDS (bytes)", used.lds, steps(0, self.max_lds_bytes, 128), |lds| {
                fit(Usage { lds, ..used })
            }),
        ];
        if generation != Generation::TeraScale {
            // Older files give the whole register file here; a wavefront can address 104.
            let amounts = 0..=self.max_sgprs.min(104);
            let sgprs = curve("SGPRs", used.sgprs, amounts, |sgprs| fit(Usage { sgprs, ..used }));
            curves.insert(2, sgprs);
        }
        let title = format!("{} on {}", self.kernel, self.device);
        Ok(OccupancyStudy { title, occupancy: fit(used), curves })
    }

    fn usage(&self) -> Usage {
        let Self { workgroup_size: threads, vgprs, sgprs, lds_bytes: lds, .. } = *self;
        Usage { threads, vgprs, sgprs, lds }
    }

    fn generation(&self) -> Result<Generation, Error> {
        let refuse = |why: String| Err(Error::NotComputable(why));
        if [self.workgroup_size, self.wave_size, self.max_waves, self.max_workgroup_size]
            .contains(&0)
        {
            return refuse("the profiler's calculation failed, and it recorded no sizes".into());
        }
        let fit = |generation| self.fit(generation, self.usage());
        match self.gfx_version.or_else(|| version_by_name(&self.device)) {
            Some(6 | 7) => Ok(Generation::EarlyGcn),
            Some(8 | 9) => Ok(Generation::LateGcn),
            Some(version) => refuse(format!("the formulas cover GFX9 and older, not GFX{version}")),
            None if self.max_sgprs == 0 => Ok(Generation::TeraScale),
            // These files give the size of the scalar register file itself.
            None if self.max_sgprs == 512 => Ok(Generation::EarlyGcn),
            None if self.max_sgprs == 800 => Ok(Generation::LateGcn),
            None if fit(Generation::EarlyGcn) == fit(Generation::LateGcn) => {
                Ok(Generation::LateGcn)
            }
            None => refuse(format!(
                "the generation of {:?} is not known; add its graphics IP version to the file",
                self.device
            )),
        }
    }

    fn fit(&self, generation: Generation, usage: Usage) -> Occupancy {
        // Wide enough for any product of the file's numbers.
        let wide = u128::from;
        let waves = usage.threads.div_ceil(self.wave_size);
        let groups = match (generation, waves) {
            (Generation::TeraScale, _) => 8,
            (_, 1) => 40,
            _ => 16,
        };
        let largest_group = self.max_workgroup_size.div_ceil(self.wave_size);
        let max_waves = self.max_waves.min(largest_group.saturating_mul(groups));
        let slots = max_waves.min(waves.saturating_mul(groups));
        let limit = |allowed: u128| allowed.min(wide(slots)) as u32 / waves * waves;

        let vgprs = wide(usage.vgprs.max(1));
        let mut limits = if generation == Generation::TeraScale {
            vec![(Resource::Vgpr, limit(wide(self.max_vgprs) / vgprs))]
        } else {
            let (file, granule) =
                if generation == Generation::EarlyGcn { (512, 8) } else { (800, 16) };
            // Two more scalar registers hold the condition code.
            let sgprs = (wide(usage.sgprs) + 2).next_multiple_of(granule);
            let per_simd = wide(self.max_vgprs) / vgprs.next_multiple_of(4);
            vec![
                (Resource::Vgpr, limit(wide(self.simds) * per_simd)),
                (Resource::Sgpr, limit(wide(self.simds) * (file / sgprs))),
            ]
        };
        let groups_in_lds = self.max_lds_bytes / usage.lds.max(1);
        limits.push((Resource::Lds, limit(wide(waves) * wide(groups_in_lds))));
        limits.push((Resource::Workgroup, limit(wide(slots))));
        Occupancy {
            max_warps: NonZeroU32::new(max_waves).expect("the sizes were checked"),
            warps_per_workgroup: NonZeroU32::new(waves).expect("the sizes were checked"),
            limits,
        }
    }
}
