//! The overlay with real captures, read and clicked as a user does.

mod support;

use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Pos2, Shape, vec2};
use nvperf::capture::Overview;
use nvperf::{Capture, Error, Failure, Preset, Request};
use nvperf_egui::Overlay;
use serde_json::json;
use support::{Screen, capture, stored};

struct User {
    screen: Screen,
    overlay: Overlay,
    latest: Option<Arc<Overview>>,
    /// Each with its left edge.
    texts: Vec<(String, Pos2)>,
    request: Option<Request>,
    folder: tempfile::TempDir,
}

impl User {
    fn new(live: Option<&Capture>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (overlay, latest) =
            (Overlay::new(folder.path().join("new")), live.map(|it| Arc::new(it.into())));
        Self {
            screen: Screen::default(),
            overlay,
            latest,
            texts: Vec::new(),
            request: None,
            folder,
        }
    }

    fn frame(&mut self, events: Vec<Event>) {
        let (output, request) =
            self.screen.frame(Some(&mut self.overlay), self.latest.clone(), events);
        self.request = request.or(self.request.take());
        let text = |it: egui::epaint::ClippedShape| match it.shape {
            Shape::Text(text) => {
                Some((text.galley.text().into(), text.visual_bounding_rect().left_center()))
            }
            _ => None,
        };
        self.texts = output.shapes.into_iter().filter_map(text).collect();
    }

    fn place(&self, start: &str) -> Option<Pos2> {
        let found = self.texts.iter().filter(|(text, _)| text.starts_with(start));
        found.min_by_key(|(text, _)| text.len()).map(|(_, place)| *place)
    }

    #[track_caller]
    fn sees(&mut self, start: &str) -> Pos2 {
        for _ in 0..3000 {
            self.frame(Vec::new());
            match self.place(start) {
                Some(place) => return place,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
        panic!("no {start:?} in {:#?}", self.texts);
    }

    /// `beside` points to the right of where a text begins.
    #[track_caller]
    fn clicks(&mut self, start: &str, beside: f32) {
        self.sees(start);
        let (pos, button) = (self.sees(start) + vec2(beside, 0.0), egui::PointerButton::Primary);
        self.frame(vec![Event::PointerMoved(pos)]);
        for pressed in [true, false] {
            self.frame(vec![Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers: <_>::default(),
            }]);
        }
        self.frame(Vec::new());
    }

    /// Clicks the button, and gives the label of its request.
    fn asks(&mut self) -> String {
        self.clicks("Capture", 3.0);
        let request = self.request.take().unwrap();
        let label = Failure::of(&request, Error::NoRanges).label.unwrap();
        assert_eq!(request, Request::from(Preset::Triage).label(&label));
        label
    }
}

#[test]
fn the_tree_folds_and_a_selected_range_gets_its_advice_and_plot() {
    let live = capture(&stored("shadows-one-thread-blur"));
    let parent = live.ranges().find(|range| range.children().next().is_some()).unwrap();
    let (child, mut user) = (parent.children().next().unwrap(), User::new(Some(&live)));
    user.sees("frame time");
    user.sees("busiest units of frame");
    user.sees("l1_throughput");
    assert_eq!([user.place("sm_active"), user.place("occupancy")], [None; 2]);
    let first = live.by_name().findings()[0].clone();
    user.sees(&format!("{} (", first.names[0]));
    user.sees(&format!("Try: {}", first.diagnosis.advice));

    user.clicks(child.name(), 3.0);
    user.sees(&format!("{}: {}", child.name(), child.diagnosis()));
    Arc::make_mut(user.latest.as_mut().unwrap()).frame.number += 1;
    user.sees(&format!("busiest units of {}", child.path()));
    user.clicks(child.name(), 3.0);

    let rows = |user: &User| user.texts.iter().filter(|(text, _)| text == child.name()).count();
    let before = rows(&user);
    user.clicks(parent.name(), -8.0);
    assert!(rows(&user) < before, "{:#?}", user.texts);
}

#[test]
fn by_name_opens_with_the_costliest_kernel_and_draws_only_what_is_in_view() {
    let live = capture(&stored("llama-token"));
    let mut user = User::new(Some(&live));
    user.sees("p95");
    assert!(live.ranges().len() > 140 && user.texts.len() < 120, "{}", user.texts.len());
    user.clicks("By name", 3.0);
    let title = user.texts.iter().position(|(text, _)| text == "limited by").unwrap();
    let row = Vec::from_iter(user.texts[title + 1..][..4].iter().map(|(text, _)| text.as_str()));
    assert_eq!([row[0], row[2], row[3]], [live.by_name().groups()[0].name(), "49", "55%"]);
}

#[test]
fn the_button_saves_its_own_captures_and_overwrites_none() {
    let (mut user, mut file) = (User::new(None), stored("pygfx"));
    user.sees("No live frame yet");
    let label = user.asks();
    user.sees("Capturing");
    user.overlay.deliver(&Ok(capture(&file)));
    file["label"] = json!(label);
    for number in 1..=2 {
        user.overlay.deliver(&Ok(capture(&file)));
        let report = user.folder.path().join("new").join(format!("report-{number}.html"));
        user.sees(&format!("Saved {}", report.display()));
        assert!(std::fs::read_to_string(report).unwrap().contains("<html"));
    }
    let saved = user.folder.path().join("new");
    assert_eq!(std::fs::read_dir(&saved).unwrap().count(), 4);
    assert_eq!(Capture::load(saved.join("capture-1.json")).unwrap(), capture(&file));
    user.sees("Captured");
    user.sees(capture(&file).ranges().next().unwrap().name());
}

#[test]
fn failures_are_shown() {
    let (mut user, mut file) = (User::new(None), stored("pygfx"));
    user.overlay.deliver(&Err(Error::NoRanges.into()));
    user.sees(&Error::NoRanges.to_string());

    std::fs::write(user.folder.path().join("new"), "a file where the folder should be").unwrap();
    file["label"] = json!(user.asks());
    user.overlay.deliver(&Ok(capture(&file)));
    user.sees("cannot make");
}

#[test]
fn any_name_stays_on_its_line() {
    let mut file = stored("pygfx");
    file["ranges"][0]["name"] = json!(format!("two\nlines{}", "x".repeat(60_000)));
    let mut user = User::new(Some(&capture(&file)));
    user.sees(r"two\nlines");
    assert!(user.texts.iter().all(|(text, _)| text.len() < 1000));
}
