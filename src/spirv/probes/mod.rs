//! Adding probes to a shader, which count what each of its lines does and time its loops.
//!
//! They add to 64-bit words at a buffer address that is a constant in the module, so no layout
//! changes. A word's index is a constant too, so none can write outside. They are calls of the
//! functions in `runtime.comp`, which add no barrier, and do nothing until the host turns them on.

mod addresses;
mod code;
mod flow;
mod fork;
mod instrument;
mod plan;
mod runtime;
mod sources;
#[cfg(test)]
mod tests;
mod work;

use rspirv::dr::{Function, Operand};
use rspirv::spirv::{BuiltIn, ExecutionMode, ExecutionModel, Op};

use self::addresses::{Layouts, Memory};
use self::code::{Code, bare, id, op, string};
use self::instrument::Instrumenter;
pub(crate) use self::plan::{CONTROL, COUNTS, Plan, TIMES};
use self::runtime::Runtime;
use self::sources::Sources;

const LONGEST_MODULE_BYTES: usize = 16 << 20;
/// A driver inlines each probe, and would take minutes for more.
const MOST_WORDS: usize = 1 << 14;
/// Their probes are the slowest to compile: 209 took NVIDIA's driver 19 s. A shader with more gets
/// none, and no subgroup operations.
const MOST_ACCESSES: usize = 128;

/// The shader to probe, and what its pipeline and its GPU allow.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// Compute, vertex, fragment or one of ray tracing.
    pub model: ExecutionModel,
    pub entry_point: String,
    /// That of its words.
    pub address: u64,
    pub has_subgroups: bool,
    pub has_clock: bool,
    /// Its pipeline takes no coverage from its alpha.
    pub may_test_early: bool,
}

/// The module with only that entry point and with probes, or why there can be none.
pub(crate) fn probe(words: &[u32], target: &Target) -> Result<(Vec<u32>, Plan), String> {
    if size_of_val(words) > LONGEST_MODULE_BYTES {
        return Err(format!("its module is over {} MiB", LONGEST_MODULE_BYTES >> 20));
    }
    let model = target.model;
    use ExecutionModel::{Fragment, GLCompute, Vertex};
    let is_for_rays = !matches!(model, Vertex | Fragment | GLCompute);
    // Given subgroup operations, NVIDIA's driver 580 has the lanes of an any-hit shader wait for
    // ever for one that has ignored its intersection. A trace may regroup lanes anyway.
    let target = &Target { has_subgroups: target.has_subgroups && !is_for_rays, ..target.clone() };
    let mut code = Code::read(words)?;
    let module = &mut code.module;
    module.entry_points.retain(|it| {
        it.operands.first() == Some(&model.into()) && string(it, 2) == Some(&target.entry_point)
    });
    module.entry_points.truncate(1);
    let entry = id(module.entry_points.first().ok_or("its module lacks the entry point")?, 1);
    module.execution_modes.retain(|it| id(it, 0) == entry && entry != 0);
    // A twin cannot be bound while that is active.
    if module.execution_modes.iter().any(|it| it.operands.contains(&ExecutionMode::Xfb.into())) {
        return Err("it writes transform feedback".into());
    }
    let functions = code.call_tree(entry);
    let all = functions.iter().flat_map(|&at| code.module.functions[at].all_inst_iter());
    // That may not lie in a branch, as the whole shader will.
    if all.map(op).any(|it| it == Op::BeginInvocationInterlockEXT) {
        return Err("it has a fragment interlock".into());
    }
    if model == Fragment && target.may_test_early && is_tested_early(&code, &functions) {
        let mode = [Operand::IdRef(entry), ExecutionMode::EarlyFragmentTests.into()];
        code.module.execution_modes.push(bare(Op::ExecutionMode, mode));
    }
    let mut plan = Plan::new(Sources::new(&code), target.has_subgroups);
    let runtime = Runtime::link(&mut code, target)?;
    let mut instrumenter = Instrumenter::new(&mut code, &runtime, &mut plan, &functions);
    functions.iter().for_each(|&at| instrumenter.instrument(at));
    if plan.accesses.len() > MOST_ACCESSES {
        return probe(words, &Target { has_subgroups: false, ..target.clone() });
    } else if plan.words() > MOST_WORDS {
        return Err(format!("it would need more than {} probes", MOST_WORDS / 2));
    }
    let blocks = code.module.functions.iter_mut().flat_map(|it| &mut it.blocks);
    blocks.for_each(|block| block.instructions.retain(|it| !plan.sources.is_debug(it)));
    let timed =
        if is_for_rays { entry } else { fork::fork(&mut code, &runtime, &functions, entry) };
    runtime.wrap(&mut code, target, timed).ok_or("its entry point is damaged")?;
    Ok((code.write(), plan))
}

/// Whether a driver would test depth before this shader by itself. It does not once a probe writes
/// to memory, and hidden fragments would then be counted.
fn is_tested_early(code: &Code, functions: &[usize]) -> bool {
    use ExecutionMode::{
        DepthReplacing, EarlyAndLateFragmentTestsAMD, EarlyFragmentTests, StencilRefReplacingEXT,
    };
    let decides = |it: &Operand| {
        matches!(
            it,
            Operand::ExecutionMode(
                DepthReplacing
                    | StencilRefReplacingEXT
                    | EarlyFragmentTests
                    | EarlyAndLateFragmentTestsAMD
            ) | Operand::BuiltIn(BuiltIn::SampleMask)
        )
    };
    let (module, layouts) = (&code.module, Layouts::new(code));
    let mut all =
        functions.iter().map(|&at| &module.functions[at]).flat_map(Function::all_inst_iter);
    !module
        .execution_modes
        .iter()
        .chain(&module.annotations)
        .flat_map(|it| &it.operands)
        .any(decides)
        && all.all(|it| match op(it) {
            Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation | Op::ImageWrite => {
                false
            }
            Op::Store | Op::CopyMemory => {
                layouts.address(code, id(it, 0)).is_none_or(|it| it.memory != Memory::Buffer)
            }
            _ => !it.class.opname.starts_with("Atomic"),
        })
}
