//! `nvperf selftest`

mod checks;
mod evidence;

use std::io::{self, Write};
use std::path::PathBuf;

use nvperf::report::Printable;
use nvperf::{Engine, Error, Quality, Request, Sdk};
use nvperf_scene::InstanceOptions;
use serde::Serialize;

use self::checks::{Check, Trial, trials};
use crate::exit::{Outcome, Stop};
use crate::rig::{Rig, RigError};
use crate::{output, progress};

/// Run workloads with known counts through each engine that this GPU has
#[derive(clap::Args)]
#[command(after_help = "Close other programs that use the GPU first: they can disturb a \
check. The exit status is 1 if a check fails, and 3 if an NVIDIA GPU's counters could not be \
read at all.")]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also save the results, the card's answers and the raw samples, for a bug report
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Results {
    /// Whether everything ran that this GPU can run, and was right.
    passed: bool,
    device: String,
    library: Option<String>,
    /// What the GPU's timestamps move by.
    clock_step_ns: Option<u64>,
    engines: Vec<EngineResult>,
}

#[derive(Serialize)]
struct EngineResult {
    engine: Engine,
    status: Status,
    /// Why the engine, or one of its trials, did not run.
    problems: Vec<String>,
    checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Passed,
    Failed,
    /// This GPU does not have the engine.
    Unavailable,
    /// It may, but the library is missing, or the counters are denied or busy.
    Blocked,
}

pub fn run(Arguments { json, out }: Arguments) -> Outcome {
    let unwritable = |folder: &PathBuf, error| {
        Stop::bad_input(format!("cannot write to {}: {error}", folder.display()))
    };
    if let Some(folder) = &out {
        std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    }
    let sdk = Sdk::load().ok();
    let mut rig = Rig::open(sdk.as_ref(), InstanceOptions::default()).map_err(Stop::unable)?;
    rig.kept = out.is_some().then(Vec::new);
    let timed = rig.capture(Request::timing(), |ranges, _| drop(ranges.scope("empty")));
    let clock_step_ns = timed.ok().and_then(|capture| capture.frame.clock_step_ns);
    let bar = progress::bar("testing", Engine::ALL.iter().map(|&it| trials(it).len() as u64).sum());
    let engines: Vec<_> = Engine::ALL
        .iter()
        .map(|&engine| test(&mut rig, engine, trials(engine), || bar.inc(1)))
        .collect();
    drop(bar);

    let any = |status| engines.iter().any(|engine| engine.status == status);
    let outcome = if any(Status::Failed) {
        Err(Stop::CheckFailed)
    } else if any(Status::Blocked) {
        Err(Stop::unable(
            "the GPU's counters could not be tested; `nvperf doctor` gives the remedy",
        ))
    } else {
        Ok(())
    };
    let library = sdk.as_ref().map(|sdk| sdk.version().to_string());
    let results = Results {
        passed: outcome.is_ok(),
        device: rig.gpu.name(),
        library,
        clock_step_ns,
        engines,
    };
    if json { output::json(&results) } else { output::write(|out| describe(out, &results)) }?;
    if let Some(folder) = &out {
        evidence::save_all(folder, &rig, sdk.as_ref(), &results)?;
        output::tell("saved", folder.display());
    }
    outcome
}

fn test(rig: &mut Rig, engine: Engine, trials: &[(&str, Trial)], step: impl Fn()) -> EngineResult {
    let mut result =
        EngineResult { engine, status: Status::Passed, problems: Vec::new(), checks: Vec::new() };
    if let Err(error) = rig.engine_status(engine) {
        let lacks_it = matches!(error, RigError::Refused(_));
        result.status = if lacks_it { Status::Unavailable } else { Status::Blocked };
        result.problems.push(error.to_string());
        trials.iter().for_each(|_| step());
        return result;
    }
    for (name, trial) in trials {
        match trial(rig, engine) {
            Ok(checks) => result.checks.extend(checks),
            Err(RigError::Profiler(
                error @ (Error::PermissionDenied { .. } | Error::Busy { .. }),
            )) => {
                result.status = Status::Blocked;
                result.problems.push(error.to_string());
                break;
            }
            Err(
                error @ (RigError::Profiler(
                    Error::UnknownMetric { .. } | Error::Unschedulable { .. },
                )
                | RigError::Scene(nvperf_scene::Error::Unsupported(_))),
            ) => result.problems.push(format!("skipped the {name} trial: {error}")),
            Err(error) => {
                result.status = Status::Failed;
                result.problems.push(format!("the {name} trial failed: {error}"));
            }
        }
        step();
    }
    let proved_nothing = result.checks.is_empty() && result.status == Status::Passed;
    if proved_nothing || result.checks.iter().any(|check| !check.passed) {
        result.status = Status::Failed;
    }
    result
}

fn describe(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let library = results.library.as_deref().unwrap_or("not found");
    writeln!(out, "{}, library {library}", Printable(&results.device))?;
    if let Some(step_ns) = results.clock_step_ns {
        writeln!(out, "timestamps move in steps of {step_ns} ns")?;
    }
    for EngineResult { engine, status, problems, checks } in &results.engines {
        let status = match status {
            Status::Passed => "passed",
            Status::Failed => "FAILED",
            Status::Unavailable | Status::Blocked => "not tested",
        };
        writeln!(out, "\n{engine} engine: {status}")?;
        for Check { name, expected, measured, passed } in checks {
            let number = measured.and_then(|value| value.number());
            let number = number
                .map_or("nothing".into(), |number| ((number * 10.0).round() / 10.0).to_string());
            write!(
                out,
                "  {:5}{name:38}{number:>12}, expected {expected}",
                if *passed { "ok" } else { "FAIL" }
            )?;
            match measured.map(|value| value.quality()) {
                None | Some(Quality::Exact) => writeln!(out)?,
                Some(quality) => writeln!(out, "; {quality}")?,
            }
        }
        problems.iter().try_for_each(|problem| writeln!(out, "  {}", Printable(problem)))?;
    }
    let counted = |it: &EngineResult| it.engine != Engine::Timing && !it.checks.is_empty();
    if !results.engines.iter().any(counted) {
        writeln!(out, "\nNo hardware counter was tested.")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use nvperf_fake::Fake;

    use super::*;
    use crate::rig::faked;

    /// Runs the trials of launch counts, the only counts that the simulated GPU knows.
    fn launch_counts(fake: &Fake, engine: Engine) -> EngineResult {
        let (sdk, options) = faked(fake);
        test(&mut Rig::open(Some(&sdk), options).unwrap(), engine, &trials(engine)[..3], || ())
    }

    #[test]
    fn true_counts_pass_on_both_counter_engines() {
        for engine in [Engine::Sampled, Engine::Native] {
            let result = launch_counts(&Fake::default(), engine);
            assert_eq!(
                (result.status, result.checks.len()),
                (Status::Passed, 13),
                "{:?}",
                result.problems
            );
        }
    }

    #[test]
    fn a_wait_that_does_not_drain_fails() {
        let fake = Fake::default();
        fake.state().settings.event_wait_does_not_drain = true;
        assert_eq!(launch_counts(&fake, Engine::Sampled).status, Status::Failed);
    }

    #[test]
    fn the_saved_files_have_the_raw_samples_and_no_path_of_this_machine() {
        let (fake, folder) =
            (Fake::of(nvperf_fake::Settings::turing()), tempfile::tempdir().unwrap());
        let (sdk, options) = faked(&fake);
        let mut rig = Rig::open(Some(&sdk), options).unwrap();
        rig.kept = Some(Vec::new());
        let result = test(&mut rig, Engine::Sampled, &trials(Engine::Sampled)[..1], || ());
        assert_eq!(result.status, Status::Passed);
        evidence::save_all(folder.path(), &rig, Some(&sdk), &result).unwrap();

        let read = |name| {
            String::from_utf8_lossy(&std::fs::read(folder.path().join(name)).unwrap()).into_owned()
        };
        let library = fake.path().parent().unwrap().to_str().unwrap();
        for (name, part) in [
            ("results.json", "69950"),
            ("card.json", "sampled passes of triage"),
            ("00-sampled.json", "TU104"),
            ("00-sampled-frame-0.tsv", "SystemClock"),
            ("00-sampled-frame-1.tsv", "metrics\t\tsm__ctas_launched.sum"),
            ("00-sampled-frame-1.tsv", "\nsample\t"),
        ] {
            assert!(read(name).contains(part) && !read(name).contains(library), "{name}");
        }
    }

    #[test]
    fn lost_counts_fail() {
        let fake = Fake::default();
        fake.state().settings.range_limit = Some(1);
        assert_eq!(launch_counts(&fake, Engine::Native).status, Status::Failed);
    }

    #[test]
    fn denied_and_absent_engines_never_pass() {
        let fake = Fake::default();
        fake.state().settings.restricted = true;
        fake.state().settings.range_profiler.sku = true;
        assert_eq!(launch_counts(&fake, Engine::Sampled).status, Status::Blocked);
        assert_eq!(launch_counts(&fake, Engine::Native).status, Status::Unavailable);
    }
}
