//! Made-up files. Each is `scale` times as large as a large real one.

use serde_json::{Value, json};

use crate::synthetic::{document, under_a_long_name};

pub fn many_ranges(scale: usize) -> String {
    document(1_000 * scale, 100).to_string()
}

pub fn many_metrics(scale: usize) -> String {
    document(100, 1_000 * scale).to_string()
}

/// Both the name and the number of ranges under it grow, so whole paths would grow a hundredfold.
pub fn long_name(scale: usize) -> String {
    under_a_long_name(16_383 * scale / 10, 65_536 * scale / 10).to_string()
}

pub fn live_samples(scale: usize) -> String {
    let sample = |index: usize| {
        let values = [index as f64 * 1.000_123 % 100.0; 20];
        json!({"start_ns": index * 100, "end_ns": index * 100 + 100, "values": values})
    };
    let mut file = document(100, 20);
    file["samples"] = (0..2_000 * scale).map(sample).collect();
    file.to_string()
}

pub fn many_cases(scale: usize) -> String {
    sweep(100 * scale, 10)
}

pub fn many_counters(scale: usize) -> String {
    sweep(2, 500 * scale)
}

/// Ten series, of 30 runs a case.
fn sweep(x_values: usize, counters: usize) -> String {
    let case = |index: usize| {
        let number = |step: usize| (1.0 + (index + step) as f64 * 1e-3).to_string();
        let counter = |counter| {
            let name = format!("counter_{counter}");
            json!({"name": name, "unit": "bytes", "value": index + counter, "quality": "exact"})
        };
        let estimate = [1, 0, 2].map(number);
        json!({
            "cmdline": format!("bench --size {} --loops {}", index % x_values, index / x_values),
            "timing": {"time": estimate, "flops": estimate, "bandwidth": estimate},
            "samples": (0..30).map(number).collect::<Value>(),
            "counters": (0..counters).map(counter).collect::<Value>(),
        })
    };
    let xargs: Vec<_> = (0..x_values).map(|x| x.to_string()).collect();
    let file = json!({
        "cmdline": format!("bench --bench-x --size {}", xargs.join(" ")),
        "xargs": xargs,
        "yargs": (0..10).map(|series| format!("loops={series}")).collect::<Value>(),
        "results": (0..10 * x_values).map(case).collect::<Value>(),
    });
    file.to_string()
}

pub fn metric_list(scale: usize) -> String {
    (0..10_000 * scale).map(|index| format!("sm__made_up_{index}.sum,\\\n")).collect()
}

pub fn occupancy_table(scale: usize) -> String {
    let table = include_str!("../../tests/data/occupancy/table.occupancy");
    let mut lines = table.lines().filter(|line| !line.starts_with('#'));
    let (columns, row) = (lines.next().unwrap(), lines.next().unwrap());
    let rows = (0..10_000 * scale).map(|index| row.replace("clear", &format!("kernel_{index}")));
    std::iter::once(columns.to_owned()).chain(rows).map(|line| line + "\n").collect()
}

pub fn occupancy_parameters(scale: usize) -> String {
    include_str!("../../tests/data/occupancy/parameters.txt").repeat(1_000 * scale)
}
