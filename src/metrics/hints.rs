//! Where to put the raw counters that the library, left to itself, would give another pass.

use std::ffi::CStr;

use crate::sys::{
    NVPW_RAW_COUNTER_DOMAIN_GPU_SM_B as SM_B, NVPW_RAW_COUNTER_DOMAIN_GPU_SM_C as SM_C,
};

/// A raw counter, and its domain.
pub(super) type Hint = (&'static CStr, u32);

/// As in NVIDIA's own triage configurations for these chips.
const AMPERE_AND_ADA: &[Hint] = &[
    (c"0x429f51824686c32f", SM_B),
    (c"0x5405725d0bccb9f2", SM_B),
    (c"0xc83feae1569676cb", SM_B),
    (c"0xfd93b866902c2630", SM_B),
    (c"0x00e5e253feae6516", SM_C),
    (c"0x7e270ac90fa0e410", SM_C),
    (c"0x817da99c7eb73a7e", SM_C),
    (c"0x9ad8b1f11f309619", SM_C),
];

/// The hints for a chip's sampler.
pub(super) fn of(chip: &str) -> &'static [Hint] {
    let is_geforce = chip.starts_with("AD10") || chip.starts_with("GA10") && chip != "GA100";
    if is_geforce { AMPERE_AND_ADA } else { &[] }
}
