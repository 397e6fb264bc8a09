//! Programs with commands that ash does not know. They need a recent lavapipe, which runs the
//! commands even though their features are not enabled.

use std::ffi::{CStr, c_void};
use std::mem::transmute_copy;
use std::ptr::{from_ref, null};

use nvperf::ash::vk::{self, Handle};
use nvperf_scene::{Adapter, DeviceOptions, Gpu, Rendering};

const FRAMES: usize = 40;

/// The fields that all structures begin with, and then its own.
#[repr(C)]
struct Structure<T>(i32, *const c_void, T);

#[repr(C)]
struct Token {
    kind: u32,
    data: usize,
    offset: u32,
}

#[repr(C)]
struct Layout {
    flags: u32,
    stages: vk::ShaderStageFlags,
    stride: u32,
    pipeline_layout: u64,
    token_count: u32,
    tokens: *const Structure<Token>,
}

#[repr(C)]
#[derive(Default)]
struct Commands {
    stages: vk::ShaderStageFlags,
    execution_set: u64,
    layout: u64,
    /// Addresses and sizes.
    input: [u64; 2],
    scratch: [u64; 2],
    most_sequences: u32,
    count_address: u64,
    most_draws: u32,
}

fn open(extension: &'static CStr) -> Gpu {
    let options = DeviceOptions::default().dynamic_rendering(true).extensions([extension]);
    Adapter::new(&super::lavapipe()).unwrap().open(&options).unwrap()
}

unsafe fn function<F>(gpu: &Gpu, name: &CStr) -> F {
    unsafe {
        transmute_copy(
            &gpu.instance.get_device_proc_addr(gpu.device.handle(), name.as_ptr()).unwrap(),
        )
    }
}

/// A render pass that `vkCmdEndRendering2KHR` ends, and a dispatch after it.
pub fn end_rendering2() {
    let gpu = open(c"VK_KHR_maintenance10");
    let (triangle, work) = (gpu.triangle(Rendering::Dynamic).unwrap(), gpu.tiny(7).unwrap());
    let end: extern "system" fn(vk::CommandBuffer, *const c_void) =
        unsafe { function(&gpu, c"vkCmdEndRendering2KHR") };
    for _ in 0..FRAMES {
        let frame = |commands| unsafe {
            triangle.begin(commands);
            triangle.draw_rows(commands, 1, 1);
            end(commands, null());
            work.record(commands);
        };
        gpu.submit_and_wait(frame).unwrap();
    }
}

/// A dispatch, and one from `vkCmdExecuteGeneratedCommandsEXT`.
pub fn generate_commands() {
    const DISPATCH: u32 = 9;
    type Info<T> = *const Structure<T>;
    let gpu = open(c"VK_EXT_device_generated_commands");
    let (work, stages) = (gpu.tiny(7).unwrap(), vk::ShaderStageFlags::COMPUTE);
    let [size, scratch] = [12, 1 << 20].map(|bytes| (gpu.buffer(bytes, 2).unwrap(), bytes));
    let [input, scratch] = [&size, &scratch].map(|(buffer, bytes)| {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle());
        [unsafe { gpu.device.get_buffer_device_address(&info) }, *bytes]
    });
    let create: extern "system" fn(vk::Device, Info<Layout>, *const c_void, &mut u64) -> i32 =
        unsafe { function(&gpu, c"vkCreateIndirectCommandsLayoutEXT") };
    let execute: extern "system" fn(vk::CommandBuffer, vk::Bool32, Info<Commands>) =
        unsafe { function(&gpu, c"vkCmdExecuteGeneratedCommandsEXT") };

    let tokens = &Structure(1_000_572_007, null(), Token { kind: DISPATCH, data: 0, offset: 0 });
    let info = Layout { flags: 0, stages, stride: 12, pipeline_layout: 0, token_count: 1, tokens };
    let (info, mut layout) = (Structure(1_000_572_006, null(), info), 0);
    assert_eq!(create(gpu.device.handle(), &info, null(), &mut layout), 0);
    let pipeline = Structure(1_000_572_013, null(), work.kernel().pipeline().as_raw());
    let info = Commands { stages, layout, input, scratch, most_sequences: 1, ..<_>::default() };
    let info = Structure(1_000_572_004, from_ref(&pipeline).cast(), info);
    for _ in 0..FRAMES {
        let frame = |commands| unsafe {
            work.record(commands);
            gpu.barrier(commands);
            execute(commands, vk::FALSE, &info);
        };
        gpu.submit_and_wait(frame).unwrap();
    }
}
