//! A Vulkan loader that passes calls on, and notes those that the profiler makes on each device.

use std::ffi::{CStr, c_char};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use nvperf::VulkanProfiler;
use nvperf::ash::{self, ext, vk};
use nvperf::vulkan::ProfilerBuilder;
use nvperf_scene::{Adapter, DeviceChoice, Gpu, InstanceOptions};

struct Real {
    loader: vk::PFN_vkGetInstanceProcAddr,
    device_loader: vk::PFN_vkGetDeviceProcAddr,
    device: ash::DeviceFnV1_0,
    labels: ext::debug_utils::DeviceFn,
}

#[derive(Default)]
pub struct Seen {
    /// Each label's name and each "end". Those on the queue begin with "queue".
    pub labels: Vec<String>,
    /// The calls of the profiler's worker.
    pub worker_calls: Vec<&'static str>,
    /// While this is set, the worker does not return from its calls.
    pub hold_worker: bool,
    pub worker_ended: bool,
}

static REAL: OnceLock<Real> = OnceLock::new();
static SEEN: Mutex<Option<Seen>> = Mutex::new(None);
static CHANGED: Condvar = Condvar::new();

fn change<T>(edit: impl FnOnce(&mut Seen) -> T) -> T {
    let value = edit(SEEN.lock().unwrap().get_or_insert_default());
    CHANGED.notify_all();
    value
}

fn wait_until(ready: impl Fn(&Seen) -> bool) {
    let waiting = |seen: &mut Option<Seen>| !seen.as_ref().is_some_and(&ready);
    let limit = Duration::from_secs(120);
    let (_seen, wait) = CHANGED.wait_timeout_while(SEEN.lock().unwrap(), limit, waiting).unwrap();
    assert!(!wait.timed_out());
}

/// A validated device. Only one exists at a time.
pub struct Spy {
    pub gpu: Gpu,
    _turn: MutexGuard<'static, ()>,
}

impl Spy {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        // Keeps the loader and the layer loaded, so that their functions stay where they are.
        static FIRST: OnceLock<Gpu> = OnceLock::new();
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || {
            let options = InstanceOptions::default()
                .device(DeviceChoice::Lavapipe)
                .validation(true)
                .extensions([ext::debug_utils::NAME]);
            Adapter::new(&options).unwrap().open(&Default::default()).unwrap()
        };
        let first = FIRST.get_or_init(open);
        REAL.get_or_init(|| Real {
            loader: first.entry.static_fn().get_instance_proc_addr,
            device_loader: first.instance.fp_v1_0().get_device_proc_addr,
            device: first.device.fp_v1_0().clone(),
            labels: ext::debug_utils::Device::new(&first.instance, &first.device).fp().clone(),
        });
        change(|seen| *seen = Seen::default());
        Self { gpu: open(), _turn }
    }

    pub fn builder(&self) -> ProfilerBuilder {
        let gpu = &self.gpu;
        let (instance, device) = (gpu.instance.handle(), gpu.device.handle());
        unsafe {
            VulkanProfiler::builder_from_raw(
                instance_function,
                instance,
                gpu.physical,
                device,
                gpu.queue,
                gpu.family,
            )
        }
    }

    pub fn seen<T>(&self, look: impl FnOnce(&mut Seen) -> T) -> T {
        change(look)
    }

    pub fn wait_until(&self, ready: impl Fn(&Seen) -> bool) {
        wait_until(ready);
    }

    pub fn take_labels(&self) -> Vec<String> {
        change(|seen| std::mem::take(&mut seen.labels))
    }
}

fn real() -> &'static Real {
    REAL.get().unwrap()
}

fn after_call(function: &'static str) {
    struct Worker;
    impl Drop for Worker {
        fn drop(&mut self) {
            change(|seen| seen.worker_ended = true);
        }
    }
    thread_local!(static WORKER: Worker = const { Worker });

    if std::thread::current().name() == Some("nvperf-worker") {
        WORKER.with(|_| change(|seen| seen.worker_calls.push(function)));
        wait_until(|seen| !seen.hold_worker);
    }
}

unsafe fn note_label(prefix: &str, label: *const vk::DebugUtilsLabelEXT) {
    let name = unsafe { label.as_ref().map(|it| it.label_name_as_c_str().unwrap()) };
    let text = format!("{prefix}{}", name.unwrap_or(c"end").to_str().unwrap());
    change(|seen| seen.labels.push(text));
}

/// The spy's version of the function called `$name`, if it has one.
macro_rules! hooks {
    ($name:expr, $($function:literal($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        match unsafe { CStr::from_ptr($name) }.to_str().unwrap() {
            $($function => {
                unsafe extern "system" fn hook($($argument: $type),*) $(-> $result)? {
                    let result = unsafe { $body };
                    after_call($function);
                    result
                }
                unsafe { std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(hook as _) }
            })*
            _ => None,
        }
    };
}

type Allocator<'a> = *const vk::AllocationCallbacks<'a>;

unsafe fn hook(name: *const c_char) -> vk::PFN_vkVoidFunction {
    hooks! { name,
        "vkGetDeviceProcAddr"(a: vk::Device, b: *const c_char) -> vk::PFN_vkVoidFunction {
            hook_or(b, || (real().device_loader)(a, b))
        }
        "vkCmdBeginDebugUtilsLabelEXT"(a: vk::CommandBuffer, b: *const vk::DebugUtilsLabelEXT) {
            note_label("", b);
            (real().labels.cmd_begin_debug_utils_label_ext)(a, b)
        }
        "vkCmdEndDebugUtilsLabelEXT"(a: vk::CommandBuffer) {
            note_label("", std::ptr::null());
            (real().labels.cmd_end_debug_utils_label_ext)(a)
        }
        "vkQueueBeginDebugUtilsLabelEXT"(a: vk::Queue, b: *const vk::DebugUtilsLabelEXT) {
            note_label("queue ", b);
            (real().labels.queue_begin_debug_utils_label_ext)(a, b)
        }
        "vkQueueEndDebugUtilsLabelEXT"(a: vk::Queue) {
            note_label("queue ", std::ptr::null());
            (real().labels.queue_end_debug_utils_label_ext)(a)
        }
        "vkCreateCommandPool"(
            a: vk::Device, b: *const vk::CommandPoolCreateInfo, c: Allocator, d: *mut vk::CommandPool
        ) -> vk::Result {
            (real().device.create_command_pool)(a, b, c, d)
        }
        "vkCreateQueryPool"(
            a: vk::Device, b: *const vk::QueryPoolCreateInfo, c: Allocator, d: *mut vk::QueryPool
        ) -> vk::Result {
            (real().device.create_query_pool)(a, b, c, d)
        }
        "vkCreateFence"(
            a: vk::Device, b: *const vk::FenceCreateInfo, c: Allocator, d: *mut vk::Fence
        ) -> vk::Result {
            (real().device.create_fence)(a, b, c, d)
        }
        "vkDestroyCommandPool"(a: vk::Device, b: vk::CommandPool, c: Allocator) {
            (real().device.destroy_command_pool)(a, b, c)
        }
    }
}

unsafe fn hook_or(
    name: *const c_char,
    real: impl FnOnce() -> vk::PFN_vkVoidFunction,
) -> vk::PFN_vkVoidFunction {
    unsafe { hook(name) }.or_else(real)
}

unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    unsafe { hook_or(name, || (real().loader)(instance, name)) }
}
