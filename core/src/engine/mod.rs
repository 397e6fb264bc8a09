//! The three engines, and the worker thread that runs them.

mod attribution;
pub(crate) mod backend;
mod control;
mod failure;
mod frame;
mod frame_source;
mod link;
mod live;
mod merge;
mod native;
mod pacing;
mod rolling;
mod sampled;
mod sharpening;
mod stream;
pub(crate) mod timeline;
mod timing;
mod totals;
mod worker;

use std::sync::{Arc, Mutex};

pub use control::{Control, Pending};
pub use failure::Failure;
pub use frame::{Frame, Pass, slot_of};

use self::backend::Backend;
use self::worker::Worker;
use crate::capture::{Capture, Device};
use crate::error::constructors::unsupported;
use crate::sdk::{NvidiaDevice, Refusal};
use crate::sync::lock;
use crate::{Engine, Error, Request, Result, Sdk};

/// Knows which engines can run.
struct Engines {
    backend: Arc<dyn Backend>,
    sdk: Option<Sdk>,
    device: Device,
    /// Looked up on first use, since that loads the driver.
    nvidia: Mutex<Option<NvidiaDevice>>,
}

/// Why a job ended early.
enum Halt {
    /// It was cancelled or replaced, and nobody wants its result.
    Interrupted,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Halt::Failed(error)
    }
}

impl Engines {
    fn sdk(&self) -> Result<&Sdk> {
        self.sdk.as_ref().ok_or(Error::NoSdk)
    }

    fn nvidia(&self) -> Result<NvidiaDevice> {
        let mut known = lock(&self.nvidia);
        if let Some(device) = &*known {
            return Ok(device.clone());
        }
        let device = self.backend.nvidia_device(self.sdk()?)?;
        Ok(known.insert(device).clone())
    }

    fn status(&self, engine: Engine) -> Result<()> {
        if engine == Engine::Timing {
            return Ok(());
        }
        let device = self.nvidia().map_err(|error| match error {
            Error::Unsupported { reasons, .. } => Error::Unsupported { engine, reasons },
            error => error,
        })?;
        device.supports(engine)?;
        if engine == Engine::Native && !self.backend.has_native_features(self.sdk()?)? {
            return Err(unsupported(engine, Refusal::FeatureNotEnabled));
        }
        Ok(())
    }

    /// An empty capture from the timing engine.
    fn blank(&self) -> Capture {
        let mut device = self.device.clone();
        if let Some(nvidia) = &*lock(&self.nvidia) {
            device.chip = Some(nvidia.chip().into());
            device.clocks = nvidia.clock_state().unwrap_or_default();
        }
        Capture::new(device, Engine::Timing)
    }

    /// An empty capture that names the engine for a request, and why not those before it.
    fn choose(&self, request: &Request, live: bool) -> Result<Capture> {
        let status = |engine| match engine {
            Engine::Native if live => Err(unsupported(engine, Refusal::NotLive)),
            _ => self.status(engine),
        };
        let mut passed_over = Vec::new();
        let engine = match request.engine {
            Some(engine) => status(engine).map(|()| engine)?,
            None if !request.wants_counters() => Engine::Timing,
            None => {
                let runs = |&engine: &Engine| {
                    let refusal = status(engine).err();
                    passed_over.extend(refusal.as_ref().map(|error| crate::capture::PassedOver {
                        engine,
                        reason: error.to_string(),
                    }));
                    refusal.is_none()
                };
                Engine::ALL.iter().copied().find(runs).unwrap_or(Engine::Timing)
            }
        };
        Ok(Capture { engine, passed_over, ..self.blank() })
    }
}
