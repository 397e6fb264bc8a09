//! What probes have counted for each line of a shader.

use std::collections::BTreeMap;

use super::Capture;

/// The measured lines of one shader.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct ShaderLines {
    /// The [hash](super::Pipeline::hash) of its pipeline.
    pub pipeline: String,
    /// Its [stage](super::Shader::stage).
    pub stage: String,
    /// Why it has no lines, if it could not be probed.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub refusal: Option<String>,
    /// Above 1, as few as one in so many workgroups or subgroups were counted, and scaled up.
    pub stride: u32,
    /// Whether its probes had subgroup operations. Without them, lanes and accesses are not measured.
    pub has_subgroups: bool,
    /// The lanes of a subgroup.
    pub lanes: u32,
    /// Those that its module names.
    pub files: Vec<SourceFile>,
    /// Those that ran, in the order of the source.
    pub lines: Vec<Line>,
}

/// A file that a shader was compiled from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct SourceFile {
    /// As the compiler was given it.
    pub name: String,
    /// Each line by its number, if the module has the text and any of it ran.
    pub text: BTreeMap<u32, String>,
}

/// A line of a shader. In a module with no lines: a function or a loop, and the memory accessed.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Line {
    /// An index into its shader's [`files`](ShaderLines::files).
    pub file: Option<usize>,
    /// From 1.
    pub line: Option<u32>,
    /// Its function, and if it has no line, its loop and what it accesses or times.
    pub place: String,
    /// The buffers and arrays that it accesses.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Vec::is_empty"))]
    pub memory: Vec<String>,
    /// How often a thread ran it, in one frame.
    pub invocations: u64,
    /// How often a subgroup did.
    pub runs: u64,
    /// What it did in all.
    #[cfg_attr(feature = "json", serde(flatten))]
    pub counts: Counts,
    /// For a loop, a call or a barrier, its share of the shader's time, with all that is in it.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub time_percent: Option<f64>,
}

impl Line {
    /// How many lanes of a subgroup ran it, on average.
    pub(crate) fn active_lanes(&self) -> f64 {
        self.invocations as f64 / (self.runs as f64).max(1.0)
    }
}

macro_rules! counts {
    ($(#[$doc:meta] $name:ident,)+) => {
        /// What a [`Line`] did. Operations are those of the module, for each thread and component.
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
        #[non_exhaustive]
        pub struct Counts {
            $(#[$doc] #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_zero"))] pub $name: u64,)+
        }

        impl Counts {
            /// Each with its name.
            pub fn all(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name)),+].into_iter()
            }

            #[cfg(feature = "lines")]
            pub(crate) fn add(&mut self, other: &Counts, times: u64) {
                $(self.$name = self.$name.saturating_add(other.$name.saturating_mul(times));)+
            }
        }
    };
}

counts! {
    /// The 32-byte sectors of buffers that each subgroup's accesses touched.
    sectors,
    /// The fewest that would hold the bytes that were used.
    fewest_sectors,
    /// The turns that accesses of shared memory took, with 32 banks of 4 bytes.
    bank_cycles,
    /// Those that they would take with no conflict.
    fewest_bank_cycles,
    /// Atomic operations.
    atomics,
    /// The distinct addresses among each subgroup's.
    atomic_addresses,
    /// Traffic of private arrays that have a computed index.
    local_bytes,
    /// Samples, fetches and loads of images.
    texture_reads,
    /// Operations on floats of up to 32 bits.
    float_ops,
    /// Operations on integers.
    integer_ops,
    /// Operations on doubles.
    double_ops,
    /// Float divisions, roots, powers and trigonometry.
    special_ops,
    /// Integer divisions and remainders by a number that is no constant.
    divisions,
    /// Workgroup barriers.
    barriers,
    /// Rays that were traced or queried.
    rays,
}

#[cfg(feature = "json")]
fn is_zero(count: &u64) -> bool {
    *count == 0
}

#[cfg(feature = "lines")]
impl Counts {
    pub(crate) fn operations(&self) -> u64 {
        let all =
            [self.float_ops, self.integer_ops, self.double_ops, self.special_ops, self.divisions];
        all.into_iter().fold(0, u64::saturating_add)
    }
}

impl ShaderLines {
    /// The name of a line's file.
    pub(crate) fn file_of(&self, line: &Line) -> Option<&str> {
        Some(&self.files.get(line.file?)?.name)
    }

    /// A line's text, if the module has it.
    pub fn text_of(&self, line: &Line) -> Option<&str> {
        Some(self.files.get(line.file?)?.text.get(&line.line?)?)
    }
}

impl Capture {
    /// The shaders whose lines were measured, those of the costliest pipeline first.
    pub fn lines(&self) -> &[ShaderLines] {
        &self.lines
    }
}
