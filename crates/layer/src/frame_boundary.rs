//! Offering `VK_EXT_frame_boundary`, which is for tools and which few drivers have.
//!
//! The manifest lists it too, so the loader accepts it and keeps it from such a driver.

use std::ffi::{CStr, c_char};

use nvperf::ash::ext::frame_boundary::{NAME, SPEC_VERSION};
use nvperf::ash::vk;
use nvperf::intercept::layer;

use crate::folder::LAYER;

/// `vkEnumerateDeviceExtensionProperties`.
pub unsafe extern "system" fn extensions(
    physical: vk::PhysicalDevice,
    of_layer: *const c_char,
    count: *mut u32,
    properties: *mut vk::ExtensionProperties,
) -> vk::Result {
    // SAFETY: the loader keeps this function's contract.
    unsafe {
        let Some(next) = layer::next_of(physical) else {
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
        if !all.iter().any(|it| it.extension_name_as_c_str() == Ok(NAME)) {
            let own = vk::ExtensionProperties::default().spec_version(SPEC_VERSION);
            all.extend(own.extension_name(NAME));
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
            .for_each(|next| next.get_physical_device_features2(physical, &mut *features));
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
