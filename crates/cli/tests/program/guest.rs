//! Under `run`, a program computes, waits, takes signals and exits as it does alone.

use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use crate::Ran;
use crate::trial::{Stack, Trial, in_time};

/// Far more than any hold, and less than the 10 s for which a stuck one would last.
const STALL: Duration = Duration::from_secs(8);
const OPTIONS: [&str; 6] =
    ["", "--live --ranges passes", "--repeat 3", "--frame wait", "--frame all", "--ranges labels"];

macro_rules! on_each_stack {
    ($($case:ident)+) => {
        mod system {
            $(#[test] fn $case() { super::$case(super::Stack::System) })+
        }
        mod recent {
            $(#[test] fn $case() { super::$case(super::Stack::Recent) })+

            #[test]
            fn generated_commands_are_a_range() {
                let commands = super::commands_of("generated");
                assert_eq!(commands, ["vkCmdDispatch", "vkCmdExecuteGeneratedCommandsEXT"]);
            }

            #[test]
            fn end_rendering2_ends_its_pass() {
                assert_eq!(super::commands_of("end2"), ["render pass 512x512", "vkCmdDispatch"]);
            }
        }
    };
}

on_each_stack! {
    a_submit_may_wait_for_the_hosts_next_signal
    our_threads_take_no_signal
    an_ignored_interrupt_stays_ignored
    the_process_ends_with_its_last_thread
    an_exit_inside_a_submit_exits
    devices_leave_no_descriptor_and_no_thread
    a_loader_that_lacks_the_newer_variable_finds_the_layer
    random_programs_print_what_they_do_alone
}

/// Also checks that the program ended well, and that its frame was captured.
#[track_caller]
fn captured(trial: &Trial, ran: Ran) -> String {
    assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
    assert_eq!(trial.sizes("capture.json"), [7]);
    ran.out
}

#[track_caller]
fn output_of(stack: Stack, script: &str) -> String {
    let trial = Trial::on(stack);
    captured(&trial, trial.run("", script))
}

/// The command of each range, or else its name.
fn commands_of(script: &str) -> Vec<String> {
    let trial = Trial::on(Stack::Recent);
    captured(&trial, trial.run("", script));
    let capture = trial.capture("capture.json");
    assert!(capture.skipped.iter().all(|it| it.name == "preset triage"), "{capture}");
    capture.ranges().map(|it| it.command().map_or(it.name(), |it| it.name()).into()).collect()
}

fn a_submit_may_wait_for_the_hosts_next_signal(stack: Stack) {
    let longest_frame: f64 = output_of(stack, "submit-ahead").trim().parse().unwrap();
    assert!(longest_frame < STALL.as_secs_f64(), "{longest_frame} s");
}

fn our_threads_take_no_signal(stack: Stack) {
    assert_eq!(output_of(stack, "18 take-signal 40 take-signal"), "took the signal\n".repeat(2));
}

fn an_ignored_interrupt_stays_ignored(stack: Stack) {
    let trial = Trial::on(stack);
    let mut command = trial.command("", "interrupt 40");
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_IGN))) };
    captured(&trial, in_time(&mut command));
}

fn the_process_ends_with_its_last_thread(stack: Stack) {
    output_of(stack, "in-a-thread 40 destroy");
}

fn an_exit_inside_a_submit_exits(stack: Stack) {
    for (options, frames) in [("", 16), ("", 17), ("--live", 30), ("--frame all", 1)] {
        let began = Instant::now();
        let ran = Trial::on(stack).run(options, &format!("{frames} exit-in-submit"));
        assert!(ran.status == 5 && began.elapsed() < STALL, "{options} {frames}: {}", ran.err);
    }
}

fn devices_leave_no_descriptor_and_no_thread(stack: Stack) {
    let trial = Trial::on(stack);
    let alone = in_time(&mut trial.alone("devices 8"));
    assert_eq!(captured(&trial, trial.run("", "devices 8")), alone.out);
}

/// Loaders before 1.3.207 do not read it.
fn a_loader_that_lacks_the_newer_variable_finds_the_layer(stack: Stack) {
    let trial = Trial::on(stack);
    let mut command = trial.command("-- env -u VK_ADD_LAYER_PATH", "40");
    captured(&trial, in_time(command.env_remove("VK_LAYER_PATH")));
}

/// The last four have found hangs, or wrong counts beside work with no boundaries.
fn seeds() -> Vec<usize> {
    let count = std::env::var("NVPERF_TEST_SEEDS").map_or(12, |count| count.parse().unwrap());
    (0..count).chain([30, 34, 56, 122]).collect()
}

fn random_programs_print_what_they_do_alone(stack: Stack) {
    let mut captures = 0;
    for seed in seeds() {
        let (trial, script) = (Trial::on(stack), format!("random {seed}"));
        let alone = in_time(&mut trial.alone(&script));
        assert_eq!(alone.status, 0, "{script} alone: {}", alone.err);
        let began = Instant::now();
        let ran = trial.run(OPTIONS[seed % OPTIONS.len()], &script);
        let is_captured = trial.files().contains(&"capture.json".into());
        assert!(began.elapsed() < STALL, "{script} stalled: {}", ran.err);
        assert_eq!(ran.status, if is_captured { 0 } else { 3 }, "{script}: {}", ran.err);
        assert_eq!(ran.out, alone.out, "{script}: {}", ran.err);
        captures += usize::from(is_captured);
    }
    assert!(3 * captures >= seeds().len(), "only {captures} were captured");
}

#[test]
fn random_programs_with_two_queues_and_presents_print_what_they_do_alone() {
    let mut captures = 0;
    for seed in seeds() {
        let [alone, ran] = ["random-on-fake", "random-intercepted"].map(|mode| {
            let ran = in_time(&mut Trial::new().alone(&format!("{mode} {seed}")));
            assert_eq!(ran.status, 0, "{mode} {seed}: {}", ran.err);
            ran
        });
        assert_eq!(ran.out, alone.out, "{seed}: {}", ran.err);
        captures += usize::from(ran.err.contains("an exact count"));
    }
    assert!(4 * captures >= seeds().len(), "only {captures} were captured");
}
