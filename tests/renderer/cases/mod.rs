//! The cases, each for any engine.

pub mod command_buffers;
pub mod draws;
pub mod exit;
pub mod frames;
pub mod handles;
pub mod names;
pub mod one_execution;
pub mod other_work;
pub mod own_share;
pub mod queues;
pub mod render_passes;
pub mod single_frame;

/// Makes a test of each case, on the rig that `$rig` makes from device options.
macro_rules! renderer_cases {
    ($rig:expr $(, $attribute:meta)?) => {
        renderer_cases!(@each $rig, [$($attribute)?],
            command_buffers::eight_threads
            command_buffers::push_and_pop_in_different_command_buffers
            command_buffers::queue_ranges_around_submits
            command_buffers::secondary_command_buffers
            command_buffers::recorded_once_and_submitted_often
            command_buffers::a_reusable_secondary_that_runs_twice
            command_buffers::recorded_but_never_submitted
            command_buffers::a_busy_second_queue
            command_buffers::another_queue_that_never_gets_its_command_buffer
            command_buffers::overlapping_ranges
            exit::exit_during_the_first_capture
            frames::three_frames_in_flight
            frames::the_next_frame_begins_before_this_one_ends
            frames::frames_with_no_ranges
            frames::skipped_frames
            frames::work_that_changes_every_third_frame
            frames::a_range_absent_from_one_pass
            frames::polling_any_number_of_times
            frames::unbalanced_ranges
            frames::cancelling
            handles::callbacks_that_cannot_borrow
            handles::a_handle_inside_a_render_pass
            handles::a_handle_is_inert_once_its_frame_has_ended
            handles::a_result_names_its_request
            names::derived_columns
            names::repeated_names
            names::odd_names
            names::ten_thousand_ranges
            names::depth_64
            names::more_ranges_than_capacity
            render_passes::ranges_inside_a_render_pass
            render_passes::a_forgotten_in_render_pass
            render_passes::secondaries_inside_a_render_pass
            render_passes::multiview
            render_passes::dynamic_rendering
            render_passes::pipeline_statistics
        );
    };
    (@each $rig:expr, $attributes:tt, $($module:ident::$case:ident)*) => {
        $(renderer_cases!(@one $rig, $attributes, $module::$case);)*
    };
    (@one $rig:expr, [$($attribute:meta)?], $module:ident::$case:ident) => {
        #[test]
        $(#[$attribute])?
        fn $case() {
            crate::cases::$module::$case(&$rig);
        }
    };
}

/// Likewise for what only the sampled engine does.
macro_rules! sampled_cases {
    ($rig:expr $(, $attribute:meta)?) => {
        renderer_cases!(@each $rig, [$($attribute)?],
            draws::unlike_draws_in_a_render_pass
            draws::unlike_draws_in_dynamic_rendering
            draws::unlike_draws_with_multiview
            draws::unlike_draws_in_a_secondary
            draws::unlike_draws_in_a_reusable_with_gaps
            one_execution::a_row_has_the_time_of_the_work_that_it_counts
            one_execution::passes_join_only_where_they_did_the_same_work
            one_execution::a_frame_number_in_each_name
            other_work::the_frames_own_copy_disturbs_nothing
            other_work::a_disturbed_time_does_not_lead
            other_work::a_quiet_gpu_is_exact_with_one_frame_for_each_pass
            other_work::nothing_is_wrong_and_exact_beside_another_queue
            other_work::nothing_is_wrong_and_exact_beside_another_process
            other_work::leaves_end_up_exact_beside_a_compositor
            other_work::a_frame_with_a_pause_is_taken_again
            own_share::traffic_is_exact_only_far_above_the_profilers_own
            own_share::a_parent_of_short_kernels_is_not_exact_in_time
            own_share::every_preset_has_all_its_values
            own_share::values_that_span_passes_need_the_same_work
            queues::a_compute_queue_alone_is_exact
            queues::only_overlapped_ranges_are_flagged
            queues::draws_on_a_second_graphics_queue
            queues::live_frames_have_every_queue
            single_frame::work_that_runs_once
            single_frame::a_moving_scene_is_never_held_still
            single_frame::two_passes_are_refused_and_the_work_still_runs
            single_frame::frames_are_held_still_only_once_they_must_match
        );
    };
}

/// Opens a device and a profiler. The default options enable no optional feature.
pub type Open<'a> = &'a dyn Fn(nvperf_scene::DeviceOptions) -> crate::common::Rig;
