//! What the program calls its objects.

use std::sync::Arc;

use ash::vk::{Handle, ObjectType};
use rustc_hash::FxHashMap;

/// Handles of two types may be equal.
pub(super) type Key = (ObjectType, u64);

pub(super) fn key<H: Handle>(handle: H) -> Key {
    (H::TYPE, handle.as_raw())
}

/// The types whose names can become those of ranges, apart from pipelines and shaders.
pub(super) const KEPT: [ObjectType; 2] = [ObjectType::COMMAND_BUFFER, ObjectType::QUEUE];

#[derive(Default)]
pub(super) struct Names(FxHashMap<Key, Arc<str>>);

impl Names {
    /// An empty name takes the last one back.
    pub fn set(&mut self, object: Key, name: &str) {
        if name.is_empty() {
            self.0.remove(&object);
        } else if self.get(object).is_none_or(|given| **given != *name) {
            self.0.insert(object, name.into());
        }
    }

    pub fn get(&self, object: Key) -> Option<&Arc<str>> {
        self.0.get(&object)
    }
}
