//! Standing between a program and the next link of Vulkan's chain: the loader, a layer or a driver.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::ptr::null;
use std::sync::{Arc, LazyLock, Mutex, RwLock};

use ash::vk::{self, Handle};

use super::additions::{self, Additions};
use super::device::{Device, Queue};
use super::hash::HandleMap;
use super::hooks::{self, Next, find_in_chain};
use crate::engine::BEFORE_STOP;
use crate::sync::{lock, read, try_lock, write};

pub(super) struct Instance {
    /// The next functions. They are all looked up while it is created, since the loader later
    /// answers with the top of the chain.
    pub own: ash::Instance,
    pub entry: ash::Entry,
    pub allows_additions: bool,
}

type Registry<K, V> = LazyLock<RwLock<HandleMap<K, Arc<V>>>>;

/// By the dispatch table that it shares with its physical devices.
static INSTANCES: Registry<usize, Instance> = LazyLock::new(Default::default);
static DEVICES: Registry<vk::Device, Device> = LazyLock::new(Default::default);
static QUEUES: Registry<vk::Queue, Queue> = LazyLock::new(Default::default);
/// What [`entry`] was last given. None is dropped, since that could unload it.
static LOADERS: Mutex<Vec<ash::Entry>> = Mutex::new(Vec::new());

/// # Safety
/// The handle must be alive, and dispatchable.
unsafe fn dispatch_table(handle: impl Handle) -> *mut usize {
    handle.as_raw() as usize as _
}

unsafe fn instance(handle: impl Handle) -> Option<Arc<Instance>> {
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

unsafe extern "system" fn destroy_instance(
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

unsafe extern "system" fn destroy_device(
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
unsafe extern "system" fn allocate_own(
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
unsafe extern "system" fn no_properties(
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

fn address(function: vk::PFN_vkVoidFunction) -> *const c_void {
    function.map_or(null(), |function| function as _)
}

/// Finishes each capture that needs no further frame, at an exit with a live device.
fn finish_at_exit() {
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

/// What a Vulkan layer adds its loader's protocol to. Not a stable interface.
pub mod glue {
    use super::*;

    /// # Safety
    /// `next` must have made `handle` from `info`. Unless it is the loader's, its
    /// `vkCreateInstance` must not have returned.
    pub unsafe fn instance_created(
        handle: vk::Instance,
        info: &vk::InstanceCreateInfo<'_>,
        next: vk::PFN_vkGetInstanceProcAddr,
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
            let (statics, none) =
                (ash::StaticFn { get_instance_proc_addr: next }, |_: &CStr| null());
            let entry = ash::Entry::from_parts_1_1(
                statics,
                ash::EntryFnV1_0::load(none),
                ash::EntryFnV1_1::load(none),
            );
            let own = ash::Instance::load_with(load, handle);
            let instance = Instance { own, entry, allows_additions: additions::are_allowed(info) };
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
            let (own, next) = (ash::Device::load_with(own, *handle), Next::load(next, *handle));
            let host_reset = find(c"vkResetQueryPoolEXT").or(find(c"vkResetQueryPool"));
            let host_reset = transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkResetQueryPool>>(
                host_reset.filter(|_| {
                    additions.resets_on_host && std::env::var_os("X_NO_HOST").is_none()
                }),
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
            let next = (device(handle)?.next.look_up)(handle, name)?;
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
}
