//! `nvperf occupancy`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nvperf::capture::{Occupancy, OccupancyStudy};
use nvperf::occupancy::amd::{Dispatch, File};
use nvperf::occupancy::{ComputeCapability, Shader};
use nvperf::report::{self, Printable};
use serde::Serialize;

use crate::exit::{Outcome, Stop};
use crate::output;

/// More would make a page too long to use.
const MAX_CHARTED: usize = 200;
const MAX_WARNINGS: usize = 20;

/// Recompute an AMD occupancy file, or compute a shader's occupancy on an NVIDIA GPU
#[derive(clap::Args)]
#[command(after_help = "Examples:
  nvperf occupancy session.occupancy --html charts.html
  nvperf occupancy --cc 8.9 --threads 256 --registers 96 --shared 4096")]
pub struct Arguments {
    /// An .occupancy table or Key=value parameter file of AMD's profilers
    #[arg(required_unless_present = "cc", conflicts_with_all = ["cc", "threads", "registers", "shared"])]
    file: Option<PathBuf>,
    /// Only this dispatch of the file, counted from 0
    #[arg(long, value_name = "N", conflicts_with = "cc")]
    index: Option<usize>,
    /// NVIDIA's compute capability, such as 8.9 or sm_90a; a chip, such as AD102; or a card
    #[arg(long, requires_all = ["threads", "registers"], value_parser = capability)]
    cc: Option<ComputeCapability>,
    /// Threads in a workgroup
    #[arg(long, value_name = "N", requires = "cc")]
    threads: Option<u32>,
    /// Registers for each thread
    #[arg(long, value_name = "N", requires = "cc")]
    registers: Option<u32>,
    /// Shared memory for each workgroup
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: u32,
    /// Also write a page that charts occupancy against each resource
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn capability(text: &str) -> Result<ComputeCapability, nvperf::occupancy::Error> {
    text.parse().or_else(|_| ComputeCapability::of_chip(text))
}

pub fn run(arguments: Arguments) -> Outcome {
    match arguments {
        Arguments { file: Some(ref path), .. } => amd(path, &arguments),
        Arguments { cc: Some(cc), threads: Some(threads), registers: Some(registers), .. } => {
            let shader = Shader::new(threads).registers(registers).shared_bytes(arguments.shared);
            nvidia(shader.study(cc).map_err(Stop::bad_input)?, &arguments)
        }
        _ => Err(Stop::bad_input("give a file, or --cc with --threads and --registers")),
    }
}

fn limited_by(occupancy: &Occupancy) -> String {
    let names: Vec<&str> = occupancy.limited_by().iter().map(|limit| limit.name()).collect();
    if names.is_empty() { "none".into() } else { names.join("+") }
}

fn write_limits(out: &mut dyn Write, occupancy: &Occupancy, warps: &str) -> io::Result<()> {
    let limits: Vec<String> = occupancy.limits().map(|(what, n)| format!("{what} {n}")).collect();
    let (fit, most) = (occupancy.warps(), occupancy.max_warps());
    writeln!(out, "  {fit} of {most} {warps}; allowed by {}", limits.join(", "))
}

fn chart(studies: &[OccupancyStudy], warnings: &[String], path: &Path) -> Outcome {
    output::save(path, |out| report::write_occupancy_html(studies, warnings, out))
}

fn nvidia(study: OccupancyStudy, arguments: &Arguments) -> Outcome {
    let occupancy = &study.occupancy;
    let cannot_run = "not even one workgroup fits on an SM: this shader cannot run";
    let warnings = Vec::from_iter((occupancy.workgroups() == 0).then(|| cannot_run.to_owned()));
    if let Some(path) = &arguments.html {
        chart(std::slice::from_ref(&study), &warnings, path)?;
    }
    warnings.iter().for_each(|warning| output::tell("warning", warning));
    if arguments.json {
        return output::json(&serde_json::json!({
            "blocks_per_sm": occupancy.workgroups(),
            "computed_percent": occupancy.percent(),
            "limited_by": limited_by(occupancy),
        }));
    }
    output::write(|out| {
        writeln!(out, "{}", study.title)?;
        writeln!(out, "  occupancy {occupancy}; blocks per SM: {}", occupancy.workgroups())?;
        write_limits(out, occupancy, "warps")
    })
}

#[derive(Serialize)]
struct Row<'a> {
    kernel: &'a str,
    device: &'a str,
    recorded_percent: Option<f64>,
    computed_percent: Option<f64>,
    limited_by: Option<String>,
}

impl<'a> Row<'a> {
    fn of(dispatch: &'a Dispatch) -> Self {
        let occupancy = dispatch.occupancy().ok();
        Self {
            kernel: &dispatch.kernel,
            device: &dispatch.device,
            recorded_percent: dispatch.recorded_percent,
            computed_percent: occupancy.as_ref().map(Occupancy::percent),
            limited_by: occupancy.as_ref().map(limited_by),
        }
    }
}

/// What makes two dispatches the same to a reader.
fn identity(it: &Dispatch) -> impl Eq + std::hash::Hash {
    let usage = [it.workgroup_size, it.vgprs, it.sgprs, it.lds_bytes];
    (&it.kernel, &it.device, usage, it.recorded_percent.map(f64::to_bits))
}

fn amd(path: &Path, arguments: &Arguments) -> Outcome {
    let file = File::open(path).map_err(Stop::bad_input)?;
    let chosen: Vec<(usize, &Dispatch)> = match arguments.index {
        Some(index) => vec![(index, file.dispatch(index).map_err(Stop::bad_input)?)],
        None => file.dispatches().iter().enumerate().collect(),
    };
    let mut seen = HashSet::new();
    let distinct: Vec<_> = chosen.iter().filter(|(_, it)| seen.insert(identity(it))).collect();

    let doubts = distinct.iter().filter_map(|(index, it)| match it.occupancy() {
        Err(why) => Some(format!(
            "dispatch {index} is not recomputed: {why} ({}: {})",
            it.kernel,
            usage(it)
        )),
        Ok(computed) => it.recorded_percent.filter(|_| !it.agrees()).map(|recorded| {
            format!("dispatch {index} records {recorded}%, but its numbers give {computed}")
        }),
    });
    let mut warnings: Vec<_> = file.warnings().iter().cloned().chain(doubts).collect();
    warnings.iter().take(MAX_WARNINGS).for_each(|warning| output::tell("warning", warning));
    if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
        output::tell("warning", format!("and {more} more"));
    }

    if let Some(page) = &arguments.html {
        let mut studies = distinct.iter().filter_map(|(_, dispatch)| dispatch.study().ok());
        let charted: Vec<_> = studies.by_ref().take(MAX_CHARTED).collect();
        if charted.is_empty() {
            return Err(Stop::bad_input("no dispatch could be recomputed, so nothing is charted"));
        }
        if studies.next().is_some() {
            let note =
                format!("the first {MAX_CHARTED} kernels are charted; use --index for others");
            output::tell("warning", &note);
            warnings.insert(0, note);
        }
        if output::is_same_file(path, page) {
            return Err(Stop::bad_input("--html names the input file; choose another name"));
        }
        chart(&charted, &warnings, page)?;
    }
    if arguments.json {
        return output::json(&chosen.iter().map(|(_, it)| Row::of(it)).collect::<Vec<_>>());
    }
    let mut runs = chosen.chunk_by(|one, next| identity(one.1) == identity(next.1));
    output::write(|out| runs.try_for_each(|run| write_run(out, run)))
}

fn usage(Dispatch { workgroup_size, vgprs, sgprs, lds_bytes, .. }: &Dispatch) -> String {
    format!("{workgroup_size} threads, {vgprs} VGPRs, {sgprs} SGPRs, {lds_bytes} bytes of LDS")
}

/// Writes dispatches that follow each other and are alike.
fn write_run(out: &mut dyn Write, run: &[(usize, &Dispatch)]) -> io::Result<()> {
    let (first, it) = run[0];
    let last = if run.len() > 1 { format!("-{}", first + run.len() - 1) } else { String::new() };
    writeln!(out, "[{first}{last}] {} on {}", Printable(&it.kernel), Printable(&it.device))?;
    writeln!(out, "  {}", usage(it))?;
    let recorded = it.recorded_percent.map_or("none".into(), |percent| format!("{percent}%"));
    match it.occupancy() {
        Ok(occupancy) => {
            writeln!(out, "  recorded {recorded}; computed {occupancy}")?;
            write_limits(out, &occupancy, "wavefronts")
        }
        Err(why) => writeln!(out, "  recorded {recorded}; not computed: {why}"),
    }
}
