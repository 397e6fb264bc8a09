//! AMD's cards, through the files of Linux's amdgpu driver.

use std::fs;
use std::path::{Path, PathBuf};

use super::bounds::checked;
use super::{Card, PciAddress, Sample, Sensor, Throttle};

/// The groups of bits in `indep_throttle_status`, which mean the same on every chip.
const THROTTLES: [(Throttle, u64); 3] = [
    (Throttle::Power, 0xffff),
    (Throttle::Current, 0xffff << 16),
    (Throttle::Thermal, 0xffff << 32),
];

/// The thermal bits that have a sensor, with its usual channel and its label.
const SENSED_BITS: [(u32, u32, &str); 3] = [(35, 1, "edge"), (36, 2, "junction"), (34, 3, "mem")];
/// In °C. A card that is further below its limit is not held back by it.
const NEAR_LIMIT: f64 = 10.0;
/// A fan can turn somewhat faster than its rated most.
const FAN_MARGIN: f64 = 1.5;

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
        let checked = |read: Result<f64, String>| checked(sensor, read?);
        let level = |file| checked(current_level(&self.device.join(file)));
        let input = |kind, usual, label, per_unit| {
            checked(self.number(&format!("{}_input", self.channel(kind, usual, label)?), per_unit))
        };
        let power = |file| checked(self.number(file, 1e6));
        match sensor {
            Sensor::EdgeTemperature => input("temp", 1, "edge", 1e3),
            Sensor::HotspotTemperature => input("temp", 2, "junction", 1e3),
            Sensor::GraphicsClock => either(input("freq", 1, "sclk", 1e6), || level("pp_dpm_sclk")),
            Sensor::MemoryClock => either(input("freq", 2, "mclk", 1e6), || level("pp_dpm_mclk")),
            Sensor::SocClock => level("pp_dpm_socclk"),
            Sensor::Power => either(power("power1_input"), || power("power1_average")),
            Sensor::FanSpeed => checked(self.fan_speed()),
            Sensor::FanDuty => match self.number("pwm1", 1.0)? {
                pwm @ 0.0..=255.0 => Ok(100.0 * pwm / 255.0),
                pwm => Err(format!("pwm1 holds {pwm}, outside its range of 0 to 255")),
            },
        }
    }

    fn fan_speed(&self) -> Result<f64, String> {
        match (self.number("fan1_input", 1.0)?, self.number("fan1_max", 1.0)) {
            (speed, Ok(most @ 1.0..)) if speed > FAN_MARGIN * most => {
                Err(format!("it read {speed} RPM, and the fan's most is {most}"))
            }
            (speed, _) => Ok(speed),
        }
    }

    fn number(&self, file: &str, per_unit: f64) -> Result<f64, String> {
        let path = self.hwmon.join(file);
        let number: Result<i64, _> = text(&path)?.parse();
        number.map(|n| n as f64 / per_unit).map_err(|_| format!("{file} holds no number"))
    }

    /// The channel with this label, or else the usual one if that has no label.
    fn channel(&self, kind: &str, usual: u32, label: &str) -> Result<String, String> {
        let label_of = |channel| text(&self.hwmon.join(format!("{kind}{channel}_label"))).ok();
        let channel = if label_of(usual).is_some_and(|found| found == label) {
            Some(usual)
        } else {
            let other = (1..=3).find(|channel| label_of(*channel).is_some_and(|it| it == label));
            other.or_else(|| label_of(usual).is_none().then_some(usual))
        };
        let channel = channel.ok_or_else(|| format!("no {kind} channel is labelled {label}"))?;
        Ok(format!("{kind}{channel}"))
    }

    /// Whether a temperature and its limit are both known, and far apart.
    fn is_cool(&self, usual: u32, label: &str) -> bool {
        let Ok(channel) = self.channel("temp", usual, label) else { return false };
        let [now, limit] = ["input", "crit"].map(|file| {
            let read = self.number(&format!("{channel}_{file}"), 1e3);
            read.and_then(|degrees| checked(Sensor::HotspotTemperature, degrees)).ok()
        });
        now.zip(limit).is_some_and(|(now, limit)| now < limit - NEAR_LIMIT)
    }

    /// Only some revisions of the `gpu_metrics` table have chip-independent throttle bits.
    fn throttles(&self) -> Option<Vec<Throttle>> {
        let table = fs::read(self.device.join("gpu_metrics")).ok()?;
        let offset = match table.get(2..4)? {
            [1, 3] => 112,
            [2, 2..=4] => 120,
            _ => return None,
        };
        let mut status = u64::from_le_bytes(*table.get(offset..)?.first_chunk()?);
        // The driver fills the fields that it does not set with ones.
        if status == u64::MAX {
            return None;
        }
        // RDNA 3 sets the hotspot's bit even at idle.
        for (bit, usual, label) in SENSED_BITS {
            if status & 1 << bit != 0 && self.is_cool(usual, label) {
                status ^= 1 << bit;
            }
        }
        Some(THROTTLES.iter().filter(|(_, bits)| status & bits != 0).map(|t| t.0).collect())
    }
}

impl Card for Amdgpu {
    fn sample(&mut self) -> Sample {
        let sensors = Sensor::ALL.iter().map(|sensor| self.read(*sensor)).collect();
        Sample { sensors, throttles: self.throttles() }
    }
}

/// The first of two sources that reads, or why neither does.
fn either(
    first: Result<f64, String>,
    second: impl FnOnce() -> Result<f64, String>,
) -> Result<f64, String> {
    first.or_else(|why| second().map_err(|other| format!("{why}; {other}")))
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
