//! NVIDIA's cards, through NVML.

use std::path::Path;

use nvml_wrapper::bitmasks::device::ThrottleReasons;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};
use nvml_wrapper::enums::device::SampleValue;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::structs::device::FieldId;
use nvml_wrapper::sys_exports::field_id::NVML_FI_DEV_POWER_INSTANT;
use nvml_wrapper::{Device, Nvml};

use super::bounds::checked;
use super::{Card, PciAddress, Sample, Sensor, Throttle};

const THROTTLES: [(Throttle, ThrottleReasons); 4] = [
    (Throttle::Power, ThrottleReasons::SW_POWER_CAP),
    (
        Throttle::Thermal,
        ThrottleReasons::SW_THERMAL_SLOWDOWN.union(ThrottleReasons::HW_THERMAL_SLOWDOWN),
    ),
    (
        Throttle::HardwareSlowdown,
        ThrottleReasons::HW_SLOWDOWN.union(ThrottleReasons::HW_POWER_BRAKE_SLOWDOWN),
    ),
    (Throttle::SyncBoost, ThrottleReasons::SYNC_BOOST),
];

pub(super) struct NvidiaCard {
    nvml: Nvml,
    address: String,
}

impl NvidiaCard {
    pub fn find(library: Option<&Path>, address: PciAddress) -> Result<Self, String> {
        // By its bare name, Windows would take it from the working directory too.
        let windows = std::env::var_os("SystemRoot").filter(|_| cfg!(windows));
        let system = windows.map(|root| Path::new(&root).join(r"System32\nvml.dll"));
        let nvml = match library.or(system.as_deref()) {
            Some(path) => Nvml::builder().lib_path(path.as_os_str()).init(),
            None => Nvml::init(),
        };
        let nvml = nvml.map_err(|error| format!("{error} (it comes with NVIDIA's driver)"))?;
        let card = Self { nvml, address: address.to_string() };
        card.device()?;
        Ok(card)
    }

    /// A handle borrows the library, so it is looked up for each sample.
    fn device(&self) -> Result<Device<'_>, String> {
        self.nvml.device_by_pci_bus_id(self.address.as_str()).map_err(|error| error.to_string())
    }
}

impl Card for NvidiaCard {
    fn sample(&mut self) -> Sample {
        let device = self.device();
        let device = device.as_ref();
        let sensors =
            Sensor::ALL.iter().map(|sensor| match read(device.map_err(String::clone)?, *sensor) {
                Ok(number) => checked(*sensor, number),
                Err(NvmlError::NotSupported) => Err("NVML does not report it for this card".into()),
                Err(error) => Err(format!("NVML: {error}")),
            });
        let reasons = device.ok().and_then(|device| device.current_throttle_reasons().ok());
        let throttles = reasons.map(|reasons| {
            THROTTLES.iter().filter(|(_, bits)| reasons.intersects(*bits)).map(|t| t.0).collect()
        });
        Sample { sensors: sensors.collect(), throttles }
    }
}

fn read(device: &Device<'_>, sensor: Sensor) -> Result<f64, NvmlError> {
    let whole = match sensor {
        Sensor::EdgeTemperature => device.temperature(TemperatureSensor::Gpu),
        Sensor::GraphicsClock => device.clock_info(Clock::Graphics),
        Sensor::MemoryClock => device.clock_info(Clock::Memory),
        Sensor::FanSpeed => device.fan_speed_rpm(0),
        Sensor::FanDuty => device.fan_speed(0),
        Sensor::Power => return Ok(f64::from(milliwatts(device)?) / 1000.0),
        Sensor::HotspotTemperature | Sensor::SocClock => Err(NvmlError::NotSupported),
    };
    whole.map(f64::from)
}

/// The ordinary reading is a mean over the last second on recent cards, longer than most windows.
fn milliwatts(device: &Device<'_>) -> Result<u32, NvmlError> {
    let fields = device.field_values_for(&[FieldId(NVML_FI_DEV_POWER_INSTANT)]);
    match fields.into_iter().flatten().flatten().next().map(|field| field.value) {
        Some(Ok(SampleValue::U32(milliwatts))) if milliwatts > 0 => Ok(milliwatts),
        _ => device.power_usage(),
    }
}
