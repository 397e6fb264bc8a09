//! Finding the frames of a program that never presents, from the way its submits repeat.

use std::collections::VecDeque;
use std::time::Duration;

const LONGEST_PERIOD: usize = 1024;
/// Passes that repeat within a frame look like frames too, so a short cycle must come this far.
const FEWEST_SUBMITS: usize = 16;
/// And this far, if the host never waits in it.
const FEWEST_WITHOUT_WAITS: usize = 512;

/// A submit, as far as it tells of the rhythm.
#[derive(Clone, Copy)]
pub(super) struct Beat {
    pub signature: u64,
    /// It draws or dispatches.
    pub launches: bool,
    /// Since the one before it: the time, and whether the host waited for the GPU.
    pub pause: Duration,
    pub follows_a_wait: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Position {
    Unknown,
    Inside,
    /// The next submit begins a frame.
    End,
}

#[derive(Default)]
pub(super) struct Cycle {
    /// The newest first.
    history: VecDeque<Beat>,
    /// For each period less one, how many submits in a row were like the one that long before.
    matches: Vec<usize>,
    /// The period, and how many submits its frame has to go.
    found: Option<(usize, usize)>,
}

impl Cycle {
    pub fn add(&mut self, submit: Beat) -> Position {
        if let Some((period, left)) = &mut self.found {
            if self.history[*period - 1].signature == submit.signature {
                *left = left.checked_sub(1).unwrap_or(*period - 1);
            } else {
                self.found = None;
                self.matches.clear();
            }
        }
        if self.found.is_none() {
            self.matches.resize(self.history.len().min(LONGEST_PERIOD), 0);
            for (matches, earlier) in self.matches.iter_mut().zip(&self.history) {
                *matches = if earlier.signature == submit.signature { *matches + 1 } else { 0 };
            }
        }
        self.history.truncate(2 * LONGEST_PERIOD);
        self.history.push_front(submit);
        self.found = self.found.or_else(|| self.search());
        match self.found {
            None => Position::Unknown,
            Some((_, 0)) => Position::End,
            Some(_) => Position::Inside,
        }
    }

    /// The shortest cycle, cut at its longest pause.
    fn search(&self) -> Option<(usize, usize)> {
        let periods = (1..).zip(&self.matches).filter(|&(period, &matches)| matches >= period);
        let (period, _) = periods.into_iter().find(|&(period, matches)| {
            let any = |is: fn(&Beat) -> bool| self.history.range(..period).any(is);
            let waits = any(|it| it.follows_a_wait)
                && self.history.range(period..2 * period).any(|it| it.follows_a_wait);
            any(|it| it.launches)
                && matches + period >= if waits { FEWEST_SUBMITS } else { FEWEST_WITHOUT_WAITS }
        })?;
        // The shorter of two, since any one pause may be an accident.
        let pause = |age: &usize| self.history[*age].pause.min(self.history[age + period].pause);
        let first = (0..period).max_by_key(pause)?;
        Some((period, period - 1 - first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a submit: a capital follows a wait and a long pause, and `c` only copies.
    fn positions(letters: &str) -> String {
        let mut cycle = Cycle::default();
        let position = |letter: char| {
            let is_capital = letter.is_ascii_uppercase();
            let pause = Duration::from_micros(if letter == 'A' { 900 } else { 50 });
            let launches = !letter.eq_ignore_ascii_case(&'c');
            match cycle.add(Beat {
                signature: letter.into(),
                launches,
                pause,
                follows_a_wait: is_capital,
            }) {
                Position::Unknown => '?',
                Position::Inside => '-',
                Position::End => '|',
            }
        };
        letters.chars().map(position).collect()
    }

    #[test]
    fn a_frame_ends_before_the_longest_pause() {
        assert!(positions(&"bcA".repeat(8)).ends_with("?-|--|--|-"));
        assert!(positions(&"A".repeat(18)).ends_with("?|||"));
    }

    #[test]
    fn neither_uploads_nor_the_passes_of_a_frame_are_frames() {
        assert!(!positions(&"C".repeat(100)).contains('|'));
        let [layers, waits] = [format!("A{}", "b".repeat(40)), format!("A{}", "B".repeat(8))];
        for frame in [layers, waits] {
            let expected = format!("{}|", "-".repeat(frame.len() - 1));
            assert!(positions(&frame.repeat(4)).ends_with(&expected.repeat(2)), "{frame}");
        }
    }

    #[test]
    fn a_new_cycle_is_found_once_the_old_one_breaks() {
        let found = positions(&("Ab".repeat(10) + &"Ade".repeat(8)));
        assert!(found[..22].ends_with("-|-?") && found.ends_with("--|--|"), "{found}");
    }
}
