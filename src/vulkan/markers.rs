//! The markers of NVIDIA's range profiler.

use std::collections::HashMap;
use std::ffi::CStr;

use ash::vk;

use crate::Sdk;
use crate::command_log::{Digest, PushId, Record, Step};
use crate::metrics::range_image::LABEL_LENGTH;

/// The library matches ranges between passes by name alone, so each gets a label.
/// A hash of the path and occurrence tells repeats apart, and is safe for any name.
#[derive(Default)]
pub(super) struct Markers {
    /// The id and label of each open range.
    open: Vec<(PushId, u64)>,
    occurrences: HashMap<u64, u64>,
}

impl Markers {
    /// # Safety
    /// `commands` must be an NVIDIA device's, recording, and this thread's alone.
    #[inline(never)]
    pub unsafe fn push(
        &mut self,
        sdk: &Sdk,
        commands: vk::CommandBuffer,
        record: &mut Record,
        id: PushId,
        name: &str,
    ) {
        let label = self.open(id, name);
        record.steps.push(Step::Marker(label));
        let mut text = Default::default();
        // SAFETY: passed on to the caller.
        if let Err(error) = unsafe { sdk.push_range(commands, hexadecimal(label, &mut text)) } {
            record.error = Some(error);
        }
    }

    /// # Safety
    /// As for [`push`](Self::push).
    #[inline(never)]
    pub unsafe fn pop(
        &mut self,
        sdk: &Sdk,
        commands: vk::CommandBuffer,
        record: &mut Record,
        id: PushId,
    ) {
        self.open.pop_if(|(open, _)| *open == id);
        // SAFETY: passed on to the caller.
        if let Err(error) = unsafe { sdk.pop_range(commands) } {
            record.error = Some(error);
        }
    }

    fn open(&mut self, id: PushId, name: &str) -> u64 {
        let mut hash = Digest(self.open.last().map_or(0, |&(_, label)| label));
        hash.write(name.as_bytes());
        let occurrence = self.occurrences.entry(hash.finish()).or_default();
        *occurrence += 1;
        hash.add(*occurrence << 8);
        self.open.push((id, hash.finish()));
        hash.finish()
    }
}

fn hexadecimal(label: u64, buffer: &mut [u8; LABEL_LENGTH + 1]) -> &CStr {
    for (nibble, digit) in buffer[..LABEL_LENGTH].iter_mut().rev().enumerate() {
        *digit = b"0123456789abcdef"[(label >> (4 * nibble)) as usize & 15];
    }
    CStr::from_bytes_until_nul(buffer).unwrap_or_default()
}
