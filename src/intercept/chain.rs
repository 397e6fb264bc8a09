//! Standing between a program and the next link of Vulkan's chain: the loader, a layer or a driver.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::ptr::null;
use std::sync::{Arc, LazyLock, Mutex, RwLock};

use ash::vk::{self, Handle};

use super::device::{Device, Queue};
use super::glue;
use super::hash::HandleMap;
use crate::sync::{lock, read, try_lock, write};

pub(super) struct Instance {
    /// The next functions. They are all looked up while it is created, since the loader later
    /// answers with the top of the chain.
    pub own: ash::Instance,
    pub entry: ash::Entry,
    pub allows_additions: bool,
    /// It lacks `VK_EXT_debug_utils`, and its program is given labels and names all the same.
    pub plays_labels: bool,
}

type Registry<K, V> = LazyLock<RwLock<HandleMap<K, Arc<V>>>>;

/// By the dispatch table that it shares with its physical devices.
pub(super) static INSTANCES: Registry<usize, Instance> = LazyLock::new(Default::default);
pub(super) static DEVICES: Registry<vk::Device, Device> = LazyLock::new(Default::default);
static QUEUES: Registry<vk::Queue, Queue> = LazyLock::new(Default::default);
/// What [`entry`] was last given. None is dropped, since that could unload it.
static LOADERS: Mutex<Vec<ash::Entry>> = Mutex::new(Vec::new());

/// # Safety
/// The handle must be alive, and dispatchable.
pub(super) unsafe fn dispatch_table(handle: impl Handle) -> *mut usize {
    handle.as_raw() as usize as _
}

pub(super) unsafe fn instance(handle: impl Handle) -> Option<Arc<Instance>> {
    // SAFETY: passed on to the caller; such a handle begins with a pointer.
    read(&INSTANCES).get(&unsafe { *dispatch_table(handle) }).cloned()
}

pub(super) fn device(handle: vk::Device) -> Option<Arc<Device>> {
    read(&DEVICES).get(&handle).cloned()
}

pub(super) fn queue(handle: vk::Queue) -> Option<Arc<Queue>> {
    read(&QUEUES).get(&handle).cloned()
}

pub(super) fn add_queue(device: &Arc<Device>, handle: vk::Queue, family: u32, index: u32) {
    write(&QUEUES).entry(handle).or_insert_with(|| device.new_queue(handle, family, index));
}

/// An entry that passes every call on to `loader`, so that devices made through it can have a
/// [`Profiler`](super::Profiler). With two loaders, a new instance gets the one of the latest call.
pub fn entry(loader: &ash::Entry) -> ash::Entry {
    if !crate::ENABLED {
        return loader.clone();
    }
    let address = |entry: &ash::Entry| entry.static_fn().get_instance_proc_addr as usize;
    let mut loaders = lock(&LOADERS);
    loaders.retain(|other| address(other) != address(loader));
    loaders.push(loader.clone());
    drop(loaders);
    // SAFETY: this answers as the loader does, which stays loaded.
    unsafe {
        ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: instance_function })
    }
}

fn loader() -> Option<ash::Entry> {
    lock(&LOADERS).last().cloned()
}

unsafe extern "system" fn instance_function(
    handle: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the program keeps the contract of vkGetInstanceProcAddr.
    unsafe {
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetInstanceProcAddr" => erased(instance_function as _),
            b"vkCreateInstance" => erased(create_instance as _),
            _ if handle.is_null() => loader()?.get_instance_proc_addr(handle, name),
            b"vkCreateDevice" => erased(create_device as _),
            _ => glue::instance_function(handle, name),
        }
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Instance,
) -> vk::Result {
    let Some(loader) = loader() else { return vk::Result::ERROR_INITIALIZATION_FAILED };
    // SAFETY: the program keeps the contract of vkCreateInstance.
    unsafe {
        let result = (loader.fp_v1_0().create_instance)(info, allocator, handle);
        if result == vk::Result::SUCCESS {
            glue::instance_created(*handle, &*info, loader.static_fn().get_instance_proc_addr);
        }
        result
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    handle: *mut vk::Device,
) -> vk::Result {
    // SAFETY: the program keeps the contract of vkCreateDevice.
    unsafe { glue::create_device(physical, info, allocator, handle, None) }
}

pub(super) unsafe extern "system" fn destroy_instance(
    handle: vk::Instance,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the program keeps the contract of vkDestroyInstance.
    unsafe {
        let instance =
            (!handle.is_null()).then(|| write(&INSTANCES).remove(&*dispatch_table(handle)));
        if let Some(instance) = instance.flatten() {
            (instance.own.fp_v1_0().destroy_instance)(handle, allocator);
        }
    }
}

pub(super) unsafe extern "system" fn destroy_device(
    handle: vk::Device,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    let Some(device) = device(handle) else { return };
    // SAFETY: the program keeps the contract of vkDestroyDevice.
    unsafe {
        device.destroy();
        write(&DEVICES).remove(&handle);
        lock(&device.queues).drain(..).for_each(|queue| drop(write(&QUEUES).remove(&queue.handle)));
        (device.own.fp_v1_0().destroy_device)(handle, allocator);
    }
}

/// Allocates the profiler's own command buffers. The loader does not see them, so it is up to us to
/// give them the device's dispatch table, which the layers below look for.
pub(super) unsafe extern "system" fn allocate_own(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo<'_>,
    buffers: *mut vk::CommandBuffer,
) -> vk::Result {
    let Some(next) = device(handle).and_then(|it| it.next.allocate_command_buffers) else {
        return vk::Result::ERROR_DEVICE_LOST;
    };
    // SAFETY: the profiler keeps the contract of vkAllocateCommandBuffers.
    unsafe {
        let result = next(handle, info, buffers);
        for at in
            (0..(*info).command_buffer_count as usize).filter(|_| result == vk::Result::SUCCESS)
        {
            *dispatch_table(*buffers.add(at)) = *dispatch_table(handle);
        }
        result
    }
}

/// Leaves the properties as they are, where neither Vulkan 1.1 nor its extension is there.
pub(super) unsafe extern "system" fn no_properties(
    _: vk::PhysicalDevice,
    _: *mut vk::PhysicalDeviceProperties2<'_>,
) {
}

/// # Safety
/// It must be a function that Vulkan can hand out.
pub(super) unsafe fn erased(function: *const ()) -> vk::PFN_vkVoidFunction {
    // SAFETY: passed on to the caller.
    unsafe { transmute::<*const (), vk::PFN_vkVoidFunction>(function) }
}

pub(super) fn address(function: vk::PFN_vkVoidFunction) -> *const c_void {
    function.map_or(null(), |function| function as _)
}

/// Finishes each capture that needs no further frame, at an exit with a live device.
pub(super) fn finish_at_exit() {
    let devices: Vec<_> = read(&DEVICES).values().cloned().collect();
    for device in devices.iter().filter(|device| device.is_profiled()) {
        let session = (0..1000).find_map(|_| {
            try_lock(&device.session).or_else(|| {
                std::thread::sleep(std::time::Duration::from_millis(1));
                None
            })
        });
        device.contain(|| session.map(|mut session| session.finish(device)));
    }
}
