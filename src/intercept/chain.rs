//! Changing a program's chain of structures, which is not ours to write to, in a copy.

use std::ffi::c_void;

use ash::vk::{self, TaggedStructure};

use super::structures::chain;
use super::table::link_bytes;

/// It must be kept for as long as the changed chain is used.
#[derive(Default)]
pub(super) struct Copies(Vec<Vec<u64>>);

impl Copies {
    /// # Safety
    /// `link` must point to so many bytes.
    unsafe fn copy(&mut self, link: *const u8, bytes: usize) -> *mut vk::BaseInStructure<'static> {
        self.0.push(vec![0; bytes.div_ceil(8)]);
        let copy = self.0.last_mut().map_or(std::ptr::null_mut(), Vec::as_mut_ptr);
        // SAFETY: passed on to the caller.
        unsafe { link.copy_to(copy.cast(), bytes) };
        copy.cast()
    }

    /// Points `first` at a chain whose `T` is a copy, and gives that; a new one if it has none.
    /// `None` if a link before it is of a type that we do not know.
    ///
    /// # Safety
    /// The chain must be valid.
    pub unsafe fn edit<T: TaggedStructure + Default>(
        &mut self,
        first: &mut *const c_void,
    ) -> Option<&mut T> {
        // SAFETY: passed on to the caller. Each copy has the size and alignment of its structure.
        unsafe {
            let (new, found) =
                (T::default(), chain(*first).position(|it| it.s_type == T::STRUCTURE_TYPE));
            let before = Vec::from_iter(chain(*first).take(found.unwrap_or(0)));
            let sizes =
                before.iter().map(|it| link_bytes(it.s_type)).collect::<Option<Vec<_>>>()?;
            let old = before.last().map_or(*first, |it| it.p_next.cast());
            let own = self.copy(
                found.map_or(std::ptr::from_ref(&new).cast(), |_| old.cast()),
                size_of::<T>(),
            );
            if found.is_none() {
                (*own).p_next = old.cast();
            }
            let head = before.into_iter().zip(sizes).rev().fold(own, |next, (link, bytes)| {
                let copy = self.copy(std::ptr::from_ref(link).cast(), bytes);
                (*copy).p_next = next;
                copy
            });
            *first = head.cast();
            own.cast::<T>().as_mut()
        }
    }
}

#[test]
fn the_table_has_the_sizes_that_ash_gives() {
    fn check<T: TaggedStructure>() {
        assert_eq!(link_bytes(T::STRUCTURE_TYPE), Some(size_of::<T>()), "{:?}", T::STRUCTURE_TYPE);
    }
    check::<vk::PhysicalDeviceFeatures2<'_>>();
    check::<vk::PhysicalDeviceVulkan12Features<'_>>();
    check::<vk::PhysicalDeviceShaderClockFeaturesKHR<'_>>();
    check::<vk::DeviceGroupDeviceCreateInfo<'_>>();
    check::<vk::PipelineRenderingCreateInfo<'_>>();
    check::<vk::PipelineCreateFlags2CreateInfoKHR<'_>>();
}
