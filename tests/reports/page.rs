//! The HTML page in headless Chromium.

use nvperf::Capture;
use nvperf::capture::Comparison;
use nvperf::report::Format;
use serde_json::{Value, json};

use crate::browser::{Browser, WINDOWS};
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

/// `before` runs ahead of the page's own script. Each size of window must give the same.
fn drive_page(html: &str, before: &str, steps: &str) -> Value {
    let driver = format!(
        "<head><script>{}\n{before}\nfinish(async () => {{ {steps} }});</script>",
        include_str!("driver.js")
    );
    let (html, mut browser) = (html.replacen("<head>", &driver, 1), Browser::lock());
    let [mut wide, narrow] = WINDOWS.map(|window| browser.run(&html, window));
    drop(browser);
    assert_eq!([&wide["errors"], &narrow["errors"]], [&json!([]); 2]);
    assert_eq!(wide, narrow);
    wide["value"].take()
}

#[test]
fn the_page_sorts_folds_filters_selects_and_changes_theme() {
    let steps = r##"
        const seen = {listed: names()};
        await click(heading("sm_throughput"));
        seen.sorted = names();
        await filter("range 2");
        seen.filtered = names();
        await filter("");
        await click("#tree [data-row='1'] td");
        seen.selected = one("#details h2").textContent;
        seen.estimate = one("#tree [data-row='1'] .estimated").textContent;
        seen.bars = all("#details .bar").length;
        await click("#tree .fold");
        seen.folded = names();
        const look = () => [getComputedStyle(document.body).backgroundColor, one("#timeline").toDataURL()];
        const before = look();
        await click("#theme");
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
        const at = async (lane) => {
            await clickTimeline(0.13, lane);
            return one("#details .time").textContent.split("ranges").at(-1);
        };
        return [await at(2), await at(4)];"##;
    assert_eq!(drive(&two_queues(), steps), json!(["; 217 us alone", ", on the queue <b>async"]));
}

#[test]
fn a_range_shows_its_shaders_and_there_is_a_view_by_shader() {
    let steps = r##"
        const facts = () => all("#details .pipeline[open] :is(summary, .fact)").map((it) => it.textContent);
        await click("#by-shader");
        await click("#tree [data-row='0'] td");
        const seen = {names: names().length, facts: facts().slice(1), italic: all("i").length};
        await click("#nested");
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
        await drawn();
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
        await click("#tree [data-row] td");
        scrollBy(0, one("#tree").getBoundingClientRect().top - 300);
        const labels = [];
        const fillText = CanvasRenderingContext2D.prototype.fillText;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...at) {
            labels.push(text);
            fillText.call(this, text, ...at);
        };
        await click("#zoom-in");
        await click("#zoom-in");
        await drawn();
        return {
            first: first.slice(0, 5), last: names().at(-1), about: one("#details .time").textContent,
            metric: isInView(heading("sm_throughput")) && heading("sm_throughput").getBoundingClientRect().right <= one("#scroller").getBoundingClientRect().right,
            cut: labels.some((it) => /^mul.*…$/.test(it)),
        };"##;
    let expected = json!({
        "first": ["mul_mat_vec_q4_0_f32_f32", "49", "727 us", "54.9%", "arithmetic 53%"],
        "last": "(outside all ranges)", "about": "727 us, 54.9% of the time in ranges",
        "metric": true, "cut": true,
    });
    assert_eq!(drive(&real("llama-token"), steps), expected);
}

#[test]
fn the_flat_list_leads_with_names_and_goes_by_self_time() {
    let mut file = document(3000, 6);
    file["ranges"][2995]["duration_ns"] = exact(400_000.0);
    let steps = r##"await click("#flat"); 
        await filter("range 299");
        return [names()[0], all("#tree th")[1].textContent];"##;
    assert_eq!(drive(&read(&file), steps), json!(["range 2995 in range 2990", "self"]));
}

#[test]
fn a_click_selects_the_bar_on_top() {
    let mut file = document(3, 0);
    file["ranges"][1]["duration_ns"] = exact(500_000.0);
    (file["ranges"][2]["start_ns"], file["ranges"][2]["duration_ns"]) =
        (300_000.into(), exact(100_000.0));
    let steps = "return [await clickTimeline(0.2, 1), await clickTimeline(0.35, 1), await clickTimeline(0.5, 1)];";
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
        one("#details").scrollTop = 100;
        await filter("nothing has this");
        await clickTimeline(0.9, 0);
        one("#scroller").scrollIntoView();
        seen.push(isInView(row()), one("#details").scrollTop === 0);
        await filter(selected());
        await filter("");
        row().scrollIntoView({block: "nearest"});
        seen.push(isInView(row()) && one("#scroller").scrollTop > 10000);
        scrollTo(0, 0);
        await click("#findings button");
        seen.push(isInView(row()));
        return seen;"##;
    assert_eq!(drive(&read(&document(1000, 6)), steps), json!([true, true, true, true]));
}

#[test]
fn zooming_closes_in_on_the_selection_and_keys_pan() {
    let steps = r##"
        const chosen = await clickTimeline(0.155, 0);
        await press(..."++++++");
        const middle = await clickTimeline(0.5, 0);
        await press("ArrowRight", "ArrowRight", "ArrowRight");
        return [chosen, middle, await clickTimeline(0.5, 0)];"##;
    assert_eq!(
        drive(&read(&document(1000, 0)), steps),
        json!(["range 150", "range 150", "range 160"])
    );
}

#[test]
fn the_filter_matches_whatever_the_table_shows() {
    let steps = r##"
        const counts = [];
        for (const word of ["objects/ro", "MESH", "low occupancy 2%", "cannot", "303 us"]) {
            await filter(word);
            counts.push(names().length);
        }
        return counts;"##;
    assert_eq!(drive(&real("shadows-fixed-blur"), steps), json!([2, 3, 4, 9, 1]));
}

#[test]
fn going_back_restores_the_controls_the_table_and_the_theme() {
    let html = view(&real("shadows-fixed-blur"), Format::Html);
    let look = r##"[names(), one("#filter").value, one("#by-name").checked, getComputedStyle(document.body).color]"##;
    let steps = format!(
        r##"await click("#by-name"); await filter("blur"); await click(heading("range")); await click("#theme");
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
        await click("#flat");
        await click(heading("range"));
        await click(heading("range"));
        const after = async (key) => (await press(key), selected());
        return [await after("ArrowDown"), await after("ArrowDown"), await after("End"), await after("Home")];"##;
    let expected =
        json!(["range 990/range 999", "range 990/range 998", "range 0", "range 990/range 999"]);
    assert_eq!(drive(&read(&document(1000, 0)), steps), expected);
}

#[test]
fn the_marks_are_explained_and_a_spread_means_what_it_does_in_the_text() {
    let steps = r##"await click("#tree [data-row='1'] td");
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

#[test]
fn a_double_click_zooms_to_a_bar_whose_row_is_out_of_view() {
    let steps = r##"
        one("#timeline").scrollIntoView({block: "nearest"});
        const top = scrollY;
        const chosen = await clickTimeline(0.855, 0, 2);
        return [chosen, scrollY - top, await clickTimeline(0.1, 0), await clickTimeline(0.85, 0)];"##;
    assert_eq!(
        drive(&read(&document(1000, 6)), steps),
        json!(["range 850", 0, "range 850", "range 850"])
    );
}

#[test]
fn a_ranked_list_opens_at_its_top_and_says_where_it_is() {
    let mut file = document(3000, 6);
    file["ranges"][2995]["duration_ns"] = exact(4e6);
    let steps = r##"
        await clickTimeline(0.3, 1);
        const seen = [/, from row [\d,]+$/.test(one("#count").textContent)];
        for (const view of ["#flat", "#by-name"]) {
            await click(view);
            seen.push(names()[0].slice(0, 10), one("#count").textContent);
        }
        return seen;"##;
    let top = ["range 2995", "3,000 of 3,000 shown"];
    assert_eq!(drive(&read(&file), steps), json!([true, top[0], top[1], top[0], top[1]]));
}

#[test]
fn a_name_leads_to_its_calls_and_each_time_says_whose_it_is() {
    let steps = r##"
        const times = (column) => all('#tree [aria-selected="true"]').map((row) => row.cells[column].textContent);
        const about = () => [one("#details .calls b").textContent, one("#details .time span").textContent];
        await click("#tree [data-row] td");
        const seen = {name: [...about(), times(2)]};
        await click(withText("#details button", "The costliest"));
        seen.call = [...about(), times(2), one("#details .calls button").textContent];
        await click(withText("#details button", "List them"));
        seen.list = [one("#count").textContent.split(" ")[0], one("#tree [data-row]").ariaSelected, times(2)];
        await click(withText("#details button", "All together"));
        seen.all = [...about(), times(2).length === names().length];
        return seen;"##;
    let expected = json!({
        "name": ["All 49 calls.", "727 us", ["727 us"]],
        "call": ["Call 49 of 49.", "45.5 us", [], "All together: 727 us"],
        "list": ["49", "true", ["45.5 us"]],
        "all": ["All 49 calls.", "727 us", true],
    });
    assert_eq!(drive(&real("llama-token"), steps), expected);
}

#[test]
fn keys_select_and_zoom_in_the_timeline() {
    let steps = r##"
        await clickTimeline(0.155, 0);
        await press("ArrowDown", "ArrowDown", "ArrowUp");
        const chosen = selected();
        await press("Enter");
        return [chosen, await clickTimeline(0.1, 1), await clickTimeline(0.9, 1)];"##;
    assert_eq!(drive(&read(&document(1000, 0)), steps), json!(vec!["range 150/range 151"; 3]));
}

#[test]
fn a_heading_that_has_the_focus_is_in_view_and_keeps_it() {
    let steps = r##"
        const isWhole = (it) => isInView(it) && it.getBoundingClientRect().right <= one("#scroller").getBoundingClientRect().right;
        await click(heading("range"));
        const hidden = [];
        for (const key of [...Array(16).fill("Tab"), ...Array(15).fill("Shift+Tab")]) {
            await press(key);
            if (!isWhole(document.activeElement)) hidden.push(document.activeElement.textContent);
        }
        await press("Enter", "Enter");
        return [hidden, document.activeElement.textContent, document.activeElement.parentElement.ariaSort];"##;
    assert_eq!(drive(&read(&document(100, 30)), steps), json!([[], "time", "ascending"]));
}

#[test]
fn arrows_toggle_no_track_and_the_space_bar_does() {
    let steps = r##"
        const height = () => one("#timeline").clientHeight;
        const before = height();
        await click("#track summary");
        await press("ArrowDown", "Tab", "ArrowDown", "ArrowRight");
        const after = height();
        await press(" ");
        return [after - before, height() - before];"##;
    assert_eq!(drive(&read(&rich()), steps), json!([0, -46]));
}

#[test]
fn long_names_can_be_told_apart_in_each_view() {
    let mut file = document(6, 6);
    let long = "a_long_name_of_a_shader_in_a_renderer";
    for (at, name) in [
        format!("{long}_1"),
        format!("{long}_2"),
        format!("{long}_3_{long}"),
        format!("{long}_4_{long}"),
    ]
    .into_iter()
    .enumerate()
    {
        file["ranges"][at + 1]["name"] = name.into();
    }
    let steps = r##"
        const shown = (cell) => {
            const name = [...cell.childNodes].find((it) => it instanceof Text);
            const range = new Range();
            range.selectNode(name);
            return range.getBoundingClientRect().right <= cell.getBoundingClientRect().right - 5 ? [name.data] : [];
        };
        const seen = [];
        for (const view of ["#nested", "#flat", "#by-name"]) {
            await click(view);
            seen.push(new Set(all("#tree [data-row] td:first-child").flatMap(shown)).size);
        }
        return seen;"##;
    assert_eq!(drive(&read(&file), steps), json!([6, 6, 7]));
}

#[test]
fn a_tab_has_its_captures_title_and_every_colour_is_in_the_legend() {
    let steps = r##"return [document.title, all("#legend .chip").some((it) => it.textContent === "no one limiter")]"##;
    assert_eq!(
        drive(&real("shadows-fixed-blur"), steps),
        json!(["4.60 ms, Shadow - NVIDIA H200 - nvperf", true])
    );
}

#[test]
fn a_finding_leads_to_its_line_in_the_source() {
    let steps = r##"
        await click("#findings button");
        await click(withText("#details a", "Show its lines"));
        const line = one(".listing .first");
        return [isInView(line), line.cells[0].textContent, line.cells[3].textContent.trim()];"##;
    assert_eq!(
        drive(&real("webgpu-blur-lines"), steps),
        json!([true, "75", "acc = acc + (1.0 / f32(params.filterDim)) * tile[r][i];"])
    );
}
