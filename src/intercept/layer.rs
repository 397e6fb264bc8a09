//! What a Vulkan layer, or a library that makes its own instance, builds on. Not a stable interface.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::Arc;
#[cfg(feature = "lines")]
use std::sync::atomic::Ordering::Relaxed;

use ash::vk::{self, Handle};

use super::device::Device;
use super::dispatch::{Next, address, dispatch_key, erased};
use super::extensions::{self, Extensions};
use super::hooks;
use super::instance::Instance;
#[cfg(feature = "lines")]
use super::probes::{Features, Probes};
use super::registry::{self, DEVICES, INSTANCES, QUEUES};
use super::statistics::Reader;
use super::structures::{array, find_in_chain};
use crate::gpu::{Facts, Gpu, Handles};
use crate::sync::write;
pub use crate::sync::{holds_a_lock, without_signals};

/// With `plays_labels`, the labels and names of `VK_EXT_debug_utils` end with us.
///
/// # Safety
/// `next` must have made `handle` from `info`. Inside a layer, its `vkCreateInstance` must not have
/// returned.
pub unsafe fn instance_created(
    handle: vk::Instance,
    info: &vk::InstanceCreateInfo<'_>,
    next: vk::PFN_vkGetInstanceProcAddr,
    plays_labels: bool,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let version = info.p_application_info.as_ref().map_or(0, |it| it.api_version);
        let instance =
            Instance::new(handle, next, extensions::are_allowed(info), version, plays_labels);
        write(&INSTANCES).insert(dispatch_key(handle), Arc::new(instance));
    }
}

/// `vkCreateInstance` by `create`, whose instance's functions `next` finds.
///
/// # Safety
/// As for that.
pub unsafe fn create_instance(
    info: &vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Instance,
    (create, next): (vk::PFN_vkCreateInstance, vk::PFN_vkGetInstanceProcAddr),
    has_lines: bool,
) -> vk::Result {
    // SAFETY: passed on to the caller.
    unsafe {
        with_version(info, has_lines, |info| {
            let result = create(info, allocator, handle);
            if result == vk::Result::SUCCESS {
                instance_created(*handle, info, next, false);
                #[cfg(feature = "lines")]
                has_lines.then(|| measure_lines(*handle));
            }
            result
        })
    }
}

/// Calls `create` with `info`, raised from Vulkan 1.0 to the 1.1 that probes need if `has_lines`.
///
/// # Safety
/// The structure must be valid.
unsafe fn with_version<T>(
    info: &vk::InstanceCreateInfo<'_>,
    has_lines: bool,
    create: impl FnOnce(&vk::InstanceCreateInfo<'_>) -> T,
) -> T {
    // SAFETY: passed on to the caller.
    let own = unsafe { info.p_application_info.as_ref() }.copied().unwrap_or_default();
    if !has_lines || own.api_version >= vk::API_VERSION_1_1 {
        return create(info);
    }
    // The loader goes by the program's own version, and needs this to pass our queries on.
    let queries = ash::khr::get_physical_device_properties2::NAME.as_ptr();
    // SAFETY: passed on to the caller.
    let (names, has_queries) = unsafe {
        (
            array(info.pp_enabled_extension_names, info.enabled_extension_count),
            extensions::are_allowed(info),
        )
    };
    let names = Vec::from_iter(names.iter().copied().chain((!has_queries).then_some(queries)));
    let application = own.api_version(vk::API_VERSION_1_1);
    create(&info.application_info(&application).enabled_extension_names(&names))
}

/// Has the captures of the devices that an instance makes from now on measure lines.
///
/// # Safety
/// The handle must be alive.
#[cfg(feature = "lines")]
pub unsafe fn measure_lines(handle: vk::Instance) {
    // SAFETY: passed on to the caller.
    unsafe { registry::instance(handle) }
        .iter()
        .for_each(|it| it.measures_lines.store(true, Relaxed));
}

/// The next link's functions for a physical device, and its list of tools if it has one.
///
/// # Safety
/// The handle must be alive.
pub unsafe fn next_of(
    physical: vk::PhysicalDevice,
) -> Option<(ash::Instance, Option<vk::PFN_vkGetPhysicalDeviceToolProperties>)> {
    // SAFETY: passed on to the caller.
    unsafe { registry::instance(physical) }.map(|instance| (instance.own.clone(), instance.tools))
}

/// `vkDestroyInstance`.
///
/// # Safety
/// As for that.
pub unsafe extern "system" fn destroy_instance(
    handle: vk::Instance,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        let instance = (!handle.is_null()).then(|| write(&INSTANCES).remove(&dispatch_key(handle)));
        instance
            .flatten()
            .iter()
            .for_each(|it| (it.own.fp_v1_0().destroy_instance)(handle, allocator));
    }
}

/// Creates a device down the chain. `look_up` finds its functions, unless the instance's own does.
///
/// # Safety
/// As for `vkCreateDevice`.
pub unsafe fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Device,
    look_up: Option<vk::PFN_vkGetDeviceProcAddr>,
) -> vk::Result {
    // SAFETY: passed on to the caller. The handles are alive until `destroy_device`, which closes
    // the device first.
    unsafe {
        let Some(instance) = registry::instance(physical) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        #[cfg(feature = "lines")]
        let (mut features, mut changed) = (Features::default(), *info);
        #[cfg(feature = "lines")]
        let (abilities, info) = (
            instance
                .measures_lines
                .load(Relaxed)
                .then(|| features.add(&instance, physical, &mut changed)),
            &raw const changed,
        );
        let (mut extensions, own) = (Extensions::new(&instance, physical, &*info), &instance.own);
        let result = (own.fp_v1_0().create_device)(
            physical,
            &extensions.added_to(&*info),
            allocator,
            handle,
        );
        if result != vk::Result::SUCCESS {
            return result;
        }
        // Only a layer offers it.
        let plays_markers = extensions.lacks_markers && look_up.is_some();
        // Older loaders give a layer this function only in the device's link.
        let (handle, look_up) = (*handle, look_up.unwrap_or(own.fp_v1_0().get_device_proc_addr));
        let first = ash::InstanceFnV1_0 { get_device_proc_addr: look_up, ..own.fp_v1_0().clone() };
        let find = |name: &CStr| look_up(handle, name.as_ptr());
        let handles = Handles {
            entry: instance.entry.clone(),
            instance: ash::Instance::from_parts_1_3(
                own.handle(),
                first,
                own.fp_v1_1().clone(),
                own.fp_v1_3().clone(),
            ),
            physical,
            device: ash::Device::load_with(|name| address(find(name)), handle),
        };
        let host_reset = find(c"vkResetQueryPoolEXT").or(find(c"vkResetQueryPool"));
        let host_reset = transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkResetQueryPool>>(
            host_reset.filter(|_| extensions.resets_on_host),
        );
        let facts = Facts { is_intercepted: true, host_reset, ..Facts::new(&handles) };
        let group = find_in_chain::<vk::DeviceGroupDeviceCreateInfo<'_>>((*info).p_next);
        let is_group = group.is_some_and(|group| group.physical_device_count > 1);
        let next = Next::load(&|name| {
            find(name).filter(|_| !is_played(&instance, plays_markers, &name.to_string_lossy()))
        });
        let statistics =
            extensions.has_statistics.then(|| Reader::new(&handles.instance, &handles.device));
        let device = Device::new(
            instance,
            handle,
            Gpu::new(handles, facts),
            (look_up, next),
            is_group,
            plays_markers,
            statistics,
        );
        #[cfg(feature = "lines")]
        let device = Device {
            probes: abilities.map(|it| Probes::new(device.queries.gpu.clone(), it)),
            ..device
        };
        write(&DEVICES).insert(dispatch_key(handle), Arc::new(device));
        result
    }
}

unsafe extern "system" fn destroy_device(
    handle: vk::Device,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the program keeps the contract of vkDestroyDevice.
    unsafe {
        let Some(device) = (!handle.is_null()).then(|| registry::device(handle)).flatten() else {
            return;
        };
        let pools = std::mem::take(&mut *device.pools.lock());
        let buffers = pools.into_values().flat_map(|pool| pool.buffers);
        device.shut_down(|| buffers.for_each(|it| drop(registry::remove_buffer(it))));
        write(&DEVICES).remove(&dispatch_key(handle));
        write(&QUEUES).retain(|_, (owner, _)| !Arc::ptr_eq(owner, &device));
        (device.queries.gpu.recording_device().fp_v1_0().destroy_device)(handle, allocator);
    }
}

/// `vkGetInstanceProcAddr`, but for the functions that create, and `vkDestroyInstance`. With
/// `is_direct` the program calls what it is given; a layer's program calls the loader, which asks
/// [`device_function`].
///
/// # Safety
/// As for that, with an instance that is not null.
pub unsafe fn instance_function(
    handle: vk::Instance,
    name: *const c_char,
    is_direct: bool,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: passed on to the caller.
    unsafe {
        let (instance, text) =
            (registry::instance(handle)?, CStr::from_ptr(name).to_string_lossy());
        if text == "vkGetDeviceProcAddr" {
            return own_function(&text);
        }
        let next = instance.entry.get_instance_proc_addr(handle, name)?;
        own_function(&text).or_else(|| (is_direct.then(|| instance.passes_on(&text)), Some(next)).1)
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
        let (device, text) = (registry::device(handle)?, CStr::from_ptr(name).to_string_lossy());
        if is_played(&device.instance, device.plays_markers, &text) {
            return own_function(&text);
        }
        let next = (device.look_up)(handle, name)?;
        own_function(&text).or_else(|| (device.instance.passes_on(&text), Some(next)).1)
    }
}

fn is_played(instance: &Instance, plays_markers: bool, function: &str) -> bool {
    instance.plays_labels && function.contains("DebugUtils")
        || plays_markers && function.contains("DebugMarker")
}

fn own_function(name: &str) -> vk::PFN_vkVoidFunction {
    // SAFETY: each has the signature that its name stands for.
    unsafe {
        match name {
            "vkGetDeviceProcAddr" => erased(device_function as _),
            "vkDestroyDevice" => erased(destroy_device as _),
            _ => hooks::find(name),
        }
    }
}
