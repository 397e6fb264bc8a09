//! Each range's recent durations and counters, for the live overview.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::matching::{PathKey, path_keys};
use super::median::quantile;
use super::{Capture, Judgement, Overview, Range, Recent, Row, Rules, Value};

const WINDOW: usize = 120;
/// The newest frame's weight in a smoothed value is one over this.
const SMOOTHED_FRAMES: u32 = 16;

/// The mean of the first frames, and then an exponential one.
#[derive(Clone, Copy, Default)]
struct Smoothed {
    mean: f64,
    frames: u32,
}

impl Smoothed {
    /// A missing value stays missing, and leaves the mean as it is.
    fn add(&mut self, value: Value) -> Value {
        let Some(number) = value.number() else { return value };
        self.frames = SMOOTHED_FRAMES.min(self.frames + 1);
        self.mean += (number - self.mean) / f64::from(self.frames);
        Value::new(self.mean, value.quality())
    }
}

#[derive(Default)]
struct History {
    path: Arc<str>,
    smoothed_ns: Smoothed,
    values: Vec<Smoothed>,
    in_order: VecDeque<f64>,
    sorted: Vec<f64>,
    last_frame: u64,
}

impl History {
    fn add(&mut self, duration_ns: f64) {
        if self.in_order.len() == WINDOW
            && let Some(oldest) = self.in_order.pop_front()
        {
            self.sorted.remove(self.sorted.partition_point(|&other| other < oldest));
        }
        self.in_order.push_back(duration_ns);
        self.sorted.insert(self.sorted.partition_point(|&other| other < duration_ns), duration_ns);
    }

    fn summary(&self) -> Option<Recent> {
        Some(Recent {
            frames: self.sorted.len(),
            mean_ns: self.sorted.iter().sum::<f64>() / self.sorted.len() as f64,
            median_ns: quantile(&self.sorted, 0.5)?,
            p95_ns: quantile(&self.sorted, 0.95)?,
            p99_ns: quantile(&self.sorted, 0.99)?,
        })
    }
}

/// For the frames of one request.
#[derive(Default)]
pub(crate) struct Rolling {
    histories: HashMap<PathKey, History>,
    blank: Option<Arc<Capture>>,
    frames: u64,
}

impl Rolling {
    pub fn add(&mut self, capture: &Capture, keys: &[PathKey]) -> Overview {
        self.frames += 1;
        let rules = Rules::new(capture);
        let row = |(range, &key): (Range, &PathKey)| {
            let new = || History { path: range.bounded_path().into(), ..History::default() };
            let (history, data) = (self.histories.entry(key).or_insert_with(new), range.data());
            history.last_frame = self.frames;
            data.duration_ns.number().into_iter().for_each(|duration_ns| history.add(duration_ns));
            history.values.resize(data.values.len(), Smoothed::default());
            let values = history.values.iter_mut().zip(&data.values);
            let Judgement { verdict, close_second, quality } = rules.judge(range);
            Row {
                values: values.map(|(smoothed, &value)| smoothed.add(value)).collect(),
                name: data.name.clone(),
                path: history.path.clone(),
                depth: range.depth(),
                duration_ns: data.duration_ns,
                recent: history.summary(),
                verdict,
                quality,
                close_second,
                smoothed_ns: history.smoothed_ns.add(data.duration_ns),
                alone_ns: data.alone_ns,
                occurrence: data.occurrence,
                parent: data.parent,
                queue: data.queue.clone(),
                start_ns: data.start_ns,
            }
        };
        let rows = capture.ranges().zip(keys).map(row).collect();
        // Names that change in every frame must not pile up.
        self.histories.retain(|_, history| self.frames - history.last_frame < WINDOW as u64);
        let blank = self.blank.get_or_insert_with(|| {
            let (ranges, tracks, theoretical) = Default::default();
            Arc::new(Capture { ranges, tracks, theoretical, ..capture.clone() })
        });
        let (engine, frame, values) = (capture.engine, capture.frame, capture.frame_values());
        Overview { engine, frame, rows, values, blank: blank.clone() }
    }
}

/// Any capture as rows, with no history.
impl From<&Capture> for Overview {
    fn from(capture: &Capture) -> Self {
        Rolling::default().add(capture, &path_keys(&capture.ranges))
    }
}

#[test]
fn counters_are_smoothed_and_a_loss_shows() {
    let mut rolling = Rolling::default();
    let mut add = |count: f64| {
        let frame =
            super::testing::capture(&["count"], &[("a", 9.0, &[1.0]), (" b/c", 5.0, &[count])]);
        let overview = rolling.add(&frame, &path_keys(&frame.ranges));
        assert_eq!(&*overview.rows[1].path, r"a/b\/c");
        let smoothed = overview.smoothed().range(r"a/b\/c").unwrap().value("count");
        assert_eq!(smoothed, Some(overview.rows[1].values[0]));
        smoothed.unwrap()
    };
    assert_eq!([10.0, 20.0, 60.0].map(|count| add(count).number().unwrap()), [10.0, 15.0, 30.0]);
    assert_eq!(add(f64::NAN), Value::missing(super::Reason::Undefined));
    assert_eq!([30.0; 100].map(&mut add)[99].number(), Some(30.0));
    assert_eq!(add(46.0).number(), Some(31.0));
}

#[test]
fn a_history_keeps_only_the_newest_frames() {
    let mut history = History::default();
    (1..=200).for_each(|duration| history.add(f64::from(duration)));
    let recent = history.summary().unwrap();
    assert_eq!((recent.frames, recent.mean_ns, recent.median_ns), (120, 140.5, 140.5));
    assert!((193.0..195.0).contains(&recent.p95_ns));
}
