//! Having the driver keep its statistics of a program's pipelines, and reading them.

use std::ffi::c_void;

use ash::khr::pipeline_executable_properties;
use ash::vk::{self, PipelineCreateFlags as Flags};

use super::chain::Copies;
use super::structures::{chain, find_in_chain};
use crate::capture::Statistic;

/// `VkPipelineBinaryInfoKHR`, which is newer than ash.
const BINARY_INFO: vk::StructureType = vk::StructureType::from_raw(1_000_483_002);

type Flags2<'a> = vk::PipelineCreateFlags2CreateInfoKHR<'a>;
pub(super) type Reader = pipeline_executable_properties::Device;

/// A part of a pipeline that the driver has compiled as one.
pub(super) struct Executable {
    pub name: String,
    pub stages: vk::ShaderStageFlags,
    pub statistics: Vec<Statistic>,
}

/// That of a compute, graphics or ray-tracing pipeline.
pub(super) trait CreateInfo: Copy {
    fn head(&mut self) -> (&mut *const c_void, &mut Flags);
}

macro_rules! create_info {
    ($($type:ident),+) => {$(
        impl CreateInfo for vk::$type<'_> {
            fn head(&mut self) -> (&mut *const c_void, &mut Flags) {
                (&mut self.p_next, &mut self.flags)
            }
        }
    )+};
}

create_info!(
    ComputePipelineCreateInfo,
    GraphicsPipelineCreateInfo,
    RayTracingPipelineCreateInfoKHR
);

/// A copy of the program's structure, which asks for statistics if it can.
pub(super) struct Asking<T> {
    pub info: T,
    pub has_statistics: bool,
    _copies: Copies,
}

impl<T: CreateInfo> Asking<T> {
    /// # Safety
    /// The structure must be valid for as long as the copy is used.
    pub unsafe fn new(mut info: T, is_wanted: bool) -> Self {
        let ((first, flags), mut copies) = (info.head(), Copies::default());
        // SAFETY: passed on to the caller.
        let has_statistics = unsafe {
            let is_library = flags_of(*flags, *first).contains(Flags::LIBRARY_KHR);
            // Binaries are valid only for the very structure that they were made from.
            let is_asked = if !is_wanted || chain(*first).any(|it| it.s_type == BINARY_INFO) {
                None
            } else if find_in_chain::<Flags2<'_>>(*first).is_some() {
                copies
                    .edit::<Flags2<'_>>(first)
                    .map(|it| it.flags |= vk::PipelineCreateFlags2KHR::CAPTURE_STATISTICS)
            } else {
                *flags |= Flags::CAPTURE_STATISTICS_KHR;
                Some(())
            };
            is_asked.is_some() && !is_library
        };
        Self { info, has_statistics, _copies: copies }
    }
}

/// A pipeline's flags, from whichever structure has them. The two kinds agree on their low bits.
///
/// # Safety
/// The chain must be valid.
pub(super) unsafe fn flags_of(own: Flags, chain: *const c_void) -> Flags {
    // SAFETY: passed on to the caller.
    unsafe { find_in_chain::<Flags2<'_>>(chain) }
        .map_or(own, |it| Flags::from_raw(it.flags.as_raw() as u32))
}

/// # Safety
/// The pipeline must be alive, and made from a structure that [has them](Asking::has_statistics).
pub(super) unsafe fn read(
    reader: &Reader,
    pipeline: vk::Pipeline,
    is_nvidia: bool,
) -> Vec<Executable> {
    let executable = |(properties, index): (&vk::PipelineExecutablePropertiesKHR<'_>, u32)| {
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        // SAFETY: passed on to the caller.
        let all =
            unsafe { reader.get_pipeline_executable_statistics(&info.executable_index(index)) };
        let all = all.unwrap_or_default();
        Some(Executable {
            name: properties.name_as_c_str().ok()?.to_string_lossy().into(),
            stages: properties.stages,
            statistics: all.iter().filter_map(|it| statistic(it, is_nvidia)).collect(),
        })
    };
    let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
    // SAFETY: as above.
    let all = unsafe { reader.get_pipeline_executable_properties(&info) }.unwrap_or_default();
    all.iter().zip(0..).filter_map(executable).collect()
}

fn statistic(it: &vk::PipelineExecutableStatisticKHR<'_>, is_nvidia: bool) -> Option<Statistic> {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: the format says which member the driver wrote.
    let value = unsafe {
        match it.format {
            Format::BOOL32 => it.value.b32.into(),
            // NVIDIA's driver leaves stray bits in the upper half of some sizes.
            Format::UINT64 | Format::INT64 if is_nvidia => (it.value.u64 as u32).into(),
            Format::UINT64 => it.value.u64 as f64,
            Format::INT64 => it.value.i64 as f64,
            Format::FLOAT64 => it.value.f64,
            _ => return None,
        }
    };
    let name = it.name_as_c_str().ok()?.to_string_lossy().into();
    value.is_finite().then_some(Statistic { name, value })
}

#[cfg(test)]
mod tests {
    use vk::PipelineCreateFlags2KHR as Wide;

    use super::*;

    #[test]
    fn the_flag_is_set_in_a_copy_of_whichever_structure_has_the_flags() {
        let ask = |info: vk::GraphicsPipelineCreateInfo<'_>| {
            // SAFETY: its chain is valid.
            unsafe {
                let Asking { info, has_statistics, .. } = &Asking::new(info, true);
                let wide = find_in_chain::<Flags2<'_>>(info.p_next).map(|it| it.flags);
                (*has_statistics, info.flags, wide, chain(info.p_next).count())
            }
        };
        let plain = vk::GraphicsPipelineCreateInfo::default();
        assert_eq!(ask(plain), (true, Flags::CAPTURE_STATISTICS_KHR, None, 0));
        assert!(!ask(plain.flags(Flags::LIBRARY_KHR)).0);

        let mut last = vk::PipelineDiscardRectangleStateCreateInfoEXT::default();
        let mut wide = Flags2::default().flags(Wide::DESCRIPTOR_BUFFER_EXT);
        let mut known = vk::PipelineRenderingCreateInfo::default();
        let s_type = vk::StructureType::from_raw(i32::MAX);
        let mut unknown = vk::PipelineRenderingCreateInfo { s_type, ..<_>::default() };
        let info = plain.push_next(&mut last).push_next(&mut wide).push_next(&mut known);
        let (given, asked) = (Wide::DESCRIPTOR_BUFFER_EXT, Wide::CAPTURE_STATISTICS);
        assert_eq!(ask(info), (true, Flags::empty(), Some(given | asked), 3));
        assert_eq!(ask(info.push_next(&mut unknown)), (false, Flags::empty(), Some(given), 4));
    }
}
