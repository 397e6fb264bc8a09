//! One kernel dispatch, from either format.

use super::Fault;
use super::field::{self, Field};
use crate::occupancy::Resource;

/// A kernel dispatch as AMD's profiler recorded it. [`occupancy`](Self::occupancy) recomputes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dispatch {
    /// The host thread that enqueued it.
    pub thread_id: u64,
    /// Its place among the API calls. Only parameter files have it.
    pub call_index: Option<u64>,
    /// The kernel's name.
    pub kernel: String,
    /// The device's name, such as `Tahiti` or `gfx900`.
    pub device: String,
    /// The graphics IP version, which older files lack.
    pub gfx_version: Option<u32>,
    /// Compute units on the device.
    pub compute_units: u32,
    /// SIMDs in a compute unit; 4 where the file does not say.
    pub simds: u32,
    /// Threads in a wavefront.
    pub wave_size: u32,
    /// The most wavefronts on a compute unit.
    pub max_waves: u32,
    /// The most workgroups on a compute unit.
    pub max_workgroups: u32,
    /// The most threads in a workgroup.
    pub max_workgroup_size: u32,
    /// The most vector registers.
    pub max_vgprs: u32,
    /// The most scalar registers; 0 before GCN.
    pub max_sgprs: u32,
    /// The local data share of a compute unit.
    pub max_lds_bytes: u32,
    /// The most threads in a dispatch.
    pub max_global_size: u64,
    /// Threads in a workgroup.
    pub workgroup_size: u32,
    /// Threads in the dispatch.
    pub global_size: u64,
    /// Vector registers that the kernel uses.
    pub vgprs: u32,
    /// Scalar registers that the kernel uses.
    pub sgprs: u32,
    /// Local data share that a workgroup uses.
    pub lds_bytes: u32,
    /// The wavefronts that each resource allows, as recorded.
    pub recorded_limits: Vec<(Resource, u32)>,
    /// The recorded occupancy. `None` where the profiler's own calculation failed.
    pub recorded_percent: Option<f64>,
}

/// The text of each field of a dispatch, with the line that it stands on.
pub(super) struct Record<'a> {
    cells: [Option<(usize, &'a str)>; Field::ALL.len()],
    /// What this format calls a field.
    name_of: fn(Field) -> &'static str,
}

impl<'a> Record<'a> {
    pub fn new(name_of: fn(Field) -> &'static str) -> Self {
        Self { cells: [None; Field::ALL.len()], name_of }
    }

    /// Returns what the field held before.
    pub fn set(&mut self, field: Field, line: usize, text: &'a str) -> Option<(usize, &'a str)> {
        self.cells[field as usize].replace((line, text))
    }

    fn fault(&self, field: Field, why: &str) -> Fault {
        let fault = match self.cells[field as usize] {
            None => Fault::of_file("is missing"),
            Some((line, "")) => Fault::on_line(line, "is empty"),
            Some((line, text)) => {
                let shown: String = text.chars().take(40).collect();
                Fault::on_line(line, format!("is {shown:?}: {why}"))
            }
        };
        fault.in_field((self.name_of)(field))
    }

    fn text(&self, field: Field) -> Result<&'a str, Fault> {
        self.cells[field as usize].map(|(_, text)| text).ok_or_else(|| self.fault(field, ""))
    }

    fn number<T: TryFrom<u64>>(&self, field: Field) -> Result<T, Fault> {
        let number = field::whole(self.text(field)?).map_err(|why| self.fault(field, why))?;
        T::try_from(number).map_err(|_| self.fault(field, "too large"))
    }

    fn optional<T: TryFrom<u64>>(&self, field: Field) -> Result<Option<T>, Fault> {
        let given = self.text(field).is_ok_and(|text| !text.is_empty());
        given.then(|| self.number(field)).transpose()
    }

    fn recorded_percent(&self) -> Result<Option<f64>, Fault> {
        let text = self.text(Field::Occupancy)?.trim_end_matches('%').trim_end();
        let percent = field::decimal(text).filter(|percent| *percent <= 100.0);
        let percent = percent
            .ok_or_else(|| self.fault(Field::Occupancy, "expected a percentage up to 100"))?;
        Ok((percent >= 0.0).then_some(percent))
    }

    pub fn dispatch(&self) -> Result<Dispatch, Fault> {
        let recorded_percent = self.recorded_percent()?;
        // The profiler zeroes the sizes of a dispatch whose calculation failed.
        let size = |field| match self.number(field)? {
            0 if recorded_percent.is_some() => Err(self.fault(field, "it must be at least 1")),
            size => Ok(size),
        };
        let gfx_version = self.optional(Field::DeviceGfxIpVer)?.filter(|version| *version != 0);
        if gfx_version.is_some_and(|version| version < 6) {
            return Err(self.fault(Field::DeviceGfxIpVer, "expected 6 or more, or 0 for unknown"));
        }
        // These two follow from other fields, but damage to them still means a damaged file.
        self.number::<u32>(Field::WavesPerWorkGroup)?;
        self.number::<u32>(Field::MaxWavesPerWorkGroup)?;
        Ok(Dispatch {
            thread_id: self.number(Field::ThreadID)?,
            call_index: self.optional(Field::CallIndex)?,
            kernel: self.text(Field::KernelName)?.replace("&nbsp;", " ").replace("&comma;", ","),
            device: self.text(Field::DeviceName)?.to_owned(),
            gfx_version,
            compute_units: self.number(Field::ComputeUnits)?,
            simds: self.optional(Field::SimdsPerCU)?.filter(|simds| *simds != 0).unwrap_or(4),
            wave_size: size(Field::WavefrontSize)?,
            max_waves: size(Field::MaxWavesPerComputeUnit)?,
            max_workgroups: self.number(Field::MaxWorkGroupPerComputeUnit)?,
            max_workgroup_size: size(Field::MaxWorkGroupSize)?,
            max_vgprs: size(Field::MaxVGPRs)?,
            max_sgprs: self.number(Field::MaxSGPRs)?,
            max_lds_bytes: size(Field::MaxLDS)?,
            max_global_size: self.number(Field::MaxGlobalWorkSize)?,
            workgroup_size: size(Field::WorkGroupSize)?,
            global_size: self.number(Field::GlobalWorkSize)?,
            vgprs: self.number(Field::UsedVGPRs)?,
            sgprs: self.number(Field::UsedSGPRs)?,
            lds_bytes: self.number(Field::UsedLDS)?,
            recorded_limits: vec![
                (Resource::Vgpr, self.number(Field::WavesLimitedByVGPR)?),
                (Resource::Sgpr, self.number(Field::WavesLimitedBySGPR)?),
                (Resource::Lds, self.number(Field::WavesLimitedByLDS)?),
                (Resource::Workgroup, self.number(Field::WavesLimitedByWorkgroup)?),
            ],
            recorded_percent,
        })
    }
}
