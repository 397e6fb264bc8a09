//! Intercepting inside the program's own process, above the loader.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use ash::vk::{self, Handle};

use super::dispatch::{dispatch_key, erased};
use super::layer;
use super::registry::INSTANCES;
use crate::sync::{lock, write};

/// What [`entry`] was last given. None is dropped, since that could unload it.
static LOADERS: Mutex<Vec<ash::Entry>> = Mutex::new(Vec::new());

/// An entry that passes every call on to `loader`, so that devices made through it can have a
/// [`Profiler`](super::Profiler). With two loaders, a new instance gets the one of the latest call.
pub fn entry(loader: &ash::Entry) -> ash::Entry {
    entry_of(loader, instance_function::<false>)
}

/// As [`entry`], and each capture also has the [lines](crate::Capture::lines) of its costliest
/// shaders. Every pipeline is then made twice, the second time with probes.
#[cfg(feature = "lines")]
pub fn entry_with_lines(loader: &ash::Entry) -> ash::Entry {
    entry_of(loader, instance_function::<true>)
}

fn entry_of(
    loader: &ash::Entry,
    get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
) -> ash::Entry {
    if !crate::ENABLED {
        return loader.clone();
    }
    let address = |entry: &ash::Entry| entry.static_fn().get_instance_proc_addr as usize;
    let mut loaders = lock(&LOADERS);
    loaders.retain(|other| address(other) != address(loader));
    loaders.push(loader.clone());
    drop(loaders);
    // SAFETY: this answers as the loader does, which stays loaded.
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
}

fn loader() -> Option<ash::Entry> {
    lock(&LOADERS).last().cloned()
}

unsafe extern "system" fn instance_function<const LINES: bool>(
    handle: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the program keeps the contract of vkGetInstanceProcAddr.
    unsafe {
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetInstanceProcAddr" => erased(instance_function::<LINES> as _),
            b"vkCreateInstance" => erased(create_instance::<LINES> as _),
            _ if handle.is_null() => loader()?.get_instance_proc_addr(handle, name),
            b"vkCreateDevice" => erased(create_device as _),
            b"vkDestroyInstance" => erased(layer::destroy_instance as _),
            _ => layer::instance_function(handle, name, true),
        }
    }
}

unsafe extern "system" fn create_instance<const LINES: bool>(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Instance,
) -> vk::Result {
    let Some(loader) = loader() else { return vk::Result::ERROR_INITIALIZATION_FAILED };
    let functions = (loader.fp_v1_0().create_instance, loader.static_fn().get_instance_proc_addr);
    // SAFETY: the program keeps the contract of vkCreateInstance.
    unsafe { layer::create_instance(&*info, allocator, handle, functions, LINES) }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the program keeps the contract of vkCreateDevice.
    unsafe { layer::create_device(physical, info, allocator, handle, None) }
}

/// Forgets an [adopted](adopt) instance when it is dropped, which must be before that is destroyed.
#[derive(Debug)]
pub struct Adoption(usize);

impl Drop for Adoption {
    fn drop(&mut self) {
        write(&INSTANCES).remove(&self.0);
    }
}

/// The intercepted functions of an instance that the loader made. They include the labels and names
/// of `VK_EXT_debug_utils`, which go no further unless `extensions` has it. Not a stable interface.
///
/// # Safety
/// `loader` must have made `handle`, with this version and at least these extensions.
pub unsafe fn adopt(
    loader: &ash::Entry,
    handle: vk::Instance,
    api_version: u32,
    extensions: &[&CStr],
) -> (ash::Entry, ash::Instance, Adoption) {
    let application = vk::ApplicationInfo::default().api_version(api_version);
    let names = Vec::from_iter(extensions.iter().map(|name| name.as_ptr()));
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_extension_names(&names);
    let (entry, plays_labels) = (entry(loader), !extensions.contains(&ash::ext::debug_utils::NAME));
    // SAFETY: passed on to the caller.
    unsafe {
        layer::instance_created(
            handle,
            &info,
            loader.static_fn().get_instance_proc_addr,
            plays_labels,
        );
        let instance = ash::Instance::load(entry.static_fn(), handle);
        (entry, instance, Adoption(dispatch_key(handle)))
    }
}
