//! The fields that both formats share, and how their numbers are spelled.

macro_rules! fields {
    ($($key:ident $column:literal,)*) => {
        /// Named as the parameter file's keys.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::upper_case_acronyms)]
        pub(super) enum Field { $($key,)* }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$key,)*];

            pub fn key(self) -> &'static str {
                match self { $(Field::$key => stringify!($key),)* }
            }

            pub fn column(self) -> &'static str {
                match self { $(Field::$key => $column,)* }
            }
        }
    };
}

fields! {
    ThreadID "Thread ID",
    CallIndex "Call Index",
    KernelName "Kernel Name",
    DeviceName "Device Name",
    ComputeUnits "Number of compute units",
    MaxWavesPerComputeUnit "Max. number of wavefronts per CU",
    MaxWorkGroupPerComputeUnit "Max. number of work-group per CU",
    MaxVGPRs "Max. number of VGPR",
    MaxSGPRs "Max. number of SGPR",
    MaxLDS "Max. amount of LDS",
    UsedVGPRs "Number of VGPR used",
    UsedSGPRs "Number of SGPR used",
    UsedLDS "Amount of LDS used",
    WavefrontSize "Size of wavefront",
    WorkGroupSize "Work-group size",
    WavesPerWorkGroup "Wavefronts per work-group",
    MaxWorkGroupSize "Max work-group size",
    MaxWavesPerWorkGroup "Max wavefronts per work-group",
    GlobalWorkSize "Global work size",
    MaxGlobalWorkSize "Maximum global work size",
    WavesLimitedByVGPR "Nbr VGPR-limited waves",
    WavesLimitedBySGPR "Nbr SGPR-limited waves",
    WavesLimitedByLDS "Nbr LDS-limited waves",
    WavesLimitedByWorkgroup "Nbr of WG-limited waves",
    Occupancy "Kernel occupancy",
    DeviceGfxIpVer "Graphics IP Version",
    SimdsPerCU "Number of SIMDs per CU",
}

impl Field {
    /// The field of this key or column name, whatever its case, spaces and punctuation.
    pub fn named(name: &str) -> Option<Field> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
        }
        let is = |spelling| letters(spelling).eq(letters(name));
        Self::ALL.iter().copied().find(|field| is(field.key()) || is(field.column()))
    }

    /// Whether some version of a format lacks it.
    pub fn is_optional(self) -> bool {
        matches!(self, Field::CallIndex | Field::DeviceGfxIpVer | Field::SimdsPerCU)
    }
}

/// A finite number with a decimal point or comma.
pub(super) fn decimal(text: &str) -> Option<f64> {
    let text = text.replace(',', ".").replace('\u{2212}', "-");
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A whole number, also as a spreadsheet or a locale writes it: `256.0`, `32,768`, `1.6E+07`.
pub(super) fn whole(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a whole number that is not negative";
    if let Ok(number) = text.parse() {
        return Ok(number);
    }
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let groups: Vec<&str> = text.split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups.iter().all(|group| is_digits(group))
        && groups[1..].iter().all(|group| group.len() == 3);
    if is_grouped {
        if groups.len() == 2 && (text.ends_with(".000") || text.ends_with(",000")) {
            return Err("that may be thousands or decimals; write it with digits only");
        }
        return groups.concat().parse().map_err(|_| EXPECTED);
    }
    let exact = |number: &f64| number.fract() == 0.0 && (0.0..9e15).contains(number);
    decimal(text).filter(exact).map(|number| number as u64).ok_or(EXPECTED)
}
