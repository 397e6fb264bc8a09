//! Captures for unit tests.

use super::{Capture, Column, Device, Engine, Quality, RangeData, Value};

pub(crate) fn exact(number: f64) -> Value {
    Value::new(number, Quality::Exact)
}

/// Each row is a name indented by its depth, a duration and the values. NaN is a missing value.
pub(crate) fn capture(metrics: &[&str], rows: &[(&str, f64, &[f64])]) -> Capture {
    let device = Device { name: "Test GPU".into(), driver: "1.0".into(), ..Device::default() };
    let mut capture = Capture::new(device, Engine::Sampled);
    capture.columns.extend(metrics.iter().map(|&name| Column {
        name: name.into(),
        source: name.into(),
        unit: "percent".into(),
        description: String::new(),
    }));
    for &(indented, duration, values) in rows {
        let name = indented.trim_start_matches(' ');
        let depth = (indented.len() - name.len()) as u32;
        let earlier = &capture.ranges;
        let parent = earlier.iter().rposition(|range| range.depth < depth).map(|it| it as u32);
        let twins = earlier.iter().filter(|range| range.parent == parent && range.name == name);
        capture.ranges.push(RangeData {
            name: name.into(),
            occurrence: twins.count() as u32,
            depth,
            parent,
            queue: None,
            command: None,
            pipelines: Vec::new(),
            pipeline_shares: Vec::new(),
            repeats_ns: Vec::new(),
            start_ns: Some(0),
            alone_ns: None,
            duration_ns: exact(duration),
            values: values.iter().copied().map(exact).collect(),
        });
    }
    capture
}
