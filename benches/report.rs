//! Reading a capture and writing each view, at 1,000 and 10,000 ranges of 100 metrics. Time and
//! peak memory (`max alloc`) should grow about tenfold.

#[path = "../tests/reports/synthetic.rs"]
mod synthetic;

use divan::Bencher;
use nvperf::Capture;
use nvperf::capture::Comparison;
use nvperf::report::Format;

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

const FORMATS: [Format; 4] = [Format::Text, Format::Csv, Format::Trace, Format::Html];
const METRICS: usize = 100;

fn main() {
    divan::main();
}

#[divan::bench(consts = [1_000, 10_000], args = FORMATS, sample_count = 5)]
fn read_and_report<const RANGES: usize>(bencher: Bencher, format: Format) {
    let text = synthetic::document(RANGES, METRICS).to_string();
    bencher.bench(|| format.write(&Capture::from_json(&text).unwrap(), Discard).unwrap());
}

#[divan::bench(consts = [1_000, 10_000], args = [Format::Text, Format::Csv], sample_count = 5)]
fn read_and_report_by_name<const RANGES: usize>(bencher: Bencher, format: Format) {
    let text = synthetic::document(RANGES, METRICS).to_string();
    bencher.bench(|| format.write_by_name(&Capture::from_json(&text).unwrap(), Discard).unwrap());
}

#[divan::bench(args = [1_000, 10_000], sample_count = 5)]
fn read_derive_and_sum_up(bencher: Bencher, ranges: usize) {
    let text = synthetic::document(ranges, METRICS).to_string();
    bencher.bench(|| {
        let mut capture = Capture::from_json(&text).unwrap();
        capture.derive("rate = (sm_active + occupancy) / duration_ns").unwrap();
        capture.summary().to_string()
    });
}

#[divan::bench(args = [1_000, 10_000], sample_count = 5)]
fn read_and_compare(bencher: Bencher, ranges: usize) {
    let text = synthetic::document(ranges, METRICS).to_string();
    let read = || Capture::from_json(&text).unwrap();
    bencher.bench(|| {
        let comparison = Comparison::new(&read(), &read());
        comparison.write_html(Discard).unwrap();
        comparison.to_string()
    });
}

/// Unlike `io::sink`, this does not skip the formatting.
struct Discard;

impl std::io::Write for Discard {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        Ok(divan::black_box(bytes).len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
