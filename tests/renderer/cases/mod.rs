//! The cases, each for any engine.

pub mod command_buffers;
pub mod exit;
pub mod frames;
pub mod names;
pub mod render_passes;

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
            names::repeated_names
            names::odd_names
            names::ten_thousand_ranges
            names::depth_64
            names::more_ranges_than_capacity
            render_passes::ranges_inside_a_render_pass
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

/// Opens a device and a profiler. The default options enable no optional feature.
pub type Open<'a> = &'a dyn Fn(nvperf_scene::DeviceOptions) -> crate::common::Rig;
