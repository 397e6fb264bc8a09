//! One pipeline: what it is made of, and the ranges that ran it.

use std::collections::HashSet;
use std::fmt;

use super::legend::Legend;
use super::widths::{DEFAULT_WIDTH, FINDINGS, NAME_WIDTH};
use super::{findings, lines};
use crate::capture::{Capture, Pipeline, Range, Rules, Shader};
use crate::text::Printable;
use crate::text::numbers::{dimensions, time};
use crate::text::printable::{shortened, told_apart};
use crate::text::table::{TextColumn, write_paragraph, write_tables};

const MOST_CALLS: usize = 20;

/// A shader's heading and its labelled facts. They are not yet escaped.
pub(super) fn facts(shader: &Shader) -> (String, Vec<(&'static str, String)>) {
    let list = |names: &[String]| Some(names.join(", ")).filter(|it| !it.is_empty());
    let constants = shader.constants.iter().map(|it| format!("{} = {}", it.label(), it.value));
    let facts = [
        ("name", shader.name.clone()),
        ("source", shader.source_file.clone()),
        ("entry point", Some(shader.entry_point.clone())),
        ("workgroup", shader.workgroup_size.map(dimensions)),
        ("constants", list(&Vec::from_iter(constants))),
        ("outputs", list(&shader.outputs)),
        ("resources", list(&shader.resources)),
    ];
    let statistics = shader.statistics.iter().map(|it| format!("{} {}", it.name, it.value));
    let compiled = [
        ("compiled", list(&Vec::from_iter(statistics))),
        ("occupancy", shader.occupancy.as_ref().map(|it| format!("at most {it}"))),
    ];
    let known = facts.into_iter().chain(compiled).filter_map(|(label, fact)| Some((label, fact?)));
    (format!("{} shader {}", shader.stage, shader.hash), known.collect())
}

impl Capture {
    /// The pipelines that a user may mean: by a name or a hash of theirs or of a shader's, by a
    /// source file, or by a range that ran them. If none has just that, a part of it will do, in
    /// any letter case.
    pub fn find_pipelines(&self, wanted: &str) -> Vec<&Pipeline> {
        let (all, totals, lower) = (self.pipelines(), self.by_name(), wanted.to_lowercase());
        let named = |matches: &dyn Fn(&str) -> bool| {
            let of_shader = |it: &Shader| {
                [Some(&it.hash), it.name.as_ref(), it.source_file.as_ref()]
                    .into_iter()
                    .flatten()
                    .any(|it| matches(it))
            };
            let is_meant = |it: &&Pipeline| {
                matches(&it.name)
                    || matches(&it.hash)
                    || matches(&it.to_string())
                    || it.shaders.iter().any(of_shader)
            };
            Vec::from_iter(all.iter().copied().filter(is_meant))
        };
        let of_ranges = |matches: &dyn Fn(&str) -> bool| {
            let groups = totals
                .groups()
                .iter()
                .filter(|it| [it.name(), it.title(), it.short_title()].into_iter().any(matches));
            let ranges = groups.flat_map(|group| group.ranges());
            let hashes =
                HashSet::<_>::from_iter(ranges.flat_map(|it| it.pipelines()).map(|it| &it.hash));
            Vec::from_iter(all.iter().copied().filter(|it| hashes.contains(&it.hash)))
        };
        let (is_whole, is_part) =
            (|it: &str| it == wanted, |it: &str| it.to_lowercase().contains(&lower));
        let tries = [named(&is_whole), of_ranges(&is_whole), named(&is_part), of_ranges(&is_part)];
        let (found, mut hashes) = (tries.into_iter().find(|it| !it.is_empty()), HashSet::new());
        // Those that differ only in their names or their fixed state are one.
        found.into_iter().flatten().filter(|it| hashes.insert(&it.hash)).collect()
    }

    /// One of its pipelines with its shaders, its calls and its verdict. Lines are 100 characters
    /// wide, or as the format says: `{:160}`.
    pub fn about<'a>(&'a self, pipeline: &'a Pipeline) -> impl fmt::Display + use<'a> {
        About { capture: self, pipeline }
    }
}

struct About<'a> {
    capture: &'a Capture,
    pipeline: &'a Pipeline,
}

impl fmt::Display for About<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { capture, pipeline }, limit) = (self, f.width().unwrap_or(DEFAULT_WIDTH));
        let runs_it = |range: &Range<'_>| range.pipelines().any(|it| it.hash == pipeline.hash);
        let is_call =
            |range: &Range<'_>| runs_it(range) && !range.children().any(|it| runs_it(&it));
        let mut calls = Vec::from_iter(capture.ranges().filter(is_call));
        let share = |range: &Range<'_>| range.share_of(&pipeline.hash);
        let time_ns = |range: &Range<'_>| {
            range.duration_ns().number().unwrap_or(0.0) * share(range).unwrap_or(1.0)
        };
        calls.sort_by(|one, other| time_ns(other).total_cmp(&time_ns(one)));
        let cost = findings::cost(calls.iter().map(time_ns).sum(), calls.len());
        let is_shared = calls.iter().any(|it| it.pipelines().len() > 1 && share(it).is_none());
        let has_shares = calls.iter().any(|it| share(it).is_some());
        let shared = match (is_shared, has_shares) {
            (true, _) => ", with other pipelines; `--ranges draws` parts them",
            (false, true) => {
                ", as its share of render passes; `--ranges draws` gives it a verdict of its own"
            }
            (false, false) => "",
        };
        write_paragraph(
            f,
            "",
            &format!("{}: {cost}{shared}.", shortened(&pipeline.to_string(), 4 * NAME_WIDTH)),
            limit,
        )?;
        for (heading, facts) in pipeline.shaders.iter().map(facts) {
            writeln!(f, "\n{}", Printable(&heading))?;
            facts.iter().try_for_each(|(label, fact)| {
                write_paragraph(f, &format!("  {label:13}"), &Printable(fact).to_string(), limit)
            })?;
        }

        let (rest, rules, mut legend) =
            (calls.split_off(calls.len().min(MOST_CALLS)), Rules::new(capture), Legend::default());
        let paths = Vec::from_iter(calls.iter().map(Range::bounded_path));
        let paths = told_apart(&Vec::from_iter(paths.iter().map(String::as_str)), NAME_WIDTH);
        let size = |range: &Range<'_>| range.command()?.size().map(dimensions);
        let mut columns = vec![TextColumn::right(
            vec!["time".into()],
            legend.cells(calls.iter().map(Range::duration_ns), time),
        )];
        if has_shares {
            let cell =
                |it| share(it).map(|share| format!("~{:.0}%", 100.0 * share)).unwrap_or_default();
            columns.push(TextColumn::right(
                vec!["its share".into()],
                calls.iter().map(cell).collect(),
            ));
        }
        if calls.iter().any(|it| size(it).is_some()) {
            columns.push(TextColumn::right(
                vec!["size".into()],
                calls.iter().map(|it| size(it).unwrap_or_default()).collect(),
            ));
        }
        if rules.apply() {
            columns.push(TextColumn::left(
                vec!["limited by".into()],
                calls.iter().map(|&it| legend.verdict(rules.judge(it))).collect(),
            ));
        }
        write_tables(f, &TextColumn::left(vec!["call".into()], paths), columns, limit)?;
        if !rest.is_empty() {
            writeln!(f, "and {}", findings::cost(rest.iter().map(time_ns).sum(), rest.len()))?;
        }
        legend.write(f, limit)?;

        for shader in lines::of_pipeline(capture, &pipeline.hash) {
            writeln!(f)?;
            lines::write(f, capture, &shader, lines::ALL_LINES, limit)?;
        }

        let totals = capture.by_shader();
        let groups = totals
            .groups()
            .iter()
            .filter(|it| rules.apply() && it.ranges().take(1).any(|it| runs_it(&it)));
        groups.take(FINDINGS).try_for_each(|group| {
            let diagnosis = group.diagnosis();
            writeln!(f)?;
            write_paragraph(f, "", &format!("{}: {diagnosis}.", group.short_title()), limit)?;
            write_paragraph(f, "  why: ", &diagnosis.reason, limit)?;
            write_paragraph(f, "  try: ", diagnosis.advice, limit)
        })
    }
}
