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

/// The errors that the Vulkan layer raises.
pub mod errors {
    pub use crate::error::constructors::*;
}
