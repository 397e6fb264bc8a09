//! Reading the arguments of a program's call.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, TaggedStructure};

/// # Safety
/// `items` must point to `count` of them, unless that is 0.
pub(super) unsafe fn array<'a, T>(items: *const T, count: impl TryInto<usize>) -> &'a [T] {
    match count.try_into() {
        // SAFETY: passed on to the caller.
        Ok(count @ 1..) if !items.is_null() => unsafe { std::slice::from_raw_parts(items, count) },
        _ => &[],
    }
}

/// # Safety
/// `first` must begin a valid chain of structures, or be null.
pub(super) unsafe fn chain<'a>(
    first: *const c_void,
) -> impl Iterator<Item = &'a vk::BaseInStructure<'a>> {
    // SAFETY: passed on to the caller.
    unsafe {
        let first = first.cast::<vk::BaseInStructure<'_>>().as_ref();
        std::iter::successors(first, |link| link.p_next.as_ref())
    }
}

/// # Safety
/// As for [`chain`].
pub(super) unsafe fn find_in_chain<'a, T: TaggedStructure>(first: *const c_void) -> Option<&'a T> {
    // SAFETY: passed on to the caller; a structure has the type that its tag says.
    unsafe {
        let found = chain(first).find(|link| link.s_type == T::STRUCTURE_TYPE)?;
        std::ptr::from_ref(found).cast::<T>().as_ref()
    }
}

/// # Safety
/// It must be a C string, or null.
pub(super) unsafe fn text<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: passed on to the caller.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    // The check alone is much quicker than the conversion.
    text.to_str().map_or_else(|_| text.to_string_lossy(), Cow::Borrowed)
}

/// A trace's shader binding tables: for generating rays, misses, hits and calls.
pub(super) type Tables = [vk::StridedDeviceAddressRegionKHR; 4];
