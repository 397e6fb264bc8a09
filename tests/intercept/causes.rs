//! A capture that goes on for the counters that its findings call for.

use nvperf::intercept::Options;
use nvperf::{Capture, Preset, Quality, Reason};

use crate::common::until;
use crate::program::{Machine, Program, manual};

fn captured(options: Options, groups: impl Fn() -> u32) -> Capture {
    let program = Program::new(Machine::Fake, options);
    let work = program.gpu.tiny(1).unwrap();
    program.profiler.request_capture(Preset::Triage);
    let frame = || program.run(|it| unsafe { work.kernel().dispatch(it, [groups(), 1, 1]) });
    until(|| (frame(), program.profiler.end_frame(), program.profiler.poll()).2).unwrap()
}

#[test]
fn further_columns_follow_those_of_the_first_pass() {
    let [plain, further] =
        [false, true].map(|it| captured(manual().find_causes(move |_| it), || 3000));
    let (first, more) = further.columns().split_at(plain.columns().len());
    assert_eq!((first, further.passes, plain.further_passes), (plain.columns(), 1, 0));
    assert!(further.further_passes > 0 && !more.is_empty(), "{further}");
    let range = further.ranges().next().unwrap();
    assert!(more.iter().all(|it| range.value(&it.name).unwrap().exact().is_some()), "{further}");
}

#[test]
fn those_of_other_work_are_estimated() {
    static IS_OVER: std::sync::OnceLock<()> = std::sync::OnceLock::new();
    let options = manual().find_causes(|_| IS_OVER.set(()).is_ok());
    let capture = captured(options, || IS_OVER.get().map_or(3000, |()| 6000));
    let range = capture.ranges().next().unwrap();
    assert_eq!(range.value("workgroups").unwrap().exact(), Some(3000.0));
    assert_eq!(range.values().last().unwrap().1.quality(), Quality::Estimated(Reason::WorkChanged));
}
