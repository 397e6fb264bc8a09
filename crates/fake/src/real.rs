//! Calling the real Vulkan loader.

use std::slice;
use std::sync::LazyLock;

use libloading::Library;

pub(crate) static REAL: LazyLock<Library> = LazyLock::new(|| {
    let name = if cfg!(windows) { "vulkan-1.dll" } else { "libvulkan.so.1" };
    // SAFETY: this is the system's Vulkan loader.
    unsafe { Library::new(name) }.expect("the Vulkan loader is installed")
});

/// The real loader's function, by the name of its pointer type.
macro_rules! real {
    ($pointer:ident) => {
        *$crate::real::REAL
            .get::<vk::$pointer>(&stringify!($pointer).as_bytes()["PFN_".len()..])
            .unwrap()
    };
}
pub(crate) use real;

pub(crate) unsafe fn array<'a, T>(items: *const T, len: u32) -> &'a [T] {
    if len == 0 { &[] } else { slice::from_raw_parts(items, len as usize) }
}
