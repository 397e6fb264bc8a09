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
