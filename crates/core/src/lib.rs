//! Re-exports of [`nvperf`], for programs that name this package. Depend on `nvperf` instead.

pub use nvperf::vulkan::Pass;
pub use nvperf::*;
