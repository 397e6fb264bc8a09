//! The measured lines of shaders, in words.

use std::fmt;

use super::widths::{DEFAULT_WIDTH, NAME_WIDTH};
use crate::capture::{Capture, Counts, HotLine, Line, LineFault, Ranking, ShaderLines};
use crate::text::numbers::{grouped, quantity};
use crate::text::printable::shortened;
use crate::text::table::write_paragraph;

pub(super) const ALL_LINES: usize = 10;
const SECTORS_AGREE: f64 = 0.05;
/// A line with less is left out, unless it is the first or has a fault.
const LEAST_PERCENT: f64 = 3.0;
const LEAST_TIME_PERCENT: f64 = 10.0;
const FEW_LANES: f64 = 0.9;
const NO_LINES: &str = "Its module has no lines. For them, compile with `-g` (glslang, slangc), `-Zi` (dxc) or \
    `InstanceFlags::DEBUG` (wgpu), and do not strip it.";

/// As in `blur.comp:12`. It is not yet escaped.
pub(super) fn place(shader: &ShaderLines, line: &Line) -> String {
    let file = shader
        .file_of(line)
        .and_then(|it| it.rsplit(['/', '\\']).next())
        .filter(|it| !it.is_empty());
    match (file, line.line) {
        (Some(file), Some(number)) => format!("{file}:{number}"),
        (None, Some(number)) => format!("line {number}"),
        (_, None) => line.place.clone(),
    }
}

/// As in `1.20 M`.
fn count(number: u64) -> String {
    match number {
        ..100_000 => grouped(number as f64),
        _ => quantity(number as f64, "bytes").trim_end_matches('B').into(),
    }
}

/// How often it ran and what it did, with the numbers of its fault first. It is not yet escaped.
pub(super) fn numbers(shader: &ShaderLines, &HotLine { line, fault, .. }: &HotLine<'_>) -> String {
    let Counts {
        sectors,
        fewest_sectors,
        bank_cycles,
        fewest_bank_cycles,
        atomics,
        atomic_addresses,
        ..
    } = line.counts;
    let some = |number: u64, what: &str| (number > 0).then(|| format!("{} {what}", count(number)));
    let against = |cost: u64, what: &str, least: u64| match cost > least {
        true => some(cost, &format!("{what} where {} would do", count(least))),
        false => some(cost, what),
    };
    let lanes = line.active_lanes();
    let has_idle_lanes = shader.has_subgroups && lanes < FEW_LANES * f64::from(shader.lanes);
    let of_lanes = if has_idle_lanes {
        format!(", on {lanes:.1} of {} lanes", shader.lanes)
    } else {
        String::new()
    };
    let plain = line.counts.float_ops.saturating_add(line.counts.integer_ops);
    let mut parts = [
        (
            Some(LineFault::IdleLanes),
            Some(format!("ran {} times{of_lanes}", count(line.invocations))),
        ),
        (Some(LineFault::PartUsedSectors), against(sectors, "sectors", fewest_sectors)),
        (
            Some(LineFault::BankConflicts),
            against(bank_cycles, "turns of shared memory", fewest_bank_cycles),
        ),
        (Some(LineFault::ContendedAtomics), against(atomics, "atomics", atomic_addresses)),
        (
            Some(LineFault::LocalMemory),
            (line.counts.local_bytes > 0).then(|| {
                format!(
                    "{} of an indexed private array",
                    quantity(line.counts.local_bytes as f64, "bytes")
                )
            }),
        ),
        (None, some(line.counts.rays, "rays")),
        (None, some(line.counts.texture_reads, "texture reads")),
        (Some(LineFault::Doubles), some(line.counts.double_ops, "operations on doubles")),
        (Some(LineFault::IntegerDivision), some(line.counts.divisions, "integer divisions")),
        (None, some(line.counts.special_ops, "special functions")),
        (None, some(plain, "plain operations")),
        (None, line.time_percent.map(|it| format!("{it:.0}% of the time"))),
    ];
    parts.sort_by_key(|(own, _)| fault.is_none() || *own != fault);
    let text = Vec::from_iter(parts.into_iter().filter_map(|(_, text)| text)).join("; ");
    fault.map_or(text.clone(), |fault| format!("{fault}: {text}"))
}

/// Or its hash, if no range ran it. It is not yet escaped.
pub(super) fn pipeline_name(capture: &Capture, shader: &ShaderLines) -> String {
    capture.pipeline_of(shader).map_or(shader.pipeline.clone(), ToString::to_string)
}

/// Which shader it is, and what its lines are ranked by. It is not yet escaped.
pub(super) fn heading(capture: &Capture, shader: &ShaderLines, ranking: &Ranking<'_>) -> String {
    let pipeline = pipeline_name(capture, shader);
    let (pipeline, stage) =
        (shortened(&pipeline, 2 * NAME_WIDTH), shortened(&shader.stage, NAME_WIDTH));
    let scaled = if shader.stride > 1 {
        format!("; scaled from samples of 1 in {}", shader.stride)
    } else {
        String::new()
    };
    let lacks = if shader.has_subgroups { "" } else { "; lanes and sectors are not counted" };
    match &shader.refusal {
        Some(refusal) => format!("{pipeline} has no lines: {refusal}."),
        None if shader.lines.is_empty() => {
            format!("{pipeline}, {stage} shader: no sampled thread ran it.")
        }
        None => format!("{pipeline}, {stage} shader, by its {}{scaled}{lacks}:", ranking.measure),
    }
}

/// A pipeline's shaders, the costliest first.
pub(super) fn of_pipeline<'a>(
    capture: &'a Capture,
    hash: &str,
) -> Vec<(&'a ShaderLines, Ranking<'a>)> {
    let own = capture.lines().iter().filter(|it| it.pipeline == hash);
    let mut all = Vec::from_iter(own.map(|it| (it, capture.rank_lines(it))));
    all.sort_by(|one, other| other.1.cost.total_cmp(&one.1.cost));
    all
}

/// The hash of each pipeline that has lines or a refusal, the costliest first.
pub(super) fn pipelines(capture: &Capture) -> Vec<&str> {
    let mut hashes = Vec::from_iter(capture.lines().iter().map(|it| &*it.pipeline));
    hashes.dedup();
    hashes
}

/// The shaders of each of those in turn.
pub(super) fn ranked(capture: &Capture) -> impl Iterator<Item = (&ShaderLines, Ranking<'_>)> {
    pipelines(capture).into_iter().flat_map(|it| of_pipeline(capture, it))
}

/// The first lines of one shader, the loops and calls that take its time, and the advice.
pub(super) fn write(
    f: &mut fmt::Formatter<'_>,
    capture: &Capture,
    (shader, ranking): &(&ShaderLines, Ranking<'_>),
    most: usize,
    limit: usize,
) -> fmt::Result {
    write_paragraph(f, "", &shortened(&heading(capture, shader, ranking), 600), limit)?;
    let is_shown = |(at, it): &(usize, &HotLine<'_>)| {
        *at == 0 || it.percent >= LEAST_PERCENT || it.fault.is_some()
    };
    let mut advised = Vec::new();
    for (_, hot) in ranking.lines.iter().enumerate().filter(is_shown).take(most) {
        let text = match shader.text_of(hot.line) {
            Some(text) => text.trim().replace('\t', " "),
            None if hot.line.line.is_some() => {
                [std::slice::from_ref(&hot.line.place), &hot.line.memory[..]].concat().join(", ")
            }
            None => String::new(),
        };
        let place = shortened(&place(shader, hot.line), 2 * NAME_WIDTH);
        let text =
            shortened(&text, limit.saturating_sub(place.chars().count() + 9).max(NAME_WIDTH));
        writeln!(f, "{}", format!("{:4.0}%  {place}  {text}", hot.percent).trim_end())?;
        write_paragraph(f, "       ", &numbers(shader, hot), limit)?;
        if hot.fault.is_some() && !advised.contains(&hot.advice) {
            advised.push(hot.advice);
            write_paragraph(f, "       try: ", hot.advice, limit)?;
        }
    }
    let timed = shader.lines.iter().filter_map(|it| Some((it, it.time_percent?)));
    let mut timed = Vec::from_iter(timed.filter(|it| it.1 >= LEAST_TIME_PERCENT));
    timed.sort_by(|one, other| other.1.total_cmp(&one.1));
    let time = |&(line, percent): &(&Line, f64)| {
        format!("{percent:.0}% in {}", shortened(&place(shader, line), NAME_WIDTH))
    };
    if timed.is_empty() {
        return Ok(());
    }
    write_paragraph(
        f,
        "spent: ",
        &Vec::from_iter(timed.iter().take(most).map(time)).join("; "),
        limit,
    )
}

/// How to get lines, and where the probes and the hardware disagree.
pub(super) fn notes(capture: &Capture) -> impl Iterator<Item = String> {
    let disagreement = |hash: &str| {
        let [probes, hardware] =
            capture.sectors_both_ways(hash).filter(|&[probes, hardware]| {
                (probes - hardware).abs() > SECTORS_AGREE * hardware && probes > 0.0
            })?;
        let pipeline = capture.pipelines().into_iter().find(|it| it.hash == hash)?;
        Some(format!(
            "The lines of {} add up to {} sectors, and the hardware counted {}. The driver merges, drops and moves accesses, so read them as shares.",
            shortened(&pipeline.to_string(), 2 * NAME_WIDTH),
            count(probes as u64),
            count(hardware as u64)
        ))
    };
    lacking_lines(capture)
        .into_iter()
        .chain(pipelines(capture).into_iter().filter_map(disagreement))
}

fn lacking_lines(capture: &Capture) -> Option<String> {
    let lacks =
        |it: &&ShaderLines| !it.lines.is_empty() && it.lines.iter().all(|it| it.line.is_none());
    let pipeline = capture.pipeline_of(capture.lines().iter().find(lacks)?)?;
    Some(format!(
        "{} is shown by function and loop. {NO_LINES}",
        shortened(&pipeline.to_string(), 2 * NAME_WIDTH)
    ))
}

impl Capture {
    /// The costliest of its measured [lines](Self::lines), with their source and numbers. Lines are
    /// 100 characters wide, or as the format says: `{:160}`.
    pub fn line_report(&self) -> impl fmt::Display + use<'_> {
        Report(self)
    }
}

struct Report<'a>(&'a Capture);

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (capture, limit) = (self.0, f.width().unwrap_or(DEFAULT_WIDTH));
        for (at, shader) in ranked(capture).enumerate() {
            (at > 0).then(|| writeln!(f)).transpose()?;
            write(f, capture, &shader, ALL_LINES, limit)?;
        }
        notes(capture).try_for_each(|note| {
            writeln!(f).and_then(|()| write_paragraph(f, "note: ", &note, limit))
        })
    }
}
