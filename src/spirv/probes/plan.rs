//! Which of a shader's words each probe adds to, and turning those words into lines.

use std::collections::{BTreeSet, HashMap};

use super::sources::{Position, Sources};
use crate::capture::{Counts, Line, ShaderLines, SourceFile};

/// The stride, and above it the mode. `runtime.comp` has these constants too.
pub(crate) const CONTROL: usize = 0;
const LARGEST_STRIDE: usize = 1;
const ALL_CYCLES: u32 = 2;
const FIRST_PROBE: u32 = 3;
pub(crate) const COUNTS: u64 = 1 << 32;
pub(crate) const TIMES: u64 = 2 << 32;
/// A probe of an access takes as long as so many of a block.
const ACCESS_COST: u64 = 4;
const LONGEST_SOURCE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Access {
    Buffer = 0,
    Shared = 1,
    Atomic = 2,
}

/// What the probes are added up by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Row {
    Line(Position),
    /// In a module with no lines: a function, a loop of it, and what is accessed or timed.
    Place(String),
}

/// The part of one block that is of one row.
pub(super) struct Part {
    pub word: u32,
    pub row: usize,
    pub inlined_at: u32,
    /// Of one invocation.
    pub work: Counts,
    pub accesses: u64,
}

#[derive(Default)]
pub(crate) struct Plan {
    probes: u32,
    rows: HashMap<Row, usize>,
    /// For each row, its function and the memory that it accesses.
    about: Vec<(String, BTreeSet<String>)>,
    pub(super) sources: Sources,
    pub(super) parts: Vec<Part>,
    /// Each with its first word and its row.
    pub(super) accesses: Vec<(u32, usize, Access)>,
    pub(super) timers: Vec<(u32, usize)>,
    pub(super) has_subgroups: bool,
}

impl Plan {
    pub(super) fn new(sources: Sources, has_subgroups: bool) -> Self {
        Self { sources, has_subgroups, ..Self::default() }
    }

    /// How many it needs.
    pub fn words(&self) -> usize {
        (FIRST_PROBE + self.probes) as usize
    }

    /// Gives the first of so many more words.
    pub(super) fn take(&mut self, words: u32) -> u32 {
        self.probes += words;
        FIRST_PROBE + self.probes - words
    }

    pub(super) fn row(&mut self, row: Row, function: &str, memory: Option<String>) -> usize {
        let at = *self.rows.entry(row).or_insert(self.about.len());
        self.about.resize_with(self.about.len().max(at + 1), || (function.into(), BTreeSet::new()));
        self.about[at].1.extend(memory);
        at
    }

    /// How many probes would run if every invocation were sampled.
    pub fn cost(&self, words: &[u64]) -> u64 {
        let (mut last, mut sum) = (None, 0_u64);
        for part in &self.parts {
            let probes =
                u64::from(last.replace(part.word) != Some(part.word)) + ACCESS_COST * part.accesses;
            sum = sum.saturating_add(words[part.word as usize].saturating_mul(probes));
        }
        sum
    }

    /// `words` are those that its probes have added to.
    pub fn lines(&self, words: &[u64]) -> ShaderLines {
        let word = |at: u32| words[at as usize];
        let mut lines = vec![Line::default(); self.about.len()];
        // A line has run as often as its busiest block, in each place where it is inlined.
        let mut runs = HashMap::<_, [u64; 2]>::new();
        for &Part { word: at, row, inlined_at, ref work, .. } in &self.parts {
            let most = runs.entry((row, inlined_at)).or_default();
            *most = [word(at + 1), word(at)].max(*most);
            lines[row].counts.add(work, word(at + 1));
        }
        for ((row, _), [invocations, runs]) in runs {
            lines[row].invocations = lines[row].invocations.saturating_add(invocations);
            lines[row].runs = lines[row].runs.saturating_add(runs);
        }
        for &(at, row, access) in &self.accesses {
            let (cost, least, mut counts) = (word(at), word(at + 1), Counts::default());
            match access {
                Access::Buffer => (counts.sectors, counts.fewest_sectors) = (cost, least),
                Access::Shared => (counts.bank_cycles, counts.fewest_bank_cycles) = (cost, least),
                Access::Atomic => (counts.atomics, counts.atomic_addresses) = (cost, least),
            }
            lines[row].counts.add(&counts, 1);
        }
        for (row, &at) in &self.rows {
            let (line, (function, memory)) = (&mut lines[at], self.about[at].clone());
            (line.place, line.memory) = (function, memory.into_iter().collect());
            match row {
                Row::Line(position) => {
                    (line.file, line.line) = (Some(position.0), Some(position.1))
                }
                Row::Place(place) => line.place = place.clone(),
            }
        }
        for &(at, row) in self.timers.iter().filter(|_| word(ALL_CYCLES) > 0) {
            let (line, percent) =
                (&mut lines[row], 100.0 * word(at) as f64 / word(ALL_CYCLES) as f64);
            let before = line.time_percent.unwrap_or(0.0);
            // A call on the line of a loop lies inside it. A place's timers are of one kind.
            let both = if line.line.is_some() { before.max(percent) } else { before + percent };
            line.time_percent = Some(both.min(100.0));
        }
        lines.retain(|it| it.invocations > 0);
        lines.sort_by_key(|it| (it.file, it.line));
        ShaderLines {
            stride: word(LARGEST_STRIDE as u32).clamp(1, u32::MAX.into()) as u32,
            has_subgroups: self.has_subgroups,
            files: self.files(&lines),
            lines,
            ..ShaderLines::default()
        }
    }

    /// With the text of those that have run.
    fn files(&self, lines: &[Line]) -> Vec<SourceFile> {
        let has_run = BTreeSet::from_iter(lines.iter().filter_map(|it| it.file));
        let mut room = LONGEST_SOURCE_BYTES;
        let file = |(number, name): (usize, &String)| {
            let texts = self
                .sources
                .texts
                .range((number, 0)..=(number, u32::MAX))
                .filter(|_| has_run.contains(&number));
            let fits = |(_, text): &(_, &String)| {
                room.checked_sub(text.len() + 1).map(|left| room = left).is_some()
            };
            let text =
                texts.take_while(fits).map(|(&(_, line), text)| (line, text.clone())).collect();
            SourceFile { name: name.clone(), text }
        };
        self.sources.names.iter().enumerate().map(file).collect()
    }
}
