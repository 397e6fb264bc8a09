//! The raw C ABI, for tests and benchmarks. It is not part of the stable interface.
//!
//! `bindings.rs` is bindgen's output for `vendor/nvperf_abi.h`; `scripts/bindings` refreshes it.
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

mod calls;

#[allow(missing_docs, clippy::undocumented_unsafe_blocks)]
mod bindings {
    #[cfg(feature = "bindgen")]
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
    #[cfg(not(feature = "bindgen"))]
    include!("bindings.rs");
}

use std::ffi::c_void;

pub use bindings::*;
use calls::FUNCTIONS;

/// The parameter block of one C function. Each begins with its `structSize`.
pub trait Block {
    /// The function's name.
    const FUNCTION: &'static str;
    /// The function's place in an [`Api`].
    const INDEX: usize;
    /// The value for `structSize`.
    const SIZE: usize;
}

/// The functions that stand or fall together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Core,
    /// The crate needs none of these; [`Api::call`] reaches them.
    Uncalled,
    /// Only to tell Nsight Compute's metrics from misspelt ones.
    Cuda,
    Clocks,
    RawMetricsConfig,
    RawCounterConfig,
    Sampled,
    Native,
}

type Function = unsafe extern "C" fn(*mut c_void) -> NVPA_Status;

/// The functions of one loaded library.
pub struct Api([Option<Function>; FUNCTIONS.len()]);

impl Api {
    /// # Safety
    /// Symbols with these names must be NVIDIA's functions, and `library` must never be unloaded.
    pub(crate) unsafe fn resolve(library: &libloading::Library) -> Self {
        Self(std::array::from_fn(|index| {
            // SAFETY: every function of the ABI takes one pointer and returns a status.
            unsafe { library.get::<Function>(FUNCTIONS[index].0.as_bytes()) }.ok().map(|f| *f)
        }))
    }

    /// The first function of `part` that the library lacks.
    pub(crate) fn missing(&self, part: Part) -> Option<&'static str> {
        let mut functions = FUNCTIONS.iter().zip(&self.0);
        functions
            .find(|((_, of), found)| *of == part && found.is_none())
            .map(|((name, _), _)| *name)
    }

    /// Sets the block's `structSize` and calls its function. `None` if the library lacks it.
    ///
    /// # Safety
    /// The block must meet that function's requirements.
    #[inline]
    pub unsafe fn call<B: Block>(&self, block: &mut B) -> Option<NVPA_Status> {
        let function = self.0[B::INDEX]?;
        let block = std::ptr::from_mut(block);
        // SAFETY: `structSize` is the first field of every block; the caller vouches for the rest.
        unsafe {
            block.cast::<usize>().write(B::SIZE);
            Some(function(block.cast()))
        }
    }
}

#[cfg(all(test, feature = "bindgen"))]
#[test]
fn committed_bindings_are_fresh() {
    let fresh = include_str!(concat!(env!("OUT_DIR"), "/bindings.rs"));
    assert!(fresh.lines().eq(include_str!("bindings.rs").lines()), "run scripts/bindings");
}
