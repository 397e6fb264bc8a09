//! Sweep files, their views and their comparison. `ORIGINAL` is made up, in hipsparse-bench's layout.

use nvperf::capture::Change::{Faster, Slower, Unchanged, WithinNoise};
use nvperf::capture::{Change, Sweep, SweepComparison};
use nvperf::report::Format;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const ORIGINAL: &str = include_str!("../data/sweeps/hipsparse.json");
const FORMATS: [Format; 4] = [Format::Text, Format::Csv, Format::Trace, Format::Html];

fn edited(edits: &[(&str, &str)]) -> Sweep {
    let text = edits.iter().fold(ORIGINAL.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    });
    Sweep::from_json(&text).unwrap()
}

fn view(format: Format, sweep: &Sweep) -> String {
    let mut out = Vec::new();
    format.write_sweep(sweep, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn changes(comparison: &SweepComparison) -> Vec<Change> {
    comparison.cases.iter().map(|case| case.change).collect()
}

#[test]
fn reads_the_original_tools_file_and_writes_it_back() {
    let sweep = edited(&[]);
    assert_eq!(sweep.tool, Some(("hipSPARSE".into(), "3.1.0-abc1234".into())));
    let [_, second, third, fourth] = sweep.cases() else { panic!("{sweep:?}") };
    assert_eq!((&*second.x, &*second.series, &*third.series), ("2000", "r=s", "r=d"));
    assert_eq!(second.time_ms.map(|it| [it.median, it.low, it.high]), Some([0.02, 0.016, 0.024]));
    assert_eq!((second.gigabytes_per_second, fourth.gflops), (None, None));

    let mut written = Vec::new();
    sweep.write_json(&mut written).unwrap();
    assert_eq!(Sweep::from_json(std::str::from_utf8(&written).unwrap()).unwrap(), sweep);
    assert_eq!(edited(&[("\"2e-02\"", "0.02"), ("[\"1000\", ", "[1000, "), ("\n", "\r\n")]), sweep);
}

/// The `sweep` example of the released commit wrote this file, on lavapipe.
#[test]
fn a_released_file_opens_whole() {
    let text = include_str!("../data/sweeps/released.json");
    let sweep = Sweep::from_json(text).unwrap();
    let [first, .., last] = sweep.cases() else { panic!("{sweep:?}") };
    assert_eq!((sweep.cases().len(), &*last.x, &*last.series), (4, "256", "loops=200"));
    assert_eq!((first.time_ms.unwrap().median, first.samples_ms.len()), (0.459723, 5));

    let mut written = Vec::new();
    sweep.write_json(&mut written).unwrap();
    let json = |bytes| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    assert_eq!(json(&written), json(text.as_bytes()));
}

#[test]
fn more_time_is_worse_and_overlapping_intervals_are_noise() {
    let new = edited(&[
        (r#"["0.01", "0.0099", "0.0101"]"#, r#"["0.02", "0.0199", "0.0201"]"#),
        (r#"["2e-02", "0.016", "0.024"]"#, r#"["0.023", "0.02", "0.026"]"#),
        (r#"["0.03", "0.0298", "0.0302"]"#, r#"["0.015", "0.015", "0.015"]"#),
    ]);
    let comparison = SweepComparison::new(&edited(&[]), &new);
    assert_eq!(changes(&comparison), [Slower, WithinNoise, Faster, Unchanged]);
    assert!(!comparison.passed() && comparison.warnings.iter().all(|it| it.contains("time is 0")));
    assert_eq!(
        (&*comparison.cases[0].case, comparison.cases[0].percent),
        ("m=1000,r=s", Some(100.0))
    );
    assert!(comparison.to_string().starts_with("Failed: 1 of 4 cases"));
    assert!(SweepComparison::with_threshold(&edited(&[]), &new, 150.0).passed());
}

#[test]
fn a_fallen_rate_and_a_zero_baseline_are_regressions() {
    let new = edited(&[
        (r#"["0.2", "0.198", "0.202"]"#, r#"["0.1", "0.1", "0.1"]"#),
        (r#""time": ["0", "0", "0"]"#, r#""time": ["1", "1", "1"]"#),
    ]);
    let comparison = SweepComparison::new(&edited(&[]), &new);
    assert_eq!(changes(&comparison), [Slower, Unchanged, Unchanged, Slower]);
    assert_eq!(comparison.cases[3].percent, None);
}

#[test]
fn a_time_of_zero_is_flagged_and_never_the_fastest() {
    let failed = edited(&[
        (r#"["0.01", "0.0099", "0.0101"]"#, r#"["0", "0", "0"]"#),
        (r#"["0.2", "0.198", "0.202"]"#, r#"["inf", "inf", "inf"]"#),
    ]);
    let [text, _, _, html] = FORMATS.map(|format| view(format, &failed));
    assert!(
        [text, html.clone()]
            .iter()
            .all(|it| it.contains("m=1000,r=s: its time is 0") && it.contains("did not run?"))
    );
    assert!(html.contains("<title>m=2000,r=s: ") && !html.contains("<title>m=1000,r=s: "));
    let comparison = SweepComparison::new(&edited(&[]), &failed);
    assert_eq!(comparison.cases[0].change, nvperf::capture::Change::NotComparable);
}

#[test]
fn other_cases_options_and_gpus_are_pointed_out() {
    let new = edited(&[("r=d", "r=c"), ("axpyi", "doti"), ("65520", "32752")]);
    let comparison = SweepComparison::new(&edited(&[]), &new);
    assert_eq!(comparison.added, ["m=1000,r=c", "m=2000,r=c"]);
    assert_eq!(comparison.removed, ["m=1000,r=d", "m=2000,r=d"]);
    let [gpu, options, _, _] = &comparison.warnings[..] else { panic!("{comparison:?}") };
    assert!(gpu.contains("memory differs") && options.contains("-f doti"));
}

#[test]
fn another_tools_single_run_is_known_by_its_empty_intervals() {
    let texts = [
        include_str!("../data/cases/onerun-old.json"),
        include_str!("../data/cases/onerun-new.json"),
    ];
    let [old, new] = texts.map(|text| Sweep::from_json(text).unwrap());
    let warns = |old, new| {
        SweepComparison::new(old, new).warnings.iter().any(|it| it.starts_with("one run gives no"))
    };
    for view in [Format::Text, Format::Html].map(|format| view(format, &old)) {
        assert!(view.contains("One run of each case") && !view.contains("95%"), "{view}");
    }
    let spread = Sweep::from_json(&texts[0].replacen("\"0.1\"\n", "\"0.2\"\n", 1)).unwrap();
    assert!(warns(&old, &new) && warns(&spread, &new) && warns(&new, &spread));
    assert!(!warns(&spread, &spread) && spread.to_string().contains("95% intervals"));

    // A coarse timer gives many runs one time.
    let steady = Sweep::from_json(&texts[0].replace("--bench-x", "--bench-n 9 --bench-x")).unwrap();
    assert!(!warns(&steady, &steady) && steady.to_string().contains("Medians of 9 runs"));
}

#[test]
fn views_show_the_intervals() {
    let [text, csv, trace, html] = FORMATS.map(|format| view(format, &edited(&[])));
    assert!(text.contains("20.0 us (16.0 us to 24.0 us)"), "{text}");
    assert_eq!(csv.lines().nth(2), Some(r#"2000,"r=s",0.02,0.016,0.024,0.21,0.17,0.25,"","","""#));
    assert_eq!(trace.matches(r#""ph":"X""#).count(), 4);
    assert_eq!((html.matches("<svg").count(), html.matches("class=\"interval\"").count()), (2, 6));
    assert!(
        html.contains("<figcaption>time</figcaption>") && html.contains(" us</text>"),
        "{html}"
    );
}

#[test]
fn a_sweep_over_counters_opens_up_to_the_limit() {
    let sweep = |cases: usize| {
        let none = [0; 3];
        let case = |at| {
            let counter =
                json!({"name": format!("c{at}"), "unit": "", "value": at, "quality": "exact"});
            json!({"timing": {"time": none, "flops": none, "bandwidth": none}, "counters": [counter]})
        };
        let (xargs, results): (Vec<_>, Vec<_>) = (0..cases).map(|at| (at, case(at))).unzip();
        Sweep::from_json(&json!({"xargs": xargs, "yargs": [""], "results": results}).to_string())
    };
    let last = &sweep(3000).unwrap().cases()[2999].clone();
    assert_eq!(last.counter("c2999").and_then(|it| it.exact()), Some(2999.0));
    assert!(sweep(3200).unwrap_err().to_string().contains("10,000,000 over all cases"));
}

#[test]
fn hostile_labels_stay_text() {
    let hostile = r"=1+1</script><b>\u001b[2J";
    let sweep =
        edited(&[("r=s", hostile), ("\"2000\"]", &format!("\"{hostile}\"]")), ("axpyi", hostile)]);
    let [text, csv, _, html] = FORMATS.map(|format| view(format, &sweep));
    let comparison = SweepComparison::new(&edited(&[]), &sweep).to_string();
    assert!([&text, &csv, &html, &comparison].iter().all(|view| !view.contains('\x1b')));
    assert!(!html.contains("<b>") && !csv.contains("\"=1+1"));
}

#[test]
fn bad_files_name_their_cause() {
    for (text, cause) in [
        (ORIGINAL[..700].to_owned(), "truncated"),
        (ORIGINAL.replace("\"0.03\"", "\"fast\""), "\"fast\" is not a number at line 39"),
        (ORIGINAL.replace(", \"r=d\"", ""), "4 results for 2 xargs and 1 yargs"),
        (ORIGINAL.replace("\"results\"", "\"other\""), "missing field `results`"),
    ] {
        let message = Sweep::from_json(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_value_makes_a_view_panic(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "|-1|0|1e308|1e-320|nan|-1e308"), 1..5),
    ) {
        let mut pieces: Vec<String> = ORIGINAL.split('"').map(String::from).collect();
        let numbers: Vec<usize> = (0..pieces.len()).filter(|at| pieces[*at].parse::<f64>().is_ok()).collect();
        for (at, number) in edits {
            pieces[*at.get(&numbers)] = number;
        }
        if let Ok(sweep) = Sweep::from_json(&pieces.join("\"")) {
            let [.., html] = FORMATS.map(|format| view(format, &sweep));
            prop_assert!(!html.contains("NaN"));
            prop_assert!(SweepComparison::new(&sweep, &sweep).passed());
        }
    }
}
