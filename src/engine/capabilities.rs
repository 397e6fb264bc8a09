//! Which engines can run on the device.

use std::sync::{Arc, Mutex};

use super::exit;
use crate::capture::{Capture, Device, PassedOver};
use crate::gpu::Gpu;
use crate::sdk::driver::nvidia_device;
use crate::sdk::physical::{device_name, driver_version, sm_count};
use crate::sdk::{NvidiaDevice, Refusal};
use crate::sync::lock;
use crate::{Engine, Error, Request, Result, Sdk};

pub(super) struct Capabilities {
    pub gpu: Arc<Gpu>,
    sdk: Option<Sdk>,
    device: Device,
    /// Looked up on first use, since that loads the driver.
    nvidia: Mutex<Option<NvidiaDevice>>,
}

impl Capabilities {
    pub fn new(gpu: Arc<Gpu>, sdk: Option<Sdk>) -> Result<Self> {
        let handles = gpu.guard()?;
        let device = Device {
            // SAFETY: the guard keeps the handles alive.
            name: unsafe { device_name(&handles.instance, handles.physical) },
            // SAFETY: as above.
            driver: unsafe { driver_version(&handles.instance, handles.physical) },
            // SAFETY: as above.
            sm_count: unsafe { sm_count(&handles.instance, handles.physical) },
            library: sdk.as_ref().map(|sdk| sdk.version().to_string()),
            ..Device::default()
        };
        drop(handles);
        Ok(Self { gpu, sdk, device, nvidia: Mutex::default() })
    }

    fn sdk(&self) -> Result<&Sdk> {
        self.sdk.as_ref().ok_or(Error::NoSdk)
    }

    pub fn nvidia(&self) -> Result<NvidiaDevice> {
        let mut known = lock(&self.nvidia);
        if let Some(device) = &*known {
            return Ok(device.clone());
        }
        let (sdk, it) = (self.sdk()?, self.gpu.guard()?);
        // SAFETY: the guard keeps the handles alive.
        let device =
            unsafe { nvidia_device(sdk, &it.entry, &it.instance, it.physical, &it.device) }?;
        exit::renew_handler();
        Ok(known.insert(device).clone())
    }

    pub fn status(&self, engine: Engine) -> Result<()> {
        if engine == Engine::Timing {
            return Ok(());
        }
        let device = self.nvidia().map_err(|error| match error {
            Error::Unsupported { reasons, .. } => Error::Unsupported { engine, reasons },
            error => error,
        })?;
        device.supports(engine)
    }

    /// An empty capture from the timing engine.
    pub fn blank(&self) -> Capture {
        let mut device = self.device.clone();
        if let Some(nvidia) = &*lock(&self.nvidia) {
            device.chip = Some(nvidia.chip().into());
            device.clocks = nvidia.last_clock_state().unwrap_or_default();
        }
        Capture::new(device, Engine::Timing)
    }

    /// An empty capture that names the engine for a request, and why not those before it.
    /// `failed` are those that were tried for it already.
    pub fn choose(
        &self,
        request: &Request,
        live: bool,
        failed: &[(Engine, Error)],
    ) -> Result<Capture> {
        let can_run = |engine| match engine {
            Engine::Native if live => Err(Error::unsupported(engine, Refusal::NotLive)),
            Engine::Native if self.gpu.facts.is_intercepted => {
                Err(Error::unsupported(engine, Refusal::NotIntercepted))
            }
            Engine::Native if request.single_frame.is_some() => {
                Err(Error::unsupported(engine, Refusal::NotSingleFrame))
            }
            _ => self.status(engine),
        };
        let status = |engine| match failed.iter().find(|(other, _)| *other == engine) {
            Some((_, error)) => Err(error.clone()),
            None => can_run(engine),
        };
        let mut passed_over = Vec::new();
        let engine = match request.engine {
            Some(engine) => status(engine).map(|()| engine)?,
            None if !request.wants_counters() => Engine::Timing,
            None => {
                let runs = |&engine: &Engine| {
                    let reason = status(engine).map_err(|error| error.to_string());
                    reason.map_err(|reason| passed_over.push(PassedOver { engine, reason })).is_ok()
                };
                Engine::ALL.iter().copied().find(runs).unwrap_or(Engine::Timing)
            }
        };
        Ok(Capture { engine, passed_over, ..self.blank() })
    }
}
