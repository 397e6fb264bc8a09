//! Where a card sits on the PCI bus.

use std::fmt;
use std::str::FromStr;

use ash::vk;

use super::Error;

/// A PCI address. Parses from `0000:01:00.0`, from `01:00.0`, and as `nvidia-smi` writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PciAddress {
    domain: u32,
    bus: u32,
    device: u32,
    function: u32,
}

impl PciAddress {
    /// The address of a Vulkan device. A software device has none.
    ///
    /// # Safety
    /// `physical` belongs to `instance`, which is live and was created for Vulkan 1.1 or later.
    #[doc(alias = "VK_EXT_pci_bus_info")]
    pub unsafe fn of_device(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Self, Error> {
        // SAFETY: the caller vouches for both handles.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) };
        let supported = extensions.unwrap_or_default().iter().any(|extension| {
            extension.extension_name_as_c_str() == Ok(ash::ext::pci_bus_info::NAME)
        });
        let mut pci = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default();
        if supported {
            properties = properties.push_next(&mut pci);
        }
        // SAFETY: as above; the chained structure is one that the device supports.
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        let properties = properties.properties;
        if !supported || properties.device_type == vk::PhysicalDeviceType::CPU {
            let name = properties.device_name_as_c_str().unwrap_or(c"the device");
            return Err(Error::NoAddress(name.to_string_lossy().into_owned()));
        }
        Ok(Self {
            domain: pci.pci_domain,
            bus: pci.pci_bus,
            device: pci.pci_device,
            function: pci.pci_function,
        })
    }
}

impl FromStr for PciAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let hex = |part: &str, max: u32| u32::from_str_radix(part, 16).ok().filter(|n| *n <= max);
        let parse = || {
            let (rest, function) = text.trim().rsplit_once('.')?;
            let (rest, device) = rest.rsplit_once(':')?;
            let (domain, bus) = rest.split_once(':').unwrap_or(("0", rest));
            Some(Self {
                domain: hex(domain, u32::MAX)?,
                bus: hex(bus, 0xff)?,
                device: hex(device, 0x1f)?,
                function: hex(function, 7)?,
            })
        };
        parse().ok_or_else(|| Error::BadAddress(text.to_owned()))
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.{:x}", self.domain, self.bus, self.device, self.function)
    }
}
