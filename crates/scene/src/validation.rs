use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;

pub(crate) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The validation layer's warnings and errors.
///
/// A clone outlives the device, so it also sees what destruction reports, such as leaks.
#[derive(Clone, Debug, Default)]
pub struct Messages(Arc<Mutex<Vec<String>>>);

impl Messages {
    /// Removes and returns the messages so far.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.lock())
    }

    /// # Panics
    /// If there is any message.
    #[track_caller]
    pub fn assert_none(&self) {
        let messages = self.take();
        assert!(messages.is_empty(), "Vulkan validation reported:\n{}", messages.join("\n"));
    }

    fn lock(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The messenger must be destroyed before the last clone of `self`.
    pub(crate) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer that `messenger_info` gave it.
    let (data, messages) = unsafe { (&*data, &*messages.cast::<Mutex<Vec<String>>>()) };
    // SAFETY: as above.
    let parts = unsafe { [data.message_id_name_as_c_str(), data.message_as_c_str()] };
    let text = parts.map(|part| part.unwrap_or_default().to_string_lossy()).join(": ");
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(text);
    vk::FALSE
}
