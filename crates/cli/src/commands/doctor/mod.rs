//! `nvperf doctor`

mod findings;

use std::io::{self, Write};

use nvperf::Sdk;
use nvperf::report::Printable;
use nvperf_scene::InstanceOptions;

use self::findings::{Findings, Library, Permission};
use crate::exit::{Outcome, Stop};
use crate::{output, progress};

/// Check the library, the driver, the devices, the permission and each engine
#[derive(clap::Args)]
#[command(
    after_help = "Each engine is tried with a small real capture, on an NVIDIA GPU if there is \
one. What does not work comes with its cause and remedy. The exit status is 3 if no engine works."
)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { json }: Arguments) -> Outcome {
    let findings =
        progress::during("checking", || Findings::gather(Sdk::load(), InstanceOptions::default()));
    if json { output::json(&findings) } else { output::write(|out| describe(out, &findings)) }?;
    if findings.engines.iter().any(|engine| engine.works) {
        Ok(())
    } else {
        Err(Stop::unable("no engine works on this machine"))
    }
}

fn describe(out: &mut dyn Write, findings: &Findings) -> io::Result<()> {
    let mut line = |label: &str, status: &str, text: &str| {
        let lines: Vec<String> = text.lines().map(|line| Printable(line).to_string()).collect();
        let line = format!("{label:16}{status:9}{}", lines.join(&format!("\n{:25}", "")));
        writeln!(out, "{}", line.trim_end())
    };

    let Library { version, path, missing_features, problem, .. } = &findings.library;
    match version.as_ref().zip(path.as_ref()) {
        Some((version, path)) => line("library", "ok", &format!("{version}, {path}"))?,
        None => line("library", "missing", problem.as_deref().unwrap_or_default())?,
    }
    for missing in missing_features {
        line(
            "",
            "note",
            &format!("this version lacks {}: no {}", missing.symbol, missing.feature),
        )?;
    }
    match (&findings.driver.version, &findings.driver.problem) {
        (_, Some(problem)) => line("driver", "no", problem)?,
        (version, None) => line("driver", "ok", version.as_deref().unwrap_or_default())?,
    }
    for device in &findings.devices {
        let chip = device.chip.as_ref().map(|chip| format!(", chip {chip}")).unwrap_or_default();
        let status = if device.tested { "tested" } else { "other" };
        line("device", status, &format!("{}{chip}, Vulkan {}", device.name, device.vulkan))?;
    }
    match findings.permission {
        Permission::Granted => line("permission", "ok", "this user may read the counters")?,
        Permission::Denied => line("permission", "denied", "see the engines below for the remedy")?,
        Permission::Unknown => {
            line("permission", "unknown", "no engine got as far as the counters")?
        }
    }
    findings.engines.iter().try_for_each(|engine| {
        let label = format!("{} engine", engine.engine);
        line(
            &label,
            if engine.works { "works" } else { "no" },
            engine.problem.as_deref().unwrap_or_default(),
        )
    })
}
