//! The HTML page in headless Chromium.

use std::process::Command;

use nvperf::Capture;
use nvperf::capture::Comparison;
use nvperf::report::Format;
use serde_json::{Value, json};

use crate::file::rich;
use crate::real::real;
use crate::synthetic::{document, exact};
use crate::views::{NAMES, awkward, two_queues};
use crate::{read, view};

/// Opens the page, runs `steps` (the body of a function, with the helpers of driver.js) and gives
/// what they return. Any error on the page, or attempt to load something, fails the test.
fn drive(capture: &Capture, steps: &str) -> Value {
    drive_page(&view(capture, Format::Html), "", steps)
}

/// `before` runs ahead of the page's own script.
fn drive_page(html: &str, before: &str, steps: &str) -> Value {
    let driver = format!(
        "<head><script>{}\n{before}\nreport(async () => {{ {steps} }});</script>",
        include_str!("driver.js")
    );
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, html.replacen("<head>", &driver, 1)).unwrap();

    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let browser = ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(|name| {
        let mut command = Command::new(name);
        command.args(["--headless", "--disable-gpu", "--no-first-run", "--window-size=1024,700"]);
        command.arg("--virtual-time-budget=5000");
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
        await drawn();
        return [2, 4].map((lane) => {
            clickTimeline(0.13, lane);
            return one("#details p").textContent.split("ranges").at(-1);
        });"##;
    assert_eq!(drive(&two_queues(), steps), json!(["; 217 us alone", ", on the queue <b>async"]));
}

#[test]
fn a_range_shows_its_shaders_and_there_is_a_view_by_shader() {
    let steps = r##"
        const facts = () => all("#details .pipeline[open] :is(summary, .fact)").map((it) => it.textContent);
        one("#by-shader").click();
        one("#tree [data-row='0'] td").click();
        const seen = {names: names().length, facts: facts().slice(1), italic: all("i").length};
        one("#nested").click();
        return {...seen, kept: facts().length};"##;
    let facts = ["fragment shader 0123456789abcdef", "entry point main", "outputs </script>lit"];
    let expected = json!({"names": 3, "facts": facts, "italic": 0, "kept": 4});
    assert_eq!(drive(&read(&crate::shaders::with_pipelines("sapien")), steps), expected);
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

#[test]
fn a_long_frame_opens_by_name_and_fits_a_small_window() {
    let steps = r##"
        const first = [...one("#tree [data-row]").cells].map((cell) => cell.textContent);
        one("#tree [data-row] td").click();
        scrollBy(0, one("#tree").getBoundingClientRect().top - 300);
        const labels = [];
        const fillText = CanvasRenderingContext2D.prototype.fillText;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...at) {
            labels.push(text);
            fillText.call(this, text, ...at);
        };
        one("#zoom-in").click();
        one("#zoom-in").click();
        await drawn();
        return {
            first: first.slice(0, 5), last: names().at(-1), about: one("#details p").textContent,
            metric: isInView(heading("sm_throughput")) && heading("sm_throughput").getBoundingClientRect().right <= one("#scroller").getBoundingClientRect().right,
            cut: labels.some((it) => /^mul.*…$/.test(it)),
        };"##;
    let expected = json!({
        "first": ["mul_mat_vec_q4_0_f32_f32", "49", "727 us", "54.9%", "arithmetic 53%"],
        "last": "(outside all ranges)", "about": "727 us, 54.9% of the time in ranges, in 49 calls",
        "metric": true, "cut": true,
    });
    assert_eq!(drive(&real("llama-token"), steps), expected);
}

#[test]
fn the_flat_list_leads_with_names_and_goes_by_self_time() {
    let mut file = document(3000, 6);
    file["ranges"][2995]["duration_ns"] = exact(400_000.0);
    let steps = r##"one("#flat").click(); one("#scroller").scrollTo(0, 0);
        one("#scroller").dispatchEvent(new Event("scroll"));
        type("#filter", "range 299");
        return [names()[0], all("#tree th")[1].textContent];"##;
    assert_eq!(drive(&read(&file), steps), json!(["range 2995 in range 2990", "self"]));
}

#[test]
fn a_click_selects_the_bar_on_top() {
    let mut file = document(3, 0);
    file["ranges"][1]["duration_ns"] = exact(500_000.0);
    (file["ranges"][2]["start_ns"], file["ranges"][2]["duration_ns"]) =
        (300_000.into(), exact(100_000.0));
    let steps = "await drawn(); return [0.2, 0.35, 0.5].map((share) => clickTimeline(share, 1));";
    assert_eq!(
        drive(&read(&file), steps),
        json!(["range 0/range 1", "range 0/range 2", "range 0/range 1"])
    );
}

#[test]
fn the_selection_stays_in_view() {
    let steps = r##"
        const row = () => one('#tree [aria-selected="true"] td');
        const seen = [];
        await drawn();
        one("#details").scrollTop = 100;
        type("#filter", "nothing has this");
        clickTimeline(0.9, 0);
        seen.push(isInView(row()), one("#details").scrollTop === 0);
        type("#filter", selected());
        type("#filter", "");
        row().scrollIntoView({block: "nearest"});
        seen.push(isInView(row()) && one("#scroller").scrollTop > 10000);
        scrollTo(0, 0);
        one("#findings button").click();
        seen.push(isInView(row()));
        return seen;"##;
    assert_eq!(drive(&read(&document(1000, 6)), steps), json!([true, true, true, true]));
}

#[test]
fn zooming_closes_in_on_the_selection_and_keys_pan() {
    let steps = r##"
        await drawn();
        const chosen = clickTimeline(0.155, 0);
        for (let count = 0; count < 6; count++) press("#timeline", "+");
        await drawn();
        const middle = clickTimeline(0.5, 0);
        for (let count = 0; count < 3; count++) press("#timeline", "ArrowRight");
        await drawn();
        return [chosen, middle, clickTimeline(0.5, 0)];"##;
    assert_eq!(
        drive(&read(&document(1000, 0)), steps),
        json!(["range 150", "range 150", "range 160"])
    );
}

#[test]
fn the_filter_matches_whatever_the_table_shows() {
    let steps = r##"return ["objects/ro", "MESH", "low occupancy 2%", "cannot", "303 us"].map((word) => {
        type("#filter", word);
        return names().length;
    });"##;
    assert_eq!(drive(&real("shadows-fixed-blur"), steps), json!([2, 3, 4, 9, 1]));
}

#[test]
fn going_back_restores_the_controls_the_table_and_the_theme() {
    let html = view(&real("shadows-fixed-blur"), Format::Html);
    let look = r##"[names(), one("#filter").value, one("#by-name").checked, getComputedStyle(document.body).color]"##;
    let steps = format!(
        r##"one("#by-name").click(); type("#filter", "blur"); heading("range").click(); one("#theme").click();
        return [{look}, history.state];"##
    );
    let left = drive_page(&html, "", &steps);
    assert_eq!(left[0][0], json!(["Blur X", "Blur Y"]));
    let before = format!("history.replaceState({}, '');", left[1]);
    assert_eq!(drive_page(&html, &before, &format!("return {look};")), left[0]);
}

#[test]
fn after_sorting_the_keys_go_on_from_what_is_in_view() {
    let steps = r##"
        one("#flat").click();
        heading("range").click();
        heading("range").click();
        return ["ArrowDown", "ArrowDown", "End", "Home"].map((key) => (press("#scroller", key), selected()));"##;
    let expected =
        json!(["range 990/range 999", "range 990/range 998", "range 0", "range 990/range 999"]);
    assert_eq!(drive(&read(&document(1000, 0)), steps), expected);
}

#[test]
fn the_marks_are_explained_and_a_spread_means_what_it_does_in_the_text() {
    let steps = r##"one("#tree [data-row='1'] td").click();
        return [one("#marks").textContent, all("#details .pair")[2].textContent];"##;
    let capture = read(&rich());
    let seen = drive(&capture, steps);
    let [marks, value] = [0, 1].map(|at| seen[at].as_str().unwrap());
    assert!(
        marks.contains("render pass): draws overlap")
            && marks.contains("± the interquartile range"),
        "{marks}"
    );
    assert!(value.contains(" ±30%") && capture.to_string().contains(" ±30% "), "{value}");
}

#[test]
fn a_comparisons_page_keeps_names_as_text() {
    let (mut html, capture) = (Vec::new(), awkward());
    Comparison::new(&capture, &capture).write_html(&mut html).unwrap();
    let html = String::from_utf8(html)
        .unwrap()
        .replace("default-src 'none'", "default-src 'none'; script-src 'unsafe-inline'");
    let steps = r##"return [all("td.text").some((it) => it.textContent === '</scr' + 'ipt><b>"a,b"'), all("body b, body script").length]"##;
    assert_eq!(drive_page(&html, "", steps), json!([true, 0]));
}
