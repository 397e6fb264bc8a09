//! Work whose counts are known.

use nvperf::Request;
use nvperf_scene::Rendering;

use crate::common::{PIXELS, Rig, VERTICES};

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn dispatches_and_their_parent_are_counted_exactly() {
    let mut rig = Rig::nvidia(Default::default());
    // No barrier separates them.
    let work = [65_536, 7, 4096, 300].map(|groups| rig.gpu.tiny(groups).unwrap());
    let own = rig.gpu.tiny(11).unwrap();
    for scale in [1, 2, 1] {
        let capture = rig.capture(|recorder, commands| unsafe {
            let _parent = recorder.scope("parent");
            own.record(commands);
            for work in &work {
                let _child = recorder.scope(&work.groups().to_string());
                (0..scale).for_each(|_| work.record(commands));
            }
        });
        work.iter().for_each(|work| {
            rig.expect(&capture, &format!("parent/{}", work.groups()), scale * work.groups())
        });
        rig.expect(&capture, "parent", 11 + scale * 69_939);
        assert!(capture.losses.is_empty(), "{capture}");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_render_pass_and_the_ranges_inside_it_are_exact() {
    let mut rig = Rig::nvidia(Default::default());
    rig.request = Request::metrics([VERTICES, PIXELS]);
    let triangle = rig.gpu.triangle(Rendering::RenderPass).unwrap();
    let capture = rig.capture(|recorder, commands| unsafe {
        for _ in 0..2 {
            let _pass = recorder.scope("pass");
            triangle.begin(commands);
            let draw = recorder.in_render_pass(1).scope("draw");
            triangle.draw(commands);
            drop(draw);
            triangle.end(commands);
        }
    });
    for path in ["pass", "pass/draw", "pass[1]"] {
        let counts: Vec<_> =
            capture.range(path).unwrap().values().map(|(_, value)| value.exact()).collect();
        assert_eq!(counts, [Some(3.0), Some(262_144.0)], "{capture}");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_two_pass_count_matches_the_shaders_arithmetic() {
    const FMA: &str = "sm__thread_inst_executed_pipe_fma_pred_on.sum";
    let mut rig = Rig::nvidia(Default::default());
    rig.request = rig.request.clone().metric(FMA);
    // The passes count one FMA pipe each, and the split between those varies a little from frame to
    // frame: by up to 0.008% of the count at 4,096 workgroups.
    let work = rig.gpu.fma(65_536, 4000).unwrap();
    let capture = rig.capture(|recorder, commands| unsafe {
        let _scope = recorder.scope("fma");
        work.record(commands);
    });
    assert_eq!(capture.passes, 2);
    let counted = capture.range("fma").unwrap().value(FMA).unwrap().exact();
    println!("FMA: {counted:?} of {}", work.fma_count());
    assert!((counted.unwrap() / work.fma_count() as f64 - 1.0).abs() < 1e-4, "{capture}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn throughputs_rank_arithmetic_and_bandwidth() {
    const SM: &str = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
    const DRAM: &str = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
    let mut rig = Rig::nvidia(Default::default());
    rig.request = Request::metrics([SM, DRAM]);
    let work =
        [("fma", rig.gpu.fma(8192, 4000).unwrap()), ("copy", rig.gpu.copy(512 << 20).unwrap())];
    let capture = rig.capture(|recorder, commands| {
        for (name, work) in &work {
            let _scope = recorder.scope(name);
            unsafe { work.record(commands) };
        }
    });
    println!("{capture}");
    let percent =
        |path, metric| capture.range(path).unwrap().value(metric).unwrap().number().unwrap();
    assert!(percent("fma", SM) > 70.0 && percent("copy", SM) < 40.0);
    assert!(percent("copy", DRAM) > 70.0 && percent("fma", DRAM) < 20.0);
}
