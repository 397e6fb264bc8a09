//! What the layer offers on any driver, so that programs say more about their work.
//!
//! The manifest lists the extensions too, so the loader accepts them and keeps them from a driver
//! that lacks them.

use std::ffi::{CStr, c_char};

use nvperf::ash::vk;
use nvperf::intercept::layer;

use crate::folder::{EXTENSIONS, LAYER};

/// `vkEnumerateDeviceExtensionProperties`.
pub unsafe extern "system" fn extensions(
    physical: vk::PhysicalDevice,
    of_layer: *const c_char,
    count: *mut u32,
    properties: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: the loader keeps this function's contract.
    unsafe {
        let Some((next, _)) = layer::next_of(physical) else {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        };
        let name = of_layer.as_ref().map(|name| CStr::from_ptr(name).to_bytes());
        let mut all = match name.filter(|name| !name.is_empty()) {
            Some(name) if name == LAYER.as_bytes() => Vec::new(),
            Some(_) => {
                let call = next.fp_v1_0().enumerate_device_extension_properties;
                return call(physical, of_layer, count, properties);
            }
            None => match next.enumerate_device_extension_properties(physical) {
                Ok(all) => all,
                Err(error) => return error,
            },
        };
        for (name, version) in EXTENSIONS {
            let is_listed = all.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            let own = vk::ExtensionProperties::default().spec_version(version).extension_name(name);
            all.extend(own.ok().filter(|_| !is_listed));
        }
        let room = if properties.is_null() { all.len() } else { all.len().min(*count as usize) };
        (!properties.is_null()).then(|| properties.copy_from_nonoverlapping(all.as_ptr(), room));
        *count = room as u32;
        if room < all.len() { vk::Result::INCOMPLETE } else { vk::Result::SUCCESS }
    }
}

/// `vkGetPhysicalDeviceFeatures2`.
pub unsafe extern "system" fn features(
    physical: vk::PhysicalDevice,
    features: *mut vk::PhysicalDeviceFeatures2<'_>,
) {
    // SAFETY: the loader keeps this function's contract. Every structure begins with those fields.
    unsafe {
        layer::next_of(physical)
            .iter()
            .for_each(|(next, _)| next.get_physical_device_features2(physical, &mut *features));
        let mut link = features.cast::<vk::BaseOutStructure<'_>>();
        while !link.is_null() {
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT {
                (*link.cast::<vk::PhysicalDeviceFrameBoundaryFeaturesEXT<'_>>()).frame_boundary =
                    vk::TRUE;
            }
            link = (*link).p_next;
        }
    }
}

/// `vkGetPhysicalDeviceToolProperties`. Some programs label their work only for a tool that wants it.
pub unsafe extern "system" fn tools(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    tools: *mut vk::PhysicalDeviceToolProperties<'_>,
) -> vk::Result {
    use vk::ToolPurposeFlags as Purpose;
    // SAFETY: the loader keeps this function's contract. Ours is the first, and the rest follow it.
    unsafe {
        if let Some(own) = tools.as_mut().filter(|_| *count > 0) {
            let purposes = Purpose::PROFILING | Purpose::DEBUG_MARKERS_EXT;
            let blank =
                vk::PhysicalDeviceToolProperties { p_next: own.p_next, purposes, ..<_>::default() };
            let named = blank
                .name(c"nvperf")
                .and_then(|it| it.description(c"Profiles each part of a frame"));
            *own = named.unwrap_or(blank);
            let texts = [(&mut own.version, env!("CARGO_PKG_VERSION")), (&mut own.layer, LAYER)];
            for (field, text) in texts {
                std::iter::zip(field, text.bytes()).for_each(|(to, byte)| *to = byte as c_char);
            }
        } else if !tools.is_null() {
            return vk::Result::INCOMPLETE;
        }
        let (mut others, rest) =
            if tools.is_null() { (0, tools) } else { (*count - 1, tools.add(1)) };
        let result =
            layer::next_of(physical).and_then(|(_, next)| Some(next?(physical, &mut others, rest)));
        let result = result.filter(|it| it.as_raw() >= 0);
        *count = 1 + result.map_or(0, |_| others);
        result.unwrap_or(vk::Result::SUCCESS)
    }
}
