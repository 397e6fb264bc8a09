//! The HTML page in headless Chromium.

use std::process::Command;

use nvperf::Capture;
use nvperf::report::Format;
use serde_json::{Value, json};

use crate::file::rich;
use crate::synthetic::document;
use crate::views::{NAMES, awkward, two_queues};
use crate::{read, view};

/// Opens the page, runs `steps` (the body of a function, with the helpers of driver.js) and gives
/// what they return. Any error on the page, or attempt to load something, fails the test.
fn drive(capture: &Capture, steps: &str) -> Value {
    let driver = format!(
        "<head><script>{}\nreport(() => {{ {steps} }});</script>",
        include_str!("driver.js")
    );
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, view(capture, Format::Html).replacen("<head>", &driver, 1)).unwrap();

    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let browser = ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(|name| {
        let mut command = Command::new(name);
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--window-size=1400,900"]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        command.args(is_root.then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        command.arg("--dump-dom").arg(&page).output().ok()
    });
    let browser = browser.expect("this test needs Chromium; scripts/test installs it");
    let dom = String::from_utf8_lossy(&browser.stdout);
    let result = dom.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let (result, _) =
        result.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&browser.stderr)));
    let mut result: Value = serde_json::from_str(result).unwrap();
    assert_eq!(result["errors"], json!([]));
    result["value"].take()
}

#[test]
fn the_page_sorts_folds_filters_selects_and_changes_theme() {
    let steps = r##"
        const seen = {listed: names()};
        heading("sm_throughput").click();
        seen.sorted = names();
        type("#filter", "range 2");
        seen.filtered = names();
        type("#filter", "");
        one("#tree [data-row='1'] td").click();
        seen.selected = one("#details h2").textContent;
        seen.estimate = one("#tree [data-row='1'] .estimated").textContent;
        seen.bars = all("#details .bar").length;
        one("#tree .fold").click();
        seen.folded = names();
        const look = () => [getComputedStyle(document.body).backgroundColor, one("#timeline").toDataURL()];
        const before = look();
        one("#theme").click();
        seen.themed = look().every((now, index) => now !== before[index]);
        seen.tracks = !one("#track").hidden;
        return seen;"##;
    let expected = json!({
        "listed": ["range 0", "range 1", "range 2", "range 3"],
        "sorted": ["range 0", "range 2", "range 3", "range 1"],
        "filtered": ["range 0", "range 2"],
        "selected": "range 0/range 1",
        "estimate": "~0.1%",
        "bars": 6,
        "folded": ["range 0"],
        "themed": true,
        "tracks": true,
    });
    assert_eq!(drive(&read(&rich()), steps), expected);
}

#[test]
fn awkward_names_stay_text_in_the_browser() {
    let steps = r#"return {names: names(), scripts: all("body script").length, bold: all("b:not(.headline > b)").length}"#;
    let names = [NAMES[0], NAMES[1], r"\u{1b}[2J\u{9b}red\u{202e}", NAMES[3]];
    assert_eq!(drive(&awkward(), steps), json!({"names": names, "scripts": 2, "bold": 0}));
}

#[test]
fn each_queue_has_its_own_lanes_in_the_timeline() {
    let steps = r##"
        const {left, top, width} = one("#timeline").getBoundingClientRect();
        return [2, 4].map((lane) => {
            const at = {clientX: left + width * 0.13, clientY: top + 20 + 24 * lane + 10};
            one("#timeline").dispatchEvent(new MouseEvent("click", at));
            return one("#details p").textContent.split("ranges").at(-1);
        });"##;
    assert_eq!(drive(&two_queues(), steps), json!(["; 217 us alone", ", on the queue <b>async"]));
}

#[test]
fn an_empty_capture_has_a_page() {
    let steps = r##"return one("#details").textContent"##;
    assert_eq!(drive(&read(&document(0, 0)), steps), "This frame has no ranges.");
}

#[test]
fn a_huge_capture_keeps_a_small_document_and_can_be_scrolled_to_its_end() {
    let steps = r##"
        one("#scroller").scrollTo(1e9, 1e9);
        one("#scroller").dispatchEvent(new Event("scroll"));
        const left = (selector) => all(selector).at(-1).getBoundingClientRect().left;
        const aligned = left("#tree th") === left("#tree [data-row] td");
        return {last: names().at(-1), aligned, small: all("#tree td").length < 1000};"##;
    assert_eq!(
        drive(&read(&document(10_000, 100)), steps),
        json!({"last": "range 9999", "aligned": true, "small": true})
    );
}
