//! AMD's cards, through the files of Linux's amdgpu driver.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Card, PciAddress, Sample, Sensor, Throttle};

/// The groups of bits in `indep_throttle_status`, which mean the same on every chip.
const THROTTLES: [(Throttle, u64); 3] = [
    (Throttle::Power, 0xffff),
    (Throttle::Current, 0xffff << 16),
    (Throttle::Thermal, 0xffff << 32),
];

pub(super) struct Amdgpu {
    device: PathBuf,
    hwmon: PathBuf,
}

impl Amdgpu {
    pub fn find(sysfs: &Path, address: PciAddress) -> Result<Self, String> {
        let device = sysfs.join("bus/pci/devices").join(address.to_string());
        let folders = fs::read_dir(device.join("hwmon")).into_iter().flatten().flatten();
        let hwmon = folders
            .map(|folder| folder.path())
            .find(|folder| text(&folder.join("name")).is_ok_and(|name| name == "amdgpu"))
            .ok_or_else(|| format!("{} has no hwmon folder of that driver", device.display()))?;
        Ok(Self { device, hwmon })
    }

    fn read(&self, sensor: Sensor) -> Result<f64, String> {
        let level = |file| current_level(&self.device.join(file));
        match sensor {
            Sensor::EdgeTemperature => self.labelled("temp", 1, "edge", 1e3),
            Sensor::HotspotTemperature => self.labelled("temp", 2, "junction", 1e3),
            Sensor::GraphicsClock => {
                self.labelled("freq", 1, "sclk", 1e6).or_else(|_| level("pp_dpm_sclk"))
            }
            Sensor::MemoryClock => {
                self.labelled("freq", 2, "mclk", 1e6).or_else(|_| level("pp_dpm_mclk"))
            }
            Sensor::SocClock => level("pp_dpm_socclk"),
            Sensor::Power => {
                self.number("power1_input", 1e6).or_else(|_| self.number("power1_average", 1e6))
            }
            Sensor::FanSpeed => self.number("fan1_input", 1.0),
            Sensor::FanDuty => self.number("pwm1", 1.0).map(|pwm| 100.0 * pwm / 255.0),
        }
    }

    fn number(&self, file: &str, per_unit: f64) -> Result<f64, String> {
        let path = self.hwmon.join(file);
        let number: Result<i64, _> = text(&path)?.parse();
        number.map(|n| n as f64 / per_unit).map_err(|_| format!("{file} holds no number"))
    }

    /// The channel with this label, or else the usual one if that has no label.
    fn labelled(&self, kind: &str, usual: u32, label: &str, per_unit: f64) -> Result<f64, String> {
        let label_of = |channel| text(&self.hwmon.join(format!("{kind}{channel}_label"))).ok();
        let channel = if label_of(usual).is_some_and(|found| found == label) {
            Some(usual)
        } else {
            let other = (1..=3).find(|channel| label_of(*channel).is_some_and(|it| it == label));
            other.or_else(|| label_of(usual).is_none().then_some(usual))
        };
        let channel = channel.ok_or_else(|| format!("no {kind} channel is labelled {label}"))?;
        self.number(&format!("{kind}{channel}_input"), per_unit)
    }

    /// Only some revisions of the `gpu_metrics` table have chip-independent throttle bits.
    fn throttles(&self) -> Option<Vec<Throttle>> {
        let table = fs::read(self.device.join("gpu_metrics")).ok()?;
        let offset = match table.get(2..4)? {
            [1, 3] => 112,
            [2, 2..=4] => 120,
            _ => return None,
        };
        let status = u64::from_le_bytes(*table.get(offset..)?.first_chunk()?);
        // The driver fills the fields that it does not set with ones.
        (status != u64::MAX)
            .then(|| THROTTLES.iter().filter(|(_, bits)| status & bits != 0).map(|t| t.0).collect())
    }
}

impl Card for Amdgpu {
    fn sample(&mut self) -> Sample {
        let sensors = Sensor::ALL.iter().map(|sensor| self.read(*sensor)).collect();
        Sample { sensors, throttles: self.throttles() }
    }
}

/// Errors name the file without its folder, since they end up in captures.
fn text(path: &Path) -> Result<String, String> {
    let read = fs::read_to_string(path).map(|text| text.trim().to_owned());
    read.map_err(|error| format!("{}: {error}", path.file_name().unwrap_or_default().display()))
}

/// The starred one among lines such as `1: 800Mhz *`.
fn current_level(path: &Path) -> Result<f64, String> {
    let levels = text(path)?.to_ascii_lowercase();
    let megahertz = levels.lines().find(|line| line.contains('*')).and_then(|line| {
        let (_, level) = line.split_once(':')?;
        level.split_once("mhz")?.0.trim().parse::<u32>().ok()
    });
    megahertz.map(f64::from).ok_or_else(|| "no clock level is marked as current".to_owned())
}
