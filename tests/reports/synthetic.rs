//! Made-up capture files of any size.

use serde_json::{Value, json};

const TRIAGE: [&str; 6] = [
    "sm_throughput",
    "l1_throughput",
    "l2_throughput",
    "dram_throughput",
    "sm_active",
    "occupancy",
];
const GROUP: usize = 10;
const SLOT_NS: usize = 100_000;

/// Groups of one parent and nine children, all named `range N`, with the triage metrics first.
pub fn document(ranges: usize, metrics: usize) -> Value {
    let name =
        |index: usize| TRIAGE.get(index).map_or(format!("metric_{index}"), |&name| name.into());
    let column = |index| json!({"name": name(index), "source": format!("unit__{index}.pct"), "unit": "percent", "description": "Made up."});
    let range = |index: usize| {
        let is_parent = index.is_multiple_of(GROUP);
        let duration =
            if is_parent { GROUP * SLOT_NS } else { SLOT_NS / 2 + index * 7919 % 40_000 };
        let value = |metric: usize| exact((index * 37 + metric * 61) as f64 * 1.000_123 % 100.0);
        json!({
            "name": format!("range {index}"), "occurrence": 0, "depth": u8::from(!is_parent),
            "start_ns": index * SLOT_NS, "duration_ns": exact(duration as f64),
            "values": (0..metrics).map(value).collect::<Value>(),
        })
    };
    json!({
        "format": "nvperf-capture", "version": 1,
        "device": {"name": "Made-up GPU", "chip": "AD102", "driver": "1.0", "library": "2026.4.1", "clocks": "unlocked"},
        "engine": "sampled", "passes": 1, "repeats": 1, "losses": {},
        "frame": {"number": 0, "elapsed_ns": ranges * SLOT_NS, "busy_ns": ranges * SLOT_NS},
        "metrics": (0..metrics).map(column).collect::<Value>(),
        "ranges": (0..ranges).map(range).collect::<Value>(),
    })
}

/// A capture whose first range has a name of this many bytes, and all the others inside it.
pub fn under_a_long_name(children: usize, bytes: usize) -> Value {
    let mut file = document(children + 1, TRIAGE.len());
    file["ranges"].as_array_mut().unwrap()[1..].iter_mut().for_each(|it| it["depth"] = 1.into());
    file["ranges"][0]["name"] = "n".repeat(bytes).into();
    file
}

pub fn exact(number: f64) -> Value {
    json!({"value": number, "quality": "exact"})
}
