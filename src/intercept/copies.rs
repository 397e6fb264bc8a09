//! The sizes of copies: the extent of one region, or else the bytes or texels of all.
//!
//! Each function takes the arguments of its command, which must be valid.

use ash::vk;

use super::structures::array;

type Size = Option<[u32; 3]>;

fn in_all(amounts: impl Iterator<Item = u64>) -> Size {
    Some([amounts.fold(0, u64::saturating_add).try_into().ok()?, 1, 1])
}

fn texels(regions: impl Iterator<Item = (vk::Extent3D, vk::ImageSubresourceLayers)>) -> Size {
    // Only the image knows how many layers remain.
    let sizes = regions.map(|(extent, layers)| {
        let layers = Some(layers.layer_count).filter(|&it| it != vk::REMAINING_ARRAY_LAYERS)?;
        Some([extent.width, extent.height, extent.depth.checked_mul(layers)?])
    });
    match &sizes.collect::<Option<Vec<_>>>()?[..] {
        [only] => Some(*only),
        all => in_all(
            all.iter()
                .map(|it| it.iter().fold(1, |all: u64, &side| all.saturating_mul(side.into()))),
        ),
    }
}

pub(super) unsafe fn buffer(count: u32, regions: *const vk::BufferCopy) -> Size {
    // SAFETY: passed on to the caller.
    in_all(unsafe { array(regions, count) }.iter().map(|it| it.size))
}

pub(super) unsafe fn buffer2(info: *const vk::CopyBufferInfo2<'_>) -> Size {
    // SAFETY: passed on to the caller.
    unsafe {
        let info = &*info;
        in_all(array(info.p_regions, info.region_count).iter().map(|it| it.size))
    }
}

pub(super) unsafe fn image(count: u32, regions: *const vk::BufferImageCopy) -> Size {
    // SAFETY: passed on to the caller.
    let regions = unsafe { array(regions, count) };
    texels(regions.iter().map(|it| (it.image_extent, it.image_subresource)))
}

unsafe fn image2(count: u32, regions: *const vk::BufferImageCopy2<'_>) -> Size {
    // SAFETY: passed on to the caller.
    texels(
        unsafe { array(regions, count) }.iter().map(|it| (it.image_extent, it.image_subresource)),
    )
}

pub(super) unsafe fn to_image2(info: *const vk::CopyBufferToImageInfo2<'_>) -> Size {
    // SAFETY: passed on to the caller.
    unsafe {
        let info = &*info;
        image2(info.region_count, info.p_regions)
    }
}

pub(super) unsafe fn from_image2(info: *const vk::CopyImageToBufferInfo2<'_>) -> Size {
    // SAFETY: passed on to the caller.
    unsafe {
        let info = &*info;
        image2(info.region_count, info.p_regions)
    }
}

#[test]
fn one_region_has_its_extent_and_several_their_texels() {
    let region = |layer_count| vk::BufferImageCopy {
        image_extent: vk::Extent3D { width: 8, height: 4, depth: 1 },
        image_subresource: vk::ImageSubresourceLayers { layer_count, ..<_>::default() },
        ..<_>::default()
    };
    // SAFETY: the count is that of the regions.
    let size = |all: &[vk::BufferImageCopy]| unsafe { image(all.len() as u32, all.as_ptr()) };
    assert_eq!(size(&[region(6)]), Some([8, 4, 6]));
    assert_eq!(size(&[region(1), region(2)]), Some([96, 1, 1]));
    assert_eq!(size(&[region(vk::REMAINING_ARRAY_LAYERS)]), None);
}
