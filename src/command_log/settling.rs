//! Whether a program's frames have stopped changing, and what kinds they come in.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use super::digest::Digest;
use super::pipeline_set::PipelineSet;
use crate::capture::Rhythm;

/// So many frames in a row must bring nothing new.
const CALM_FRAMES: u32 = 3;
/// Kinds are told from so many; that a frame is one of a kind, from these few.
const RECENT_FRAMES: usize = 64;
const FEWEST_FRAMES: usize = 8;

/// The submits of a frame that draw or dispatch.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    /// In any order, since threads may race.
    pub signature: Digest,
    pub pipelines: PipelineSet,
    pub launches: u64,
}

#[derive(Default)]
pub(crate) struct Settling {
    /// When the first frame ended.
    pub(super) first: Option<Duration>,
    pub(super) last: Shape,
    launches_before: u64,
    /// Of all frames: their pipelines; and the launches of the last that was new.
    seen: PipelineSet,
    launches: Option<u64>,
    /// The signatures since the last change, the newest first.
    recent: VecDeque<Digest>,
    /// When a frame last brought something new, and how many have ended since.
    pub(super) reshaped: Duration,
    frames_alike: u32,
    /// The same for the making of pipelines, and how many are being made.
    compiled: Duration,
    frames_since_compiling: u32,
    compiling: u32,
}

impl Settling {
    pub(super) fn compile(&mut self, is_done: bool, now: Duration) {
        self.compiling = self.compiling.saturating_add_signed(if is_done { -1 } else { 1 });
        (self.compiled, self.frames_since_compiling) = (now, 0);
    }

    /// For work that turned out to be no frame.
    pub(super) fn pass(&mut self, shape: &Shape) {
        self.seen.add(&shape.pipelines);
    }

    /// For a cycle, which has shown these frames already.
    pub(super) fn restart(&mut self, past_frames: Vec<Digest>, now: Duration) {
        self.recent = past_frames.into_iter().take(RECENT_FRAMES).collect();
        (self.reshaped, self.launches, self.last) = (now, None, Shape::default());
        (self.frames_alike, self.frames_since_compiling) = (CALM_FRAMES, CALM_FRAMES);
        self.first.get_or_insert(now);
    }

    pub(super) fn add(&mut self, frame: Shape, now: Duration) {
        let has_grown = frame.launches > *self.launches.get_or_insert(frame.launches) * 3 / 2 + 1;
        if self.seen.add(&frame.pipelines) || has_grown || self.first.is_none() {
            (self.reshaped, self.frames_alike, self.launches) = (now, 0, Some(frame.launches));
            self.recent.clear();
        } else {
            self.frames_alike = self.frames_alike.saturating_add(1);
            self.recent.truncate(RECENT_FRAMES - 1);
            self.recent.push_front(frame.signature);
        }
        self.frames_since_compiling = self.frames_since_compiling.saturating_add(1);
        self.launches_before = self.last.launches;
        (self.first, self.last) = (self.first.or(Some(now)), frame);
    }

    /// Whether the last frames used no new pipeline, and did not grow.
    pub fn repeats(&self) -> bool {
        self.frames_alike >= CALM_FRAMES
    }

    /// Whether pipelines were being made during them.
    pub fn is_compiling(&self) -> bool {
        self.compiling > 0 || self.frames_since_compiling < CALM_FRAMES
    }

    /// When either was last not so.
    pub(super) fn changed(&self, now: Duration) -> Duration {
        if self.compiling > 0 { now } else { self.reshaped.max(self.compiled) }
    }

    fn count(&self, signature: &Digest) -> usize {
        self.recent.iter().filter(|&it| it == signature).count()
    }

    /// Whether frames come in kinds, and the last is not of the commonest. Of two that are as
    /// common, the one with more launches is the usual one.
    pub fn is_unusual(&self) -> bool {
        let own = self.count(&self.last.signature);
        let most = self.recent.iter().map(|it| self.count(it)).max().unwrap_or(0);
        let is_alternating = self.recent.len() > 2 && self.recent[0] != self.recent[1];
        match is_alternating && self.recent.iter().zip(self.recent.range(2..)).all(|(a, b)| a == b)
        {
            true => self.last.launches < self.launches_before,
            false => own < most && 2 * most > self.recent.len(),
        }
    }

    /// How the last frame stands among the recent ones.
    pub fn rhythm(&self) -> Rhythm {
        // Those before the first of its kind were still setting up.
        let frames = match self.recent.iter().rposition(|it| *it == self.last.signature) {
            Some(first @ 1..) => self.recent.range(..=first),
            _ if self.recent.len() >= FEWEST_FRAMES => self.recent.range(..),
            _ => return Rhythm::default(),
        };
        match frames.clone().map(|it| it.0).collect::<BTreeSet<_>>().len() as u32 {
            ..=1 => Rhythm::default(),
            kinds => {
                let (frames, alike) = (frames.len() as u32, self.count(&self.last.signature));
                Rhythm { kinds, frames, frames_alike: alike as u32, ..Rhythm::default() }
            }
        }
    }
}
