//! What `nvperf` is built on and does not export. Any release may change it.
//!
//! These are free functions, because a method would be public on the types that `nvperf` exports.

pub use crate::engine::backend::{Backend, LeadIn, Mode, Purpose, Slot};
pub use crate::engine::timeline::events::{Event, Mark, NONE, STATISTICS};
pub use crate::engine::timeline::{Clock, Entries, FrameMarks, Page, Timeline};
pub use crate::engine::{Control, Pending, slot_of};
#[cfg(feature = "monitor")]
pub use crate::monitor::window::stop_or_log;
pub use crate::sync::lock;

/// The calls into NVIDIA's library that take Vulkan handles.
pub mod driver {
    pub use crate::sdk::driver::*;
    pub use crate::sdk::range_image::LABEL_LENGTH;
}

/// What running a benchmark sweep takes.
#[cfg(feature = "bench")]
pub mod sweeps {
    pub use crate::capture::sweep::assembly::*;
    pub use crate::files::shown;
    pub use crate::report::numbers::counted;
    pub use crate::report::summary::notes;

    /// Whether a request names any counter.
    pub fn wants_counters(request: &crate::Request) -> bool {
        request.wants_counters()
    }
}

/// Constructors for the variants of [`Error`](crate::Error), which are not exhaustive.
pub mod errors {
    use crate::sdk::Refusal;
    use crate::{Engine, Error, VulkanResult};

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
}
