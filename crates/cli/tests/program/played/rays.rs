//! A ray trace with known counts, whose tables hold data beside the handles. It needs a recent
//! lavapipe, as [`stages`](super::stages) does.

use nvperf::ash::khr;
use nvperf::ash::vk::{self, ShaderStageFlags as Stage};
use nvperf_scene::{Adapter, Buffer, DeviceOptions};

use super::stages::stage;

const GENERATION: &[u8] = include_bytes!("../../../../../tests/data/spirv/calls-rgen.spv");
const CALLABLE: &[u8] = include_bytes!("../../../../../tests/data/spirv/calls-rcall.spv");
const COUNTER: &str = "@group(0) @binding(0) var<storage, read_write> count: array<u32>;
    @compute @workgroup_size(1) fn main() { count[0]++; }";
const RECORD_BYTES: u64 = 64;

/// Of 64 rays, each fourth has 7 turns of the callable shader's loop, and the others 2. A dispatch
/// follows whose pipeline was bound before the trace. Prints what both have computed.
pub fn play() {
    let extensions = [
        khr::acceleration_structure::NAME,
        khr::deferred_host_operations::NAME,
        khr::ray_tracing_pipeline::NAME,
    ];
    let gpu = Adapter::new(&super::lavapipe())
        .unwrap()
        .open(&DeviceOptions::default().extensions(extensions))
        .unwrap();
    let (device, rays) =
        (&gpu.device, khr::ray_tracing_pipeline::Device::new(&gpu.instance, &gpu.device));
    let [table, results, count] =
        [3 * RECORD_BYTES, 256, 4].map(|bytes| gpu.buffer(bytes, 0).unwrap());
    unsafe {
        let counter = gpu.kernel(COUNTER, &[&count], <_>::default()).unwrap();
        let stages = [
            stage(&gpu, Stage::RAYGEN_KHR, GENERATION),
            stage(&gpu, Stage::CALLABLE_KHR, CALLABLE),
        ];
        let none = vk::SHADER_UNUSED_KHR;
        let group = vk::RayTracingShaderGroupCreateInfoKHR::default().closest_hit_shader(none);
        let groups = [0, 1]
            .map(|at| group.any_hit_shader(none).intersection_shader(none).general_shader(at));
        let layout = device.create_pipeline_layout(&<_>::default(), None).unwrap();
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&stages)
            .groups(&groups)
            .layout(layout);
        let trace = rays
            .create_ray_tracing_pipelines(<_>::default(), <_>::default(), &[info], None)
            .unwrap()[0];
        let handles = rays.get_ray_tracing_shader_group_handles(trace, 0, 2, 64).unwrap();
        let address = |it: &Buffer| {
            device.get_buffer_device_address(
                &vk::BufferDeviceAddressInfo::default().buffer(it.handle()),
            )
        };
        let record = |(group, data): (usize, u64)| {
            [&handles[32 * group..][..32], &data.to_le_bytes(), &[0; 24]].concat()
        };
        let records = [(0, address(&results)), (1, 2), (1, 7)].map(record).concat();
        gpu.submit_and_wait(|it| device.cmd_update_buffer(it, table.handle(), 0, &records))
            .unwrap();
        let [first, calls] =
            [(0, 1), (1, 2)].map(|(at, count)| vk::StridedDeviceAddressRegionKHR {
                device_address: address(&table) + at * RECORD_BYTES,
                stride: RECORD_BYTES,
                size: count * RECORD_BYTES,
            });
        let frame = |commands| {
            counter.dispatch(commands, [1; 3]);
            gpu.barrier(commands);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::RAY_TRACING_KHR, trace);
            rays.cmd_trace_rays(
                commands,
                &first,
                &<_>::default(),
                &<_>::default(),
                &calls,
                64,
                1,
                1,
            );
            device.cmd_dispatch(commands, 1, 1, 1);
            gpu.barrier(commands);
        };
        (0..40).for_each(|_| gpu.submit_and_wait(frame).unwrap());
    }
    println!("{:?} {:?}", count.read().unwrap(), results.read().unwrap());
}
