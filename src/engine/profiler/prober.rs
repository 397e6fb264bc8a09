//! What a profiler asks of the probes in a program's shaders.

use crate::capture::ShaderLines;

/// What the probes do in a frame.
#[derive(Clone, Copy)]
pub(crate) enum Probing {
    /// From zero.
    Counts,
    /// Counting is slow, so times have a frame of their own.
    Times,
}

/// Those of one device. Pipelines go by their hashes.
pub(crate) trait Prober: Send + Sync {
    fn can_probe(&self, hash: &str) -> bool;

    /// Clears all, and has them both count and time, for a run that cannot be repeated.
    #[cfg(feature = "intercept")]
    fn reset(&self);

    /// Turns on those of these pipelines alone.
    fn arm(&self, hashes: &[&str], probing: Probing);

    /// Samples as much of a pipeline as its time allows, by its counts. Says if that is a change.
    fn fit_sampling(&self, hash: &str, time_ns: f64) -> bool;

    fn read(&self, hash: &str) -> Vec<ShaderLines>;
}
