//! Pipelines in the capture file and its views, and captures from before there were any.

use nvperf::Capture;
use nvperf::capture::{Comparison, Limiter};
use nvperf::report::Format;
use serde_json::{Value, json};

use crate::real::real;
use crate::{read, view};

fn document(capture: &Capture) -> Value {
    let mut bytes = Vec::new();
    capture.write_json(&mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

/// A capture of release 02450dd, as it is named today. Each third render pass draws alike.
pub fn with_pipelines(name: &str) -> Value {
    let (mut file, mut pipelines, mut seen) = (document(&real(name)), Vec::new(), Vec::new());
    for (at, range) in file["ranges"].as_array_mut().unwrap().iter_mut().enumerate() {
        let old = range["name"].as_str().unwrap().to_owned();
        let of_pass = old.starts_with("render pass").then(|| format!("gfx {}", at % 3));
        let Some(hash) = range["command"]["shader"].as_str().map(String::from).or(of_pass) else {
            continue;
        };
        let name = format!("{old}: <i>{hash}");
        (range["name"], range["pipelines"]) = (json!(name), json!([pipelines.len()]));
        range["occurrence"] =
            json!(seen.iter().filter(|it| **it == name).count() * usize::from(range["depth"] == 0));
        let shader = json!({"hash": "0123456789abcdef", "stage": "fragment", "entry_point": "main", "outputs": ["</script>lit"]});
        pipelines.push(json!({"hash": hash, "name": format!("<i>{hash}"), "shaders": [shader]}));
        seen.push(name);
    }
    file["pipelines"] = pipelines.into();
    file
}

#[test]
fn unlike_passes_of_an_older_capture_hide_no_finding() {
    let capture = real("sapien");
    let totals = capture.by_name();
    let first = &totals.findings()[0];
    assert_eq!(first.diagnosis.verdict.limiter().map(Limiter::name), Some("L1/texture"));
    let summary = capture.summary().to_string();
    assert!(
        summary.find("(3.46 ms").unwrap() < summary.find("not diagnosed").unwrap(),
        "{summary}"
    );
}

#[test]
fn shaders_under_one_label_have_a_row_each() {
    let capture = real("ffmpeg-placebo");
    assert_eq!(capture.by_name().groups().iter().filter(|it| it.name() == "compute").count(), 9);
}

#[test]
fn an_older_capture_compares_with_one_that_has_todays_names() {
    for name in ["sapien", "ffmpeg-placebo"] {
        let (old, new) = (real(name), read(&with_pipelines(name)));
        for comparison in [Comparison::new(&old, &new), Comparison::new(&new, &old)] {
            assert!(
                comparison.ranges.iter().all(|it| it.percent == Some(0.0))
                    && comparison.ranges.len() == old.ranges().len(),
                "{comparison}"
            );
        }
    }
}

#[test]
fn the_table_has_each_pipeline_once_and_reads_back() {
    let capture = read(&with_pipelines("sapien"));
    let file = document(&capture);
    assert_eq!((file["pipelines"].as_array().unwrap().len(), read(&file)), (3, capture.clone()));
    assert!(view(&capture, Format::Text).contains("   in: <i>gfx "));
}

#[test]
fn a_table_that_does_not_fit_is_refused() {
    let error = |change: fn(&mut Value)| {
        let mut file = with_pipelines("sapien");
        change(&mut file);
        Capture::from_json(&file.to_string()).unwrap_err().to_string()
    };
    assert!(
        error(|it| it["ranges"][0]["pipelines"] = json!([99]))
            .contains("a pipeline that the capture lacks")
    );
    assert!(
        error(|it| it["pipelines"][0]["shaders"][0]["hash"] = json!("../../x"))
            .contains("hexadecimal")
    );
}
