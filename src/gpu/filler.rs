//! Work that keeps the SMs busy and touches no memory.

use std::sync::Arc;

use ash::vk;

use super::device::Gpu;
use super::kernel::OwnKernel;
use crate::Result;

/// The workgroups of one unit, which takes 70 us on an H100 at its full clock.
const UNIT_GROUPS: u32 = 16_384;

/// `layout(local_size_x = 64) in; void main() { for (uint i = 0; i < 256; i++) barrier(); }`
///
/// No compiler drops a barrier, it needs no buffer, and its time follows the SM clock.
#[rustfmt::skip]
const SHADER: &[u32] = &[
    0x0723_0203, 0x0001_0000, 0, 18, 0,      // SPIR-V 1.0, with ids below 18
    0x2_0011, 1,                             // Capability Shader
    0x3_000e, 0, 1,                          // MemoryModel Logical GLSL450
    0x5_000f, 5, 1, 0x6e69_616d, 0,          // EntryPoint GLCompute %1 "main"
    0x6_0010, 1, 17, 64, 1, 1,               // ExecutionMode %1 LocalSize 64 1 1
    0x2_0013, 2,                             // %2 = TypeVoid
    0x3_0021, 3, 2,                          // %3 = TypeFunction %2
    0x2_0014, 4,                             // %4 = TypeBool
    0x4_0015, 5, 32, 0,                      // %5 = TypeInt 32 0
    0x4_002b, 5, 6, 0,                       // %6 = Constant 0
    0x4_002b, 5, 7, 1,                       // %7 = Constant 1
    0x4_002b, 5, 8, 256,                     // %8 = Constant 256
    0x4_002b, 5, 9, 2,                       // %9 = Constant Workgroup
    0x4_002b, 5, 10, 264,                    // %10 = Constant AcquireRelease | WorkgroupMemory
    0x5_0036, 2, 1, 0, 3,                    // %1 = Function
    0x2_00f8, 11,                            // %11 = Label
    0x2_00f9, 12,                            // Branch %12
    0x2_00f8, 12,                            // %12 = Label
    0x7_00f5, 5, 13, 6, 11, 16, 15,          // %13 = Phi %6 %11 %16 %15
    0x5_00b0, 4, 14, 13, 8,                  // %14 = ULessThan %13 %8
    0x4_00f6, 17, 15, 0,                     // LoopMerge %17 %15
    0x4_00fa, 14, 15, 17,                    // BranchConditional %14 %15 %17
    0x2_00f8, 15,                            // %15 = Label
    0x4_00e0, 9, 9, 10,                      // ControlBarrier %9 %9 %10
    0x5_0080, 5, 16, 13, 7,                  // %16 = IAdd %13 %7
    0x2_00f9, 12,                            // Branch %12
    0x2_00f8, 17,                            // %17 = Label
    0x1_00fd,                                // Return
    0x1_0038,                                // FunctionEnd
];

pub(crate) struct Filler(OwnKernel);

/// Some submits of it.
#[derive(Clone)]
pub(crate) struct Fill {
    pub filler: Arc<Filler>,
    pub submits: u32,
    /// In each of them.
    pub units: u16,
}

impl Filler {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        // SAFETY: the module is valid, and needs no feature.
        unsafe { OwnKernel::new(gpu, SHADER, None, <_>::default()) }.map(Self)
    }
}

impl Fill {
    /// Records one of its submits.
    ///
    /// # Safety
    /// `commands` must be this device's, of a queue that can compute, and recording outside a
    /// render pass. The filler must outlive its run.
    pub(super) unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        // SAFETY: passed on to the caller. Every device allows 65,535 groups each way.
        unsafe {
            device.cmd_bind_pipeline(
                commands,
                vk::PipelineBindPoint::COMPUTE,
                *self.filler.0.pipeline,
            );
            device.cmd_dispatch(commands, UNIT_GROUPS, self.units.into(), 1);
        }
    }
}
