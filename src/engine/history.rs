//! Each range's recent durations, for the live overview.
#![forbid(unsafe_code)]

use std::collections::{HashMap, VecDeque};

use crate::capture::matching::PathKey;
use crate::capture::median::quantile;
use crate::capture::{Capture, Judgement, Overview, RangeData, Recent, Row, Rules};

const WINDOW: usize = 120;

#[derive(Default)]
struct History {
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

#[derive(Default)]
pub(super) struct Rolling {
    histories: HashMap<PathKey, History>,
    frames: u64,
}

impl Rolling {
    pub fn add(&mut self, capture: &Capture, keys: &[PathKey]) -> Overview {
        self.frames += 1;
        let rules = Rules::new(capture);
        let row = |((range, data), &key): ((crate::Range, &RangeData), &PathKey)| {
            let history = self.histories.entry(key).or_default();
            history.last_frame = self.frames;
            data.duration_ns.number().into_iter().for_each(|duration_ns| history.add(duration_ns));
            let Judgement { verdict, close_second, quality } = rules.judge(range);
            Row {
                name: data.name.clone(),
                depth: range.depth(),
                duration_ns: data.duration_ns,
                recent: history.summary(),
                verdict,
                quality,
                close_second,
            }
        };
        let rows = capture.ranges().zip(&capture.ranges).zip(keys).map(row).collect();
        // Names that change in every frame must not pile up.
        self.histories.retain(|_, history| self.frames - history.last_frame < WINDOW as u64);
        Overview { engine: capture.engine, frame: capture.frame, rows }
    }
}

#[test]
fn a_history_keeps_only_the_newest_frames() {
    let mut history = History::default();
    (1..=200).for_each(|duration| history.add(f64::from(duration)));
    let recent = history.summary().unwrap();
    assert_eq!((recent.frames, recent.mean_ns, recent.median_ns), (120, 140.5, 140.5));
    assert!((193.0..195.0).contains(&recent.p95_ns));
}
