//! Captures as puffin reads them.

use nvperf::Capture;
use nvperf::report::Puffin;
use puffin::{FrameView, GlobalProfiler, Reader, Stream};

use crate::read;
use crate::synthetic::document;

/// Each scope as `thread/path`, with its length and data.
fn scopes(captures: &[&Capture]) -> Vec<(String, i64, String)> {
    fn add(
        all: &mut Vec<(String, i64, String)>,
        view: &FrameView,
        stream: &Stream,
        (path, offset): (&str, u64),
    ) {
        for scope in Reader::with_offset(stream, offset).unwrap().map(Result::unwrap) {
            let name = view.scope_collection().fetch_by_id(&scope.id).unwrap().name();
            let path = format!("{path}/{name}");
            all.push((path.clone(), scope.record.duration_ns, scope.record.data.into()));
            add(all, view, stream, (&path, scope.child_begin_position));
        }
    }
    let (mut profiler, mut scopes) = (GlobalProfiler::default(), Puffin::default());
    let (sender, frames) = std::sync::mpsc::channel();
    profiler.add_sink(Box::new(move |frame| sender.send(frame).unwrap()));
    for capture in captures {
        scopes.report(&mut profiler, capture);
        profiler.new_frame();
    }
    let (mut view, mut all) = (FrameView::default(), Vec::new());
    frames.try_iter().for_each(|frame| view.add_frame(frame));
    for (thread, info) in &view.latest_frame().unwrap().unpacked().ok().unwrap().thread_streams {
        add(&mut all, &view, &info.stream, (&thread.name, 0));
    }
    all
}

#[test]
fn ranges_nest_and_those_that_overlap_get_a_thread_of_their_own() {
    let capture = Capture::from_json(include_str!("../data/cases/absent.json")).unwrap();
    let found = scopes(&[&capture, &capture]);
    let expected = [
        ("GPU overlapping ranges/far shadows", 2_000_000),
        ("GPU ranges/frame", 5_000_000),
        ("GPU ranges/frame/near shadows", 2_000_000),
        ("GPU ranges/frame/opaque", 3_000_000),
    ];
    assert_eq!(Vec::from_iter(found.iter().map(|(path, ns, _)| (path.as_str(), *ns))), expected);
}

#[test]
fn a_scope_has_its_verdict_and_names_are_bounded() {
    let capture = read(&document(2, 6));
    let verdicts = Vec::from_iter(capture.ranges().map(|range| range.diagnosis().brief()));
    assert_eq!(Vec::from_iter(scopes(&[&capture]).into_iter().map(|it| it.2)), verdicts);

    let found = scopes(&[&read(&document(16_390, 0))]);
    assert_eq!(found.iter().filter(|(path, ..)| path.ends_with("/other")).count(), 6);
}
