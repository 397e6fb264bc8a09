//! Ranges as `VK_EXT_debug_utils` labels.

use std::collections::HashMap;
use std::ffi::CStr;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use crate::command_log::truncated;
use crate::gpu::Handles;
use crate::sync::lock;
use crate::{Error, Result};

/// Stands for an open label. A range's id is `Copy`, so this is what makes a label end only once.
pub(super) type Label = Option<NonZeroU32>;

/// What a label is put on. A call that takes one must have it to itself, and a command buffer must
/// be recording.
#[derive(Clone, Copy)]
pub(super) enum Labelled {
    Commands(vk::CommandBuffer),
    Queue(vk::Queue),
}

pub(super) struct DebugLabels {
    functions: ash::ext::debug_utils::DeviceFn,
    /// Each open label, and whether it is on the queue.
    open: Mutex<HashMap<NonZeroU32, bool>>,
}

impl DebugLabels {
    /// # Safety
    /// The handles must be alive.
    pub unsafe fn load(Handles { entry, instance, .. }: &Handles) -> Result<Self> {
        // SAFETY: passed on to the caller.
        let find =
            |name: &CStr| unsafe { entry.get_instance_proc_addr(instance.handle(), name.as_ptr()) };
        let missing = Error::vulkan("vkCmdBeginDebugUtilsLabelEXT");
        find(c"vkCmdBeginDebugUtilsLabelEXT")
            .ok_or(missing(vk::Result::ERROR_EXTENSION_NOT_PRESENT))?;
        let address = |name: &CStr| find(name).map_or(std::ptr::null(), |found| found as *const _);
        Ok(Self {
            functions: ash::ext::debug_utils::DeviceFn::load(address),
            open: Mutex::default(),
        })
    }

    #[inline(never)]
    pub unsafe fn begin(&self, on: Labelled, name: &str) -> Label {
        // Shared, so that no profiler takes another's label for its own.
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let mut buffer = [0; 256];
        let info = vk::DebugUtilsLabelEXT::default().label_name(c_name(name, &mut buffer));
        // SAFETY: passed on to the caller.
        unsafe {
            match on {
                Labelled::Commands(it) => {
                    (self.functions.cmd_begin_debug_utils_label_ext)(it, &info)
                }
                Labelled::Queue(it) => {
                    (self.functions.queue_begin_debug_utils_label_ext)(it, &info)
                }
            }
        }
        let label = NonZeroU32::MIN.saturating_add(NEXT.fetch_add(1, Ordering::Relaxed));
        lock(&self.open).insert(label, matches!(on, Labelled::Queue(_)));
        Some(label)
    }

    /// Does nothing unless the label is open, and on this kind of thing.
    #[inline(never)]
    pub unsafe fn end(&self, on: Labelled, label: Label) {
        let was_on_queue = label.and_then(|label| lock(&self.open).remove(&label));
        // SAFETY: passed on to the caller.
        unsafe {
            match (on, was_on_queue) {
                (Labelled::Commands(it), Some(false)) => {
                    (self.functions.cmd_end_debug_utils_label_ext)(it)
                }
                (Labelled::Queue(it), Some(true)) => {
                    (self.functions.queue_end_debug_utils_label_ext)(it)
                }
                _ => {}
            }
        }
    }
}

/// As much of the name as fits, with NUL as a space.
fn c_name<'a>(name: &str, buffer: &'a mut [u8; 256]) -> &'a CStr {
    for (slot, byte) in std::iter::zip(&mut *buffer, truncated(name, 255).bytes()) {
        *slot = if byte == 0 { b' ' } else { byte };
    }
    CStr::from_bytes_until_nul(buffer).unwrap_or_default()
}
