//! The functions of the next link in Vulkan's chain: a layer, the loader or the driver.

use std::ffi::{CStr, CString, c_void};
use std::mem::transmute;

use ash::vk;

use super::table::with_hooks;

pub(super) type Pointer = *const c_void;

macro_rules! next_functions {
    (
        commands { $($command:ident [$($a:literal)+] ($($_a:ident: $of_command:ty),*) -> $x:ty
            = $_quick:ident $_b:tt else $_note:ident $_c:tt;)+ }
        queue_calls { $($call:ident [$($b:literal)+] ($($_d:ident: $of_call:ty),*) -> $y:ty;)+ }
        by_hand { $($other:ident [$($c:literal)+] $pointer:ident in $_file:ident;)+ }
    ) => {
        pub(super) struct Next {
            $(pub $command: Option<unsafe extern "system" fn(vk::CommandBuffer, $($of_command),*) -> $x>,)+
            $(pub $call: Option<unsafe extern "system" fn(vk::Queue, $($of_call),*) -> $y>,)+
            $(pub $other: Option<vk::$pointer>,)+
        }

        impl Next {
            /// # Safety
            /// What `find` gives must be the function of that name.
            #[expect(clippy::missing_transmute_annotations, reason = "the fields have the types")]
            pub unsafe fn load(find: &dyn Fn(&CStr) -> vk::PFN_vkVoidFunction) -> Self {
                let find = |names: &[&str]| names.iter().find_map(|&it| find(&CString::new(it).ok()?));
                // SAFETY: passed on to the caller.
                unsafe {
                    Self {
                        $($command: transmute(find(&[$($a),+])),)+
                        $($call: transmute(find(&[$($b),+])),)+
                        $($other: transmute(find(&[$($c),+])),)+
                    }
                }
            }
        }
    };
}
with_hooks!(next_functions);

/// What a function returns if the device or the next link lacks it.
pub(super) trait Answer {
    const ABSENT: Self;
}

impl Answer for () {
    const ABSENT: Self = ();
}

impl Answer for vk::Result {
    const ABSENT: Self = vk::Result::ERROR_EXTENSION_NOT_PRESENT;
}

/// Calls the next link's function, if it has one.
macro_rules! next {
    ($device:ident.$function:ident($($argument:expr),* $(,)?)) => {
        match $device.next.$function {
            Some(next) => next($($argument),*),
            None => $crate::intercept::dispatch::Answer::ABSENT,
        }
    };
}
pub(super) use next;

/// # Safety
/// It must be a function that Vulkan can hand out.
pub(super) unsafe fn erased(function: *const ()) -> vk::PFN_vkVoidFunction {
    // SAFETY: passed on to the caller.
    unsafe { transmute::<*const (), vk::PFN_vkVoidFunction>(function) }
}

pub(super) fn address(function: vk::PFN_vkVoidFunction) -> Pointer {
    function.map_or(std::ptr::null(), |function| function as _)
}

/// What a handle shares with its physical devices, or with its queues and command buffers.
///
/// # Safety
/// The handle must be alive, and dispatchable.
pub(super) unsafe fn dispatch_key(handle: impl vk::Handle) -> usize {
    // SAFETY: passed on to the caller; such a handle begins with a pointer.
    unsafe { *(handle.as_raw() as *const usize) }
}
