//! Constructors for variants of [`Error`]. They are not exhaustive, so `nvperf` cannot write them
//! out.

use super::{Error, VulkanResult};
use crate::Engine;
use crate::sdk::Refusal;

/// A Vulkan call returned `code`.
pub fn vulkan(call: &'static str, code: i32) -> Error {
    Error::Vulkan { call, result: VulkanResult(code) }
}

/// An engine cannot run, for one reason.
pub fn unsupported(engine: Engine, reason: Refusal) -> Error {
    Error::Unsupported { engine, reasons: vec![reason] }
}

/// A bounded wait ran out.
pub fn timeout(what: &'static str) -> Error {
    Error::Timeout { what }
}

/// A range of another frame was popped.
pub fn foreign_pop() -> Error {
    Error::PopWithoutPush { name: None }
}
