use std::ffi::{CStr, c_char};
use std::path::PathBuf;

use ash::{ext, vk};

use crate::error::{Error, Result, failed};
use crate::validation::{self, Messages};

const NVIDIA: u32 = 0x10de;

/// Which physical device to take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceChoice {
    /// An NVIDIA GPU, else another GPU, else any device.
    #[default]
    PreferNvidia,
    /// An NVIDIA GPU, or an error.
    Nvidia,
    /// Mesa's software device, or an error.
    Lavapipe,
}

/// How to create the instance. By default: Vulkan 1.3, no extension, no validation.
#[derive(Clone, Debug)]
#[must_use]
pub struct InstanceOptions {
    choice: DeviceChoice,
    api_version: u32,
    extensions: Vec<&'static CStr>,
    validation: bool,
    hazards: bool,
    loader: Option<PathBuf>,
    through: fn(&ash::Entry) -> ash::Entry,
}

impl Default for InstanceOptions {
    fn default() -> Self {
        Self {
            choice: DeviceChoice::default(),
            api_version: vk::API_VERSION_1_3,
            extensions: Vec::new(),
            validation: false,
            hazards: true,
            loader: None,
            through: Clone::clone,
        }
    }
}

impl InstanceOptions {
    /// Chooses the physical device.
    pub fn device(self, choice: DeviceChoice) -> Self {
        Self { choice, ..self }
    }

    /// Sets the application's Vulkan version.
    pub fn api_version(self, api_version: u32) -> Self {
        Self { api_version, ..self }
    }

    /// Adds instance extensions.
    pub fn extensions(mut self, names: impl IntoIterator<Item = &'static CStr>) -> Self {
        self.extensions.extend(names);
        self
    }

    /// Turns on the validation layer, with synchronization validation.
    pub fn validation(self, validation: bool) -> Self {
        Self { validation, ..self }
    }

    /// Leaves synchronization validation out. It cannot follow threads that submit before a signal.
    pub fn without_hazard_checks(self) -> Self {
        Self { hazards: false, ..self }
    }

    /// Calls Vulkan through the entry that this makes of the loader's, as `nvperf::intercept::entry`.
    pub fn through(self, through: fn(&ash::Entry) -> ash::Entry) -> Self {
        Self { through, ..self }
    }

    /// Loads Vulkan from this file, in place of the system's loader.
    ///
    /// # Safety
    /// Loading runs the file's code: it must behave as a Vulkan loader does.
    pub unsafe fn loader(self, path: impl Into<PathBuf>) -> Self {
        Self { loader: Some(path.into()), ..self }
    }
}

/// An instance and the chosen physical device: the first step towards a [`Gpu`](crate::Gpu).
pub struct Adapter {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical: vk::PhysicalDevice,
    /// Its properties.
    pub properties: vk::PhysicalDeviceProperties,
    /// A queue family with graphics and compute.
    pub family: u32,
    /// The lower of the application's and the device's Vulkan version.
    pub api_version: u32,
    /// What validation has reported.
    pub messages: Messages,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Adapter {
    /// Loads Vulkan, creates an instance and picks a device.
    pub fn new(options: &InstanceOptions) -> Result<Self> {
        // SAFETY: this is the system's loader or one vouched for; `entry` outlives the instance.
        let entry = unsafe {
            options
                .loader
                .as_ref()
                .map_or_else(|| ash::Entry::load(), |at| ash::Entry::load_from(at))
        };
        let entry = entry.map_err(|e| Error::NoLoader(e.to_string()))?;
        // Drivers leave threads and exit handlers behind, so unloading them can crash.
        std::mem::forget(entry.clone());
        let entry = (options.through)(&entry);
        let messages = Messages::default();
        let instance = create_instance(&entry, options, &messages)?;
        let mut adapter = Self {
            entry,
            instance,
            physical: vk::PhysicalDevice::null(),
            properties: vk::PhysicalDeviceProperties::default(),
            family: 0,
            api_version: options.api_version,
            messages,
            messenger: None,
        };
        if options.validation {
            let info = adapter.messages.messenger_info();
            // SAFETY: the extension is enabled; Drop destroys the messenger before `messages`.
            let made = unsafe { adapter.debug_utils().create_debug_utils_messenger(&info, None) };
            adapter.messenger = Some(made.map_err(failed("vkCreateDebugUtilsMessengerEXT"))?);
        }
        (adapter.physical, adapter.properties, adapter.family) = adapter.choose(options.choice)?;
        adapter.api_version = options.api_version.min(adapter.properties.api_version);
        Ok(adapter)
    }

    /// The device's name.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether NVIDIA made the device.
    pub fn is_nvidia(&self) -> bool {
        self.properties.vendor_id == NVIDIA
    }

    /// Whether the device runs on the CPU, and so wants small workloads.
    pub fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.instance)
    }

    pub(crate) fn families(&self, physical: vk::PhysicalDevice) -> Vec<vk::QueueFamilyProperties> {
        // SAFETY: callers pass a device of this instance.
        unsafe { self.instance.get_physical_device_queue_family_properties(physical) }
    }

    fn choose(
        &self,
        choice: DeviceChoice,
    ) -> Result<(vk::PhysicalDevice, vk::PhysicalDeviceProperties, u32)> {
        // SAFETY: the instance is alive.
        let devices = match unsafe { self.instance.enumerate_physical_devices() } {
            // The loader's answer when no installed driver finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.map_err(failed("vkEnumeratePhysicalDevices"))?,
        };
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let mut usable = devices.into_iter().filter_map(|physical| {
            // SAFETY: the device was just enumerated.
            let properties = unsafe { self.instance.get_physical_device_properties(physical) };
            let family =
                self.families(physical).iter().position(|f| f.queue_flags.contains(needed));
            Some((physical, properties, family? as u32))
        });
        match choice {
            DeviceChoice::PreferNvidia => usable
                .min_by_key(|(_, p, _)| {
                    (p.vendor_id != NVIDIA, p.device_type == vk::PhysicalDeviceType::CPU)
                })
                .ok_or(Error::NoDriver),
            DeviceChoice::Nvidia => {
                usable.find(|(_, p, _)| p.vendor_id == NVIDIA).ok_or(Error::NoNvidiaGpu)
            }
            DeviceChoice::Lavapipe => usable
                .find(|(_, p, _)| {
                    p.device_name_as_c_str()
                        .is_ok_and(|name| name.to_bytes().starts_with(b"llvmpipe"))
                })
                .ok_or(Error::NoLavapipe),
        }
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        // SAFETY: a `Gpu` owns its adapter, and has destroyed its device by now.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

fn create_instance(
    entry: &ash::Entry,
    options: &InstanceOptions,
    messages: &Messages,
) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default()
        .application_name(c"nvperf-scene")
        .api_version(options.api_version);
    let mut extensions = options.extensions.clone();
    let layers = [validation::LAYER.as_ptr()];
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let checks = &checks[..options.hazards.into()];
    let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(checks);
    let mut messenger = messages.messenger_info();
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    if options.validation {
        extensions.extend([ext::debug_utils::NAME, ext::validation_features::NAME]);
        info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(&mut messenger);
    }
    let extensions = name_pointers(extensions);
    // SAFETY: everything that `info` points to is alive; `messages` outlives the instance.
    match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::NoDriver),
        Err(vk::Result::ERROR_LAYER_NOT_PRESENT) if options.validation => {
            Err(Error::NoValidationLayer)
        }
        Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => {
            Err(Error::Unsupported(format!("the instance extensions {:?}", options.extensions)))
        }
        other => other.map_err(failed("vkCreateInstance")),
    }
}

pub(crate) fn name_pointers(mut names: Vec<&'static CStr>) -> Vec<*const c_char> {
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(CStr::as_ptr).collect()
}
