//! Linking `runtime.comp` into a module, and having the entry point run through it.

use std::collections::HashMap;

use rspirv::dr::{Block, Function, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl,
    GroupOperation, MemoryModel, Op, Scope, StorageClass, Word,
};

use super::Target;
use super::code::{Code, bare, id, op, renumbered};

const MODULE: &[u8] = include_bytes!("runtime.spv");

pub(super) struct Runtime {
    /// By its name: each function's id, that of its result's type, and those of its parameters'.
    signatures: HashMap<String, (Word, Word, Vec<Word>)>,
    functions: Vec<Function>,
    variables: Vec<Word>,
}

impl Runtime {
    /// Adds all that its functions need to the module.
    pub fn link(code: &mut Code, target: &Target) -> Result<Self, String> {
        let own = Code::read(&crate::spirv::words(MODULE))?;
        declare(code, &own, target)?;
        let (mut ids, mut variables) = (HashMap::new(), Vec::new());
        for import in &own.module.ext_inst_imports {
            let known =
                code.module.ext_inst_imports.iter().find(|it| it.operands == import.operands);
            let new = known.and_then(|it| it.result_id).unwrap_or_else(|| {
                let id = code.new_id();
                let import = Instruction { result_id: Some(id), ..import.clone() };
                code.module.ext_inst_imports.push(import);
                id
            });
            ids.extend(import.result_id.map(|old| (old, new)));
        }
        // The one forward pointer is to no recursive type.
        for (it, old) in
            own.module.types_global_values.iter().filter_map(|it| Some((it, it.result_id?)))
        {
            let Instruction { result_type, operands, .. } = renumbered(it, &ids);
            let new = code.global(op(it), result_type, operands);
            variables.extend((op(it) == Op::Variable).then_some(new));
            ids.insert(old, new);
        }
        let mut functions = own.module.functions.clone();
        let name = |it: &Function| own.function_name(it.def_id()?);
        functions.retain(|it| name(it) != Some("main"));
        let inner =
            functions.iter().flat_map(Function::all_inst_iter).filter_map(|it| it.result_id);
        ids.extend(inner.map(|old| (old, code.new_id())));
        code.module
            .annotations
            .extend(own.module.annotations.iter().map(|it| renumbered(it, &ids)));
        let mut signatures = HashMap::new();
        for function in &mut functions {
            let name = name(function).unwrap_or_default();
            function
                .all_inst_iter_mut()
                .for_each(|it| *it = adapted(code, renumbered(it, &ids), target));
            let parameters = function.parameters.iter().filter_map(|it| it.result_type).collect();
            let result = function.def.as_ref().and_then(|it| it.result_type).unwrap_or(0);
            signatures.insert(name.into(), (function.def_id().unwrap_or(0), result, parameters));
        }
        Ok(Self { signatures, functions, variables })
    }

    pub fn function(&self, name: &str) -> Word {
        self.signatures[name].0
    }

    pub fn call(
        &self,
        code: &mut Code,
        out: &mut Vec<Instruction>,
        name: &str,
        arguments: &[Word],
    ) -> Word {
        let &(function, result, _) = &self.signatures[name];
        code.emit(out, Op::FunctionCall, result, &[&[function], arguments].concat())
    }

    /// Makes the module's one entry point a function that has the runtime call the old one, or
    /// else `timed`.
    pub fn wrap(self, code: &mut Code, target: &Target, timed: Word) -> Option<()> {
        let &Target { model, address, .. } = target;
        let (run, built_ins) = match model {
            ExecutionModel::Vertex => {
                ("run_vertex", [BuiltIn::VertexIndex, BuiltIn::InstanceIndex])
            }
            ExecutionModel::Fragment => {
                ("run_fragment", [BuiltIn::FragCoord, BuiltIn::HelperInvocation])
            }
            ExecutionModel::GLCompute => {
                ("run_compute", [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups])
            }
            _ => ("run_rays", [BuiltIn::LaunchIdKHR, BuiltIn::LaunchSizeKHR]),
        };
        let (mut body, kinds) = (Vec::new(), &self.signatures[run].2);
        let mut arguments = vec![code.global(Op::Constant, Some(kinds[0]), vec![address.into()])];
        for (built_in, &kind) in built_ins.into_iter().zip(&kinds[1..]) {
            arguments.push(load(code, &mut body, built_in, kind)?);
        }
        let old = id(code.module.entry_points.first()?, 1);
        let definition = code.definition(old)?.clone();
        self.call(code, &mut body, run, &arguments);
        body.push(bare(Op::Return, []));

        let (new, label) =
            (code.new_id(), Instruction::new(Op::Label, None, Some(code.new_id()), Vec::new()));
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(id(&definition, 1))];
        let lists_all_variables = code.version() >= (1, 4);
        let stand_ins = HashMap::from([
            (self.function("counted_shader"), old),
            (self.function("timed_shader"), timed),
        ]);
        let (module, mut functions) = (&mut code.module, self.functions);
        functions.retain(|it| it.def_id().is_some_and(|it| !stand_ins.contains_key(&it)));
        let all = functions.iter_mut().flat_map(Function::all_inst_iter_mut);
        all.for_each(|it| *it = renumbered(it, &stand_ins));
        module.functions.extend(functions);
        module.functions.push(Function {
            def: Some(Instruction::new(Op::Function, definition.result_type, Some(new), operands)),
            end: Some(bare(Op::FunctionEnd, [])),
            parameters: Vec::new(),
            blocks: vec![Block { label: Some(label), instructions: body }],
        });
        let entry = &mut module.entry_points[0].operands;
        entry[1] = Operand::IdRef(new);
        entry
            .extend(self.variables.into_iter().filter(|_| lists_all_variables).map(Operand::IdRef));
        module.execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(new));
        Some(())
    }
}

/// Gives the module the runtime's version, capabilities, extensions and addressing.
fn declare(code: &mut Code, own: &Code, target: &Target) -> Result<(), String> {
    use Capability::{
        GroupNonUniform, GroupNonUniformArithmetic, GroupNonUniformBallot, ShaderClockKHR,
    };
    let is_wanted = |it: &&Instruction| match &it.operands[0] {
        Operand::Capability(
            GroupNonUniform | GroupNonUniformArithmetic | GroupNonUniformBallot,
        ) => target.has_subgroups,
        Operand::Capability(ShaderClockKHR) => target.has_clock,
        Operand::LiteralString(name) => target.has_clock || !name.ends_with("clock"),
        _ => true,
    };
    let (version, module) = (code.version().max(own.version()), &mut code.module);
    for (list, more) in [
        (&mut module.capabilities, &own.module.capabilities),
        (&mut module.extensions, &own.module.extensions),
    ] {
        let new =
            Vec::from_iter(more.iter().filter(is_wanted).filter(|it| !list.contains(it)).cloned());
        list.extend(new);
    }
    module.header.iter_mut().for_each(|it| it.set_version(version.0, version.1));
    let model = module.memory_model.as_mut().and_then(|it| it.operands.first_mut());
    *model.ok_or("its module has no memory model")? =
        AddressingModel::PhysicalStorageBuffer64.into();
    Ok(())
}

/// An instruction of the runtime, as this module and this GPU can have it.
fn adapted(code: &mut Code, mut it: Instruction, target: &Target) -> Instruction {
    let is_vulkan = |it: &Instruction| it.operands.contains(&MemoryModel::Vulkan.into());
    let value = match op(&it) {
        // The device's scope needs a further feature in that model.
        Op::AtomicIAdd | Op::AtomicUMax
            if code.module.memory_model.as_ref().is_some_and(is_vulkan) =>
        {
            it.operands[1] = Operand::IdScope(code.number(Scope::QueueFamily as u32));
            return it;
        }
        Op::ReadClockKHR if !target.has_clock => {
            code.global(Op::ConstantNull, it.result_type, Vec::new())
        }
        _ if target.has_subgroups => return it,
        // Each invocation then stands for a subgroup.
        Op::GroupNonUniformElect => code.global(Op::ConstantTrue, it.result_type, Vec::new()),
        Op::GroupNonUniformBallotBitCount => {
            code.number(it.operands.contains(&GroupOperation::Reduce.into()).into())
        }
        Op::GroupNonUniformBallot => code.global(Op::ConstantNull, it.result_type, Vec::new()),
        Op::GroupNonUniformBroadcastFirst | Op::GroupNonUniformUMin | Op::GroupNonUniformUMax => {
            id(&it, it.operands.len() - 1)
        }
        _ => return it,
    };
    Instruction::new(Op::CopyObject, it.result_type, it.result_id, vec![Operand::IdRef(value)])
}

/// Loads a built-in input as that type, from the entry point's variable or else a new one.
fn load(
    code: &mut Code,
    out: &mut Vec<Instruction>,
    built_in: BuiltIn,
    kind: Word,
) -> Option<Word> {
    let mut interface =
        code.module.entry_points.first()?.operands.iter().skip(3).filter_map(Operand::id_ref_any);
    let known = interface
        .find(|&it| code.decoration(it, None, Decoration::BuiltIn) == Some(&built_in.into()));
    let variable = known.unwrap_or_else(|| {
        let input = || Operand::from(StorageClass::Input);
        let pointer = code.global(Op::TypePointer, None, vec![input(), Operand::IdRef(kind)]);
        let variable = code.global(Op::Variable, Some(pointer), vec![input()]);
        let target = || Operand::IdRef(variable);
        code.module
            .annotations
            .push(bare(Op::Decorate, [target(), Decoration::BuiltIn.into(), built_in.into()]));
        code.module.entry_points[0].operands.push(target());
        variable
    });
    let own = id(code.type_of(variable)?, 1);
    let value = code.emit(out, Op::Load, own, &[variable]);
    Some(if own == kind { value } else { code.emit(out, Op::Bitcast, kind, &[value]) })
}
