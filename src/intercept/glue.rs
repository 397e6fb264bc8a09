//! What a Vulkan layer, or a library that makes its own instance, builds on. Not a stable interface.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::ptr::null;
use std::sync::Arc;

use ash::vk;

use super::additions::{self, Additions};
use super::chain::{
    DEVICES, INSTANCES, Instance, address, allocate_own, destroy_device, destroy_instance, device,
    dispatch_table, entry, erased, finish_at_exit, instance, no_properties,
};
use super::device::Device;
use super::hooks::{self, Next, find_in_chain};
use crate::engine::BEFORE_STOP;
use crate::sync::write;

/// # Safety
/// `next` must just have made `handle` from `info`, and its `vkCreateInstance` must not have
/// returned.
pub unsafe fn instance_created(
    handle: vk::Instance,
    info: &vk::InstanceCreateInfo<'_>,
    next: vk::PFN_vkGetInstanceProcAddr,
) {
    // SAFETY: passed on to the caller.
    unsafe { add_instance(handle, next, additions::are_allowed(info), false) }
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
/// of `VK_EXT_debug_utils`, which go no further unless `extensions` has it.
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
        let next = loader.static_fn().get_instance_proc_addr;
        add_instance(handle, next, additions::are_allowed(&info), plays_labels);
        let instance = ash::Instance::load(entry.static_fn(), handle);
        (entry, instance, Adoption(*dispatch_table(handle)))
    }
}

unsafe fn add_instance(
    handle: vk::Instance,
    next: vk::PFN_vkGetInstanceProcAddr,
    allows_additions: bool,
    plays_labels: bool,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let find = |name: &CStr| next(handle, name.as_ptr());
        let load = |name: &CStr| match name.to_bytes() {
            b"vkGetPhysicalDeviceProperties2" => {
                let any = find(c"vkGetPhysicalDeviceProperties2KHR").or(find(name));
                address(any.or(erased(no_properties as _)))
            }
            _ => address(find(name)),
        };
        let (statics, none) = (ash::StaticFn { get_instance_proc_addr: next }, |_: &CStr| null());
        let entry = ash::Entry::from_parts_1_1(
            statics,
            ash::EntryFnV1_0::load(none),
            ash::EntryFnV1_1::load(none),
        );
        let own = ash::Instance::load_with(load, handle);
        let instance = Instance { own, entry, allows_additions, plays_labels };
        write(&INSTANCES).insert(*dispatch_table(handle), Arc::new(instance));
    }
}

/// Creates a device down the chain. `next` finds its functions, unless the instance's own does.
///
/// # Safety
/// As for `vkCreateDevice`.
pub unsafe fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Device,
    next: Option<vk::PFN_vkGetDeviceProcAddr>,
) -> vk::Result {
    // SAFETY: passed on to the caller.
    unsafe {
        let Some(instance) = instance(physical) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let mut additions = Additions::new(&instance, physical, &*info);
        let create = instance.own.fp_v1_0().create_device;
        let result = create(physical, &additions.added_to(&*info), allocator, handle);
        if result != vk::Result::SUCCESS {
            return result;
        }
        let next = next.unwrap_or(instance.own.fp_v1_0().get_device_proc_addr);
        let find = |name: &CStr| next(*handle, name.as_ptr());
        let own = |name: &CStr| match name.to_bytes() {
            b"vkAllocateCommandBuffers" => allocate_own as _,
            _ => address(find(name)),
        };
        let group = find_in_chain::<vk::DeviceGroupDeviceCreateInfo<'_>>((*info).p_next);
        let is_group = group.is_some_and(|group| group.physical_device_count > 1);
        let (own, next) = (
            ash::Device::load_with(own, *handle),
            Next::load(next, *handle, instance.plays_labels),
        );
        let host_reset = find(c"vkResetQueryPoolEXT").or(find(c"vkResetQueryPool"));
        let host_reset = transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkResetQueryPool>>(
            host_reset.filter(|_| additions.resets_on_host),
        );
        let device = Device::new(instance, physical, own, next, host_reset, is_group);
        write(&DEVICES).insert(*handle, Arc::new(device));
        _ = BEFORE_STOP.set(finish_at_exit);
        result
    }
}

/// `vkGetInstanceProcAddr`, but for the two functions that create.
///
/// # Safety
/// As for that, with an instance that is not null.
pub unsafe fn instance_function(
    handle: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: passed on to the caller.
    unsafe {
        let next = instance(handle)?.entry.get_instance_proc_addr(handle, name)?;
        match CStr::from_ptr(name).to_bytes() {
            b"vkDestroyInstance" => erased(destroy_instance as _),
            _ => own_device_function(CStr::from_ptr(name)).or(Some(next)),
        }
    }
}

/// `vkGetDeviceProcAddr`.
///
/// # Safety
/// As for that.
pub unsafe extern "system" fn device_function(
    handle: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: passed on to the caller.
    unsafe {
        let Next { look_up, plays_labels, .. } = device(handle)?.next;
        if plays_labels && hooks::is_of_labels(&CStr::from_ptr(name).to_string_lossy()) {
            return hooks::find(CStr::from_ptr(name));
        }
        let next = look_up(handle, name)?;
        own_device_function(CStr::from_ptr(name)).or(Some(next))
    }
}

fn own_device_function(name: &CStr) -> vk::PFN_vkVoidFunction {
    // SAFETY: each has the signature that its name stands for.
    unsafe {
        match name.to_bytes() {
            b"vkGetDeviceProcAddr" => erased(device_function as _),
            b"vkDestroyDevice" => erased(destroy_device as _),
            _ => hooks::find(name),
        }
    }
}
