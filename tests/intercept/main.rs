//! Programs that know nothing of ranges, measured through `intercept`.
#![allow(clippy::undocumented_unsafe_blocks)]

mod causes;
mod command_buffers;
#[path = "../common/mod.rs"]
mod common;
mod frames;
mod guest;
#[cfg(feature = "lines")]
mod lines;
mod passes;
mod pipelines;
mod program;
mod simulated;
mod stretches;

macro_rules! cases {
    ($machine:ident $(, $attribute:meta)?) => {
        cases!(@each $machine, [$($attribute)?],
            command_buffers::each_dispatch_is_a_range_with_its_size_and_shader
            command_buffers::labels_nest_and_span_buffers_and_submits
            command_buffers::unbalanced_labels_are_listed
            command_buffers::without_labels_command_buffers_are_the_ranges
            command_buffers::secondaries
            command_buffers::recorded_once_and_reused
            command_buffers::twice_in_one_submit
            command_buffers::recorded_a_frame_ahead_or_never_submitted
            command_buffers::eight_threads
            command_buffers::the_programs_own_queries_are_untouched
            frames::auto_finds_the_cycle_of_submits
            frames::frame_boundaries_outrank_the_cycle
            frames::waits_and_counted_submits_end_frames
            frames::work_that_runs_once
            frames::a_frame_unlike_the_first_is_passed_over
            frames::live_mode
            frames::a_profiler_outlives_its_device
            frames::a_frame_lies_between_its_submit_and_its_wait_on_the_cpus_clock
            passes::draws_in_each_kind_of_pass
            passes::draws_in_secondaries
            passes::suspended_and_resumed
            pipelines::a_range_has_its_pipelines_with_the_most_used_first
            pipelines::a_name_may_come_after_the_recording
            pipelines::a_render_pass_is_named_by_what_it_draws_with
            pipelines::a_render_pass_tells_which_of_its_pipelines_costs_most
            stretches::a_stretch_has_exact_counts_and_a_sequel
            stretches::a_frame_of_reused_commands_follows_their_stretch
        );
    };
    (@each $machine:ident, $attributes:tt, $($module:ident::$case:ident)+) => {
        $(cases!(@one $machine, $attributes, $module::$case);)+
    };
    (@one $machine:ident, [$($attribute:meta)?], $module:ident::$case:ident) => {
        #[test]
        $(#[$attribute])?
        fn $case() {
            crate::$module::$case(crate::program::Machine::$machine);
        }
    };
}

mod lavapipe {
    cases!(Lavapipe);
}

mod fake {
    cases!(Fake);
}

mod nvidia {
    cases!(Nvidia, ignore = "needs an NVIDIA GPU");
}
