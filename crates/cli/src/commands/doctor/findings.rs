//! What works on this machine.

use nvperf::{Capture, Engine, Error, Request, Sdk, vulkan};
use nvperf_scene::ash::vk;
use nvperf_scene::{Gpu, InstanceOptions};
use serde::Serialize;

use crate::rig::{Rig, RigError};

const PROBE_METRIC: &str = "workgroups";

#[derive(Serialize)]
pub struct Findings {
    pub library: Library,
    pub driver: Driver,
    pub devices: Vec<Device>,
    pub permission: Permission,
    pub engines: Vec<EngineState>,
}

#[derive(Default, Serialize)]
pub struct Library {
    pub found: bool,
    pub version: Option<String>,
    pub path: Option<String>,
    pub missing_features: Vec<MissingFeature>,
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct MissingFeature {
    pub feature: &'static str,
    pub symbol: &'static str,
}

#[derive(Default, Serialize)]
pub struct Driver {
    pub version: Option<String>,
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Device {
    pub name: String,
    pub nvidia: bool,
    pub chip: Option<String>,
    pub vulkan: String,
    /// Whether it is the one that the engines were tried on.
    pub tested: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    Granted,
    Denied,
    Unknown,
}

#[derive(Serialize)]
pub struct EngineState {
    pub engine: Engine,
    pub works: bool,
    pub problem: Option<String>,
}

impl Findings {
    pub fn gather(sdk: Result<Sdk, Error>, options: InstanceOptions) -> Self {
        let mut findings = Self {
            library: library(&sdk),
            driver: Driver::default(),
            devices: Vec::new(),
            permission: Permission::Unknown,
            engines: Vec::new(),
        };
        match Rig::open(sdk.as_ref().ok(), options) {
            Ok(mut rig) => {
                findings.devices = devices(&rig.gpu, sdk.ok().and_then(|sdk| rig.chip(&sdk).ok()));
                Engine::ALL
                    .iter()
                    .for_each(|&engine| findings.note(engine, probe(&mut rig, engine)));
            }
            Err(error) => {
                findings.driver.problem = Some(error.to_string());
                findings.engines.extend(Engine::ALL.iter().map(|&engine| EngineState {
                    engine,
                    works: false,
                    problem: Some("it needs a working Vulkan driver".into()),
                }));
            }
        }
        findings
    }

    fn note(&mut self, engine: Engine, probed: Result<Capture, RigError>) {
        let problem = match probed {
            Ok(capture) => {
                self.driver.version = Some(capture.device.driver.clone());
                if engine != Engine::Timing {
                    self.permission = Permission::Granted;
                }
                let measured = capture.roots().next().and_then(|range| match engine {
                    Engine::Timing => range.duration_ns().number(),
                    _ => range.value(PROBE_METRIC)?.number(),
                });
                measured
                    .is_none()
                    .then(|| "its capture came back empty; `nvperf selftest` says more".into())
            }
            Err(error) => {
                if matches!(error, RigError::Profiler(Error::PermissionDenied { .. })) {
                    self.permission = Permission::Denied;
                }
                Some(error.to_string())
            }
        };
        self.engines.push(EngineState { engine, works: problem.is_none(), problem });
    }
}

fn library(sdk: &Result<Sdk, Error>) -> Library {
    match sdk {
        Ok(sdk) => Library {
            found: true,
            version: Some(sdk.version().to_string()),
            path: Some(sdk.path().display().to_string()),
            missing_features: (sdk.missing_optional().iter())
                .map(|missing| MissingFeature { feature: missing.feature, symbol: missing.symbol })
                .collect(),
            problem: None,
        },
        Err(error) => Library { problem: Some(error.to_string()), ..Library::default() },
    }
}

/// `chip` is that of `gpu`.
fn devices(gpu: &Gpu, chip: Option<String>) -> Vec<Device> {
    // SAFETY: every handle comes from `gpu`, which is alive.
    unsafe {
        let all = gpu.instance.enumerate_physical_devices().unwrap_or_else(|_| vec![gpu.physical]);
        let describe = |physical| {
            let version = vulkan::device_api_version(&gpu.instance, physical);
            let tested = physical == gpu.physical;
            Device {
                name: vulkan::device_name(&gpu.instance, physical),
                nvidia: vulkan::is_nvidia(&gpu.instance, physical),
                chip: chip.clone().filter(|_| tested),
                vulkan: format!(
                    "{}.{}",
                    vk::api_version_major(version),
                    vk::api_version_minor(version)
                ),
                tested,
            }
        };
        all.into_iter().map(describe).collect()
    }
}

/// Only a real capture shows whether the counters are permitted and free.
fn probe(rig: &mut Rig, engine: Engine) -> Result<Capture, RigError> {
    rig.engine_status(engine)?;
    let work = rig.gpu.tiny(64)?;
    let request =
        if engine == Engine::Timing { Request::timing() } else { Request::metrics([PROBE_METRIC]) };
    rig.capture(request.engine(engine), |ranges, commands| {
        let _range = ranges.scope("probe");
        // SAFETY: the rig's command buffer is recording, and it waits for each frame.
        unsafe { work.record(commands) };
    })
}

#[cfg(test)]
mod tests {
    use nvperf_fake::Fake;

    use super::*;
    use crate::rig::faked;

    fn gather(fake: &Fake) -> (Findings, Vec<bool>) {
        let (sdk, options) = faked(fake);
        let findings = Findings::gather(Ok(sdk), options);
        let works = findings.engines.iter().map(|engine| engine.works).collect();
        (findings, works)
    }

    #[test]
    fn a_refused_engine_is_explained_and_the_others_work() {
        let fake = Fake::default();
        fake.state().settings.range_profiler.architecture = true;
        let (findings, works) = gather(&fake);
        assert_eq!((findings.permission, works), (Permission::Granted, vec![true, false, true]));
        assert!(findings.engines[1].problem.as_ref().unwrap().contains("architecture"));
        assert!(findings.devices.iter().any(|device| device.tested && device.chip.is_some()));
    }

    #[test]
    fn restricted_counters_come_with_the_remedy() {
        let fake = Fake::default();
        fake.state().settings.restricted = true;
        let (findings, works) = gather(&fake);
        assert_eq!((findings.permission, works), (Permission::Denied, vec![false, false, true]));
        assert!(findings.engines[0].problem.as_ref().unwrap().contains("ERR_NVGPUCTRPERM"));
    }

    #[test]
    fn a_missing_optional_function_is_listed() {
        let symbol = "NVPW_Device_SetClockSetting";
        let (findings, works) = gather(&Fake::without(&[symbol]));
        assert!(findings.library.missing_features.iter().any(|missing| missing.symbol == symbol));
        assert_eq!(works, [true; 3]);
    }
}
