//! The Vulkan command that a range consists of.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// The one draw, dispatch, ray trace, copy or clear of an intercepted range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
pub struct Command {
    pub(crate) name: Cow<'static, str>,
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) size: Option<[u32; 3]>,
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub(crate) shader: Option<Arc<str>>,
}

impl Command {
    /// The Vulkan function, such as `vkCmdDispatch`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its grid of workgroups or rays; for a draw, its vertices or indices, its instances, and 1. For a
    /// copy from or to a buffer, its extent in texels, or else all its bytes or texels, 1 and 1.
    /// `None` if it has none, or the GPU reads it from a buffer.
    pub fn size(&self) -> Option<[u32; 3]> {
        self.size
    }

    /// A hash of its pipeline's code, entry points and specialization constants, as in
    /// `cs 0d3f8e65`. It is the same in every run.
    pub fn shader(&self) -> Option<&str> {
        self.shader.as_deref()
    }
}

/// As in `vkCmdDispatch 64 x 1 x 1, cs 0d3f8e65`.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.size.iter().try_for_each(|[x, y, z]| write!(f, " {x} x {y} x {z}"))?;
        self.shader.iter().try_for_each(|shader| write!(f, ", {shader}"))
    }
}
