//! The program's pipelines and shader objects: what they are made of, and what to call them.

use std::borrow::Cow;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::names::{Key, Names, key};
use crate::command_log::Digest;

/// A pipeline or a shader object.
pub(super) struct Pipeline {
    digest: Digest,
    /// As in `cs 0d3f8e65`.
    pub identity: Arc<str>,
    /// That of its shader module, else its entry point, else its identity.
    pub name: Arc<str>,
}

/// One stage of a [`Pipeline`].
pub(super) struct Stage<'a> {
    pub module: vk::ShaderModule,
    /// Where there is no module.
    pub code: &'a [u8],
    pub entry_point: Cow<'a, str>,
    /// The id and the value of each specialization constant.
    pub constants: Vec<(u32, &'a [u8])>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    pub modules: FxHashMap<Key, Digest>,
    pub all: FxHashMap<Key, Pipeline>,
}

impl Pipelines {
    /// `kind` is the identity's prefix. `libraries` are pipelines that it is linked from.
    pub fn describe(
        &self,
        names: &Names,
        kind: &str,
        stages: &[Stage<'_>],
        libraries: &[vk::Pipeline],
    ) -> Pipeline {
        let mut digest = Digest::default();
        for stage in stages {
            let known = self.modules.get(&key(stage.module)).copied();
            digest.add(known.unwrap_or_else(|| Digest::of(stage.code)).0);
            digest.write(stage.entry_point.as_bytes());
            for (id, value) in &stage.constants {
                digest.add((*id).into());
                digest.write(value);
            }
        }
        let libraries = libraries.iter().filter_map(|&library| self.all.get(&key(library)));
        libraries.for_each(|library| digest.add(library.digest.0));
        let identity: Arc<str> = format!("{kind} {:08x}", digest.finish() as u32).into();
        // The last stage, such as the fragment shader, says most.
        let of_module = stages.iter().rev().find_map(|stage| names.get(key(stage.module)).cloned());
        let entry_point =
            stages.last().map(|stage| &*stage.entry_point).filter(|name| !is_generic(name));
        let name = of_module.or(entry_point.map(Into::into)).unwrap_or_else(|| identity.clone());
        Pipeline { digest, identity, name }
    }
}

/// Whether an entry point is called what every other is, as `main` and `fs_main` are.
fn is_generic(entry_point: &str) -> bool {
    const WORDS: [&str; 11] =
        ["", "cs", "fs", "ps", "vs", "comp", "compute", "frag", "fragment", "vert", "vertex"];
    WORDS.contains(&entry_point.to_ascii_lowercase().replace("main", "").trim_matches('_'))
}
