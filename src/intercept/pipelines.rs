//! The program's pipelines and shader objects, and the modules that they are made of.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;
use rustc_hash::FxHashMap;

use super::names::{Key, key};
use super::statistics::Executable;
use crate::capture;
use crate::command_log::Digest;
use crate::sync::lock;

/// A device's modules past this are hashed, but give no names and cannot be saved.
const MOST_KEPT_BYTES: usize = 256 << 20;

/// It lasts as long as a pipeline that was made of it, and may be named at any time.
pub(super) struct Module {
    pub digest: Digest,
    pub words: Option<Arc<[u32]>>,
    pub name: Mutex<Option<Arc<str>>>,
    kept_bytes: Arc<AtomicUsize>,
}

#[derive(Clone)]
pub(super) struct Stage {
    pub module: Arc<Module>,
    pub stage: vk::ShaderStageFlags,
    pub entry_point: String,
    /// The id and the value of each specialization constant.
    pub constants: Vec<(u32, Vec<u8>)>,
}

/// A pipeline or a shader object.
pub(super) struct Pipeline {
    digest: Digest,
    /// As in `cs 0d3f8e65`.
    pub hash: Arc<str>,
    pub stages: Vec<Stage>,
    pub libraries: Vec<Arc<Pipeline>>,
    /// Those of its libraries too.
    pub executables: Vec<Executable>,
    pub name: Mutex<Option<Arc<str>>>,
    /// What it was last described as, and by which names.
    pub description: Mutex<Option<(Names, Arc<capture::Pipeline>)>>,
}

pub(super) type Names = Vec<Option<Arc<str>>>;

#[derive(Default)]
pub(super) struct Pipelines {
    pub modules: FxHashMap<Key, Arc<Module>>,
    pub all: FxHashMap<Key, Arc<Pipeline>>,
    pub kept_bytes: Arc<AtomicUsize>,
}

impl Module {
    /// `code` is SPIR-V, or else stands for some: an identifier, or a driver's binary.
    pub fn new(code: &[u8], is_spirv: bool, kept_bytes: &Arc<AtomicUsize>) -> Self {
        let (words, order) = (code.as_chunks::<4>().0, Ordering::Relaxed);
        let add = |kept| Some(kept + size_of_val(words)).filter(|&all| all <= MOST_KEPT_BYTES);
        let is_kept = is_spirv && kept_bytes.fetch_update(order, order, add).is_ok();
        Self {
            digest: Digest::of(code),
            words: is_kept.then(|| words.iter().map(|word| u32::from_ne_bytes(*word)).collect()),
            name: Mutex::default(),
            kept_bytes: kept_bytes.clone(),
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.kept_bytes.fetch_sub(self.words.as_deref().map_or(0, size_of_val), Ordering::Relaxed);
    }
}

impl Pipeline {
    /// `kind` is the hash's prefix.
    pub fn new(kind: &str, stages: Vec<Stage>, libraries: Vec<Arc<Pipeline>>) -> Self {
        let mut digest = Digest::default();
        for stage in &stages {
            digest.add(stage.module.digest.0);
            digest.write(stage.entry_point.as_bytes());
            for (id, value) in &stage.constants {
                digest.add((*id).into());
                digest.write(value);
            }
        }
        libraries.iter().for_each(|library| digest.add(library.digest.0));
        let hash = format!("{kind} {:08x}", digest.finish() as u32).into();
        Self {
            digest,
            hash,
            stages,
            libraries,
            executables: Vec::new(),
            name: Mutex::default(),
            description: Mutex::default(),
        }
    }
}

impl Pipelines {
    pub fn libraries(&self, handles: &[vk::Pipeline]) -> Vec<Arc<Pipeline>> {
        handles.iter().filter_map(|&library| self.all.get(&key(library)).cloned()).collect()
    }

    /// An empty name takes the last one back.
    pub fn set_name(&self, object: Key, name: &str) {
        let own = self.all.get(&object).map(|it| &it.name);
        let own = own.or_else(|| Some(&self.modules.get(&object)?.name));
        own.into_iter().for_each(|own| *lock(own) = (!name.is_empty()).then(|| name.into()));
    }
}

#[test]
fn modules_past_the_limit_are_hashed_until_others_make_room() {
    let kept_bytes = Arc::new(AtomicUsize::new(MOST_KEPT_BYTES - 12));
    let [first, second] = [b"a module"; 2].map(|code| Module::new(code, true, &kept_bytes));
    assert!(first.words.is_some() && second.words.is_none() && first.digest == second.digest);
    drop(first);
    assert!(Module::new(b"a module", true, &kept_bytes).words.is_some());
}
