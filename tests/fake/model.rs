//! Random sequences of calls, against a model of what `poll` must give.

use std::cell::RefCell;
use std::collections::VecDeque;

use nvperf::{Capture, Engine, Failure, Preset, Request};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::{GROUPS, until};
use crate::stage::{Stage, expect_right};

#[derive(Clone, Debug)]
enum Call {
    Request(Engine, u32),
    RequestUnknownMetric,
    Frames(u32),
    EmptyFrame,
    DroppedFrame,
    Poll,
    FinishOne,
    BlockingCapture(Engine),
    Cancel,
    Release,
    StartLive,
    StopLive,
    Restart,
}

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let engine = || prop::sample::select(Engine::ALL);
    let call = prop_oneof![
        6 => (engine(), 1..3_u32).prop_map(|(engine, repeats)| Call::Request(engine, repeats)),
        1 => Just(Call::RequestUnknownMetric),
        10 => (1..12_u32).prop_map(Call::Frames),
        3 => Just(Call::EmptyFrame),
        3 => Just(Call::DroppedFrame),
        3 => Just(Call::Poll),
        2 => Just(Call::FinishOne),
        1 => engine().prop_map(Call::BlockingCapture),
        2 => Just(Call::Cancel),
        1 => Just(Call::Release),
        2 => Just(Call::StartLive),
        1 => Just(Call::StopLive),
        1 => Just(Call::Restart),
    ];
    prop::collection::vec(call, 10..30)
}

/// The results still owed, in order: an engine and its repeats, or `None` for a failure.
#[derive(Default)]
struct Model {
    owed: VecDeque<Option<(Engine, u32)>>,
    live: bool,
}

impl Model {
    fn receive(&mut self, result: Result<Capture, Failure>) {
        let owed = self.owed.pop_front().expect("a result that nobody asked for");
        assert_eq!(result.as_ref().ok().map(|it| (it.engine, it.repeats)), owed, "{result:?}");
        result.iter().for_each(expect_right);
    }

    /// What had finished before a cancellation is still there; the rest never comes.
    fn cancelled(&mut self, stage: &mut Stage) {
        std::iter::from_fn(|| stage.rig.profiler.poll()).for_each(|result| self.receive(result));
        self.owed.clear();
        assert!(!stage.rig.profiler.is_capturing());
    }

    fn apply(&mut self, stage: &mut Stage, call: &Call) {
        let request = |engine| Request::metrics([GROUPS]).engine(engine);
        let profiler = &mut stage.rig.profiler;
        match *call {
            Call::Request(engine, repeats) => {
                profiler.request_capture(request(engine).repeat(repeats));
                self.owed.push_back(Some((engine, repeats)));
            }
            Call::RequestUnknownMetric => {
                profiler.request_capture(Request::metrics(["no__such_metric.sum"]));
                self.owed.push_back(None);
            }
            // The pause gives the worker a chance to move on.
            Call::Frames(count) => {
                let mut left = (0..count).rev();
                until(|| (stage.frame(), left.next().filter(|left| *left == 0)).1);
            }
            Call::EmptyFrame => stage.rig.frame(|_, _| ()),
            Call::DroppedFrame => drop(unsafe { profiler.begin_frame() }),
            Call::Poll => profiler.poll().into_iter().for_each(|result| self.receive(result)),
            Call::FinishOne if self.owed.is_empty() => assert!(profiler.poll().is_none()),
            Call::FinishOne => self.receive(stage.next_result()),
            Call::BlockingCapture(engine) => {
                stage.rig.request = request(engine);
                assert_eq!(stage.expect_a_right_capture().engine, engine);
            }
            Call::Cancel => {
                profiler.cancel();
                self.cancelled(stage);
            }
            Call::Release => {
                unsafe { profiler.release() }.unwrap();
                self.cancelled(stage);
                self.live = false;
                assert_eq!(stage.state().live_objects().iter().find(|it| **it != "thread"), None);
            }
            Call::StartLive => (profiler.start_live(Preset::Live), self.live = true).0,
            Call::StopLive => (profiler.stop_live(), self.live = false).0,
            Call::Restart => (stage.restart(), *self = Self::default()).0,
        }
    }

    fn settle(&mut self, stage: &mut Stage) {
        while !self.owed.is_empty() {
            self.receive(stage.next_result());
        }
        while stage.rig.profiler.poll_live().is_some() {}
        if self.live {
            assert_eq!(stage.next_live_frame().engine, Engine::Sampled);
        } else {
            stage.rig.frame(|_, frame| assert!(!frame.is_measured() && !frame.hold_still()));
        }
        assert!(stage.rig.profiler.poll().is_none());
    }
}

#[test]
fn random_calls_give_the_results_of_the_model() {
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        // A failure leaves the stage in no state to try again.
        max_shrink_iters: 0,
        ..Config::default()
    };
    let stage = RefCell::new(Stage::new(Engine::Sampled));
    let outcome = TestRunner::new(config).run(&calls(), |calls| {
        let (stage, mut model) = (&mut *stage.borrow_mut(), Model::default());
        calls.iter().for_each(|call| model.apply(stage, call));
        model.settle(stage);
        stage.restart();
        Ok(())
    });
    outcome.unwrap();
}
