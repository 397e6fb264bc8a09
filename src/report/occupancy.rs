//! Charts of occupancy against each resource.

use std::path::Path;

use super::chart::{Axis, Chart, Line, Mark, Page, Section};
use crate::capture::{OccupancyCurve, OccupancyStudy};
use crate::files::{FileError, write_atomically};

/// Writes one self-contained page, with a chart for each input of each shader.
pub fn save_occupancy_html(
    studies: &[OccupancyStudy],
    path: impl AsRef<Path>,
) -> Result<(), FileError> {
    let sections = studies.iter().map(section).collect();
    let page = Page { title: "Theoretical occupancy".into(), sections, ..Page::default() };
    write_atomically(path.as_ref(), |out| page.write(out))
}

fn section(study: &OccupancyStudy) -> Section {
    let occupancy = &study.occupancy;
    let limits = occupancy.limits().map(|(what, warps)| vec![what.to_string(), warps.to_string()]);
    Section {
        heading: study.title.clone(),
        text: format!(
            "{occupancy}: {} of {} warps. Each chart varies one input; the dot is the shader as it is.",
            occupancy.warps(),
            occupancy.max_warps()
        ),
        charts: study.curves.iter().map(|curve| chart(curve, occupancy.percent())).collect(),
        table: std::iter::once(vec!["resource".into(), "warps it allows".into()])
            .chain(limits)
            .collect(),
    }
}

fn chart(curve: &OccupancyCurve, percent: f64) -> Chart {
    let OccupancyCurve { input, used, points } = curve;
    let tooltip = format!("{input} {used}: {percent:.1}%");
    let line = Line {
        name: String::new(),
        points: points.iter().map(|&(at, percent)| Some((at.into(), percent))).collect(),
        marks: vec![Mark { x: f64::from(*used), y: percent, interval: None, tooltip }],
    };
    Chart {
        x: Axis::up_to(*input, points.last().map_or(0, |point| point.0).into()),
        y: Axis::from_zero("Occupancy (%)", 100.0),
        lines: vec![line],
    }
}
