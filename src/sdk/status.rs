//! The library's status codes.

use std::fmt;

use crate::{Error, sys};

/// A status that NVIDIA's library returned. Newer libraries may return others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "NVPA_Status")]
pub struct Status(pub(crate) u32);

const REPORT: &str = "Try the library from `nvperf setup`; if it fails too, report a bug";
const NEWER: &str = "Run `nvperf setup` for a newer library";
const NO_DRIVER: &str = "Check that the device is an NVIDIA GPU that runs NVIDIA's driver";
const OTHER_ENGINE: &str = "Use another engine; `nvperf doctor` says which work here";

const KNOWN: &[(u32, &str, &str)] = &[
    (sys::NVPA_STATUS_ERROR, "ERROR", "`nvperf doctor` checks the GPU, the driver and the library"),
    (sys::NVPA_STATUS_INTERNAL_ERROR, "INTERNAL_ERROR", REPORT),
    (sys::NVPA_STATUS_NOT_INITIALIZED, "NOT_INITIALIZED", REPORT),
    (sys::NVPA_STATUS_NOT_LOADED, "NOT_LOADED", NEWER),
    (sys::NVPA_STATUS_FUNCTION_NOT_FOUND, "FUNCTION_NOT_FOUND", NEWER),
    (sys::NVPA_STATUS_NOT_SUPPORTED, "NOT_SUPPORTED", OTHER_ENGINE),
    (sys::NVPA_STATUS_NOT_IMPLEMENTED, "NOT_IMPLEMENTED", NEWER),
    (sys::NVPA_STATUS_INVALID_ARGUMENT, "INVALID_ARGUMENT", REPORT),
    (sys::NVPA_STATUS_DRIVER_NOT_LOADED, "DRIVER_NOT_LOADED", NO_DRIVER),
    (sys::NVPA_STATUS_OUT_OF_MEMORY, "OUT_OF_MEMORY", "Ask for fewer metrics or ranges"),
    (sys::NVPA_STATUS_UNSUPPORTED_GPU, "UNSUPPORTED_GPU", OTHER_ENGINE),
    (
        sys::NVPA_STATUS_INSUFFICIENT_DRIVER_VERSION,
        "INSUFFICIENT_DRIVER_VERSION",
        "Update NVIDIA's driver, or set NVPERF_LIB to an older library",
    ),
    (sys::NVPA_STATUS_INVALID_CONTEXT_STATE, "INVALID_CONTEXT_STATE", REPORT),
    (sys::NVPA_STATUS_INVALID_OBJECT_STATE, "INVALID_OBJECT_STATE", REPORT),
    (sys::NVPA_STATUS_INSUFFICIENT_SPACE, "INSUFFICIENT_SPACE", "Ask for fewer metrics or ranges"),
    (
        sys::NVPA_STATUS_VIRTUALIZED_DEVICE_NOT_SUPPORTED,
        "VIRTUALIZED_DEVICE_NOT_SUPPORTED",
        "Ask the host's administrator to enable profiling for this virtual GPU",
    ),
];

impl Status {
    /// The number, as in NVIDIA's `NVPA_Status`.
    pub fn code(self) -> u32 {
        self.0
    }

    fn known(self) -> Option<&'static (u32, &'static str, &'static str)> {
        KNOWN.iter().find(|(code, ..)| *code == self.0)
    }

    /// Whether the library declined its input, rather than failed.
    pub(crate) fn is_refusal(self) -> bool {
        matches!(
            self.0,
            sys::NVPA_STATUS_ERROR
                | sys::NVPA_STATUS_INVALID_ARGUMENT
                | sys::NVPA_STATUS_NOT_SUPPORTED
                | sys::NVPA_STATUS_INVALID_CONTEXT_STATE
        )
    }

    pub(crate) fn remedy(self) -> &'static str {
        self.known().map_or(REPORT, |(.., remedy)| remedy)
    }

    #[cold]
    pub(crate) fn into_error(self, call: &'static str) -> Error {
        let takes_the_counters =
            call.contains("BeginSession") || call.ends_with("GetCounterAvailability");
        match self.0 {
            sys::NVPA_STATUS_INSUFFICIENT_PRIVILEGE | sys::NVPA_STATUS_PROFILING_NOT_ALLOWED => {
                Error::PermissionDenied { call }
            }
            sys::NVPA_STATUS_RESOURCE_UNAVAILABLE => Error::Busy { call },
            // What a second session in the same process gets.
            sys::NVPA_STATUS_INVALID_CONTEXT_STATE if takes_the_counters => Error::Busy { call },
            // The range profiler's answer when the queue has one.
            sys::NVPA_STATUS_INVALID_OBJECT_STATE if call.contains("BeginSession") => {
                Error::Busy { call }
            }
            _ => Error::Sdk { call, status: self },
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known() {
            Some((code, name, _)) => write!(f, "{name} ({code})"),
            None => write!(f, "status {}", self.0),
        }
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
