//! Temperatures, clocks, power, fan and throttle reasons, read on a background thread.
//!
//! The monitor only reads: it changes no setting of the card.
//!
//! ```no_run
//! use nvperf::monitor::{Monitor, Sensor};
//!
//! let monitor = Monitor::builder().open("0000:01:00.0".parse()?)?;
//! let window = monitor.start();
//! // ... the work ...
//! let readings = window.stop()?;
//! if let Some(clock) = readings.get(Sensor::GraphicsClock) {
//!     println!("{} to {} MHz", clock.min, clock.max);
//! }
//! # Ok::<(), nvperf::monitor::Error>(())
//! ```
//!
//! # Windows of your own
//!
//! | call | opens | closes |
//! |---|---|---|
//! | `monitor.start()` | now | at `window.stop()` |
//! | `monitor.until(stop)` | now | when the GPU signals `stop` |
//! | `monitor.between(start, stop)` | when the GPU signals `start` | when it signals `stop` |
//!
//! An event is a value of a timeline semaphore, or a fence that has been submitted. The thread
//! looks at pending events every 250 µs. Windows may overlap. Each is read when it opens and then
//! once a period: 10 ms, or as `period` sets. One that closes before its first read is read right
//! after. With no window open the thread sleeps, and dropping the last clone of the monitor joins
//! it.
//!
//! # Sensors
//!
//! | sensor | unit | NVIDIA (NVML) | AMD (amdgpu sysfs) |
//! |---|---|---|---|
//! | edge temperature | °C | GPU temperature | `temp*_input` labelled `edge` |
//! | hotspot temperature | °C | not reported | `temp*_input` labelled `junction` |
//! | graphics clock | MHz | graphics clock | `freq1_input`, else `pp_dpm_sclk` |
//! | memory clock | MHz | memory clock | `freq2_input`, else `pp_dpm_mclk` |
//! | SoC clock | MHz | not reported | `pp_dpm_socclk` |
//! | power | W | instant power, else the driver's average | `power1_input`, else `power1_average` |
//! | fan speed, fan duty | RPM, % | first fan | `fan1_input`, `pwm1` |
//! | throttle reasons | | power, thermal, hardware slowdown, sync boost | power, current, thermal; from `gpu_metrics` 1.3 or 2.2 to 2.4 |
//!
//! `Readings::get` gives a sensor's count, min, max, mean and median. A read that fails is left
//! out of them. A sensor with no good read is `None`, never 0, and `Readings::missing` says why.
//!
//! Drivers pass on some failed reads as numbers such as 511 or 65535. A number outside these
//! bounds counts as a failed read:
//!
//! | sensor | bounds |
//! |---|---|
//! | temperatures | -200 to 200 °C |
//! | graphics and SoC clock; memory clock | 0 to 10,000 MHz; 0 to 40,000 MHz |
//! | power | 0 to 4,000 W |
//! | fan speed | 0 to 30,000 RPM, and 1.5 times `fan1_max` |
//! | fan duty | 0 to 200% from NVML; 0 to 255 in `pwm1` |
//!
//! RDNA 3 sets the hotspot's throttle bit even at idle. So amdgpu's bit for the edge, the hotspot
//! or the memory is ignored while that temperature is more than 10 °C below its `temp*_crit`.
//!
//! The median comes from a histogram of at most 2,048 bins, so memory does not grow with a
//! window's length. It is exact for whole degrees and megahertz up to 2,048 distinct values, and
//! otherwise within about 0.1% of the sensor's range. Cards refresh their sensors more slowly than
//! the monitor can read them, so a window of a few milliseconds shows the state just before it.
//!
//! # In files
//!
//! Captures and sweeps store `readings` as `samples`, `duration_ns`, `sensors` (for each, such as
//! `graphics_clock`: `count`, `min`, `max`, `mean`, `median`), `missing` (for each other sensor,
//! the reason) and `throttling` (`count`, and under `reasons` how many reads gave each; `null` if
//! the card does not say).
#![deny(unsafe_code)]

mod amd;
mod bounds;
#[allow(unsafe_code)]
mod event;
mod nvidia;
#[allow(unsafe_code)]
mod pci;
mod tally;
mod window;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;

pub use crate::capture::Sensor;
use crate::capture::{Readings, Summary, Throttle, Throttling};
pub use event::GpuEvent;
pub use pci::PciAddress;
pub use window::Window;
use worker::Worker;

/// Why a card cannot be monitored, or a window gave no readings.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is no PCI address.
    #[error(
        "{0:?} is not a PCI address; write it as domain:bus:device.function, as in 0000:01:00.0"
    )]
    BadAddress(String),
    /// The Vulkan device does not say where it is.
    #[error(
        "{0} reports no PCI address (VK_EXT_pci_bus_info); if it is a real card, open the monitor \
         with the address that lspci shows"
    )]
    NoAddress(String),
    /// Neither vendor's interface knows the card.
    #[error("no NVIDIA or AMD card answers at {address}. NVML: {nvml}. amdgpu: {amdgpu}")]
    #[non_exhaustive]
    NoCard {
        /// Where it was looked for.
        address: PciAddress,
        /// What NVIDIA's management library said.
        nvml: String,
        /// What was found in sysfs.
        amdgpu: String,
    },
    /// The thread could not be started.
    #[error("cannot start the monitor's thread: {0}")]
    Thread(String),
    /// The device cannot read timeline semaphores.
    #[error(
        "the device has no vkGetSemaphoreCounterValue; enable timeline semaphores or use a fence"
    )]
    NoTimelineSemaphores,
    /// Asking for an event's state failed.
    #[error("cannot read the state of a fence or semaphore: {0}")]
    Vulkan(vk::Result),
    /// The window never opened.
    #[error("the window's start event was not signalled; submit the work that signals it first")]
    NotStarted,
    /// The window did not close in time.
    #[error(
        "the window did not close in time; check that its stop event is submitted, or wait longer"
    )]
    TimedOut,
    /// The monitor went away before the window had a sample.
    #[error("the monitor stopped before it read the sensors; keep it until its windows are done")]
    Stopped,
}

/// One read of every sensor.
struct Sample {
    /// In the order of [`Sensor::ALL`]: the number, or why there is none.
    sensors: Vec<Result<f64, String>>,
    throttles: Option<Vec<Throttle>>,
}

/// A card that can be read.
trait Card: Send + 'static {
    fn sample(&mut self) -> Sample;
}

/// Chooses how a [`Monitor`] reads.
#[derive(Clone, Debug)]
#[must_use]
pub struct MonitorBuilder {
    period: Duration,
    sysfs: PathBuf,
    nvml: Option<PathBuf>,
}

impl MonitorBuilder {
    /// Sets the time between reads: 10 ms unless set, and held between 100 µs and a day.
    pub fn period(self, period: Duration) -> Self {
        let period = period.clamp(Duration::from_micros(100), Duration::from_secs(86_400));
        Self { period, ..self }
    }

    /// Sets where sysfs is mounted, for AMD cards: `/sys` unless set.
    pub fn sysfs(self, root: impl Into<PathBuf>) -> Self {
        Self { sysfs: root.into(), ..self }
    }

    /// Loads NVIDIA's management library from this file, in place of the driver's own.
    ///
    /// # Safety
    /// The file is an NVML library. Loading it runs its code.
    #[allow(unsafe_code)]
    pub unsafe fn nvml_library(self, path: impl Into<PathBuf>) -> Self {
        Self { nvml: Some(path.into()), ..self }
    }

    /// Starts the thread for the card at this address. It reads only while a window is open.
    pub fn open(self, address: PciAddress) -> Result<Monitor, Error> {
        let amdgpu = match amd::Amdgpu::find(&self.sysfs, address) {
            Ok(card) => return Monitor::spawn(card, self.period),
            Err(why) => why,
        };
        match nvidia::NvidiaCard::find(self.nvml.as_deref(), address) {
            Ok(card) => Monitor::spawn(card, self.period),
            Err(nvml) => Err(Error::NoCard { address, nvml, amdgpu }),
        }
    }

    /// Starts the thread for a Vulkan device's card, found by its PCI address.
    ///
    /// # Safety
    /// As for [`PciAddress::of_device`].
    #[allow(unsafe_code)]
    pub unsafe fn open_device(
        self,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Monitor, Error> {
        // SAFETY: the caller's promise.
        self.open(unsafe { PciAddress::of_device(instance, physical) }?)
    }
}

/// Reads one card's sensors for any number of [`Window`]s, which may overlap.
///
/// Clones share the thread. Dropping the last one ends and joins it.
#[derive(Clone, Debug)]
pub struct Monitor {
    worker: Arc<Worker>,
}

impl Monitor {
    /// The default settings.
    pub fn builder() -> MonitorBuilder {
        MonitorBuilder { period: Duration::from_millis(10), sysfs: "/sys".into(), nvml: None }
    }

    fn spawn(card: impl Card, period: Duration) -> Result<Self, Error> {
        Ok(Self { worker: Arc::new(Worker::spawn(card, period)?) })
    }

    /// Opens a window now. End it with [`Window::stop`].
    pub fn start(&self) -> Window {
        self.worker.window(None, None)
    }

    /// Opens a window now that closes when the GPU signals `stop`. See [`Window::wait`].
    pub fn until(&self, stop: GpuEvent) -> Window {
        self.worker.window(None, Some(stop))
    }

    /// A window that opens when the GPU signals `start` and closes when it signals `stop`. See
    /// [`Window::wait`].
    pub fn between(&self, start: GpuEvent, stop: GpuEvent) -> Window {
        self.worker.window(Some(start), Some(stop))
    }
}
