//! A shader's needs, as the driver reports them for a live pipeline.

use std::collections::HashMap;
use std::sync::Arc;

use ash::khr::pipeline_executable_properties;
use ash::vk;

use super::{ComputeCapability, Error, Shader};
use crate::capture::{self, Capture, Pipeline};

const REGISTERS: &str = "Register Count";
const SHARED_MEMORY: &str = "Shared Memory Size";

impl Capture {
    /// Gives each compute shader its occupancy, if the statistics and the chip are NVIDIA's.
    pub(crate) fn add_occupancies(&mut self) {
        let chip = self.device.chip.as_ref().unwrap_or(&self.device.name);
        let Ok(capability) = ComputeCapability::of_chip(chip) else { return };
        let occupancy = |it: &capture::Shader| {
            let threads = it.workgroup_size.filter(|_| it.stage == "compute")?;
            let shader = Shader::in_vulkan(threads.into_iter().try_fold(1, u32::checked_mul)?)
                .registers(it.statistic(REGISTERS)? as u32)
                .shared_bytes(it.statistic(SHARED_MEMORY)? as u32);
            shader.occupancy(capability).ok()
        };
        let mut known = HashMap::new();
        for pipeline in self.ranges.iter_mut().flat_map(|range| &mut range.pipelines) {
            let new = known.entry(pipeline.clone()).or_insert_with(|| {
                let mut new = Pipeline::clone(pipeline);
                new.shaders.iter_mut().for_each(|it| it.occupancy = occupancy(it));
                Arc::new(new)
            });
            *pipeline = new.clone();
        }
    }
}

impl Shader {
    fn in_vulkan(threads: u32) -> Self {
        Self { is_vulkan: true, ..Self::new(threads) }
    }

    /// Asks NVIDIA's driver for the registers and shared memory of a compute pipeline whose
    /// workgroups have `threads` threads.
    ///
    /// # Safety
    /// `pipeline` is a live compute pipeline of `device`, which belongs to `instance`. If the
    /// device has `VK_KHR_pipeline_executable_properties` enabled, so is the feature
    /// `pipelineExecutableInfo`, and the pipeline was created with `CAPTURE_STATISTICS_KHR`.
    #[doc(alias = "vkGetPipelineExecutableStatisticsKHR")]
    pub unsafe fn from_pipeline(
        instance: &ash::Instance,
        device: &ash::Device,
        pipeline: vk::Pipeline,
        threads: u32,
    ) -> Result<Self, Error> {
        // ash would put a panicking stand-in where the extension is not enabled.
        let name = c"vkGetPipelineExecutableStatisticsKHR";
        // SAFETY: the device is live and the name ends in a NUL.
        if unsafe { instance.get_device_proc_addr(device.handle(), name.as_ptr()) }.is_none() {
            return Err(Error::NoStatistic(REGISTERS));
        }
        let extension = pipeline_executable_properties::Device::new(instance, device);
        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        // SAFETY: the caller vouches for the pipeline; a compute pipeline has an executable 0.
        let statistics = unsafe { extension.get_pipeline_executable_statistics(&executable) }
            .map_err(Error::Vulkan)?;
        Self::from_statistics(threads, &statistics)
    }

    fn from_statistics(
        threads: u32,
        statistics: &[vk::PipelineExecutableStatisticKHR<'_>],
    ) -> Result<Self, Error> {
        use vk::PipelineExecutableStatisticFormatKHR as Format;
        let find = |wanted: &'static str| {
            let statistic = statistics.iter().find(|statistic| {
                matches!(statistic.format, Format::UINT64 | Format::INT64)
                    && statistic
                        .name_as_c_str()
                        .is_ok_and(|name| name.to_bytes().eq_ignore_ascii_case(wanted.as_bytes()))
            });
            // SAFETY: both formats fill the union's 64 bits.
            let value = statistic.map(|statistic| unsafe { statistic.value.u64 });
            // NVIDIA's driver leaves stray bits in the upper half of some sizes.
            value.map(|value| value as u32).ok_or(Error::NoStatistic(wanted))
        };
        Ok(Self::in_vulkan(threads).registers(find(REGISTERS)?).shared_bytes(find(SHARED_MEMORY)?))
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn statistic(name: &CStr, value: u64) -> vk::PipelineExecutableStatisticKHR<'static> {
        let named = vk::PipelineExecutableStatisticKHR::default().name(name).unwrap();
        named
            .format(vk::PipelineExecutableStatisticFormatKHR::UINT64)
            .value(vk::PipelineExecutableStatisticValueKHR { u64: value })
    }

    #[test]
    fn takes_the_low_half_of_the_named_statistics() {
        let statistics = [
            statistic(c"Local Memory Size", 1 << 36),
            statistic(c"Shared Memory Size", (1 << 36) + 2048),
            statistic(c"Register Count", 72),
        ];
        let shader = Shader::from_statistics(128, &statistics).unwrap();
        assert_eq!(shader, Shader::in_vulkan(128).registers(72).shared_bytes(2048));
    }

    #[test]
    fn an_h100_gives_vulkan_less_shared_memory_than_cuda() {
        let groups = |it: Shader| {
            it.registers(16)
                .shared_bytes(12 << 10)
                .occupancy("9.0".parse().unwrap())
                .unwrap()
                .workgroups()
        };
        assert_eq!([Shader::in_vulkan(256), Shader::new(256)].map(groups), [4, 8]);
    }

    #[test]
    fn another_vendors_statistics_are_an_error() {
        let error = Shader::from_statistics(64, &[statistic(c"VGPRs", 24)]).unwrap_err();
        assert!(error.to_string().contains("Register Count"), "{error}");
    }
}
