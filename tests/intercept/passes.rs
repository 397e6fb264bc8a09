//! Render passes, and the draws in them.

use nvperf::ash::vk;
use nvperf::intercept::Detail;
use nvperf_scene::{Rendering, Triangle};

use crate::common::PIXELS;
use crate::program::{Machine, Program, manual, unmeasured};

const ROW: u64 = Triangle::SIDE as u64;

pub fn draws_in_each_kind_of_pass(machine: Machine) {
    let program = Program::new(machine, manual().detail(Detail::Draws));
    for rendering in [Rendering::RenderPass, Rendering::Dynamic, Rendering::Multiview] {
        let triangle = program.gpu.triangle(rendering).unwrap();
        let capture = program.capture_of(&[PIXELS], || {
            program.run(|it| unsafe {
                program.push(it, "pass");
                triangle.begin(it);
                program.labelled(it, "few", || triangle.draw_rows(it, 8, 2));
                program.labelled(it, "many", || triangle.draw_rows(it, 200, 2));
                triangle.end(it);
                program.pop(it);
            });
        });
        // The fake plays one view.
        let row = ROW * if machine == Machine::Nvidia { triangle.views().into() } else { 1 };
        let expected = [("pass", 208 * row), ("pass/few", 8 * row), ("pass/many", 200 * row)];
        program.expect_of(&capture, PIXELS, &expected);
        let draw = capture.range("pass/few").unwrap().command().unwrap();
        assert!(draw.to_string().starts_with("vkCmdDraw 6 x 1 x 1, gfx "), "{draw}");
    }
}

pub fn draws_in_secondaries(machine: Machine) {
    let program = Program::new(machine, manual().detail(Detail::Draws));
    let (gpu, triangle) = (&program.gpu, program.gpu.triangle(Rendering::Dynamic).unwrap());
    let capture = program.capture_of(&[PIXELS], || unsafe {
        let pool = gpu.command_pool().unwrap();
        let mut rendering = vk::CommandBufferInheritanceRenderingInfo::default()
            .color_attachment_formats(&[vk::Format::R8G8B8A8_UNORM])
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let secondary = program.record_as(
            triangle.secondary(&pool).unwrap(),
            vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE,
            vk::CommandBufferInheritanceInfo::default().push_next(&mut rendering),
            |it| {
                program.labelled(it, "few", || triangle.draw_rows(it, 8, 2));
                program.labelled(it, "many", || triangle.draw_rows(it, 200, 2));
            },
        );
        program.run(|it| {
            program.push(it, "pass");
            triangle.begin_for_secondaries(it);
            gpu.device.cmd_execute_commands(it, &[secondary]);
            triangle.end(it);
            program.pop(it);
        });
    });
    let expected = [("pass", 208 * ROW), ("pass/few", 8 * ROW), ("pass/many", 200 * ROW)];
    program.expect_of(&capture, PIXELS, &expected);
}

pub fn suspended_and_resumed(machine: Machine) {
    let program = Program::new(machine, manual());
    let (work, device) = (program.work("work", 7), &program.gpu.device);
    let part = |commands, flags| unsafe {
        let area = vk::Extent2D { width: 8, height: 4 }.into();
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).flags(flags);
        device.cmd_begin_rendering(commands, &info);
        device.cmd_end_rendering(commands);
    };
    let capture = program.capture(|| {
        let pool = program.gpu.command_pool().unwrap();
        let first =
            program.once(&pool, |it| _ = (work(it), part(it, vk::RenderingFlags::SUSPENDING)));
        let second =
            program.once(&pool, |it| _ = (part(it, vk::RenderingFlags::RESUMING), work(it)));
        program.submit(&[first, second]);
    });
    program.expect(&capture, &[("work", 7), ("render pass 8x4", 0), ("work[1]", 7)]);
    assert_eq!(unmeasured(&capture), "");
}
