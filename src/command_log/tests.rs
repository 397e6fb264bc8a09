//! Frames and schedules, on made-up logs and on those of real programs.

use std::time::Duration;

use super::entry::{Entry, Submit};
use super::{Digest, FrameEnd, FrameFinder, Outcome, Schedule, Summary, text};
use crate::capture::Rhythm;

type Timed = (Duration, Entry<()>);

/// A small letter is a submit with that pipeline, and a capital one with it and two launches. `.`
/// only copies, `0` is empty, `(` and `)` are a label, `w` waits, `1` and `2` present, `#` is a frame
/// boundary and `*` makes a pipeline. Each takes a millisecond, a space ten, and `_` a second.
fn log(letters: &str) -> Vec<Timed> {
    let (mut now, mut log) = (Duration::ZERO, Vec::new());
    for letter in letters.chars() {
        now += Duration::from_millis(match letter {
            ' ' => 10,
            '_' => 1000,
            _ => 1,
        });
        let mut summary =
            Summary { signature: Digest(letter.into()), has_work: letter != '0', ..<_>::default() };
        if letter.is_alphabetic() {
            summary.launches = 1 + u64::from(letter.is_uppercase());
            summary.pipelines.insert(letter.to_ascii_lowercase().into());
        }
        let entries = match letter {
            ' ' | '_' => vec![],
            'w' => vec![Entry::Wait],
            '(' | ')' => vec![Entry::Label(if letter == '(' { 1 } else { -1 })],
            '1' | '2' => vec![Entry::Present(letter.into())],
            '#' => vec![Entry::FrameBoundary],
            '*' => vec![Entry::Compile { is_done: false }, Entry::Compile { is_done: true }],
            _ => vec![Entry::Submit(Submit { queue: 1, summary })],
        };
        log.extend(entries.into_iter().map(|entry| (now, entry)));
    }
    log
}

/// The last whole frames of a log, without their waits.
fn last_frames(end: FrameEnd, letters: &str, count: usize) -> Vec<String> {
    let (mut finder, mut frames, mut frame) = (FrameFinder::new(end), Vec::new(), String::new());
    for ((now, entry), letter) in
        log(letters).iter().zip(letters.chars().filter(|it| !" _".contains(*it)))
    {
        frame.extend(Some(letter).filter(|&it| it != 'w'));
        match finder.next(entry, *now) {
            Outcome::Nothing => {}
            Outcome::Ended => frames.push(std::mem::take(&mut frame)),
            Outcome::Broken | Outcome::Begins => frame.clear(),
        }
    }
    frames.split_off(frames.len().saturating_sub(count))
}

#[track_caller]
fn assert_frame(letters: &str, frame: &str) {
    assert_eq!(last_frames(FrameEnd::Auto, letters, 3), [frame; 3]);
}

#[derive(Debug)]
struct Taken {
    at: Duration,
    launches: u64,
    rhythm: Rhythm,
}

/// Each frame that `nvperf run` would capture.
fn taken(log: &[Timed]) -> Vec<Taken> {
    let (mut finder, mut schedule) = (FrameFinder::default(), Schedule::new(false, Duration::ZERO));
    let (mut all, mut is_taking) = (Vec::new(), false);
    for &(at, ref entry) in log {
        let (outcome, frames) = (finder.next(entry, at), &finder.settling);
        if is_taking && outcome == Outcome::Ended && !frames.is_unusual() {
            is_taking = false;
            all.push(Taken { at, launches: frames.last.launches, rhythm: frames.rhythm() });
        }
        let may_begin = matches!(outcome, Outcome::Ended | Outcome::Begins) && !is_taking;
        if may_begin && schedule.wants_frame(frames, at) {
            is_taking = true;
            schedule.take_frame(frames, at);
        } else if !is_taking && schedule.is_done(frames, at) {
            break;
        }
    }
    all
}

fn launches(letters: &str) -> Vec<u64> {
    taken(&log(letters)).iter().map(|it| it.launches).collect()
}

#[test]
fn a_cycle_is_cut_at_its_longest_pause_and_keeps_its_copies() {
    assert_frame(&"bcw a".repeat(12), "abc");
    assert_frame(&".ab.w ".repeat(14), ".ab.");
    // The wait for the GPU is longer still, but what follows it is the readback.
    assert_frame(&".a   w.w ".repeat(24), ".a.");
}

#[test]
fn neither_uploads_nor_the_passes_of_a_frame_are_frames() {
    assert_eq!(last_frames(FrameEnd::Auto, &".w".repeat(100), 1), [""; 0]);
    let layers = format!("a{}", "b".repeat(40));
    assert_frame(&format!(" {layers}w").repeat(6), &layers);
    assert_frame(&format!(" aw{}", "bw".repeat(8)).repeat(6), "abbbbbbbb");
}

#[test]
fn frames_in_flight_are_frames_each() {
    for flight in 1..=8 {
        assert_frame(&("a".repeat(flight) + &"wa".repeat(30)), "a");
    }
    for frame in (2..=12).map(|submits| "a".repeat(submits)) {
        assert_frame(&format!(" {frame}w").repeat(16), &frame);
    }
}

#[test]
fn a_new_cycle_is_found_once_the_old_one_breaks() {
    assert_frame(&("abw ".repeat(12) + &"adew ".repeat(10)), "ade");
}

#[test]
fn empty_and_stray_submits_cut_no_frame() {
    let odd = ["a0bcw ", "abcw ", "abcw ", "ab0cw ", "abcw ", "0abc0w ", "abcw "].concat();
    let frames = last_frames(FrameEnd::Auto, &odd.repeat(3), 8);
    assert_eq!(Vec::from_iter(frames.iter().map(|it| it.replace('0', ""))), ["abc"; 8]);
    let once = "abcw ".repeat(10) + "axbcw abcw ";
    assert_eq!(last_frames(FrameEnd::Auto, &once, 3), ["abc", "axbc", "abc"]);
}

#[test]
fn no_frame_ends_inside_a_label() {
    assert_frame(&"(aw bw)".repeat(14), "(ab)");
    assert_frame(&"(a1)".repeat(6), "(a1)");
}

#[test]
fn a_label_that_never_ends_holds_up_no_frame() {
    assert_frame(&"(a1".repeat(8), "(a1");
}

#[test]
fn a_frame_has_every_swapchain_that_is_presented() {
    assert_frame(&"a1b2".repeat(6), "a1b2");
    assert_frame(&("a1b2".repeat(6) + &"a1".repeat(6)), "a1");
    assert_frame(&("a1".repeat(3) + "__" + &"bw".repeat(24)), "b");
    assert_frame(&("a1".to_owned() + &"bw".repeat(24)), "b");
}

#[test]
fn boundaries_outrank_presents_which_outrank_the_cycle() {
    assert_frame(&"a1b1#".repeat(5), "a1b1#");
    assert_frame(&"awawaw1".repeat(20), "aaa1");
}

#[test]
fn an_option_says_where_a_frame_ends() {
    assert_eq!(last_frames(FrameEnd::Wait, "abwwcw", 9), ["ab", "c"]);
    assert_eq!(last_frames(FrameEnd::Submits(2.try_into().unwrap()), "ab1cd", 9), ["ab", "1cd"]);
    assert_eq!(last_frames(FrameEnd::Present, &"aw".repeat(30), 1), [""; 0]);
}

#[test]
fn steady_frames_are_taken_once() {
    assert_eq!(launches(&"ab1 ".repeat(500)), [2]);
}

#[test]
fn only_a_thin_stretch_has_sequels() {
    for (submits, launches, stretches) in [(2, 600, 4), (1, 20_000, 1), (16, 16, 1)] {
        let mut schedule = Schedule::new(true, Duration::ZERO);
        let next = || schedule.wants_stretch().then(|| schedule.end_stretch(submits, launches));
        assert_eq!(std::iter::from_fn(next).count(), stretches);
    }
}

#[test]
fn a_loading_frame_is_replaced() {
    let loading = "a1 ".repeat(10) + &"*a1 ".repeat(100);
    assert_eq!(launches(&(loading + &"abc1 ".repeat(500))), [1, 3]);
}

#[test]
fn a_program_that_always_makes_pipelines_is_waited_for_ten_seconds() {
    let seconds =
        Vec::from_iter(taken(&log(&"*a1 ".repeat(2000))).iter().map(|it| it.at.as_secs()));
    assert_eq!(seconds, [0, 10]);
}

#[test]
fn of_frames_that_take_turns_the_usual_kind_is_taken() {
    for (turn, launches) in [("aw aw Aw ", 1), ("a1 A1 ", 2), (&("a1 ".repeat(19) + "A1 "), 1)] {
        let last = taken(&log(&turn.repeat(40))).pop().unwrap();
        assert_eq!((last.launches, last.rhythm.kinds), (launches, 2), "{turn}");
    }
}

/// Each with the draws and dispatches of its frame, and how often one is taken.
#[test]
fn real_programs_have_their_whole_frames() {
    for (name, launches, times) in [
        ("vkcube", 1, 1),
        ("vkd3d-gears", 6, 1),
        ("bevy", 5, 1),
        ("sapien", 587, 1),
        ("ncnn", 91, 1),
        ("pygfx", 22, 1),
        ("llama", 41, 2),
        ("ffmpeg-blur", 2, 1),
        ("ffmpeg-placebo", 10, 1),
        ("glmark2-zink", 3, 1),
        ("taichi", 131, 1),
        ("ffplay", 3, 1),
        ("h100-ffmpeg-blur", 16, 1),
        ("h100-ffmpeg-placebo", 10, 1),
        ("h100-sapien", 587, 1),
        ("h100-llama", 149, 2),
    ] {
        let path = format!("{}/tests/data/logs/{name}.log", env!("CARGO_MANIFEST_DIR"));
        let log = Vec::from_iter(std::fs::read_to_string(path).unwrap().lines().map(text::parse));
        let taken = taken(&log);
        let last = taken.last().unwrap();
        assert_eq!((last.launches, taken.len(), last.rhythm.kinds), (launches, times, 0), "{name}");
    }
}
