//! What probes need of a device, and adding that to the program's.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use crate::intercept::chain::Copies;
use crate::intercept::instance::Instance;
use crate::intercept::structures::{array, find_in_chain};

type Addresses<'a> = vk::PhysicalDeviceBufferDeviceAddressFeatures<'a>;
type Atomics<'a> = vk::PhysicalDeviceShaderAtomicInt64Features<'a>;
type Clock<'a> = vk::PhysicalDeviceShaderClockFeaturesKHR<'a>;

/// What a device's probes can do.
#[derive(Clone, Copy)]
pub(in crate::intercept) struct Abilities {
    /// The stages that can write to memory, and those with subgroup operations.
    pub stages: vk::ShaderStageFlags,
    pub subgroup_stages: vk::ShaderStageFlags,
    pub lanes: u32,
    pub has_clock: bool,
}

/// What the changed structure points to.
#[derive(Default)]
pub(in crate::intercept) struct Features {
    copies: Copies,
    core: vk::PhysicalDeviceFeatures,
    extensions: Vec<*const c_char>,
}

impl Features {
    /// Adds them to `info`, or says why the device can have no probes.
    ///
    /// # Safety
    /// As for `vkCreateDevice`. This must not move while `info` is used.
    pub unsafe fn add(
        &mut self,
        instance: &Instance,
        physical: vk::PhysicalDevice,
        info: &mut vk::DeviceCreateInfo<'_>,
    ) -> Result<Abilities, &'static str> {
        // SAFETY: passed on to the caller.
        unsafe {
            let (abilities, core) = abilities(instance, physical)?;
            self.extensions =
                array(info.pp_enabled_extension_names, info.enabled_extension_count).to_vec();
            let has =
                |all: &[*const c_char], name| all.iter().any(|&it| CStr::from_ptr(it) == name);
            if has(&self.extensions, ext::buffer_device_address::NAME) {
                return Err(
                    "the program uses VK_EXT_buffer_device_address, which rules out its successor",
                );
            }
            let names = [khr::buffer_device_address::NAME, khr::shader_atomic_int64::NAME];
            for name in
                names.into_iter().chain(abilities.has_clock.then_some(khr::shader_clock::NAME))
            {
                self.extensions.extend((!has(&self.extensions, name)).then_some(name.as_ptr()));
            }
            let mut changed = *info;
            self.enable(&mut changed, &core, abilities.has_clock)
                .ok_or("the program makes its device with a structure that is newer than nvperf")?;
            changed.pp_enabled_extension_names = self.extensions.as_ptr();
            *info = vk::DeviceCreateInfo {
                enabled_extension_count: self.extensions.len() as u32,
                ..changed
            };
            Ok(abilities)
        }
    }

    /// Each goes into whichever of its structures the program has.
    unsafe fn enable(
        &mut self,
        info: &mut vk::DeviceCreateInfo<'_>,
        offered: &vk::PhysicalDeviceFeatures,
        has_clock: bool,
    ) -> Option<()> {
        let (first, copies) = (&mut info.p_next, &mut self.copies);
        // SAFETY: passed on to the caller.
        unsafe {
            let core = if find_in_chain::<vk::PhysicalDeviceFeatures2<'_>>(*first).is_some() {
                &mut copies.edit::<vk::PhysicalDeviceFeatures2<'_>>(first)?.features
            } else {
                self.core = info.p_enabled_features.as_ref().copied().unwrap_or_default();
                &mut self.core
            };
            core.shader_int64 = vk::TRUE;
            core.vertex_pipeline_stores_and_atomics |= offered.vertex_pipeline_stores_and_atomics;
            core.fragment_stores_and_atomics |= offered.fragment_stores_and_atomics;
            if find_in_chain::<vk::PhysicalDeviceFeatures2<'_>>(*first).is_none() {
                info.p_enabled_features = &raw const self.core;
            }
            if find_in_chain::<vk::PhysicalDeviceVulkan12Features<'_>>(*first).is_some() {
                let all = copies.edit::<vk::PhysicalDeviceVulkan12Features<'_>>(first)?;
                (all.buffer_device_address, all.shader_buffer_int64_atomics) = (vk::TRUE, vk::TRUE);
            } else {
                copies.edit::<Addresses<'_>>(first)?.buffer_device_address = vk::TRUE;
                copies.edit::<Atomics<'_>>(first)?.shader_buffer_int64_atomics = vk::TRUE;
            }
            if has_clock {
                copies.edit::<Clock<'_>>(first)?.shader_subgroup_clock = vk::TRUE;
            }
        }
        Some(())
    }
}

/// With the device's own features of Vulkan 1.0.
unsafe fn abilities(
    instance: &Instance,
    physical: vk::PhysicalDevice,
) -> Result<(Abilities, vk::PhysicalDeviceFeatures), &'static str> {
    use vk::{ShaderStageFlags as Stage, SubgroupFeatureFlags as Can};
    const LACKS: &str = "the GPU lacks buffer addresses or 64-bit atomics";
    let (own, mut subgroups) = (&instance.own, vk::PhysicalDeviceSubgroupProperties::default());
    let (mut addresses, mut atomics, mut clock) =
        (Addresses::default(), Atomics::default(), Clock::default());
    // SAFETY: passed on to the caller. Each structure is asked for only with its extension.
    let core = unsafe {
        if own.get_physical_device_properties(physical).api_version.min(instance.api_version)
            < vk::API_VERSION_1_1
        {
            return Err("probes need Vulkan 1.1");
        }
        let offered = own.enumerate_device_extension_properties(physical).unwrap_or_default();
        let is_offered = |name| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        [khr::buffer_device_address::NAME, khr::shader_atomic_int64::NAME]
            .into_iter()
            .all(is_offered)
            .then_some(())
            .ok_or(LACKS)?;
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut addresses)
            .push_next(&mut atomics);
        if is_offered(khr::shader_clock::NAME) {
            features = features.push_next(&mut clock);
        }
        own.get_physical_device_features2(physical, &mut features);
        own.get_physical_device_properties2(
            physical,
            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups),
        );
        features.features
    };
    if [addresses.buffer_device_address, atomics.shader_buffer_int64_atomics, core.shader_int64]
        .contains(&vk::FALSE)
    {
        return Err(LACKS);
    }
    let only_if = |has: bool, stages| if has { stages } else { Stage::empty() };
    let has_operations =
        subgroups.supported_operations.contains(Can::BASIC | Can::ARITHMETIC | Can::BALLOT);
    let abilities = Abilities {
        stages: !Stage::ALL_GRAPHICS
            | only_if(core.vertex_pipeline_stores_and_atomics == vk::TRUE, Stage::VERTEX)
            | only_if(core.fragment_stores_and_atomics == vk::TRUE, Stage::FRAGMENT),
        subgroup_stages: only_if(has_operations, subgroups.supported_stages),
        lanes: subgroups.subgroup_size,
        has_clock: clock.shader_subgroup_clock == vk::TRUE,
    };
    Ok((abilities, core))
}
