//! The limits of NVIDIA's multiprocessors.

use std::fmt;
use std::str::FromStr;

use super::Error;
use crate::sdk::chips::{Capability, Meaning, capability_of, is_before_turing, parse_capability};
use crate::text::List;
use crate::text::printable::quoted;

/// A generation of NVIDIA's SM whose limits are known. Parses from `8.9`, or as nvcc writes it:
/// `sm_89`, `sm_90a`, `compute_120`.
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
    /// names it, or of a card such as `RTX 4090`.
    pub fn of_chip(chip: &str) -> Result<Self, Error> {
        let unknown = || Error::UnknownCapability(chip.to_owned());
        let Meaning::Chips(chips) = Meaning::of(chip) else { return Err(unknown()) };
        let first = capability_of(&chips[0]);
        let shared = first.filter(|_| chips.iter().all(|chip| capability_of(chip) == first));
        shared.and_then(Self::numbered).ok_or_else(unknown)
    }

    fn numbered(number: Capability) -> Option<Self> {
        Self::ALL.iter().find(|it| (it.major, it.minor) == number).copied()
    }

    /// The shared memory that an SM gives Vulkan's workgroups together, where it is measured to be
    /// less than CUDA's. The driver takes none of it.
    pub(super) fn vulkan_shared_bytes(self) -> Option<u32> {
        ((self.major, self.minor) == (9, 0)).then_some(48 * 1024)
    }

    /// The shared memory that the driver takes from every block.
    pub(super) fn reserved_bytes(self) -> u32 {
        if self.major >= 8 { 1024 } else { 0 }
    }

    pub(super) fn shared_granule(self) -> u32 {
        if self.major >= 8 { 128 } else { 256 }
    }
}

/// Why a name gives no capability.
pub(super) fn explain(name: &str) -> String {
    let is_chip = ComputeCapability::of_chip(name).is_ok();
    let (meaning, name) = (Meaning::of(name), quoted(name));
    let cause = match meaning {
        Meaning::Capability((major, minor)) => {
            format!("the limits of compute capability {major}.{minor} are not known")
        }
        Meaning::Chips(_) if is_chip => format!("{name} is a chip or a card"),
        Meaning::Chips(chips) => match &chips[..] {
            [chip] if is_before_turing(chip) => {
                format!("the limits of chips as old as {chip} are not known")
            }
            [chip] => format!("the compute capability and the limits of {chip} are not known"),
            chips => format!("{name} can be {}, which differ", List("", " or ", chips)),
        },
        Meaning::OtherMaker => format!("{name} is not an NVIDIA GPU"),
        Meaning::Unknown => {
            format!("{name} is not known as a compute capability, a chip or a card")
        }
    };
    format!(
        "{cause}; use one of the compute capabilities {}. `nvidia-smi --query-gpu=compute_cap \
         --format=csv` shows a card's",
        List("", ", ", ComputeCapability::ALL)
    )
}

impl FromStr for ComputeCapability {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = parse_capability(text).and_then(Self::numbered);
        known.ok_or_else(|| Error::UnknownCapability(text.to_owned()))
    }
}

impl fmt::Display for ComputeCapability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
