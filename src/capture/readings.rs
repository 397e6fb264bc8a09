//! What the card's sensors read while something was measured.

use std::collections::BTreeMap;
use std::fmt;

use crate::text::Printable;

/// A clock has moved once its range passes this share of its maximum.
const CLOCK_TOLERANCE: f64 = 0.02;

/// A quantity that a card may report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "json", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Sensor {
    /// The GPU's ordinary temperature, in °C.
    EdgeTemperature,
    /// The hottest point of the die, in °C.
    HotspotTemperature,
    /// The graphics clock, in MHz.
    GraphicsClock,
    /// The memory clock, in MHz.
    MemoryClock,
    /// AMD's SoC clock, in MHz.
    SocClock,
    /// The board's power draw, in W.
    Power,
    /// The first fan's speed, in RPM.
    FanSpeed,
    /// The first fan's drive, in percent.
    FanDuty,
}

impl Sensor {
    /// Every sensor.
    pub const ALL: &[Sensor] = &[
        Sensor::EdgeTemperature,
        Sensor::HotspotTemperature,
        Sensor::GraphicsClock,
        Sensor::MemoryClock,
        Sensor::SocClock,
        Sensor::Power,
        Sensor::FanSpeed,
        Sensor::FanDuty,
    ];

    /// The unit of its numbers.
    pub fn unit(self) -> &'static str {
        match self {
            Sensor::EdgeTemperature | Sensor::HotspotTemperature => "°C",
            Sensor::GraphicsClock | Sensor::MemoryClock | Sensor::SocClock => "MHz",
            Sensor::Power => "W",
            Sensor::FanSpeed => "RPM",
            Sensor::FanDuty => "%",
        }
    }
}

impl fmt::Display for Sensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Sensor::EdgeTemperature => "edge temperature",
            Sensor::HotspotTemperature => "hotspot temperature",
            Sensor::GraphicsClock => "graphics clock",
            Sensor::MemoryClock => "memory clock",
            Sensor::SocClock => "SoC clock",
            Sensor::Power => "power",
            Sensor::FanSpeed => "fan speed",
            Sensor::FanDuty => "fan duty",
        })
    }
}

/// Why a card held its clocks down. Idling and clocks chosen by the user do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "json", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Throttle {
    /// It reached its power limit.
    Power,
    /// It reached a temperature limit.
    Thermal,
    /// It reached a limit on electric current.
    Current,
    /// The hardware cut the clocks sharply, for heat or on the power supply's signal.
    HardwareSlowdown,
    /// It kept pace with a slower card of its sync-boost group.
    SyncBoost,
}

impl fmt::Display for Throttle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Throttle::Power => "power limit",
            Throttle::Thermal => "temperature limit",
            Throttle::Current => "current limit",
            Throttle::HardwareSlowdown => "hardware slowdown",
            Throttle::SyncBoost => "sync boost",
        })
    }
}

/// One sensor's numbers over a window, in its [`unit`](Sensor::unit).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// The reads that worked. Failed reads are in none of these numbers.
    pub count: u64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The mean.
    pub mean: f64,
    /// The median.
    pub median: f64,
}

/// How often a card was throttled over a window.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Throttling {
    /// The reads that worked.
    pub count: u64,
    /// How many of them gave each reason. Empty if the card never throttled.
    pub reasons: BTreeMap<Throttle, u64>,
}

/// A card's sensors over a window of time.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Readings {
    /// How many times the sensors were read.
    pub samples: u64,
    /// How long the window was open.
    pub duration_ns: u64,
    /// The throttle reasons, unless the card does not report them.
    pub throttling: Option<Throttling>,
    pub(crate) sensors: BTreeMap<Sensor, Summary>,
    pub(crate) missing: BTreeMap<Sensor, String>,
}

impl Readings {
    /// A sensor's numbers. `None` if the card lacks it or every read failed.
    pub fn get(&self, sensor: Sensor) -> Option<Summary> {
        self.sensors.get(&sensor).copied()
    }

    /// Every sensor that has numbers.
    pub fn sensors(&self) -> impl Iterator<Item = (Sensor, Summary)> {
        self.sensors.iter().map(|(sensor, summary)| (*sensor, *summary))
    }

    /// Every sensor that has no numbers, with the reason.
    pub fn missing(&self) -> impl Iterator<Item = (Sensor, &str)> {
        self.missing.iter().map(|(sensor, why)| (*sensor, why.as_str()))
    }

    /// The readings of two windows as one. The median becomes the mean of their medians.
    pub(crate) fn joined(mut self, other: Readings) -> Readings {
        self.samples = self.samples.saturating_add(other.samples);
        self.duration_ns = self.duration_ns.saturating_add(other.duration_ns);
        if let Some(more) = other.throttling {
            let throttling = self.throttling.get_or_insert_default();
            throttling.count = throttling.count.saturating_add(more.count);
            for (reason, seen) in more.reasons {
                let total = throttling.reasons.entry(reason).or_default();
                *total = total.saturating_add(seen);
            }
        }
        for (sensor, more) in other.sensors {
            self.missing.remove(&sensor);
            let all = self.sensors.entry(sensor).or_insert(Summary { count: 0, ..more });
            all.count = all.count.saturating_add(more.count);
            let share = more.count as f64 / all.count.max(1) as f64;
            all.mean += share * (more.mean - all.mean);
            all.median += share * (more.median - all.median);
            (all.min, all.max) = (all.min.min(more.min), all.max.max(more.max));
        }
        self
    }

    /// A sentence for each throttle reason seen, and for each clock that moved by more than 2%.
    pub fn warnings(&self) -> Vec<String> {
        let throttled = self.throttling.iter().flat_map(|Throttling { count, reasons }| {
            reasons.iter().map(move |(reason, seen)| {
                format!("the card throttled ({reason}) in {seen} of {count} readings")
            })
        });
        let moved = [Sensor::GraphicsClock, Sensor::MemoryClock, Sensor::SocClock]
            .into_iter()
            .filter_map(|clock| Some((clock, self.get(clock)?)))
            .filter(|(_, read)| clocks_differ(read.min, read.max))
            .map(|(clock, Summary { min, max, .. })| {
                format!("the {clock} moved between {min:.0} and {max:.0} MHz")
            });
        throttled.chain(moved).collect()
    }
}

/// A sentence, if two measurements ran at different graphics clocks.
#[cfg(feature = "json")]
pub(crate) fn clock_change(old: Option<&Readings>, new: Option<&Readings>) -> Option<String> {
    let clock = |readings: &Readings| Some(readings.get(Sensor::GraphicsClock)?.median);
    let (old, new) = (clock(old?)?, clock(new?)?);
    clocks_differ(old, new)
        .then(|| format!("the graphics clock differs: {old:.0} MHz before, {new:.0} MHz now"))
}

pub(crate) fn clocks_differ(one: f64, other: f64) -> bool {
    (one - other).abs() > CLOCK_TOLERANCE * one.max(other)
}

/// A table with a line for each sensor, then the warnings.
impl fmt::Display for Readings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!("{} samples", self.samples);
        write!(f, "{heading:<20}{:>9}{:>9}{:>9}{:>9}", "min", "median", "mean", "max")?;
        for &sensor in Sensor::ALL {
            write!(f, "\n{sensor:<20}")?;
            match self.get(sensor) {
                Some(Summary { min, median, mean, max, .. }) => {
                    write!(f, "{min:>9.1}{median:>9.1}{mean:>9.1}{max:>9.1} {}", sensor.unit())?;
                }
                None => {
                    write!(f, "{:>9}", "missing")?;
                    let why = self.missing.get(&sensor);
                    why.iter().try_for_each(|why| write!(f, ": {}", Printable(why)))?;
                }
            }
        }
        self.warnings().iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
}
