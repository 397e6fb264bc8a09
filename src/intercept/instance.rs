//! An intercepted instance.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::mem::transmute;
use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;

use super::dispatch::{address, erased};
use crate::command_log::Unmeasured;
use crate::sync::Lock;

pub(super) struct Instance {
    /// The next functions. They are all looked up while it is created, since the loader later
    /// answers with the top of the chain.
    pub own: ash::Instance,
    pub entry: ash::Entry,
    pub tools: Option<vk::PFN_vkGetPhysicalDeviceToolProperties>,
    pub allows_extensions: bool,
    /// The highest that its program may use.
    #[cfg_attr(not(feature = "lines"), expect(dead_code, reason = "probes need it"))]
    pub api_version: u32,
    /// Its devices get probes.
    #[cfg_attr(not(feature = "lines"), expect(dead_code, reason = "probes need it"))]
    pub measures_lines: AtomicBool,
    /// It lacks `VK_EXT_debug_utils`, and its program is given labels and names all the same.
    pub plays_labels: bool,
    /// The commands that the program can call behind our back.
    unknown_commands: Lock<BTreeSet<Unmeasured>>,
    has_unknown_commands: AtomicBool,
}

impl Instance {
    /// # Safety
    /// `next` must find the functions of `handle`.
    pub unsafe fn new(
        handle: vk::Instance,
        next: vk::PFN_vkGetInstanceProcAddr,
        allows_extensions: bool,
        api_version: u32,
        plays_labels: bool,
    ) -> Self {
        /// For where neither Vulkan 1.1 nor its extension is there.
        extern "system" fn no_properties(
            _: vk::PhysicalDevice,
            _: *mut vk::PhysicalDeviceProperties2,
        ) {
        }
        let (statics, none) = (ash::StaticFn { get_instance_proc_addr: next }, |_: &CStr| null());
        let (first, second) = (ash::EntryFnV1_0::load(none), ash::EntryFnV1_1::load(none));
        let entry = ash::Entry::from_parts_1_1(statics, first, second);
        // SAFETY: passed on to the caller.
        let own = unsafe {
            let find = |name: &CStr| next(handle, name.as_ptr());
            let load = |name: &CStr| match name.to_bytes() {
                b"vkGetPhysicalDeviceProperties2" => {
                    let any = find(c"vkGetPhysicalDeviceProperties2KHR").or(find(name));
                    address(any.or(erased(no_properties as _)))
                }
                b"vkGetPhysicalDeviceFeatures2" => {
                    address(find(c"vkGetPhysicalDeviceFeatures2KHR").or(find(name)))
                }
                _ => address(find(name)),
            };
            ash::Instance::load_with(load, handle)
        };
        // SAFETY: as above; both names have this type.
        let tools = unsafe {
            let names =
                [c"vkGetPhysicalDeviceToolPropertiesEXT", c"vkGetPhysicalDeviceToolProperties"];
            let found = names.into_iter().find_map(|name| next(handle, name.as_ptr()));
            transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkGetPhysicalDeviceToolProperties>>(
                found,
            )
        };
        let (unknown_commands, has_unknown_commands) = Default::default();
        Self {
            own,
            entry,
            tools,
            allows_extensions,
            api_version,
            measures_lines: false.into(),
            plays_labels,
            unknown_commands,
            has_unknown_commands,
        }
    }

    /// Notes that the program is given a function with no hook.
    pub fn passes_on(&self, function: &str) {
        if function.starts_with("vkCmd") {
            self.unknown_commands.lock().insert(Unmeasured::UnknownCommand(function.into()));
            self.has_unknown_commands.store(true, Ordering::Release);
        }
    }

    pub fn has_unknown_commands(&self) -> bool {
        self.has_unknown_commands.load(Ordering::Acquire)
    }

    pub fn unknown_commands(&self) -> BTreeSet<Unmeasured> {
        self.unknown_commands.lock().clone()
    }
}
