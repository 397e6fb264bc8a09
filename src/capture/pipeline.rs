//! The pipelines that intercepted ranges ran, and their shaders.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::{Capture, Occupancy, Range, RangeData};

/// How an unlabelled render pass's name begins, and what parts a name from its hint.
pub(crate) const RENDER_PASS: &str = "render pass ";
pub(crate) const HINT: &str = ": ";
const TITLE_CHARS: usize = 256;

/// A pipeline with those that it was linked from, or a shader object.
#[derive(Clone, Debug, Default, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Pipeline {
    /// Of its code, entry points and specialization constants, as in `cs 0d3f8e65`. It is the same
    /// in every run.
    pub hash: String,
    /// The best that it has: its own, a shader's, a source file, an entry point, or else its hash
    /// with some names from its code.
    pub name: String,
    /// The one that says most about it first: the fragment shader, or that which makes the rays.
    pub shaders: Vec<Shader>,
}

/// One stage of a [`Pipeline`]. What its module does not tell is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Shader {
    /// Of its module, in 16 hexadecimal digits.
    pub hash: String,
    /// Such as `compute`, `fragment` or `closest hit`.
    pub stage: String,
    /// The function that it runs.
    pub entry_point: String,
    /// The name that the program gave its module.
    pub name: Option<String>,
    /// The file that it was compiled from, as the compiler was given it.
    pub source_file: Option<String>,
    /// In threads.
    pub workgroup_size: Option<[u32; 3]>,
    /// Those that the pipeline sets.
    pub constants: Vec<Constant>,
    /// The names of its buffers, images and samplers, by set and binding.
    pub resources: Vec<String>,
    /// The names of a fragment shader's outputs.
    pub outputs: Vec<String>,
    /// What the driver tells of its compiled code. NVIDIA's has `Register Count`, `Local Memory
    /// Size`, `Shared Memory Size`, `Stack Size` and `Binary Size`.
    pub statistics: Vec<Statistic>,
    /// The theoretical occupancy of a compute shader on an NVIDIA GPU.
    pub occupancy: Option<Occupancy>,
    #[cfg_attr(feature = "json", serde(skip))]
    pub(crate) code: Code,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Constant {
    /// Its `constant_id`.
    pub id: u32,
    /// Its name in the module.
    pub name: Option<String>,
    /// As the source would write it.
    pub value: String,
}

impl Constant {
    /// Its name, or else its id.
    pub(crate) fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| format!("#{}", self.id))
    }
}

/// A number from the driver's compiler.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Statistic {
    /// As the driver gives it.
    pub name: String,
    /// It is finite.
    pub value: f64,
}

impl Eq for Statistic {}

/// It is no part of a capture's file, so it tells no two shaders apart.
#[derive(Clone, Default)]
pub(crate) struct Code {
    pub words: Option<Arc<[u32]>>,
    /// With an extension for its file.
    pub source: Option<(&'static str, String)>,
}

impl PartialEq for Code {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Code {}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Shader {
    /// One of its [`statistics`](Self::statistics), by name.
    pub fn statistic(&self, name: &str) -> Option<f64> {
        self.statistics.iter().find(|it| it.name == name).map(|it| it.value)
    }

    /// Its module as the program gave it. A capture's file does not hold it.
    pub fn spirv(&self) -> Option<&[u32]> {
        self.code.words.as_deref()
    }

    /// An extension for the language of the source that its module holds, and that source. A
    /// capture's file does not hold it.
    pub fn source(&self) -> Option<(&'static str, &str)> {
        self.code.source.as_ref().map(|(extension, text)| (*extension, text.as_str()))
    }
}

/// Many ranges share one, so looking that up must not take time for its size.
impl PartialEq for Pipeline {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (&self.hash, &self.name, &self.shaders) == (&other.hash, &other.name, &other.shaders)
    }
}

impl std::hash::Hash for Pipeline {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.hash, self.name_start()).hash(state);
    }
}

impl Pipeline {
    /// Enough of its name for a title.
    fn name_start(&self) -> &str {
        self.name.char_indices().nth(TITLE_CHARS).map_or(&self.name, |(end, _)| &self.name[..end])
    }

    /// Its name without its hash.
    pub(crate) fn hint(&self) -> Option<&str> {
        self.name.strip_prefix(&self.hash).map_or(Some(&self.name), |rest| rest.strip_prefix(HINT))
    }
}

/// As in `blur.comp (cs 0d3f8e65)`.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name_start())?;
        if self.name.starts_with(&self.hash) { Ok(()) } else { write!(f, " ({})", self.hash) }
    }
}

impl Capture {
    /// Each that a range ran, in order of appearance.
    pub fn pipelines(&self) -> Vec<&Pipeline> {
        let mut seen = HashSet::new();
        self.ranges().flat_map(|range| range.pipelines()).filter(|&it| seen.insert(it)).collect()
    }

    pub(super) fn has_pipelines(&self) -> bool {
        self.ranges.iter().any(|it| !it.pipelines.is_empty())
    }
}

impl<'a> Range<'a> {
    /// Those that it and the ranges in it ran, the one with the most draws or dispatches first.
    /// Only intercepted ranges have any.
    pub fn pipelines(&self) -> impl ExactSizeIterator<Item = &'a Pipeline> + Clone + use<'a> {
        self.data().pipelines.iter().map(|it| &**it)
    }

    /// For render passes that draw with several: each with its share of their time, from 0 to 1, the
    /// costliest first. Draws overlap, so these are estimates. Empty if they were not measured.
    pub fn pipeline_shares(&self) -> Vec<(&'a Pipeline, f64)> {
        let mut all = Vec::from_iter(self.pipelines().zip(self.data().pipeline_shares.clone()));
        all.sort_by(|one, other| other.1.total_cmp(&one.1));
        all
    }

    /// The share of its time that is the pipeline's with this hash, if that is known.
    pub(crate) fn share_of(&self, hash: &str) -> Option<f64> {
        let RangeData { pipelines, pipeline_shares, .. } = self.data();
        let own = pipelines.iter().zip(pipeline_shares).filter(|(it, _)| it.hash == hash);
        own.map(|(_, share)| *share).reduce(|sum, share| sum + share)
    }
}

impl RangeData {
    /// The hash of its first pipeline. Older captures have it for single commands.
    pub(crate) fn shader(&self) -> Option<&str> {
        self.pipelines.first().map(|it| &*it.hash).or_else(|| self.command.as_ref()?.shader())
    }

    /// The name of an unlabelled render pass, without what it draws with.
    pub(crate) fn render_pass(&self) -> Option<&str> {
        self.name.split(HINT).next().filter(|name| name.starts_with(RENDER_PASS))
    }
}
