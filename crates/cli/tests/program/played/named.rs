//! Programs that name their work in each of the ways that there are.

use nvperf::ash::{ext, vk};
use nvperf_scene::{Adapter, DeviceOptions};

pub const FILE: &str = "../../<b>\u{1b}[2Jidle.comp";
pub const SOURCE: &str = "void main() {} // </script>";

/// A compute shader that adds two numbers in vain, with its source.
pub fn module() -> Vec<u32> {
    let text = |text: &str| {
        let padded = [text.as_bytes(), &[0; 4]].concat();
        Vec::from_iter(padded.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)))
    };
    let instructions = [
        (17, vec![1]),
        (14, vec![0, 1]),
        (15, [vec![5, 1], text("main")].concat()),
        (16, vec![1, 17, 4, 2, 1]),
        (7, [vec![5], text(FILE)].concat()),
        (3, [vec![2, 450, 5], text(SOURCE)].concat()),
        (19, vec![2]),
        (33, vec![3, 2]),
        (21, vec![6, 32, 0]),
        (43, vec![6, 7, 1]),
        (54, vec![2, 1, 0, 3]),
        (248, vec![4]),
        (8, vec![5, 1, 1]),
        (128, vec![6, 8, 7, 7]),
        (253, vec![]),
        (56, vec![]),
    ];
    let words = instructions
        .map(|(opcode, rest)| [vec![(rest.len() as u32 + 1) << 16 | opcode], rest].concat());
    [vec![0x0723_0203, 0x0001_0000, 0, 9, 0], words.concat()].concat()
}

#[expect(deprecated, reason = "programs still use debug markers")]
pub fn play(way: &str) {
    let options = super::lavapipe().extensions([ext::debug_report::NAME, ext::debug_utils::NAME]);
    let extensions = [
        (way == "marker").then_some(ext::debug_marker::NAME),
        (way == "object").then_some(ext::shader_object::NAME),
    ];
    let features = DeviceOptions::default().extensions(extensions.into_iter().flatten());
    let gpu = Adapter::new(&options).unwrap().open(&features).unwrap();
    let (device, code, stage) = (&gpu.device, module(), vk::ShaderStageFlags::COMPUTE);
    let markers = ext::debug_marker::Device::new(&gpu.instance, device);
    let objects = ext::shader_object::Device::new(&gpu.instance, device);
    unsafe {
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
            .unwrap();
        let info =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let layout = device.create_pipeline_layout(&<_>::default(), None).unwrap();
        let info = vk::ComputePipelineCreateInfo::default().stage(info).layout(layout);
        let pipeline = device.create_compute_pipelines(<_>::default(), &[info], None).unwrap()[0];
        let shaders = (way == "object").then(|| {
            let info = vk::ShaderCreateInfoEXT::default()
                .stage(stage)
                .name(c"main")
                .code(code.align_to().1);
            objects.create_shaders(&[info.code_type(vk::ShaderCodeTypeEXT::SPIRV)], None).unwrap()
        });
        if way == "marker" {
            let info = vk::DebugMarkerObjectNameInfoEXT::default().object_name(c"solver");
            let info = info
                .object_type(vk::DebugReportObjectTypeEXT::SHADER_MODULE)
                .object(vk::Handle::as_raw(module));
            markers.debug_marker_set_object_name(&info).unwrap();
        } else if way == "tool" {
            let count = gpu.instance.get_physical_device_tool_properties_len(gpu.physical).unwrap();
            let mut tools = vec![vk::PhysicalDeviceToolProperties::default(); count];
            gpu.instance.get_physical_device_tool_properties(gpu.physical, &mut tools).unwrap();
            let wants_labels = |it: &&vk::PhysicalDeviceToolProperties| {
                it.purposes.contains(vk::ToolPurposeFlags::DEBUG_MARKERS_EXT)
            };
            tools
                .iter()
                .filter(wants_labels)
                .for_each(|it| println!("{:?}", it.name_as_c_str().unwrap()));
        }
        device.destroy_shader_module(module, None);
        let record = |commands| {
            let marker = vk::DebugMarkerMarkerInfoEXT::default().marker_name(c"physics");
            (way == "marker").then(|| markers.cmd_debug_marker_begin(commands, &marker));
            match &shaders {
                Some(shaders) => objects.cmd_bind_shaders(commands, &[stage], shaders),
                None => {
                    device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline)
                }
            }
            device.cmd_dispatch(commands, 7, 1, 1);
            (way == "marker").then(|| markers.cmd_debug_marker_end(commands));
        };
        (0..if way == "once" { 1 } else { 24 }).for_each(|_| gpu.submit_and_wait(record).unwrap());
    }
}
