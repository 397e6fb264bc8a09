//! What `--out` saves, for finding a fault on a card that is not at hand.

use std::collections::BTreeMap;
use std::path::Path;

use nvperf::metrics::Plan;
use nvperf::{Engine, Preset, Sdk, vulkan};
use serde::Serialize;

use crate::exit::Outcome;
use crate::output::save;
use crate::rig::Rig;

/// The card's answers. None names the machine or its user.
#[derive(Serialize)]
struct Card {
    system: &'static str,
    program: &'static str,
    vulkan_version: u32,
    driver_version: u32,
    timestamp_period: f32,
    queue_families: Vec<String>,
    chip: Option<String>,
    /// By the question.
    answers: BTreeMap<String, String>,
}

fn card(rig: &Rig, sdk: Option<&Sdk>) -> Card {
    let (gpu, mut answers) = (&rig.gpu, BTreeMap::new());
    // SAFETY: the rig's handles belong together.
    let (families, needs, device) = unsafe {
        (
            gpu.instance.get_physical_device_queue_family_properties(gpu.physical),
            vulkan::device_requirements(sdk, &gpu.entry, &gpu.instance, gpu.physical),
            sdk.map(|sdk| {
                vulkan::nvidia_device(sdk, &gpu.entry, &gpu.instance, gpu.physical, &gpu.device)
            }),
        )
    };
    answers.insert("requirements".into(), format!("{needs:?}"));
    let device = device.and_then(Result::ok);
    if let Some((sdk, device)) = sdk.zip(device.as_ref()) {
        answers.insert("clocks".into(), format!("{:?}", device.clock_state()));
        for engine in [Engine::Sampled, Engine::Native] {
            answers.insert(format!("{engine} engine"), format!("{:?}", device.supports(engine)));
            for &preset in Preset::ALL {
                let plan = Plan::new(sdk, device.chip(), engine, &preset.into());
                let passes = format!("{:?}", plan.map(|plan| plan.passes));
                answers.insert(format!("{engine} passes of {preset}"), passes);
            }
        }
    }
    Card {
        system: std::env::consts::OS,
        program: env!("CARGO_PKG_VERSION"),
        vulkan_version: gpu.properties.api_version,
        driver_version: gpu.properties.driver_version,
        timestamp_period: gpu.properties.limits.timestamp_period,
        queue_families: families.iter().map(|family| format!("{family:?}")).collect(),
        chip: device.map(|device| device.chip().into()),
        answers,
    }
}

pub fn save_all(folder: &Path, rig: &Rig, sdk: Option<&Sdk>, results: &impl Serialize) -> Outcome {
    save(&folder.join("results.json"), |out| nvperf::json::write(out, results))?;
    save(&folder.join("card.json"), |out| nvperf::json::write(out, &card(rig, sdk)))?;
    for (number, capture) in rig.kept.iter().flatten().enumerate() {
        let name = format!("{number:02}-{}", capture.engine);
        save(&folder.join(format!("{name}.json")), |out| capture.write_json(out))?;
        for (frame, text) in capture.raw_samples().iter().enumerate() {
            let path = folder.join(format!("{name}-frame-{frame}.tsv"));
            save(&path, |out| out.write_all(text.as_bytes()))?;
        }
    }
    Ok(())
}
