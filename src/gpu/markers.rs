//! The markers of NVIDIA's range profiler.

use std::collections::HashMap;
use std::ffi::CStr;
use std::hash::{BuildHasherDefault, Hasher};

use ash::vk;

use crate::Sdk;
use crate::metrics::range_image::LABEL_LENGTH;
use crate::timeline::{Event, Log};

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

/// The library matches ranges between passes by name alone, so each gets a label.
/// A hash of the path and occurrence tells repeats apart, and is safe for any name.
#[derive(Default)]
pub(super) struct Markers {
    /// The id and label of each open range.
    open: Vec<(u32, u64)>,
    occurrences: HashMap<u64, u64, BuildHasherDefault<Fnv>>,
}

impl Markers {
    /// # Safety
    /// `commands` must be an NVIDIA device's, recording, and this thread's alone.
    #[inline(never)]
    pub unsafe fn push(
        &mut self,
        sdk: &Sdk,
        commands: vk::CommandBuffer,
        log: &mut Log,
        id: u32,
        name: &str,
    ) {
        let label = self.open(id, name);
        log.events.push(Event::Label(label));
        let mut text = Default::default();
        // SAFETY: passed on to the caller.
        if let Err(error) = unsafe { sdk.push_range(commands, hexadecimal(label, &mut text)) } {
            log.error = Some(error);
        }
    }

    /// # Safety
    /// As for [`push`](Self::push).
    #[inline(never)]
    pub unsafe fn pop(&mut self, sdk: &Sdk, commands: vk::CommandBuffer, log: &mut Log, id: u32) {
        self.open.pop_if(|(open, _)| *open == id);
        // SAFETY: passed on to the caller.
        if let Err(error) = unsafe { sdk.pop_range(commands) } {
            log.error = Some(error);
        }
    }

    fn open(&mut self, id: u32, name: &str) -> u64 {
        let mut hash = Fnv::default();
        hash.write_u64(self.open.last().map_or(0, |&(_, label)| label));
        hash.write(name.as_bytes());
        let occurrence = self.occurrences.entry(hash.finish()).or_default();
        *occurrence += 1;
        hash.write_u64(*occurrence << 8);
        self.open.push((id, hash.finish()));
        hash.finish()
    }

    pub fn clear(&mut self) {
        self.open.clear();
        self.occurrences.clear();
    }
}

fn hexadecimal(label: u64, buffer: &mut [u8; LABEL_LENGTH + 1]) -> &CStr {
    for (nibble, digit) in buffer[..LABEL_LENGTH].iter_mut().rev().enumerate() {
        *digit = b"0123456789abcdef"[(label >> (4 * nibble)) as usize & 15];
    }
    CStr::from_bytes_until_nul(buffer).unwrap_or_default()
}
