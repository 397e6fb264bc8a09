use ash::vk;

/// The result of this crate's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the scene could not be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader is not installed.
    #[error("cannot load Vulkan ({0}); install the Vulkan loader (Debian and Ubuntu: libvulkan1)")]
    NoLoader(String),
    /// The loader found no usable driver.
    #[error(
        "no Vulkan driver offers a device with graphics and compute; install the GPU's driver, or \
         lavapipe (Debian and Ubuntu: mesa-vulkan-drivers), and check VK_ICD_FILENAMES and \
         VK_DRIVER_FILES if they are set"
    )]
    NoDriver,
    /// Lavapipe was asked for and is absent.
    #[error("lavapipe is not installed (Debian and Ubuntu: mesa-vulkan-drivers)")]
    NoLavapipe,
    /// An NVIDIA GPU was asked for and is absent.
    #[error("Vulkan lists no NVIDIA GPU; install NVIDIA's driver with its Vulkan component")]
    NoNvidiaGpu,
    /// Validation was asked for and the layer is absent.
    #[error("the validation layer is not installed (Debian and Ubuntu: vulkan-validationlayers)")]
    NoValidationLayer,
    /// The device cannot do what was asked.
    #[error("this Vulkan device cannot provide {0}; ask for less, or use another device")]
    Unsupported(String),
    /// A WGSL shader is invalid.
    #[error("cannot compile the shader: {0}")]
    Shader(String),
    /// A Vulkan call failed.
    #[error("{call} failed with {result:?}")]
    Vulkan {
        /// The Vulkan function.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
}

pub(crate) fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| Error::Vulkan { call, result }
}
