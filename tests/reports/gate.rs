//! Comparisons of captures of SAPIEN, taken on an H200 by release 02450dd.

use nvperf::capture::{Change, Comparison, Gate, Outcome};

use crate::real::real;

fn compare(gate: Gate, names: [&str; 2]) -> Comparison {
    let [old, new] = names.map(|it| real(&format!("sapien-{it}")));
    gate.compare(&old, &new)
}

#[test]
fn noise_that_hides_a_doubled_pass_never_passes() {
    let comparison = compare(Gate::default(), ["repeat-fast", "repeat-slow"]);
    assert_eq!(comparison.outcome, Outcome::CannotTell);
    assert!(comparison.causes[0].contains("varies between the repeats"), "{comparison}");
}

#[test]
fn an_edited_shader_is_one_row() {
    let gain = compare(Gate::default(), ["rt-before", "rt-after"]);
    let row = &gain.ranges[2];
    assert!(gain.passed() && gain.added.is_empty() && gain.removed.is_empty(), "{gain}");
    assert!(row.change == Change::Faster && row.former.as_ref().unwrap().shader_changed);
    assert!(gain.to_string().contains("~30.6 ms  ~28.5 ms"), "{gain}");
    let loss = compare(Gate::default(), ["rt-after", "rt-before"]);
    assert!(loss.to_string().starts_with("Failed: rt 0bb4b5b2 is slower (+7.2%)"), "{loss}");
}

#[test]
fn a_readback_of_the_same_code_only_warns() {
    let comparison = compare(Gate::default(), ["same-1", "same-2"]);
    assert!(comparison.passed() && comparison.warnings.concat().contains("PCIe"), "{comparison}");
    assert!(compare(Gate::default().ignore("copy *"), ["same-1", "same-2"]).passed());
}

#[test]
fn every_view_has_the_new_verdict_its_advice_and_the_device() {
    let comparison = Comparison::new(&real("shadows-fixed-blur"), &real("shadows-one-thread-blur"));
    let slower = comparison.groups.iter().find(|it| it.regressed).unwrap();
    let (explanation, mut page) = (slower.total.explanation.as_ref().unwrap(), Vec::new());
    comparison.write_html(&mut page).unwrap();
    let views = [
        format!("{comparison:999}"),
        comparison.markdown().to_string(),
        String::from_utf8(page).unwrap(),
    ];
    for view in views {
        let parts = [
            explanation.new_verdict.as_ref().unwrap(),
            &explanation.advice[..20],
            &comparison.new.device,
        ];
        assert!(parts.iter().all(|it| view.contains(it)), "{parts:?} in {view}");
    }
}

#[test]
fn names_stay_text_in_markdown() {
    let mut file = crate::synthetic::document(2, 1);
    let old = crate::read(&file);
    file["ranges"][0]["name"] = "a|b `c` <i> [x](http://y) @me\n# _z_".into();
    file["ranges"][0]["duration_ns"]["value"] = 9e9.into();
    let text = Comparison::new(&old, &crate::read(&file)).markdown().to_string();
    let row = text.lines().find(|line| line.starts_with("| a")).expect(&text);
    assert_eq!(row.matches('|').count(), 6, "{text}");
    assert!(["`", "<i", "[x", "://", "@me", "_z"].iter().all(|it| !text.contains(it)), "{text}");
}
