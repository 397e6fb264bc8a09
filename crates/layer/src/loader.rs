//! The Vulkan loader's protocol for layers, version 2.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

use nvperf::ash::vk::{self, Handle};
use nvperf::intercept::layer;

use crate::offers;
use crate::process::Process;

const VERSION: u32 = 2;
/// The purpose of the [`LoaderInfo`] that has the links.
const LINKS: i32 = 0;

#[repr(C)]
struct Negotiation {
    kind: i32,
    next: *mut c_void,
    version: u32,
    instance_function: Option<vk::PFN_vkGetInstanceProcAddr>,
    device_function: Option<vk::PFN_vkGetDeviceProcAddr>,
    physical_device_function: vk::PFN_vkVoidFunction,
}

/// What the loader adds to the chain of a create call.
#[repr(C)]
struct LoaderInfo {
    kind: vk::StructureType,
    next: *mut LoaderInfo,
    purpose: i32,
    link: *const Link,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Link {
    next: *const Link,
    instance_function: vk::PFN_vkGetInstanceProcAddr,
    /// An instance's link has another function here.
    device_function: Option<vk::PFN_vkGetDeviceProcAddr>,
}

#[unsafe(export_name = "vkNegotiateLoaderLayerInterfaceVersion")]
extern "system" fn negotiate(negotiation: &mut Negotiation) -> vk::Result {
    if negotiation.version < VERSION {
        return vk::Result::ERROR_INITIALIZATION_FAILED;
    }
    negotiation.version = VERSION;
    negotiation.instance_function = Some(instance_function);
    negotiation.device_function = Some(layer::device_function);
    negotiation.physical_device_function = None;
    vk::Result::SUCCESS
}

/// Takes our link, and leaves the next one for the layer below.
///
/// # Safety
/// `chain` must be that of a create call from the loader.
unsafe fn take_link(chain: *const c_void, kind: vk::StructureType) -> Option<Link> {
    let mut info = chain.cast::<LoaderInfo>().cast_mut();
    // SAFETY: every structure begins with those two fields, and the loader's own are mutable.
    unsafe {
        while !info.is_null() && ((*info).kind != kind || (*info).purpose != LINKS) {
            info = (*info).next;
        }
        let info = info.as_mut()?;
        let link = *info.link.as_ref()?;
        info.link = link.next;
        Some(link)
    }
}

unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader keeps this function's contract, and each has the type of its name.
    unsafe {
        let own = match CStr::from_ptr(name).to_bytes() {
            b"vkGetInstanceProcAddr" => instance_function as *const (),
            b"vkCreateInstance" => create_instance as _,
            b"vkCreateDevice" => create_device as _,
            _ if instance.is_null() => return None,
            b"vkDestroyInstance" => destroy_instance as _,
            b"vkEnumerateDeviceExtensionProperties" => offers::extensions as _,
            b"vkGetPhysicalDeviceToolProperties" | b"vkGetPhysicalDeviceToolPropertiesEXT" => {
                offers::tools as _
            }
            b"vkGetPhysicalDeviceFeatures2" | b"vkGetPhysicalDeviceFeatures2KHR" => {
                layer::instance_function(instance, name, false)?;
                offers::features as _
            }
            _ => return layer::instance_function(instance, name, false),
        };
        transmute::<*const (), vk::PFN_vkVoidFunction>(own)
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    // Even a failure shows that the layer was loaded.
    let has_lines = Process::serve(Process::measures_lines) == Some(true);
    // SAFETY: the loader keeps this function's contract.
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
        let next = link.map(|link| link.instance_function);
        let create = next.and_then(|next| next(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
        let create = transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkCreateInstance>>(create);
        let Some((next, create)) = next.zip(create) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let result = layer::create_instance(&*info, allocator, instance, (create, next), has_lines);
        if result == vk::Result::SUCCESS {
            let engine =
                (*info).p_application_info.as_ref().and_then(|it| it.engine_name_as_c_str());
            Process::serve(|process| {
                process.add_instance(engine.map(|it| it.to_string_lossy().into()))
            });
        } else {
            Process::serve(|process| process.note_refusal("vkCreateInstance", result));
        }
        result
    }
}

unsafe extern "system" fn destroy_instance(
    instance: vk::Instance,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the loader keeps this function's contract.
    unsafe { layer::destroy_instance(instance, allocator) };
    Process::serve(Process::remove_instance);
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the loader keeps this function's contract.
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let Some(link) = link else { return vk::Result::ERROR_INITIALIZATION_FAILED };
        let result = layer::create_device(physical, info, allocator, device, link.device_function);
        if result == vk::Result::SUCCESS {
            let device = *device;
            Process::serve(|process| process.add_device(device));
        } else {
            Process::serve(|process| process.note_refusal("vkCreateDevice", result));
        }
        result
    }
}
