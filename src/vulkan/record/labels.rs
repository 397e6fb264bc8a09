//! The names that ranges get outside this crate.

use std::collections::HashMap;
use std::ffi::CStr;
use std::hash::{BuildHasherDefault, Hasher};

use ash::vk;
use nvperf_core::internal::driver::LABEL_LENGTH;

use crate::vulkan::gpu::Gpu;

/// FNV-1a: quick on short names, and the same in every frame.
struct Fnv(u64);

impl Default for Fnv {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x0100_0000_01b3);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Labels for NVIDIA's range profiler, which matches ranges between passes by name alone.
/// A hash of the path and occurrence tells repeats apart, and is safe for any name.
#[derive(Default)]
pub(super) struct NativeLabels {
    /// The id and label of each open range.
    open: Vec<(u32, u64)>,
    occurrences: HashMap<u64, u64, BuildHasherDefault<Fnv>>,
}

impl NativeLabels {
    pub fn push(&mut self, id: u32, name: &str) -> u64 {
        let mut hash = Fnv::default();
        hash.write_u64(self.open.last().map_or(0, |&(_, label)| label));
        hash.write(name.as_bytes());
        let occurrence = self.occurrences.entry(hash.finish()).or_default();
        *occurrence += 1;
        hash.write_u64(*occurrence << 8);
        self.open.push((id, hash.finish()));
        hash.finish()
    }

    pub fn pop(&mut self, id: u32) {
        self.open.pop_if(|(open, _)| *open == id);
    }

    pub fn clear(&mut self) {
        self.open.clear();
        self.occurrences.clear();
    }
}

pub(super) fn hexadecimal(label: u64, buffer: &mut [u8; LABEL_LENGTH + 1]) -> &CStr {
    for (nibble, digit) in buffer[..LABEL_LENGTH].iter_mut().rev().enumerate() {
        *digit = b"0123456789abcdef"[(label >> (4 * nibble)) as usize & 15];
    }
    CStr::from_bytes_until_nul(buffer).unwrap_or_default()
}

/// A debug label: as much of the name as fits, with NUL as a space.
fn debug_label<'a>(name: &str, buffer: &'a mut [u8; 256]) -> &'a CStr {
    for (slot, byte) in std::iter::zip(&mut *buffer, truncated(name, 255).bytes()) {
        *slot = if byte == 0 { b' ' } else { byte };
    }
    CStr::from_bytes_until_nul(buffer).unwrap_or_default()
}

#[inline]
pub(super) fn truncated(name: &str, max_bytes: usize) -> &str {
    if name.len() <= max_bytes {
        return name;
    }
    (0..=max_bytes).rev().find_map(|end| name.get(..end)).unwrap_or_default()
}

impl Gpu {
    /// Opens a debug label, if they are on: on a command buffer, or else on the queue.
    ///
    /// # Safety
    /// The caller must have that command buffer, which is recording, or the queue to itself.
    #[inline(never)]
    pub(in crate::vulkan) unsafe fn begin_label(
        &self,
        commands: Option<vk::CommandBuffer>,
        name: &str,
    ) {
        let Some(labels) = &self.labels else { return };
        let mut buffer = [0; 256];
        let label = vk::DebugUtilsLabelEXT::default().label_name(debug_label(name, &mut buffer));
        // SAFETY: passed on to the caller.
        unsafe {
            match commands {
                Some(commands) => (labels.cmd_begin_debug_utils_label_ext)(commands, &label),
                None => (labels.queue_begin_debug_utils_label_ext)(self.queue, &label),
            }
        }
    }

    /// # Safety
    /// As for [`begin_label`](Self::begin_label).
    pub(in crate::vulkan) unsafe fn end_label(&self, commands: Option<vk::CommandBuffer>) {
        let Some(labels) = &self.labels else { return };
        // SAFETY: passed on to the caller.
        unsafe {
            match commands {
                Some(commands) => (labels.cmd_end_debug_utils_label_ext)(commands),
                None => (labels.queue_end_debug_utils_label_ext)(self.queue),
            }
        }
    }
}
