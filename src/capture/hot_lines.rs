//! Which lines of a shader cost most, and what is wrong with each.
//!
//! A fault is named if it wastes a twentieth of the shader's estimated cost. Operations count as
//! the module has them, before the driver optimises it. Neighbouring accesses of one block count
//! as one, as a driver would make them. Sectors count from the start of a binding, as if that were
//! aligned.

use std::collections::HashMap;
use std::fmt;

use super::diagnosis::{FEWER_ATOMICS, PAD_ROWS, USE_FLOATS};
use super::{Capture, Cause, Counts, Limiter, Line, Pipeline, Range, ShaderLines};

/// About what each takes of an SM's time, where a subgroup's float operation takes 1.
const SPECIAL: f64 = 4.0;
const DOUBLE: f64 = 16.0;
const DIVISION: f64 = 20.0;
const SECTOR: f64 = 4.0;
const BANK_CYCLE: f64 = 4.0;
const ATOMIC: f64 = 8.0;
const TEXTURE_READ: f64 = 32.0;
const RAY: f64 = 1000.0;
/// An access has a fault from so many times the least that it could cost.
const WASTEFUL: f64 = 2.5;
const CONFLICTING: f64 = 1.9;
/// A fault is named if it wastes this share of the shader's cost.
const LEAST_WASTE: f64 = 0.05;
/// With no word from the driver, a private array with less traffic for each thread may be registers.
const LEAST_LOCAL_SHARE: f64 = 0.25;

/// What is wrong with a [`Line`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineFault {
    /// It uses little of each sector that it touches.
    PartUsedSectors,
    /// Threads want different words of one bank of shared memory.
    BankConflicts,
    /// Threads of a subgroup make atomics on one address.
    ContendedAtomics,
    /// A private array lies in memory.
    LocalMemory,
    /// Most lanes of a subgroup sit it out.
    IdleLanes,
    /// It computes with doubles.
    Doubles,
    /// It divides integers.
    IntegerDivision,
}

impl LineFault {
    fn advice(self) -> &'static str {
        match self {
            Self::PartUsedSectors => {
                "Have neighbouring threads access neighbouring addresses: give each field an array of its own, or transpose the data."
            }
            Self::BankConflicts => PAD_ROWS,
            Self::ContendedAtomics => FEWER_ATOMICS,
            Self::LocalMemory => {
                "Index the array by constants alone, or move it to shared memory or a buffer."
            }
            Self::IdleLanes => {
                "Have neighbouring threads take the same path, and give a workgroup whole subgroups."
            }
            Self::Doubles => USE_FLOATS,
            Self::IntegerDivision => {
                "Make the divisor a constant or a specialization constant, or use a shift and a mask."
            }
        }
    }
}

impl fmt::Display for LineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::PartUsedSectors => "part-used sectors",
            Self::BankConflicts => "bank conflicts",
            Self::ContendedAtomics => "atomics on one address",
            Self::LocalMemory => "local memory",
            Self::IdleLanes => "idle lanes",
            Self::Doubles => "doubles",
            Self::IntegerDivision => "integer division",
        })
    }
}

/// A line, and how it stands among those of its shader.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HotLine<'a> {
    /// Its counts.
    pub line: &'a Line,
    /// Its share of what the shader's lines are ranked by, in percent.
    pub percent: f64,
    /// Its most wasteful fault, if that matters.
    pub fault: Option<LineFault>,
    /// The change to make for that, or empty.
    pub advice: &'static str,
}

/// Which of the lines' counts ranks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    Arithmetic,
    IdleLanes,
    /// What passes through L1, and what may go on past it.
    Accesses,
    Traffic,
    Barriers,
    Cost,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Measure::Arithmetic => "arithmetic",
            Measure::IdleLanes => "idle lanes",
            Measure::Accesses => "accesses",
            Measure::Traffic => "memory traffic",
            Measure::Barriers => "waits at barriers",
            Measure::Cost => "estimated cost",
        })
    }
}

pub(crate) struct Ranking<'a> {
    pub measure: Measure,
    /// Of the whole shader, by every measure.
    pub cost: f64,
    pub lines: Vec<HotLine<'a>>,
}

/// The parts of one line's cost.
struct Cost {
    arithmetic: f64,
    traffic: f64,
    shared: f64,
    /// Its share of the time, if it is a barrier.
    waits: f64,
    /// The share of its lanes that are idle.
    idle: f64,
    wastes: [(LineFault, f64); 7],
}

impl Cost {
    /// `has_local_memory` is what the driver says, if it does.
    fn new(line: &Line, lanes: u32, has_local_memory: Option<bool>) -> Self {
        let Counts {
            sectors,
            fewest_sectors,
            bank_cycles,
            fewest_bank_cycles,
            atomics,
            atomic_addresses,
            ..
        } = line.counts;
        let active = line.active_lanes();
        // An operation takes a subgroup as long, however few of its lanes run.
        let issued = |count: u64, weight: f64| weight * count as f64 / active.max(1.0);
        let (doubles, divisions) =
            (issued(line.counts.double_ops, DOUBLE), issued(line.counts.divisions, DIVISION));
        let plain = issued(line.counts.float_ops, 1.0) + issued(line.counts.integer_ops, 1.0);
        let rays = issued(line.counts.rays, RAY);
        let arithmetic =
            plain + issued(line.counts.special_ops, SPECIAL) + doubles + divisions + rays;
        let local = if has_local_memory == Some(false) {
            0.0
        } else {
            SECTOR * line.counts.local_bytes as f64 / 32.0
        };
        let excess = |cost: u64, least: u64, from: f64| match cost as f64 >= from * least as f64 {
            true => cost.saturating_sub(least) as f64,
            false => 0.0,
        };
        let (textures, idle) = (
            issued(line.counts.texture_reads, TEXTURE_READ),
            (1.0 - active / f64::from(lanes.max(1))).max(0.0),
        );
        let doubt = if has_local_memory.is_some() { 1.0 } else { LEAST_WASTE / LEAST_LOCAL_SHARE };
        Self {
            arithmetic,
            traffic: SECTOR * sectors as f64 + ATOMIC * atomics as f64 + local + textures,
            shared: BANK_CYCLE * bank_cycles as f64,
            waits: line.time_percent.filter(|_| line.counts.barriers > 0).unwrap_or(0.0),
            idle,
            wastes: [
                (LineFault::PartUsedSectors, SECTOR * excess(sectors, fewest_sectors, WASTEFUL)),
                (
                    LineFault::BankConflicts,
                    BANK_CYCLE * excess(bank_cycles, fewest_bank_cycles, CONFLICTING),
                ),
                (LineFault::ContendedAtomics, ATOMIC * excess(atomics, atomic_addresses, WASTEFUL)),
                (LineFault::LocalMemory, local * doubt),
                (
                    LineFault::IdleLanes,
                    if idle > 0.5 { idle * (arithmetic + textures) } else { 0.0 },
                ),
                (LineFault::Doubles, doubles),
                (LineFault::IntegerDivision, divisions),
            ],
        }
    }

    fn by(&self, measure: Measure) -> f64 {
        match measure {
            Measure::Arithmetic => self.arithmetic,
            Measure::IdleLanes => self.idle * self.by(Measure::Cost),
            Measure::Accesses => self.traffic + self.shared,
            Measure::Traffic => self.traffic,
            Measure::Barriers => self.waits,
            Measure::Cost => self.arithmetic + self.traffic + self.shared,
        }
    }
}

impl Capture {
    /// Its lines, the costliest first. What limits its pipeline decides which of their counts that
    /// goes by; with no verdict, an estimate from all of them does.
    pub fn hot_lines<'a>(&self, shader: &'a ShaderLines) -> Vec<HotLine<'a>> {
        self.rank_lines(shader).lines
    }

    pub(crate) fn pipeline_of(&self, lines: &ShaderLines) -> Option<&Pipeline> {
        self.ranges().flat_map(|it| it.pipelines()).find(|it| it.hash == lines.pipeline)
    }

    pub(crate) fn rank_lines<'a>(&self, shader: &'a ShaderLines) -> Ranking<'a> {
        let compiled = self
            .pipeline_of(shader)
            .and_then(|it| it.shaders.iter().find(|it| it.stage == shader.stage));
        let local_bytes = compiled.and_then(|it| it.statistic("Local Memory Size"));
        let lanes = if shader.has_subgroups { shader.lanes } else { 1 };
        let costs = Vec::from_iter(
            shader.lines.iter().map(|it| Cost::new(it, lanes, local_bytes.map(|it| it > 0.0))),
        );
        let total = |measure| costs.iter().map(|it| it.by(measure)).sum::<f64>();
        let calls = self.calls_of(&shader.pipeline);
        let longest = calls.max_by(|one, other| one.1.total_cmp(&other.1));
        let diagnosis = longest.map(|(range, _)| range.diagnosis());
        let measure = match diagnosis.as_ref().and_then(|it| it.verdict.limiter()) {
            _ if diagnosis.as_ref().is_some_and(|it| it.cause == Some(Cause::BarrierWaits)) => {
                Measure::Barriers
            }
            Some(Limiter::Arithmetic) => Measure::Arithmetic,
            Some(Limiter::IdleLanes) => Measure::IdleLanes,
            Some(Limiter::L1Texture) => Measure::Accesses,
            Some(Limiter::L2 | Limiter::Dram | Limiter::Pcie) => Measure::Traffic,
            _ => Measure::Cost,
        };
        let measure = if total(measure) > 0.0 { measure } else { Measure::Cost };
        let (whole, least_waste) =
            (total(measure).max(f64::MIN_POSITIVE), LEAST_WASTE * total(Measure::Cost));
        let mut hot = Vec::from_iter(shader.lines.iter().zip(&costs).map(|(line, cost)| {
            let (fault, waste) =
                cost.wastes.into_iter().max_by(|one, other| one.1.total_cmp(&other.1)).unzip();
            let fault = fault.filter(|_| waste > Some(least_waste));
            let advice = match (fault, &diagnosis) {
                // The diagnosis knows whether there is room to pad.
                (Some(LineFault::BankConflicts), Some(it))
                    if it.cause == Some(Cause::BankConflicts) =>
                {
                    it.advice
                }
                _ => fault.map_or("", LineFault::advice),
            };
            HotLine { line, percent: 100.0 * cost.by(measure) / whole, fault, advice }
        }));
        hot.sort_by(|one, other| other.percent.total_cmp(&one.percent));
        Ranking { measure, cost: total(Measure::Cost), lines: hot }
    }

    /// The sectors of buffers that a pipeline's probes counted, and those that the hardware did.
    /// `None` unless both count the same accesses.
    pub(crate) fn sectors_both_ways(&self, hash: &str) -> Option<[f64; 2]> {
        let shaders = self.lines().iter().filter(|it| it.pipeline == hash && it.has_subgroups);
        let counts = Vec::from_iter(shaders.flat_map(|it| &it.lines).map(|it| &it.counts));
        let of_hardware = |(range, _): (Range<'_>, f64)| {
            let sectors = |name| range.value(name).and_then(|it| it.number());
            let others = ["texture_sectors", "local_load_sectors", "local_store_sectors"];
            let others: f64 = others.into_iter().filter_map(sectors).sum();
            Some(sectors("l1_sectors")? - others).filter(|_| range.pipelines().len() == 1)
        };
        let knows_textures = self.column_index("texture_sectors").is_some();
        let is_alike = !counts.is_empty()
            && counts
                .iter()
                .all(|it| it.atomics + it.rays == 0 && (knows_textures || it.texture_reads == 0));
        let hardware =
            self.calls_of(hash).map(of_hardware).sum::<Option<f64>>().filter(|_| is_alike)?;
        Some([counts.iter().map(|it| it.sectors as f64).sum(), hardware])
    }

    /// The innermost ranges that ran a pipeline, each with the time that may be that one's.
    fn calls_of<'a>(&'a self, hash: &'a str) -> impl Iterator<Item = (Range<'a>, f64)> {
        self.pipeline_calls().filter(move |it| it.0 == hash).map(|(_, range, ns)| (range, ns))
    }

    fn pipeline_calls(&self) -> impl Iterator<Item = (&str, Range<'_>, f64)> {
        self.ranges().filter(Range::is_leaf).flat_map(|range| {
            let (time_ns, data) = (range.duration_ns().number().unwrap_or(0.0), range.data());
            data.pipelines.iter().enumerate().map(move |(at, it)| {
                let share = data
                    .pipeline_shares
                    .get(at)
                    .copied()
                    .unwrap_or(1.0 / data.pipelines.len() as f64);
                (&*it.hash, range, share * time_ns)
            })
        })
    }

    /// The hash and the time of each pipeline, the costliest first.
    pub(crate) fn pipeline_times(&self) -> Vec<(&str, f64)> {
        let mut times = HashMap::<_, f64>::new();
        self.pipeline_calls().for_each(|(hash, _, ns)| *times.entry(hash).or_default() += ns);
        let mut times = Vec::from_iter(times);
        times.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(other.0)));
        times
    }
}
