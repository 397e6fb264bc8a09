//! Finding the frames of a program that does not present, from the way its submits repeat.
//!
//! The submits that draw or dispatch are the beats. Copies and the ends of labels join the frame
//! in which they fall.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use super::digest::Digest;
use super::entry::Outcome;

const LONGEST_PERIOD: usize = 1024;
/// Passes that repeat within a frame look like frames too, so a short cycle must come this far.
/// So many strays in a row end a cycle.
const FEWEST_BEATS: usize = 16;
/// And this far, if the host never waits in it.
const FEWEST_WITHOUT_WAITS: usize = 512;
/// After so many beats with no cycle, one kind among them may be a stray that hides it.
const STRAY_WINDOW: usize = 64;

/// A place between two entries at which a frame could end.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// How many labels are open.
    pub depth: i64,
    pub pause: Duration,
    /// The part of it after the host's last wait for the GPU.
    pub idle: Duration,
}

#[derive(Clone, Copy)]
struct Beat {
    /// Its queue and pipelines. Frames that only differ in their number of calls have one rhythm.
    kind: Digest,
    signature: Digest,
    follows_a_wait: bool,
    /// The best since the beat before it, and how many other entries come before that.
    cut: (Cut, u32),
}

struct Found {
    /// From the start of a frame.
    kinds: Vec<Digest>,
    /// How many of them the frame in progress has had.
    next: usize,
    /// How many other entries follow the last.
    tail: u32,
    strays: usize,
}

#[derive(Default)]
pub(super) struct Cycle {
    /// The newest first.
    history: VecDeque<Beat>,
    found: Option<Found>,
    unexplained: usize,
    /// Since the last beat.
    has_waited: bool,
    cut: Option<(Cut, u32)>,
    others: u32,
    /// Set when a cycle is found: the signatures of the frames that showed it, the newest first.
    pub past_frames: Option<Vec<Digest>>,
}

impl Cycle {
    pub fn wait(&mut self) {
        self.has_waited = true;
    }

    pub fn clear(&mut self) {
        self.history.clear();
        (self.found, self.unexplained) = (None, 0);
    }

    /// Adds a copy or a label, which follows `cut`.
    pub fn other(&mut self, cut: Cut) -> Outcome {
        self.cut = Some(self.best_cut(cut));
        self.others = self.others.saturating_add(1);
        self.end_if_whole()
    }

    /// Adds a submit that draws or dispatches, which follows `cut`.
    pub fn beat(&mut self, cut: Cut, kind: Digest, signature: Digest) -> Outcome {
        let (cut, follows_a_wait) = (self.best_cut(cut), std::mem::take(&mut self.has_waited));
        let others = std::mem::take(&mut self.others);
        self.cut = None;
        self.history.truncate(3 * LONGEST_PERIOD);
        self.history.push_front(Beat { kind, signature, follows_a_wait, cut });
        let Some(found) = &mut self.found else { return self.search() };
        // The frame's last copies have not come, so it should have ended before this.
        let is_late = found.next == found.kinds.len();
        if is_late {
            (found.next, found.tail) = (0, others);
        }
        if found.kinds[found.next] == kind {
            (found.next, found.strays) = (found.next + 1, 0);
        } else if found.kinds.contains(&kind) || found.strays == FEWEST_BEATS {
            self.found = None;
            return self.search();
        } else {
            found.strays += 1;
            // Strays that come like clockwork are part of a longer frame.
            if let Some(longer) = find(self.history.make_contiguous(), 3, FEWEST_BEATS) {
                return self.adopt(longer);
            }
        }
        match self.end_if_whole() {
            Outcome::Nothing if is_late => Outcome::Broken,
            Outcome::Ended if is_late => Outcome::Begins,
            outcome => outcome,
        }
    }

    fn best_cut(&self, cut: Cut) -> (Cut, u32) {
        let Some((earlier, others)) = self.cut else { return (cut, self.others) };
        // A copy that had to wait for the frame's work reads its result.
        let rank = |cut: Cut| rank(Cut { pause: cut.idle, ..cut });
        let (best, others) =
            if rank(earlier) >= rank(cut) { (earlier, others) } else { (cut, self.others) };
        (Cut { pause: earlier.pause.max(cut.pause), ..best }, others)
    }

    fn end_if_whole(&mut self) -> Outcome {
        match &mut self.found {
            Some(found) if found.next == found.kinds.len() && self.others >= found.tail => {
                found.next = 0;
                Outcome::Ended
            }
            _ => Outcome::Nothing,
        }
    }

    fn search(&mut self) -> Outcome {
        self.unexplained += 1;
        let history = &*self.history.make_contiguous();
        let without_strays = || {
            let window = &history[..STRAY_WINDOW];
            window.iter().find_map(|stray| {
                let rest =
                    Vec::from_iter(window.iter().filter(|it| it.kind != stray.kind).copied());
                find(&rest, 4, rest.len().max(STRAY_WINDOW / 2))
            })
        };
        let is_overdue = self.unexplained.is_multiple_of(STRAY_WINDOW);
        match find(history, 2, FEWEST_BEATS).or_else(|| is_overdue.then(without_strays)?) {
            Some(found) => self.adopt(found),
            None => Outcome::Broken,
        }
    }

    fn adopt(&mut self, (found, past_frames): (Found, Vec<Digest>)) -> Outcome {
        (self.found, self.past_frames, self.unexplained) = (Some(found), Some(past_frames), 0);
        if self.end_if_whole() == Outcome::Ended { Outcome::Begins } else { Outcome::Broken }
    }
}

/// A frame ends outside labels, and there at the longest pause.
fn rank(cut: Cut) -> (Reverse<i64>, Duration) {
    (Reverse(cut.depth), cut.pause)
}

/// The shortest of the periods that explain the most of the newest beats. It must have come so
/// many times, and for so many beats. Also gives the signatures of those frames.
fn find(beats: &[Beat], times: usize, fewest: usize) -> Option<(Found, Vec<Digest>)> {
    let runs = repeats(beats).into_iter().enumerate().take(LONGEST_PERIOD + 1).skip(1);
    let mut longest = 0;
    let runs = runs.map(|(period, matches)| (period, period + matches)).filter(|&(period, run)| {
        let is_multiple = run <= longest;
        longest = longest.max(run);
        run >= fewest.max(times * period)
            && (run >= FEWEST_WITHOUT_WAITS || has_waits(beats, period, is_multiple))
    });
    let (period, run) = runs.min_by_key(|&(_, run)| Reverse(run))?;
    // The least of several frames, since any one pause or copy may be an accident.
    let cuts = |age: usize| beats[age..run].iter().step_by(period).take(4).map(|it| it.cut);
    let pause = |age| cuts(age).map(|(cut, _)| cut.pause).min().unwrap_or_default();
    let first =
        (0..period).max_by_key(|&age| rank(Cut { pause: pause(age), ..beats[age].cut.0 }))?;
    let kinds = (0..period).map(|at| beats[(first + period - at) % period].kind).collect();
    let tail = cuts(first).map(|(_, others)| others).min()?;
    let signature = |frame: &[Beat]| frame.iter().fold(Digest(0), |sum, it| sum.plus(it.signature));
    let past_frames =
        beats[(first + 1) % period..run].chunks_exact(period).map(signature).collect();
    Some((Found { kinds, next: first + 1, tail, strays: 0 }, past_frames))
}

/// Whether the host waits in each frame. If a shorter period explains the beats as well, only a
/// pattern in the waits speaks for this one.
fn has_waits(beats: &[Beat], period: usize, is_multiple: bool) -> bool {
    // The first frames in flight have nothing to wait for, and a poll may find nothing done.
    let newest = &beats[..(FEWEST_BEATS / 2).max(2 * period)];
    let frames = newest.chunks_exact(period);
    let waiting = frames.clone().filter(|frame| frame.iter().any(|it| it.follows_a_wait)).count();
    let mut pairs = std::iter::zip(newest, &newest[period..]);
    4 * waiting >= 3 * frames.len()
        && (!is_multiple || pairs.all(|(new, old)| new.follows_a_wait == old.follows_a_wait))
}

/// For each distance, how many of the newest beats are like those so much older: the Z algorithm.
fn repeats(beats: &[Beat]) -> Vec<usize> {
    let (mut lengths, mut known) = (vec![0; beats.len()], 0..0);
    for at in 1..beats.len().min(LONGEST_PERIOD + 1) {
        let sure = if at < known.end { lengths[at - known.start].min(known.end - at) } else { 0 };
        let pairs = std::iter::zip(&beats[sure..], &beats[at + sure..]);
        lengths[at] = sure + pairs.take_while(|(new, old)| new.kind == old.kind).count();
        if at + lengths[at] > known.end {
            known = at..at + lengths[at];
        }
    }
    lengths
}
