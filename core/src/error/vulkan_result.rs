//! Vulkan's status codes.

/// What a Vulkan call returned, whichever bindings the renderer uses. With ash,
/// `vk::Result::from_raw(result.code())` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "VkResult")]
pub struct VulkanResult(pub(crate) i32);

impl VulkanResult {
    const OUT_OF_HOST_MEMORY: Self = Self(-1);
    const OUT_OF_DEVICE_MEMORY: Self = Self(-2);
    const DEVICE_LOST: Self = Self(-4);
    const EXTENSION_NOT_PRESENT: Self = Self(-7);

    /// The number, as in `VkResult`.
    pub fn code(self) -> i32 {
        self.0
    }

    /// Whether it is `VK_ERROR_DEVICE_LOST`.
    pub fn is_device_lost(self) -> bool {
        self == Self::DEVICE_LOST
    }

    pub(super) fn remedy(self) -> &'static str {
        match self {
            Self::DEVICE_LOST => "The device is lost: make a new device and profiler",
            Self::OUT_OF_HOST_MEMORY | Self::OUT_OF_DEVICE_MEMORY => {
                "Memory ran out: free some, or lower `max_ranges`"
            }
            Self::EXTENSION_NOT_PRESENT => "Enable its extension on the instance",
            _ => "Run with the validation layers to find the cause",
        }
    }
}
