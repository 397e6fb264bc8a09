//! What a sensor can read at all. Drivers pass on a failed read as 511, 65535 or the like.

use super::Sensor;

/// The number, or why it is no reading.
pub(super) fn checked(sensor: Sensor, number: f64) -> Result<f64, String> {
    let possible = match sensor {
        // Liquid nitrogen boils at -196.
        Sensor::EdgeTemperature | Sensor::HotspotTemperature => -200.0..=200.0,
        Sensor::GraphicsClock | Sensor::SocClock => 0.0..=10_000.0,
        Sensor::MemoryClock => 0.0..=40_000.0,
        Sensor::Power => 0.0..=4_000.0,
        Sensor::FanSpeed => 0.0..=30_000.0,
        // NVML's is of the speed that the maker thinks quiet enough, and can pass 100.
        Sensor::FanDuty => 0.0..=200.0,
    };
    match possible.contains(&number) {
        true => Ok(number),
        false => Err(format!("it read {number:.0} {}, which no card can have", sensor.unit())),
    }
}
