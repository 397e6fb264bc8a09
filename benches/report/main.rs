//! Every reader and view, on a large file and on one ten times as large. Time and peak memory
//! should grow about tenfold. Arguments choose the rows whose titles hold one of them.

mod heap;
mod inputs;
#[path = "../support/mod.rs"]
#[allow(unused_macros, clippy::undocumented_unsafe_blocks)]
mod support;
#[path = "../../tests/reports/synthetic.rs"]
mod synthetic;

use std::hint::black_box;
use std::io::{self, Write};
use std::path::Path;

use nvperf::capture::{Comparison, Sweep, SweepComparison};
use nvperf::metrics::read_metric_list;
use nvperf::occupancy::amd;
use nvperf::report::Format;
use nvperf::{Capture, Request};
use support::{in_turn, seconds};
use tempfile::NamedTempFile;

const FORMATS: [Format; 4] = [Format::Text, Format::Csv, Format::Trace, Format::Html];
const ROUNDS: usize = 5;

fn main() {
    println!("| input | work | file | time | peak heap |\n|---|---|---|---|---|");
    captures(Files::new("10,000 ranges x 100 metrics", inputs::many_ranges));
    captures(Files::new("100 ranges x 10,000 metrics", inputs::many_metrics));
    captures(Files::new("16,383 ranges under a 64 KiB name", inputs::long_name));
    captures(Files::new("20,000 live samples x 20 metrics", inputs::live_samples));
    sweeps(Files::new("10,000 cases x 10 counters", inputs::many_cases));
    sweeps(Files::new("20 cases x 5,000 counters", inputs::many_counters));
    Files::new("100,000 metric names", inputs::metric_list).measure("a request", |path| {
        drop(black_box(Request::metrics(read_metric_list(path).unwrap())));
    });
    occupancy(Files::new("100,000 AMD dispatches", inputs::occupancy_table));
    occupancy(Files::new("270,000 AMD parameters", inputs::occupancy_parameters));
}

fn captures(files: Files) {
    let load = |path: &Path| Capture::load(path).unwrap();
    files.measure("JSON", |path| load(path).write_json(Discard).unwrap());
    for format in FORMATS {
        files.measure(&format!("{format:?}"), |path| format.write(&load(path), Discard).unwrap());
    }
    for format in [Format::Text, Format::Csv] {
        files.measure(&format!("{format:?} by name"), |path| {
            format.write_by_name(&load(path), Discard).unwrap();
        });
    }
    files.measure("a derived column and the summary", |path| {
        let mut capture = load(path);
        capture.derive("rate = (sm_active + occupancy) / duration_ns").unwrap();
        write!(Discard, "{}", capture.summary()).unwrap();
    });
    files.measure("diff", |path| {
        let comparison = Comparison::new(&load(path), &load(path));
        write!(Discard, "{comparison}").unwrap();
        comparison.write_html(Discard).unwrap();
        nvperf::json::write(&mut Discard, &comparison).unwrap();
    });
}

fn sweeps(files: Files) {
    let load = |path: &Path| Sweep::load(path).unwrap();
    files.measure("JSON", |path| load(path).write_json(Discard).unwrap());
    for format in FORMATS {
        files.measure(&format!("{format:?}"), |path| {
            format.write_sweep(&load(path), Discard).unwrap();
        });
    }
    files.measure("diff", |path| {
        let comparison = SweepComparison::new(&load(path), &load(path));
        write!(Discard, "{comparison}").unwrap();
        comparison.write_html(std::io::BufWriter::new(NamedTempFile::new().unwrap())).unwrap();
        nvperf::json::write(&mut Discard, &comparison).unwrap();
    });
}

fn occupancy(files: Files) {
    files.measure("recomputing", |path| {
        for dispatch in amd::File::open(path).unwrap().dispatches() {
            black_box(dispatch.occupancy().unwrap());
        }
    });
}

struct Files {
    /// What the larger holds.
    title: &'static str,
    large: NamedTempFile,
    small: NamedTempFile,
}

impl Files {
    fn new(title: &'static str, text: fn(usize) -> String) -> Self {
        let [large, small] = [10, 1].map(|scale| {
            let file = NamedTempFile::new().unwrap();
            std::fs::write(&file, text(scale)).unwrap();
            file
        });
        Self { title, large, small }
    }

    /// Prints the larger file's figures, each with its ratio to the smaller's.
    fn measure(&self, what: &str, work: impl Fn(&Path)) {
        let title = format!("{} | {what}", self.title);
        let wanted: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
        if !wanted.is_empty() && !wanted.iter().any(|word| title.contains(word)) {
            return;
        }
        let paths @ [large, small] = [self.large.path(), self.small.path()];
        let sizes = paths.map(|path| path.metadata().unwrap().len() as f64);
        let peaks = paths.map(|path| heap::peak(|| work(path)));
        let times = in_turn(ROUNDS, || seconds(|| work(large)), || seconds(|| work(small)));
        let cell = |[large, small]: [f64; 2], per_unit: f64, unit: &str| {
            format!("{:.0} {unit}, {:.1}x", large / per_unit, large / small)
        };
        let (size, time) = (cell(sizes, 1e6, "MB"), cell(times.into(), 1e-3, "ms"));
        println!("| {title} | {size} | {time} | {} |", cell(peaks, 1e6, "MB"));
    }
}

/// Unlike `io::sink`, this does not skip the formatting.
struct Discard;

impl Write for Discard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(black_box(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
