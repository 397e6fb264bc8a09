//! What the program's objects are called, and what its render passes are like.

use std::borrow::Cow;
use std::hash::Hasher;
use std::sync::Arc;

use ash::vk::{self, Handle, ObjectType};

use super::hash::{Digest, HandleMap};

/// A pipeline or a shader object.
pub(super) struct Shader {
    pub digest: Digest,
    /// As in `cs 0d3f8e65`.
    pub identity: Arc<str>,
    /// That of its shader module, else its entry point, else its identity.
    pub name: Arc<str>,
}

/// One stage of a [`Shader`].
pub(super) struct Stage<'a> {
    pub module: vk::ShaderModule,
    /// Where there is no module.
    pub code: &'a [u8],
    pub entry_point: Cow<'a, str>,
    /// The id and the value of each specialization constant.
    pub constants: Vec<(u32, &'a [u8])>,
}

/// Handles of two types may be equal.
pub(super) type Key = (ObjectType, u64);

pub(super) fn key<H: Handle>(handle: H) -> Key {
    (H::TYPE, handle.as_raw())
}

#[derive(Default)]
pub(super) struct Names {
    given: HandleMap<Key, Arc<str>>,
    modules: HandleMap<vk::ShaderModule, Digest>,
    shaders: HandleMap<Key, Shader>,
    /// The number of views of each subpass.
    pub render_passes: HandleMap<vk::RenderPass, Arc<[u32]>>,
}

impl Names {
    /// An empty name takes the last one back.
    pub fn set(&mut self, object: Key, name: &str) {
        const KEPT: [ObjectType; 5] = [
            ObjectType::PIPELINE,
            ObjectType::SHADER_MODULE,
            ObjectType::SHADER_EXT,
            ObjectType::COMMAND_BUFFER,
            ObjectType::QUEUE,
        ];
        match KEPT.contains(&object.0) && !name.is_empty() {
            // wgpu names each command buffer again in every frame.
            true if self.given.get(&object).is_some_and(|given| **given == *name) => {}
            true => drop(self.given.insert(object, name.into())),
            false => drop(self.given.remove(&object)),
        }
    }

    pub fn given(&self, object: Key) -> Option<Arc<str>> {
        self.given.get(&object).cloned()
    }

    pub fn forget(&mut self, object: Key) {
        self.given.remove(&object);
        self.shaders.remove(&object);
        match object {
            (ObjectType::SHADER_MODULE, raw) => drop(self.modules.remove(&Handle::from_raw(raw))),
            (ObjectType::RENDER_PASS, raw) => {
                drop(self.render_passes.remove(&Handle::from_raw(raw)))
            }
            _ => {}
        }
    }

    pub fn add_module(&mut self, module: vk::ShaderModule, code: Digest) {
        self.modules.insert(module, code);
    }

    /// `kind` is the identity's prefix. `libraries` are pipelines that it is linked from.
    pub fn add_shader(
        &mut self,
        object: Key,
        kind: &str,
        stages: &[Stage<'_>],
        libraries: &[vk::Pipeline],
    ) {
        let mut digest = Digest::default();
        for stage in stages {
            digest.add(
                self.modules.get(&stage.module).copied().unwrap_or_else(|| digest_of(stage.code)).0,
            );
            digest.write(stage.entry_point.as_bytes());
            for (id, value) in &stage.constants {
                digest.add((*id).into());
                digest.write(value);
            }
        }
        let libraries = libraries.iter().filter_map(|&library| self.shaders.get(&key(library)));
        libraries.for_each(|library| digest.add(library.digest.0));
        let identity: Arc<str> = format!("{kind} {:08x}", digest.finish() as u32).into();
        // The last stage, such as the fragment shader, says most.
        let of_module = stages.iter().rev().find_map(|stage| self.given(key(stage.module)));
        let entry_point =
            stages.last().map(|stage| &*stage.entry_point).filter(|name| !is_generic(name));
        let name = of_module.or(entry_point.map(Into::into)).unwrap_or_else(|| identity.clone());
        self.shaders.insert(object, Shader { digest, identity, name });
    }

    /// The name and the identity of a pipeline or a shader object.
    pub fn shader(&self, object: Key) -> Option<(Arc<str>, Arc<str>)> {
        let shader = self.shaders.get(&object)?;
        Some((self.given(object).unwrap_or_else(|| shader.name.clone()), shader.identity.clone()))
    }
}

pub(super) fn digest_of(code: &[u8]) -> Digest {
    let mut digest = Digest::default();
    digest.write(code);
    digest
}

/// Whether an entry point is called what every other is, as `main` and `fs_main` are.
fn is_generic(entry_point: &str) -> bool {
    const WORDS: [&str; 11] =
        ["", "cs", "fs", "ps", "vs", "comp", "compute", "frag", "fragment", "vert", "vertex"];
    WORDS.contains(&entry_point.to_ascii_lowercase().replace("main", "").trim_matches('_'))
}
