//! Workloads whose right answers are known.

use nvperf::{Capture, Engine, Preset, Request, Value};
use nvperf_scene::{Rendering, Triangle, Workload};
use serde::Serialize;

use crate::rig::{Rig, RigError};

/// The median keeps another process's passing work from failing a check.
const REPEATS: u32 = 3;
const DISPATCHES: [u32; 4] = [65_536, 7, 4096, 300];
/// The rows and the triangles of each.
const DRAWS: [(u32, u32); 3] = [(512, 2), (1, 100_000), (37, 5)];
const PARENT_GROUPS: u32 = 11;
const FMA: &str = "sm__thread_inst_executed_pipe_fma_pred_on.sum";
/// The count adds two pipes from two passes, and moves by 0.008% on an H200.
const FMA_TOLERANCE: f64 = 5e-4;

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub expected: String,
    pub measured: Option<Value>,
    pub passed: bool,
}

impl Check {
    fn new(
        name: &str,
        measured: Option<Value>,
        expected: String,
        is_right: impl Fn(f64) -> bool,
    ) -> Self {
        let passed = measured.and_then(|value| value.number()).is_some_and(is_right);
        Self { name: name.into(), expected, measured, passed }
    }

    fn count(name: &str, measured: Option<Value>, count: u64) -> Self {
        Self::new(name, measured, count.to_string(), |number| number == count as f64)
    }

    fn above(name: &str, measured: Option<Value>, other: Option<Value>, factor: f64) -> Self {
        let least =
            other.and_then(|value| value.number()).map_or(f64::INFINITY, |other| other * factor);
        Self::new(name, measured, format!("over {least:.1}"), |number| number > least)
    }
}

/// Takes one capture, and judges it.
pub type Trial = fn(&mut Rig, Engine) -> Result<Vec<Check>, RigError>;

pub fn trials(engine: Engine) -> &'static [(&'static str, Trial)] {
    match engine {
        Engine::Timing => &[("durations", durations), ("pipeline statistics", statistics)],
        _ => &[
            ("workgroups", workgroups),
            ("triangle", triangle),
            ("draws", draws),
            ("arithmetic", arithmetic),
            ("triage", triage),
        ],
    }
}

fn value(capture: &Capture, path: &str, metric: &str) -> Option<Value> {
    capture.range(path)?.value(metric)
}

/// Captures each workload in a range of its own, one after the other.
fn capture_each(
    rig: &mut Rig,
    request: Request,
    works: &[(&str, &Workload)],
) -> Result<Capture, RigError> {
    let gpu = rig.gpu.clone();
    rig.capture(request.repeat(REPEATS), |ranges, commands| {
        for (name, work) in works {
            // SAFETY: the rig's command buffer is recording, and it waits for each frame. The
            // leaf has no children, and ends in its command buffer.
            unsafe {
                let _range = ranges.leaf(name);
                work.record(commands);
                gpu.barrier(commands);
            }
        }
    })
}

fn durations(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    let groups = if rig.gpu.is_software() { 16 } else { 4096 };
    let (light, heavy) = (rig.gpu.fma(groups, 400)?, rig.gpu.fma(64 * groups, 400)?);
    let capture = capture_each(
        rig,
        Request::timing().engine(engine),
        &[("light", &light), ("heavy", &heavy)],
    )?;
    let time = |path| capture.range(path).map(|range| range.duration_ns());
    Ok(vec![
        Check::new("nanoseconds of a dispatch", time("light"), "over 0".into(), |time| time > 0.0),
        Check::above("nanoseconds of 64 times the work", time("heavy"), time("light"), 2.0),
    ])
}

fn statistics(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    if !rig.has_statistics {
        return Err(nvperf_scene::Error::Unsupported("pipeline statistics".into()).into());
    }
    let work = rig.gpu.tiny(300)?;
    let capture = capture_each(
        rig,
        Request::timing().engine(engine).pipeline_statistics(),
        &[("work", &work)],
    )?;
    let threads = value(&capture, "work", "compute_invocations");
    Ok(vec![Check::count("threads of 300 workgroups", threads, work.threads())])
}

fn workgroups(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    let own = rig.gpu.tiny(PARENT_GROUPS)?;
    let works =
        DISPATCHES.into_iter().map(|groups| rig.gpu.tiny(groups)).collect::<Result<Vec<_>, _>>()?;
    let request = Request::metrics(["workgroups"]).engine(engine).repeat(REPEATS);
    // SAFETY: the rig's command buffer is recording, and it waits for each frame.
    let capture = rig.capture(request, |ranges, commands| unsafe {
        let _parent = ranges.scope("parent");
        own.record(commands);
        for work in &works {
            let _child = ranges.scope(&work.groups().to_string());
            work.record(commands);
        }
    })?;
    let count = |name, path: &str, groups: u32| {
        Check::count(name, value(&capture, path, "workgroups"), groups.into())
    };
    let children = DISPATCHES
        .map(|groups| count("workgroups of a dispatch", &format!("parent/{groups}"), groups));
    let total = PARENT_GROUPS + DISPATCHES.iter().sum::<u32>();
    Ok(children.into_iter().chain([count("workgroups of their parent", "parent", total)]).collect())
}

fn triangle(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    let triangle = rig.gpu.triangle(Rendering::RenderPass)?;
    let request =
        Request::metrics(["vertex_threads", "pixel_threads"]).engine(engine).repeat(REPEATS);
    let capture = rig.capture(request, |ranges, commands| {
        let _pass = ranges.scope("pass");
        // SAFETY: the rig's command buffer is recording, and it waits for each frame.
        unsafe { triangle.record(commands) };
    })?;
    Ok(vec![
        Check::count(
            "vertices of a triangle",
            value(&capture, "pass", "vertex_threads"),
            Triangle::VERTICES,
        ),
        Check::count(
            "pixels of a triangle",
            value(&capture, "pass", "pixel_threads"),
            Triangle::PIXELS,
        ),
    ])
}

/// Vulkan does not promise that the wait in a gap drains the pipeline.
fn draws(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    let triangle = rig.gpu.triangle(Rendering::RenderPass)?;
    let request =
        Request::metrics(["vertex_threads", "pixel_threads"]).engine(engine).repeat(REPEATS);
    // SAFETY: the rig's command buffer is recording, and it waits for each frame.
    let capture = rig.capture(request, |ranges, commands| unsafe {
        triangle.begin(commands);
        for (rows, triangles) in DRAWS {
            let _draw = ranges.in_render_pass(1).scope(&rows.to_string());
            triangle.draw_rows(commands, rows, triangles);
        }
        triangle.end(commands);
    })?;
    let checks = DRAWS.into_iter().flat_map(|(rows, triangles)| {
        let count = |name, metric, count: u32| {
            Check::count(name, value(&capture, &rows.to_string(), metric), count.into())
        };
        [
            count("vertices of a draw in a pass", "vertex_threads", 3 * triangles),
            count("pixels of a draw in a pass", "pixel_threads", rows * Triangle::SIDE),
        ]
    });
    Ok(checks.collect())
}

fn arithmetic(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    let work = rig.gpu.fma(4096, 4000)?;
    let capture = capture_each(
        rig,
        Request::metrics([FMA, "workgroups"]).engine(engine),
        &[("work", &work)],
    )?;
    let count = work.fma_count() as f64;
    // Address arithmetic runs on the same pipe on some chips, a few instructions a thread.
    let most = count * (1.0 + FMA_TOLERANCE) + 8.0 * work.threads() as f64;
    let least = count * (1.0 - FMA_TOLERANCE);
    let expected = format!("{least:.0} to {most:.0}");
    let is_right = |number| (least..=most).contains(&number);
    Ok(vec![Check::new("fused multiply-adds", value(&capture, "work", FMA), expected, is_right)])
}

fn triage(rig: &mut Rig, engine: Engine) -> Result<Vec<Check>, RigError> {
    let (copy, fma) = (rig.gpu.copy(128 << 20)?, rig.gpu.fma(4096, 4000)?);
    let capture = capture_each(
        rig,
        Request::from(Preset::Triage).engine(engine),
        &[("copy", &copy), ("fma", &fma)],
    )?;
    let ranks = |name, metric, higher, lower| {
        Check::above(name, value(&capture, higher, metric), value(&capture, lower, metric), 2.0)
    };
    Ok(vec![
        ranks("DRAM % of a copy, against arithmetic", "dram_throughput", "copy", "fma"),
        ranks("SM % of arithmetic, against a copy", "sm_throughput", "fma", "copy"),
    ])
}
