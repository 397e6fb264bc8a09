//! Attribution of real H200 samples with known answers, through NVIDIA's library.

use std::path::{Path, PathBuf};

use super::*;
use crate::capture::{Quality, Reason, Value};
use crate::engine::sampled::attribution::{FIRST_RANGE, Windows};
use crate::engine::sampled::values::{Extent, Metric};
use crate::metrics::{MetricsConfigBuilder, Selection, Watch};
use crate::{Engine, Sdk};

const ONE_PASS: &[&str] = &[
    "sm__threads_launched_shader_cs.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
    "dram__throughput.avg.pct_of_peak_sustained_elapsed",
    "gpu__time_duration.sum",
];
const TWO_PASS: &[&str] = &[
    "sm__ctas_launched.sum",
    "sm__thread_inst_executed_pipe_fma_pred_on.sum",
    "sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
];
const THREADS: [f64; 5] = [16_777_216.0, 1792.0, 1_048_576.0, 76_800.0, 0.0];

struct Summed {
    metrics: Vec<Metric>,
    totals: Vec<Total>,
    kept: Combiner,
    durations: Vec<u64>,
}

/// Sums the five ranges of each file, and a sixth around them all.
fn sum(wheel: &str, metrics: &[&str], files: &[&str], with_gaps: bool) -> Summed {
    let wheels = PathBuf::from(std::env::var_os("NVPERF_TEST_WHEELS").expect("run scripts/test"));
    // SAFETY: the folder holds NVIDIA's library.
    let sdk = unsafe { Sdk::load_from(wheels.join(wheel)) }.unwrap();
    let evaluator = MetricsEvaluator::new(&sdk, "GH100").unwrap();
    let config = MetricsConfigBuilder::new(&evaluator, Engine::Sampled)
        .unwrap()
        .add_metrics(metrics)
        .unwrap()
        .build()
        .unwrap();
    assert_eq!(config.passes(), files.len());
    let whole = Selection { indices: Vec::new(), metrics: config.metrics().iter().collect() };
    let pass = PassPlan { config: config.clone(), index: 0, whole, watch: Watch::default() };
    let (mut kept, mut totals, mut durations) = (None, Vec::new(), Vec::new());
    for file in files {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/captures");
        let mut bytes = Vec::new();
        lzma_rs::xz_decompress(
            &mut &std::fs::read(folder.join(format!("{file}.counterdata.xz"))).unwrap()[..],
            &mut bytes,
        )
        .unwrap();
        // SAFETY: the file was written by this library, for these metrics.
        let data = unsafe { CounterData::import(&config, sdk.version(), &bytes) }.unwrap();
        let table = std::fs::read_to_string(folder.join(format!("{file}.ranges.tsv"))).unwrap();
        let time = |line: &str, field| line.split('\t').nth(field).unwrap().parse::<u64>().unwrap();
        let mut spans: Vec<_> = table.lines().map(|line| time(line, 1)..time(line, 2)).collect();
        let mut gaps: Vec<_> = spans.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
        gaps.extend([0..spans[0].start, spans[4].end..u64::MAX]);
        gaps.retain(|_| with_gaps);
        spans.push(spans[0].start..spans[4].end);
        durations = spans.iter().map(|span| span.end - span.start).collect();

        let kept = kept.get_or_insert_with(|| Combiner::new(&data, spans.len()).unwrap());
        let wanted = spans.iter().enumerate().map(|(at, span)| {
            Some(Wanted { span: Some(span.clone()), takes_parts: !with_gaps, kept_at: Some(at) })
        });
        let mut sums = Sums::new(&evaluator, &pass, &data).unwrap();
        sums.begin_frame([None, None].into_iter().chain(wanted).collect());
        let batch: Vec<_> = (0..data.len())
            .filter_map(|index| Some((index, data.sample_time(index).unwrap()?)))
            .collect();
        let windows = Windows::new(spans[5].clone(), &gaps, spans.iter().cloned().enumerate());
        sums.add(&data, &batch, Some(kept), |at, shares| windows.share(&batch[at].1, shares))
            .unwrap();
        assert!(sums.blocks.len() == 1 && sums.open.is_empty());
        totals = sums.end_frame(None).unwrap().drain(FIRST_RANGE..).map(Option::unwrap).collect();
    }
    let kept = kept.unwrap();
    for (at, total) in totals.iter_mut().enumerate().filter(|_| files.len() > 1) {
        pass.whole.metrics.evaluate(&evaluator, kept.sums(), at, &mut total.numbers).unwrap();
    }
    let metrics = metrics.iter().map(|name| Metric::new(name, name.contains("pct"))).collect();
    Summed { metrics, totals, kept, durations }
}

impl Summed {
    fn column(&self, column: usize) -> [f64; 5] {
        std::array::from_fn(|range| self.totals[range].numbers[column])
    }

    fn values(&self, range: usize) -> Vec<Value> {
        let total = &self.totals[range];
        let extent = Extent::new(total, self.durations[range] as f64, 650, Quality::Exact);
        let quality =
            if total.shared { Quality::Estimated(Reason::SharedSamples) } else { Quality::Exact };
        let value = |(metric, &number): (&Metric, _)| metric.value(number, &extent, quality);
        self.metrics.iter().zip(&total.numbers).map(value).collect()
    }
}

#[test]
fn one_pass_gives_the_known_table() {
    let summed = sum("13.0.85", ONE_PASS, &["one-pass"], true);
    assert_eq!(summed.column(0), THREADS);
    assert_eq!(summed.column(1), [253_113_088.0, 28_928.0, 16_749_056.0, 125_696.0, 2816.0]);
    assert_eq!(
        summed.column(3).map(|percent| format!("{percent:.4}")),
        ["83.6636", "0.1865", "85.6264", "7.7392", "1.0576"]
    );
    assert_eq!(summed.values(5)[0].exact(), Some(THREADS.iter().sum()));
}

#[test]
fn the_newer_library_gives_the_same_threads() {
    assert_eq!(sum("13.5.76", ONE_PASS, &["one-pass-newer"], true).column(0), THREADS);
}

#[test]
fn two_passes_give_the_known_table() {
    let summed = sum("13.0.85", TWO_PASS, &["two-pass-0", "two-pass-1"], true);
    assert_eq!(summed.column(0), [65_536.0, 7.0, 4096.0, 300.0, 0.0]);
    assert_eq!(summed.column(1), [0.0, 0.0, 4_194_306_912.0, 0.0, 524_288.0]);
    let parent = summed.values(5);
    assert_eq!((parent[0].exact(), parent[1].exact()), (Some(69_939.0), Some(4_194_831_200.0)));
}

#[test]
fn rates_are_over_the_range_and_not_over_its_samples() {
    let summed = sum("13.0.85", ONE_PASS, &["one-pass"], true);
    let values = summed.values(0);
    assert!((values[5].exact().unwrap() / summed.durations[0] as f64 - 1.0).abs() < 0.001);
    // Nine samples of 16,384 ns touch the copy's 132,096 ns.
    assert!((values[3].exact().unwrap() - 83.6636 * 9.0 * 16_384.0 / 132_096.0).abs() < 0.1);
}

#[test]
fn shared_samples_are_flagged_and_keep_their_units() {
    let values = sum("13.0.85", ONE_PASS, &["one-pass"], false).values(2);
    assert_eq!(values[0].quality(), Quality::Estimated(Reason::SharedSamples));
    assert!((0.85..=1.0).contains(&(values[0].number().unwrap() / THREADS[2])), "{values:?}");
    assert!((80.0..=100.0).contains(&values[3].number().unwrap()), "{values:?}");
}

#[test]
fn sums_past_the_memory_limit_are_refused() {
    let summed = sum("13.0.85", TWO_PASS, &["two-pass-0", "two-pass-1"], true);
    let refused = Combiner::new(summed.kept.sums(), 100_000).err();
    assert!(matches!(refused, Some(crate::Error::TooMuchData { .. })), "{refused:?}");
}
