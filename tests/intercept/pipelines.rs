//! Which pipelines a range ran, and what they call it.

use nvperf::Range;
use nvperf::ash::vk::CommandBufferUsageFlags as Usage;
use nvperf::intercept::Detail;
use nvperf_scene::Rendering;

use crate::common::paths;
use crate::program::{Machine, Program, manual};

fn names(range: Option<Range<'_>>) -> Vec<&str> {
    range.unwrap().pipelines().map(|it| it.name.as_str()).collect()
}

pub fn a_range_has_its_pipelines_with_the_most_used_first(machine: Machine) {
    for detail in [Detail::Labels, Detail::Passes] {
        let program = Program::new(machine, manual().detail(detail));
        let (a, b) = (program.work("a", 7), program.work("b", 11));
        let capture = program.capture(|| {
            program.run(|it| {
                program.labelled(it, "both", || _ = (a(it), b(it), b(it)));
                program.labelled(it, "one", || a(it));
            })
        });
        assert_eq!(
            [names(capture.range("both")), names(capture.range("one"))],
            [&["b", "a"][..], &["a"]]
        );
        let shader = &capture.pipelines()[0].shaders[0];
        assert_eq!((&*shader.stage, shader.workgroup_size), ("compute", Some([256, 1, 1])));
        assert_eq!(shader.spirv().unwrap()[0], 0x0723_0203);
    }
}

pub fn a_name_may_come_after_the_recording(machine: Machine) {
    let program = Program::new(machine, manual());
    let (work, pool) = (program.gpu.tiny(7).unwrap(), program.gpu.command_pool().unwrap());
    let record = |it| unsafe { work.record(it) };
    let commands =
        program.record_as(pool.primary().unwrap(), Usage::empty(), <_>::default(), record);
    for name in ["late", "later"] {
        program.name(work.kernel().pipeline(), name);
        assert_eq!(paths(&program.capture(|| program.submit(&[commands]))), [name]);
    }
}

pub fn a_render_pass_is_named_by_what_it_draws_with(machine: Machine) {
    let program = Program::new(machine, manual());
    let [sky, sea] = ["sky", "sea"].map(|name| {
        let triangle = program.gpu.triangle(Rendering::Dynamic).unwrap();
        program.name(triangle.pipeline(), name);
        triangle
    });
    let capture = program.capture(|| {
        program.run(|it| unsafe {
            sky.begin(it);
            [&sky, &sea, &sea].iter().for_each(|triangle| triangle.draw_rows(it, 1, 1));
            sky.end(it);
            program.gpu.barrier(it);
            // The pipeline is still bound.
            sea.begin(it);
            program.gpu.device.cmd_draw(it, 3, 1, 0, 0);
            sea.end(it);
        })
    });
    assert_eq!(paths(&capture), ["render pass 512x512: sea", "render pass 512x512: sea[1]"]);
    assert_eq!([0, 1].map(|at| names(capture.ranges().nth(at))), [&["sea", "sky"][..], &["sea"]]);
}
