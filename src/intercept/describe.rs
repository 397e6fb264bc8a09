//! What a capture says of a pipeline, and what it calls it.

use std::sync::Arc;

use ash::vk::ShaderStageFlags as Flags;

use super::pipelines::{Names, Pipeline, Stage};
use super::statistics::Executable;
use crate::capture::pipeline::{Code, HINT};
use crate::capture::{self, Constant, Shader, Statistic};
use crate::command_log::{Described, truncated};
use crate::spirv::Module;
use crate::sync::lock;

/// Those that say most about a pipeline first.
const STAGES: [(Flags, &str); 14] = [
    (Flags::COMPUTE, "compute"),
    (Flags::FRAGMENT, "fragment"),
    (Flags::MESH_EXT, "mesh"),
    (Flags::VERTEX, "vertex"),
    (Flags::TASK_EXT, "task"),
    (Flags::TESSELLATION_CONTROL, "tessellation control"),
    (Flags::TESSELLATION_EVALUATION, "tessellation evaluation"),
    (Flags::GEOMETRY, "geometry"),
    (Flags::RAYGEN_KHR, "ray generation"),
    (Flags::CLOSEST_HIT_KHR, "closest hit"),
    (Flags::ANY_HIT_KHR, "any hit"),
    (Flags::INTERSECTION_KHR, "intersection"),
    (Flags::MISS_KHR, "miss"),
    (Flags::CALLABLE_KHR, "callable"),
];
/// A hint has as many names as fit in so many bytes, and one at least.
const HINT_BYTES: usize = 24;
const LONGEST_NAME_BYTES: usize = 256;

pub(super) fn stage_name(stage: Flags) -> &'static str {
    STAGES.iter().find(|it| it.0 == stage).map_or("other", |it| it.1)
}

impl Pipeline {
    /// Itself, and the libraries in it.
    fn parts(&self) -> Vec<&Pipeline> {
        let (mut parts, mut at) = (vec![self], 0);
        while let Some(part) = parts.get(at) {
            parts.extend(part.libraries.iter().map(|it| &**it));
            at += 1;
        }
        parts
    }

    /// Those of the `nth` of so many shaders that it has for a stage.
    fn statistics(&self, stage: Flags, nth: usize, of: usize) -> Vec<Statistic> {
        let own = Vec::from_iter(self.executables.iter().filter(|it| it.stages.contains(stage)));
        let named = |it: &&Executable| {
            let name = |own: &Statistic| format!("{}: {}", it.name, own.name);
            Vec::from_iter(it.statistics.iter().map(|own| Statistic { name: name(own), ..*own }))
        };
        match of {
            _ if own.len() == of => own[nth].statistics.clone(),
            // Some drivers compile a shader for several widths.
            1 => own.iter().flat_map(named).collect(),
            _ => Vec::new(),
        }
    }
}

impl Described for Pipeline {
    fn describe(&self) -> Arc<capture::Pipeline> {
        let parts = self.parts();
        let mut stages = Vec::from_iter(
            parts.iter().flat_map(|part| part.stages.iter().map(|stage| (stage, &part.name))),
        );
        stages.sort_by_key(|(it, _)| {
            STAGES.iter().position(|(flags, _)| *flags == it.stage).unwrap_or(usize::MAX)
        });
        let of_stages =
            stages.iter().flat_map(|(stage, of_library)| [&stage.module.name, of_library]);
        let names: Names =
            [&self.name].into_iter().chain(of_stages).map(|it| lock(it).clone()).collect();
        let mut description = lock(&self.description);
        if let Some((_, known)) = description.as_ref().filter(|(old, _)| *old == names) {
            return known.clone();
        }
        let shaders = Vec::from_iter(stages.iter().enumerate().map(|(at, (stage, _))| {
            let is_alike = |(other, _): &&(&Stage, _)| other.stage == stage.stage;
            let [nth, of] =
                [at, stages.len()].map(|end| stages[..end].iter().filter(is_alike).count());
            Shader { statistics: self.statistics(stage.stage, nth, of), ..shader(stage) }
        }));
        let given = names.iter().flatten().next().map(|name| name.to_string());
        let name =
            given.or_else(|| own_name(&shaders)).unwrap_or_else(|| hinted(&self.hash, &shaders));
        description
            .insert((
                names,
                capture::Pipeline { hash: self.hash.to_string(), name, shaders }.into(),
            ))
            .1
            .clone()
    }
}

fn shader(stage: &Stage) -> Shader {
    let (words, entry_point) = (stage.module.words.clone(), &stage.entry_point);
    let module = Module::read(words.as_deref().unwrap_or_default());
    let constants = std::iter::zip(&stage.constants, module.describe(&stage.constants));
    let is_fragment = stage.stage == Flags::FRAGMENT;
    Shader {
        hash: format!("{:016x}", stage.module.digest.finish()),
        stage: stage_name(stage.stage).into(),
        entry_point: entry_point.clone(),
        name: lock(&stage.module.name).as_deref().map(Into::into),
        workgroup_size: module.workgroup_size(entry_point, &stage.constants),
        constants: constants
            .map(|((id, _), (name, value))| Constant { id: *id, name, value })
            .collect(),
        resources: module.resources(),
        outputs: if is_fragment { module.outputs(entry_point) } else { Vec::new() },
        source_file: module.source_file.clone(),
        code: Code { source: Some(module.extension()).zip(module.source), words: words.clone() },
        ..Shader::default()
    }
}

/// A source file, and a telling entry point.
fn own_name(shaders: &[Shader]) -> Option<String> {
    let file = |it: &Shader| {
        // Compilers make up names such as `input` for text that comes from no file.
        let file =
            it.source_file.as_deref()?.rsplit(['/', '\\']).next().filter(|it| it.contains('.'));
        file.map(|it| truncated(it, LONGEST_NAME_BYTES).to_owned())
    };
    let first = shaders.iter().find(|it| file(it).is_some()).or(shaders.first())?;
    match (file(first), Some(&first.entry_point).filter(|it| !is_generic(it))) {
        (Some(file), Some(entry_point)) => Some(format!("{file}{HINT}{entry_point}")),
        (file, entry_point) => file.or(entry_point.cloned()),
    }
}

/// The hash, and names to search the sources for.
fn hinted(hash: &str, shaders: &[Shader]) -> String {
    let names = |it: &'_ Shader| {
        let outputs = Vec::from_iter(it.outputs.iter().filter(|it| !is_generic(it)).cloned());
        Some(if outputs.is_empty() { it.resources.clone() } else { outputs })
            .filter(|it| !it.is_empty())
    };
    let Some(names) = shaders.iter().find_map(names) else { return hash.into() };
    let mut hint = truncated(&names[0], LONGEST_NAME_BYTES).to_owned();
    for name in &names[1..] {
        if hint.len() + 2 + name.len() > HINT_BYTES {
            break;
        }
        hint = format!("{hint}, {name}");
    }
    format!("{hash}{HINT}{hint}")
}

/// Whether an entry point or an output is called what every other is, as `fs_main` and `outColor`.
fn is_generic(name: &str) -> bool {
    const WORDS: [&str; 20] = [
        "main",
        "compute",
        "comp",
        "cs",
        "fragment",
        "frag",
        "fs",
        "ps",
        "vertex",
        "vert",
        "vs",
        "output",
        "out",
        "colour",
        "color",
        "sv",
        "target",
        "entrypoint",
        "u",
        "o",
    ];
    let name = name.to_ascii_lowercase();
    let mut rest = name.trim_matches(|it: char| it == '_' || it.is_ascii_digit());
    while let Some(after) = WORDS.iter().find_map(|word| rest.strip_prefix(word)) {
        rest = after.trim_start_matches('_');
    }
    rest.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::intercept::pipelines;

    #[test]
    fn a_linked_pipeline_has_its_libraries_shaders_and_names() {
        let library = |code: &[u8], stage| {
            let module = pipelines::Module::new(code, true, &Arc::default()).into();
            let stage = Stage { module, stage, entry_point: "main".into(), constants: Vec::new() };
            Arc::new(Pipeline::new("gfx", vec![stage], Vec::new()))
        };
        let code = include_bytes!("../../tests/data/spirv/gbuffer.spv");
        let parts = [library(b"no module", Flags::VERTEX), library(code, Flags::FRAGMENT)];
        let linked = Pipeline::new("gfx", Vec::new(), parts.to_vec());
        let described = linked.describe();
        assert_eq!(described.name, format!("{}: albedo, normal", linked.hash));
        assert!(described.shaders.iter().map(|it| &it.stage).eq(["fragment", "vertex"]));
        for (name, of) in [
            ("sea", &parts[1].name),
            ("sea.frag", &parts[1].stages[0].module.name),
            ("own", &linked.name),
        ] {
            *lock(of) = Some(name.into());
            assert_eq!(linked.describe().name, name);
        }
    }

    #[test]
    fn a_shader_is_named_by_its_file_then_its_entry_point_then_what_it_writes_or_binds() {
        let name = |file: &str, entry_point: &str, outputs: &[&str]| {
            let shaders = [Shader {
                source_file: Some(file.into()),
                entry_point: entry_point.into(),
                outputs: outputs.iter().map(|&it| it.into()).collect(),
                resources: ["lights", "shadow_map", "noise_texture"].map(Into::into).into(),
                ..Shader::default()
            }];
            own_name(&shaders).unwrap_or_else(|| hinted("gfx 1", &shaders))
        };
        assert_eq!(name("C:\\game/shaders\\sky.frag", "main", &[]), "sky.frag");
        assert_eq!(name("post.wgsl", "bloom", &[]), "post.wgsl: bloom");
        assert_eq!(name("input", "bloom", &[]), "bloom");
        assert_eq!(name("", "PSMain", &["outColor", "outNormal"]), "gfx 1: outNormal");
        assert_eq!(name("", "fs_main", &["SV_Target0", "uFragColor"]), "gfx 1: lights, shadow_map");
    }
}
