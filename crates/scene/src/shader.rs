use ash::vk;
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::buffer::Buffer;
use crate::error::{Error, Result, failed};
use crate::gpu::Gpu;

/// Compiles WGSL to SPIR-V 1.0, with all its entry points.
///
/// No bounds check or loop counter is added, so the GPU runs the instructions as written.
pub fn compile_wgsl(source: &str) -> Result<Vec<u32>> {
    compile(source, None)
}

/// As [`compile_wgsl`], with its names, its lines and its source as that file's.
pub fn compile_wgsl_with_lines(source: &str, file: &str) -> Result<Vec<u32>> {
    compile(source, Some(file))
}

fn compile(source: &str, file: Option<&str>) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|e| Error::Shader(e.emit_to_string(source)))?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::FLOAT64)
            .validate(&module)
            .map_err(|e| Error::Shader(e.emit_to_string(source)))?;
    let options = spv::Options {
        flags: file.map_or(spv::WriterFlags::empty(), |_| spv::WriterFlags::DEBUG),
        debug_info: file.map(|file_name| spv::DebugInfo {
            source_code: source,
            file_name,
            language: spv::SourceLanguage::WGSL,
        }),
        force_loop_bounding: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let code = spv::write_vec(&module, &info, &options, None);
    Ok(without_stray_strides(&code.map_err(|e| Error::Shader(e.to_string()))?))
}

/// Naga gives every array a stride, which Vulkan allows only in buffers. Those are structs, so this
/// takes it from the arrays that are part of no other type.
fn without_stray_strides(code: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    const ARRAY: u16 = 28;
    const STRUCT: u16 = 30;
    const DECORATE: u16 = 71;
    const ARRAY_STRIDE: u32 = 6;
    let (header, mut rest) = code.split_at(HEADER_WORDS);
    let instructions: Vec<&[u32]> =
        std::iter::from_fn(|| rest.split_off(..(rest.first()? >> 16) as usize)).collect();
    let types = || instructions.iter().filter(|it| (ARRAY..=STRUCT).contains(&(it[0] as u16)));
    let is_stray = |instruction: &[u32]| {
        matches!(*instruction, [first, array, ARRAY_STRIDE, _] if first as u16 == DECORATE
            && !types().any(|outer| outer[2..].contains(&array)))
    };
    let kept = instructions.iter().copied().filter(|instruction| !is_stray(instruction));
    [header].into_iter().chain(kept).flatten().copied().collect()
}

/// A shader module with its storage buffers bound, and the pipeline that its owner makes of them.
pub(crate) struct Program {
    pub gpu: Gpu,
    pub module: vk::ShaderModule,
    pub layout: vk::PipelineLayout,
    pub pipeline: vk::Pipeline,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    pub buffers: Vec<Buffer>,
}

impl Program {
    pub unsafe fn of_spirv(gpu: &Gpu, code: &[u32], buffers: &[&Buffer]) -> Result<Self> {
        let mut program = Self {
            gpu: gpu.clone(),
            module: <_>::default(),
            layout: <_>::default(),
            pipeline: <_>::default(),
            set_layout: <_>::default(),
            pool: <_>::default(),
            set: <_>::default(),
            buffers: buffers.iter().copied().cloned().collect(),
        };
        let info = vk::ShaderModuleCreateInfo::default().code(code);
        // SAFETY: the caller promises a valid module.
        program.module = unsafe { gpu.device.create_shader_module(&info, None) }
            .map_err(failed("vkCreateShaderModule"))?;
        program.create_set()?;
        let sets = [program.set_layout];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        // SAFETY: the set layout is alive.
        program.layout = unsafe { gpu.device.create_pipeline_layout(&info, None) }
            .map_err(failed("vkCreatePipelineLayout"))?;
        Ok(program)
    }

    fn create_set(&mut self) -> Result<()> {
        const KIND: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
        let device = &self.gpu.device;
        let count = self.buffers.len() as u32;
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(KIND)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::FRAGMENT);
        let bindings: Vec<_> = (0..count).map(|at| binding.binding(at)).collect();
        let sizes = [vk::DescriptorPoolSize { ty: KIND, descriptor_count: count.max(1) }];
        // SAFETY: the handles are this device's, and Drop frees them on every path.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device
                .create_descriptor_set_layout(&info, None)
                .map_err(failed("vkCreateDescriptorSetLayout"))?;
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            self.pool = device
                .create_descriptor_pool(&info, None)
                .map_err(failed("vkCreateDescriptorPool"))?;
            let layouts = [self.set_layout];
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(self.pool)
                .set_layouts(&layouts);
            self.set = device
                .allocate_descriptor_sets(&info)
                .map_err(failed("vkAllocateDescriptorSets"))?[0];
            for (at, buffer) in (0..).zip(&self.buffers) {
                let whole = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
                let whole = [whole.buffer(buffer.handle())];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(self.set)
                    .dst_binding(at)
                    .descriptor_type(KIND)
                    .buffer_info(&whole);
                device.update_descriptor_sets(&[write], &[]);
            }
        }
        Ok(())
    }

    pub unsafe fn bind(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint) {
        let device = &self.gpu.device;
        // SAFETY: the caller keeps the recording contract.
        unsafe {
            device.cmd_bind_pipeline(commands, point, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &[self.set], &[]);
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: whoever records promises that this outlives the execution. Null handles are fine.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
            device.destroy_shader_module(self.module, None);
        }
    }
}
