//! Captures of other people's programs, taken on an H200.

use nvperf::Capture;
use nvperf::capture::{Cause, Comparison, Limiter, Verdict};
use nvperf::report::Format;

use crate::view;

/// Each file, its costliest name, and that name's share.
const FILES: [(&str, &str, u32); 7] = [
    ("llama-token", "mul_mat_vec_q4_0_f32_f32", 55),
    ("llama-token-live", "mul_mat_vec_q4_0_f32_f32", 55),
    ("ncnn-resnet", "cs 392606.3bb", 12),
    ("pygfx", "render pass 3840x2160 #1", 73),
    ("shadows-fixed-blur", "Shadow", 49),
    ("shadows-one-thread-blur", "Shadow", 35),
    ("shadows-unranged-work", "Shadow", 49),
];

pub fn real(name: &str) -> Capture {
    let packed =
        std::fs::read(format!("{}/tests/data/real/{name}.json.xz", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let mut text = Vec::new();
    lzma_rs::xz_decompress(&mut &packed[..], &mut text).unwrap();
    Capture::from_json(str::from_utf8(&text).unwrap()).unwrap()
}

#[test]
fn each_summary_fits_60_lines_and_opens_with_the_costliest_name() {
    for (file, name, share) in FILES {
        for width in [40, 80, 100, 200] {
            let text = format!("{:width$}", real(file).summary());
            let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(words.starts_with(&format!("{name} takes {share}% ")), "{text}");
            assert!(text.lines().count() <= 60 && text.contains("(outside all ranges)"), "{text}");
        }
    }
}

#[test]
fn older_files_cannot_tell_what_limits_a_draw_on_hopper() {
    for file in ["pygfx", "shadows-fixed-blur", "shadows-one-thread-blur"] {
        let capture = real(file);
        let names = ["render pass", "Shadow", "Mesh", "model", "room"];
        let draws: Vec<_> = capture
            .ranges()
            .filter(|it| names.iter().any(|name| it.name().starts_with(name)))
            .collect();
        assert!(draws.len() >= 9);
        for draw in draws {
            let (diagnosis, is_short) = (draw.diagnosis(), draw.duration_ns().number() < Some(1e4));
            assert!(
                diagnosis.verdict == Verdict::CannotTell || is_short,
                "{}: {diagnosis}",
                draw.path()
            );
            assert!(!diagnosis.advice.contains("workgroup"));
        }
    }
}

#[test]
fn a_blur_with_one_thread_a_workgroup_is_told_to_use_more() {
    let diagnosis = real("shadows-one-thread-blur").range("Blur X").unwrap().diagnosis();
    assert_eq!(
        (diagnosis.verdict.limiter(), diagnosis.cause),
        (Some(Limiter::IdleLanes), Some(Cause::SmallWorkgroups))
    );
    assert!(
        diagnosis.advice.starts_with("Use larger workgroups")
            && diagnosis.reason.contains("1 thread")
    );
}

#[test]
fn a_token_is_one_kernel_and_many_launches() {
    let capture = real("llama-token");
    let totals = capture.by_name();
    assert_eq!(totals.groups()[0].calls(), 49);
    let found = totals
        .findings()
        .iter()
        .map(|it| (it.names.len(), it.diagnosis.verdict.limiter().unwrap()));
    assert!(found.eq([
        (1, Limiter::Arithmetic),
        (13, Limiter::Launches),
        (1, Limiter::Arithmetic)
    ]));
    assert_eq!(
        capture.ranges().filter(|it| it.diagnosis().verdict == Verdict::TooLittleWork).count(),
        1
    );
    assert!(
        real("llama-token-live")
            .ranges()
            .all(|it| it.diagnosis().verdict == Verdict::TooFewSamples)
    );
}

#[test]
fn the_time_outside_all_ranges_has_a_row_and_a_warning() {
    let capture = real("shadows-fixed-blur");
    for format in [Format::Text, Format::Html] {
        let shown = view(&capture, format);
        assert!(
            shown.contains("(outside all ranges)")
                && shown.contains("1.71 ms of the frame, 37%, is in no range")
        );
    }
    let mut csv = Vec::new();
    Format::Csv.write_by_name(&capture, &mut csv).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(&csv[..]).deserialize().map(Result::unwrap).collect();
    let cells = |row: usize| {
        ["name", "calls", "limiter", "self_ns"].map(|heading| rows[row][heading].as_str())
    };
    assert_eq!(cells(1), ["Blur Y", "2", "low occupancy", "568256"]);
    assert_eq!(cells(6), ["(outside all ranges)", "0", "", "1708448"]);
}

#[test]
fn a_frame_with_more_unmarked_work_fails_and_a_gain_is_explained() {
    let [slow, fixed, more] =
        ["one-thread-blur", "fixed-blur", "unranged-work"].map(|it| real(&format!("shadows-{it}")));
    let comparison = Comparison::new(&fixed, &more);
    assert!(
        !comparison.passed() && comparison.frame.regressed && comparison.regressions().count() == 0
    );
    assert!(comparison.to_string().contains("from 4.60 ms to 8.70 ms (+89.2%)"), "{comparison}");

    let gain = Comparison::new(&slow, &fixed);
    let text = gain.to_string();
    assert!(
        gain.passed()
            && text.contains("Blur X is faster")
            && text.contains("occupancy 37.4% -> 2.1%"),
        "{text}"
    );
}

#[test]
fn a_derived_column_reaches_the_file_every_view_and_the_comparison() {
    let [old, new] = ["shadows-one-thread-blur", "shadows-fixed-blur"].map(|file| {
        let mut capture = real(file);
        capture.derive("issued = sm_throughput * duration_ns").unwrap();
        capture
    });
    let mut live = real("llama-token-live");
    live.derive("issued = 2 * sm_throughput").unwrap();
    assert!(
        live.tracks()
            .unwrap()
            .samples()
            .all(|(_, it)| it[it.len() - 1] == it[0].map(|it| 2.0 * it))
    );
    for capture in [&new, &live] {
        assert!(crate::FORMATS.iter().all(|&format| view(capture, format).contains("issued")));
        let mut saved = Vec::new();
        capture.write_json(&mut saved).unwrap();
        assert_eq!(&Capture::from_json(str::from_utf8(&saved).unwrap()).unwrap(), capture);
    }
    assert!(Comparison::new(&old, &new).to_string().contains(" issued "));
}

#[test]
fn advice_fits_what_the_capture_shows() {
    let finding = |file: &str, name: &str| {
        let capture = real(file);
        let totals = capture.by_name();
        let found = totals.findings().iter().find(|it| it.names[0].contains(name));
        let it = found.unwrap_or_else(|| panic!("{name}: {}", capture.summary())).diagnosis.clone();
        format!("{it}. {} {} {}", it.reason, it.advice, it.outlook)
    };
    let cases = [
        ("sapien", "copy image", "PCIe, at 90% of peak (a readback)", "Submit"),
        ("sapien", "#6", "Write fewer or narrower render targets", "triangles"),
        ("sapien-causes", "outDepthLinear", "written to 5 targets", "triangles"),
        ("sapien-causes", "outLighting", "The texture units were at 93%", "after the fix"),
        ("sapien-rt-small-groups", "cs ", "Launch fewer, larger workgroups", "more workgroups"),
        ("sapien-rt-small-groups", "rt ", "This chip has no RT cores", "after the fix"),
        // With workgroups of 16 x 16 it takes 104 us.
        ("webgpu-life", "life", "97.1 us to 133 us after the fix", "instructions"),
        // With padding it takes longer.
        ("webgpu-blur", "blur", "Make the shared array smaller", "Pad the"),
    ];
    for (file, name, said, unsaid) in cases {
        let text = finding(file, name);
        assert!(text.contains(said) && !text.contains(unsaid), "{file}: {text}");
    }
    let clears = real("sapien-causes");
    assert_eq!(
        clears.by_name().group("render pass 1280x720").unwrap().diagnosis().verdict,
        Verdict::CannotTell
    );
}

#[test]
fn a_lines_advice_is_its_findings_and_sectors_that_disagree_are_flagged() {
    let mut capture = real("webgpu-blur-lines");
    let summary = capture.summary().to_string();
    assert!(summary.contains("Do not pad it") && !summary.contains("Pad the"), "{summary}");
    assert!(!summary.contains("add up to"), "{summary}");

    let mut json = Vec::new();
    capture.write_json(&mut json).unwrap();
    let mut file: serde_json::Value = serde_json::from_slice(&json).unwrap();
    file["lines"][0]["lines"][0]["sectors"] = 1_000_000_000.into();
    capture = crate::read(&file);
    assert!(capture.line_report().to_string().contains("add up to 1.00 G sectors"));
}
