//! The words that a device's probes add to: whose they are, turning them on, and reading them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::features::Abilities;
use crate::capture::ShaderLines;
use crate::engine::{Prober, Probing};
use crate::gpu::{Gpu, HostBuffer};
use crate::intercept::pipelines::Module;
use crate::spirv::probes::{self, CONTROL, COUNTS, Plan, TIMES, Target};
use crate::sync::lock;

/// 16 MiB, for some thousands of pipelines.
const WORDS: usize = 1 << 21;
/// One in so many is sampled until a shader's cost is known, and in a run that cannot be repeated.
const FIRST_STRIDE: u32 = 64;
const FIRST_CONTROL: u64 = FIRST_STRIDE as u64 | COUNTS | TIMES;
const LARGEST_STRIDE: u64 = 1 << 12;
/// How many probes a shader may run: for each nanosecond of its own, and at least.
const PROBES_A_NS: f64 = 0.05;
const LEAST_PROBES: f64 = 100_000.0;
/// Of one pipeline: how many are listed even if they did not run, and how many at most.
const USUAL_SHADERS: usize = 2;
const MOST_SHADERS: usize = 32;

/// A shader with probes. Its plan is made again when it is read, since most never are.
#[derive(Clone)]
pub(super) struct Probed {
    /// Its place among its pipeline's stages.
    pub index: usize,
    stage: &'static str,
    module: Arc<Module>,
    target: Target,
    words: std::ops::Range<usize>,
    stride: u32,
}

#[derive(Default)]
struct State {
    buffer: Option<(HostBuffer, u64)>,
    taken: usize,
    /// By a pipeline's hash: its shaders, or why it has no twin.
    pipelines: HashMap<Arc<str>, Result<Vec<Probed>, String>>,
}

pub(in crate::intercept) struct Counters {
    pub(super) gpu: Arc<Gpu>,
    pub(super) abilities: Result<Abilities, &'static str>,
    state: Mutex<State>,
}

impl Probed {
    pub fn probe(&self, may_test_early: bool) -> Result<(Vec<u32>, Plan), String> {
        probe(&self.module, &Target { may_test_early, ..self.target.clone() })
    }
}

fn probe(module: &Module, target: &Target) -> Result<(Vec<u32>, Plan), String> {
    let words = module
        .words
        .as_deref()
        .ok_or("its module is known only by an identifier, or was not kept")?;
    probes::probe(words, target)
}

impl Counters {
    pub(super) fn new(gpu: Arc<Gpu>, abilities: Result<Abilities, &'static str>) -> Self {
        Self { gpu, abilities, state: Mutex::default() }
    }

    /// Gives a shader its words, which count from now on. `target` has no address yet.
    pub(super) fn add(
        &self,
        (index, stage): (usize, &'static str),
        module: &Arc<Module>,
        target: Target,
    ) -> Result<Probed, String> {
        let len = probe(module, &target)?.1.words();
        let State { buffer, taken, .. } = &mut *lock(&self.state);
        let (buffer, address) = match buffer {
            Some(made) => made,
            None => buffer.insert(
                HostBuffer::with_address(&self.gpu, WORDS, <_>::default())
                    .map_err(|it| it.to_string())?,
            ),
        };
        let words = Some(*taken..*taken + len).filter(|it| it.end <= WORDS);
        let words = words.ok_or("the program has made too many pipelines before it")?;
        *taken = words.end;
        buffer.write(words.start + CONTROL, &[FIRST_CONTROL]);
        let target = Target { address: *address + 8 * words.start as u64, ..target };
        Ok(Probed { index, stage, module: module.clone(), target, words, stride: FIRST_STRIDE })
    }

    /// Pipelines that differ only in their fixed state share their words.
    pub(super) fn known(&self, hash: &str) -> Option<Result<Vec<Probed>, String>> {
        lock(&self.state).pipelines.get(hash).cloned()
    }

    /// Gives what stands: another thread may have been first. A refusal always does.
    pub(super) fn note(
        &self,
        hash: &Arc<str>,
        shaders: Result<Vec<Probed>, String>,
    ) -> Result<Vec<Probed>, String> {
        let pipelines = &mut lock(&self.state).pipelines;
        shaders.is_err().then(|| pipelines.remove(hash));
        pipelines.entry(hash.clone()).or_insert(shaders).clone()
    }

    pub(super) fn release(&self) {
        drop(std::mem::take(&mut *lock(&self.state)));
    }

    fn each(&self, mut visit: impl FnMut(&str, &mut Probed, &HostBuffer)) {
        let State { buffer, pipelines, .. } = &mut *lock(&self.state);
        for (hash, shaders) in pipelines {
            let all = shaders.iter_mut().flatten().zip(buffer.iter().cycle());
            all.for_each(|(it, (buffer, _))| visit(hash, it, buffer));
        }
    }

    /// Each of a pipeline's shaders, with its plan and its words.
    fn words(&self, hash: &str) -> Result<Vec<(Probed, Plan, Vec<u64>)>, String> {
        self.abilities?;
        let shaders = self.known(hash).ok_or("shader objects that draw get no probes")??;
        let read = |it: Probed| {
            let words = lock(&self.state)
                .buffer
                .as_ref()
                .and_then(|(buffer, _)| buffer.read_part(it.words.clone()));
            let (plan, words) = (it.probe(false)?.1, words.ok_or("its device has ended")?);
            Ok((it, plan, words))
        };
        shaders.into_iter().map(read).collect()
    }
}

impl Prober for Counters {
    fn can_probe(&self, hash: &str) -> bool {
        self.known(hash).is_some_and(|it| it.is_ok())
    }

    fn reset(&self) {
        self.each(|_, it, buffer| {
            buffer.write(it.words.start, &vec![0; it.words.len()]);
            buffer.write(it.words.start + CONTROL, &[FIRST_CONTROL]);
        });
    }

    fn arm(&self, hashes: &[&str], probing: Probing) {
        self.each(|hash, it, buffer| {
            let mode = match probing {
                _ if !hashes.contains(&hash) => 0,
                Probing::Counts => {
                    (buffer.write(it.words.start, &vec![0; it.words.len()]), COUNTS).1
                }
                Probing::Times => TIMES,
            };
            buffer.write(it.words.start + CONTROL, &[u64::from(it.stride) | mode]);
        });
    }

    fn fit_sampling(&self, hash: &str, time_ns: f64) -> bool {
        let (most, mut has_changed) = ((PROBES_A_NS * time_ns).max(LEAST_PROBES) as u64, false);
        for (shader, plan, words) in self.words(hash).unwrap_or_default() {
            let stride =
                plan.cost(&words).div_ceil(most).clamp(1, LARGEST_STRIDE).next_power_of_two()
                    as u32;
            has_changed |= stride != shader.stride;
            self.each(|_, it, _| {
                it.stride = if it.words == shader.words { stride } else { it.stride }
            });
        }
        has_changed
    }

    fn read(&self, hash: &str) -> Vec<ShaderLines> {
        let (pipeline, lanes) = (hash.to_owned(), self.abilities.map_or(0, |it| it.lanes));
        let lines = |(it, plan, words): (Probed, Plan, Vec<u64>)| ShaderLines {
            pipeline: pipeline.clone(),
            stage: it.stage.into(),
            lanes,
            ..plan.lines(&words)
        };
        match self.words(hash) {
            Ok(shaders) => {
                // A ray-tracing pipeline may have thousands, of which few run.
                let mut all = Vec::from_iter(shaders.into_iter().map(lines));
                if all.len() > USUAL_SHADERS {
                    let runs = |it: &ShaderLines| {
                        it.lines.iter().map(|it| it.runs).fold(0, u64::saturating_add)
                    };
                    all.sort_by_cached_key(|it| std::cmp::Reverse(runs(it)));
                    all.truncate(all.partition_point(|it| runs(it) > 0).clamp(1, MOST_SHADERS));
                }
                all
            }
            Err(refusal) => {
                vec![ShaderLines { pipeline, refusal: Some(refusal), ..ShaderLines::default() }]
            }
        }
    }
}
