//! Charts of occupancy against each resource.

use std::io::{self, Write};

use super::chart::{Axis, Chart, Line, Mark, Page, Section};
use crate::capture::{OccupancyCurve, OccupancyStudy};

/// Writes one self-contained page, with a chart for each input of each shader. The warnings stand at
/// its top, as for shaders that could not be studied.
pub fn write_occupancy_html(
    studies: &[OccupancyStudy],
    warnings: &[String],
    out: impl Write,
) -> io::Result<()> {
    let sections = studies.iter().map(section).collect();
    let page = Page {
        title: "Theoretical occupancy".into(),
        sections,
        warnings: warnings.into(),
        ..Page::default()
    };
    page.write(out)
}

fn section(study: &OccupancyStudy) -> Section {
    let occupancy = &study.occupancy;
    let limits = occupancy.limits().map(|(what, warps)| vec![what.to_string(), warps.to_string()]);
    let inputs: Vec<_> =
        study.curves.iter().map(|it| format!("{}: {}", it.input, it.used)).collect();
    Section {
        heading: study.title.clone(),
        text: format!(
            "{occupancy}: {} of {} warps. {}. Each chart varies one input; the large dot is the \
             shader as it is.",
            occupancy.warps(),
            occupancy.max_warps(),
            inputs.join("; ")
        ),
        charts: study.curves.iter().map(|curve| chart(curve, occupancy.percent())).collect(),
        table: std::iter::once(vec!["resource".into(), "warps it allows".into()])
            .chain(limits)
            .collect(),
    }
}

fn chart(curve: &OccupancyCurve, percent: f64) -> Chart {
    let OccupancyCurve { input, used, points } = curve;
    let mark =
        |at: u32, y, tooltip, is_minor| Mark { x: at.into(), y, interval: None, tooltip, is_minor };
    let steps = points.chunk_by(|one, next| one.1 == next.1).map(|step| {
        let ((first, percent), (last, _)) = (step[0], step[step.len() - 1]);
        let amounts = if first == last { first.to_string() } else { format!("{first} to {last}") };
        mark(last, percent, format!("{amounts}: {percent:.1}%"), true)
    });
    let own = mark(*used, percent, format!("{input} {used}: {percent:.1}%"), false);
    let line = Line {
        name: String::new(),
        points: points.iter().map(|&(at, percent)| Some((at.into(), percent))).collect(),
        marks: steps.clone().chain([own]).collect(),
    };
    Chart {
        x: Axis::up_to(*input, points.last().map_or(0, |point| point.0).into()),
        y: Axis::from_zero("Occupancy (%)", 100.0),
        lines: vec![line],
        steps: steps.map(|step| step.tooltip).collect(),
    }
}
