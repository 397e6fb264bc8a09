//! Programs with the rarer kinds of pipeline. They need a recent lavapipe, which runs them even
//! though their features are not enabled.

use nvperf::ash::vk::{self, ShaderStageFlags as Stage};
use nvperf::ash::{ext, khr, util};
use nvperf_scene::{Adapter, DeviceOptions, Gpu, Rendering};

const MESH: &[u8] = include_bytes!("../../../../../tests/data/spirv/grass.spv");
const VERTEX: &[u8] = include_bytes!("../../../../../tests/data/spirv/point.spv");
const FRAGMENT: &[u8] = include_bytes!("../../../../../tests/data/spirv/white.spv");
const RAYS: &[u8] = include_bytes!("../../../../../tests/data/spirv/camera.spv");

fn words(code: &[u8]) -> Vec<u32> {
    util::read_spv(&mut std::io::Cursor::new(code)).unwrap()
}

pub(super) unsafe fn stage(
    gpu: &Gpu,
    stage: Stage,
    code: &[u8],
) -> vk::PipelineShaderStageCreateInfo<'static> {
    let code = words(code);
    let info = vk::ShaderModuleCreateInfo::default().code(&code);
    let module = unsafe { gpu.device.create_shader_module(&info, None) }.unwrap();
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
}

unsafe fn mesh_pipeline(gpu: &Gpu, layout: vk::PipelineLayout) -> vk::Pipeline {
    let stages =
        unsafe { [stage(gpu, Stage::MESH_EXT, MESH), stage(gpu, Stage::FRAGMENT, FRAGMENT)] };
    let raster =
        vk::PipelineRasterizationStateCreateInfo::default().rasterizer_discard_enable(true);
    let mut formats = vk::PipelineRenderingCreateInfo::default();
    let info = vk::GraphicsPipelineCreateInfo::default().stages(&stages).layout(layout);
    let info = info.rasterization_state(&raster).push_next(&mut formats);
    unsafe { gpu.device.create_graphics_pipelines(<_>::default(), &[info], None) }.unwrap()[0]
}

/// It is made by a deferred operation. Gives its shader group's handle too.
unsafe fn ray_pipeline(gpu: &Gpu, layout: vk::PipelineLayout) -> (vk::Pipeline, Vec<u8>) {
    let rays = khr::ray_tracing_pipeline::Device::new(&gpu.instance, &gpu.device);
    let deferring = khr::deferred_host_operations::Device::new(&gpu.instance, &gpu.device);
    let none = vk::SHADER_UNUSED_KHR;
    let group = vk::RayTracingShaderGroupCreateInfoKHR::default().closest_hit_shader(none);
    let groups = [group.any_hit_shader(none).intersection_shader(none)];
    unsafe {
        let stages = [stage(gpu, Stage::RAYGEN_KHR, RAYS)];
        let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(&stages).groups(&groups);
        let (operation, mut pipeline) =
            (deferring.create_deferred_operation(None).unwrap(), <_>::default());
        let (info, create) = (info.layout(layout), rays.fp().create_ray_tracing_pipelines_khr);
        let result = create(
            rays.device(),
            operation,
            <_>::default(),
            1,
            &info,
            std::ptr::null(),
            &mut pipeline,
        );
        assert_eq!(result, vk::Result::OPERATION_NOT_DEFERRED_KHR);
        (pipeline, rays.get_ray_tracing_shader_group_handles(pipeline, 0, 1, 32).unwrap())
    }
}

/// Each frame has a pass that draws a mesh, one that draws with shader objects, and a ray trace.
pub fn play() {
    let options = DeviceOptions::default().dynamic_rendering(true).extensions([
        ext::mesh_shader::NAME,
        ext::shader_object::NAME,
        khr::acceleration_structure::NAME,
        khr::deferred_host_operations::NAME,
        khr::ray_tracing_pipeline::NAME,
    ]);
    let gpu = Adapter::new(&super::lavapipe()).unwrap().open(&options).unwrap();
    let (device, pass) = (&gpu.device, gpu.triangle(Rendering::Dynamic).unwrap());
    let meshes = ext::mesh_shader::Device::new(&gpu.instance, device);
    let objects = ext::shader_object::Device::new(&gpu.instance, device);
    let rays = khr::ray_tracing_pipeline::Device::new(&gpu.instance, device);
    let (table, stages) = (gpu.buffer(64, 0).unwrap(), [Stage::VERTEX, Stage::FRAGMENT]);
    unsafe {
        let layout = device.create_pipeline_layout(&<_>::default(), None).unwrap();
        let (mesh, (trace, group)) = (mesh_pipeline(&gpu, layout), ray_pipeline(&gpu, layout));
        let shaders = [(stages[0], VERTEX), (stages[1], FRAGMENT)].map(|(stage, code)| {
            let (code, kind) = (words(code), vk::ShaderCodeTypeEXT::SPIRV);
            let info = vk::ShaderCreateInfoEXT::default().stage(stage).name(c"main");
            objects.create_shaders(&[info.code(code.align_to().1).code_type(kind)], None).unwrap()
                [0]
        });
        let address = vk::BufferDeviceAddressInfo::default().buffer(table.handle());
        let device_address = device.get_buffer_device_address(&address);
        let (first, none) = (
            vk::StridedDeviceAddressRegionKHR { device_address, stride: 32, size: 32 },
            <_>::default(),
        );
        gpu.submit_and_wait(|it| device.cmd_update_buffer(it, table.handle(), 0, &group)).unwrap();
        let frame = |commands| {
            pass.begin(commands);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, mesh);
            meshes.cmd_draw_mesh_tasks(commands, 1, 1, 1);
            pass.end(commands);
            pass.begin(commands);
            objects.cmd_bind_shaders(commands, &[Stage::MESH_EXT], &[<_>::default()]);
            objects.cmd_bind_shaders(commands, &stages, &shaders);
            device.cmd_draw(commands, 1, 1, 0, 0);
            pass.end(commands);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::RAY_TRACING_KHR, trace);
            rays.cmd_trace_rays(commands, &first, &none, &none, &none, 1, 1, 1);
        };
        (0..24).for_each(|_| gpu.submit_and_wait(frame).unwrap());
    }
}
