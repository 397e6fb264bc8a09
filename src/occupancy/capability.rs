//! The limits of NVIDIA's multiprocessors.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// A generation of NVIDIA's SM whose limits are known. Parses from `8.9` or `sm_89`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ComputeCapability {
    major: u32,
    minor: u32,
    pub(super) warps: u32,
    pub(super) blocks: u32,
    pub(super) shared_bytes: u32,
}

const fn sm(major: u32, minor: u32, warps: u32, blocks: u32, kib: u32) -> ComputeCapability {
    ComputeCapability { major, minor, warps, blocks, shared_bytes: kib * 1024 }
}

/// Prefixes of chip names; the first match counts.
const CHIPS: &[(&str, &str)] = &[
    ("GV100", "7.0"),
    ("GV11B", "7.2"),
    ("TU1", "7.5"),
    ("GA100", "8.0"),
    ("GA10B", "8.7"),
    ("GA10", "8.6"),
    ("AD10", "8.9"),
    ("GH100", "9.0"),
    ("GB100", "10.0"),
    ("GB102", "10.0"),
    ("GB110", "10.3"),
    ("GB10B", "11.0"),
    ("GB20B", "12.1"),
    ("GB20", "12.0"),
];

impl ComputeCapability {
    /// Every capability whose limits are known, oldest first.
    pub const ALL: &[ComputeCapability] = &[
        sm(7, 0, 64, 32, 96),
        sm(7, 2, 64, 32, 96),
        sm(7, 5, 32, 16, 64),
        sm(8, 0, 64, 32, 164),
        sm(8, 6, 48, 16, 100),
        sm(8, 7, 48, 16, 164),
        sm(8, 8, 48, 16, 100),
        sm(8, 9, 48, 24, 100),
        sm(9, 0, 64, 32, 228),
        sm(10, 0, 64, 32, 228),
        sm(10, 3, 64, 32, 228),
        sm(11, 0, 48, 24, 228),
        sm(12, 0, 48, 24, 100),
        sm(12, 1, 48, 24, 100),
    ];

    /// The capability of a chip such as `AD102`, as [`Device::chip`](crate::capture::Device::chip)
    /// names it.
    pub fn of_chip(chip: &str) -> Result<Self, Error> {
        let name = chip.trim().to_ascii_uppercase();
        let known = CHIPS.iter().find(|(prefix, _)| name.starts_with(prefix));
        known.ok_or_else(|| Error::UnknownCapability(chip.to_owned()))?.1.parse()
    }

    /// The shared memory that the driver takes from every block.
    pub(super) fn reserved_bytes(self) -> u32 {
        if self.major >= 8 { 1024 } else { 0 }
    }

    pub(super) fn shared_granule(self) -> u32 {
        if self.major >= 8 { 128 } else { 256 }
    }

    pub(super) fn listed() -> String {
        Self::ALL.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }
}

impl FromStr for ComputeCapability {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase().replace(',', ".");
        let name = name.strip_prefix("sm_").unwrap_or(&name);
        let known = Self::ALL.iter().find(|Self { major, minor, .. }| {
            name == format!("{major}.{minor}")
                || name == format!("{major}{minor}")
                || (*minor == 0 && name == major.to_string())
        });
        known.copied().ok_or_else(|| Error::UnknownCapability(text.to_owned()))
    }
}

impl fmt::Display for ComputeCapability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
