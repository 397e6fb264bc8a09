//! Making two of a probed shader: one that counts, and one that takes times.
//!
//! Probes that are only jumped over still slow a tight loop fivefold, and would falsify the times.

use std::collections::HashMap;

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Op, Word};

use super::code::{Code, id, op, renumbered};
use super::runtime::Runtime;

/// Leaves these functions their counts, and gives the id of a copy of `entry` with their timers.
pub(super) fn fork(code: &mut Code, runtime: &Runtime, functions: &[usize], entry: Word) -> Word {
    let mut copies = Vec::from_iter(functions.iter().map(|&at| code.module.functions[at].clone()));
    let own = copies.iter().flat_map(Function::all_inst_iter).filter_map(|it| it.result_id);
    let ids = HashMap::from_iter(own.map(|old| (old, code.new_id())));
    let decorations = code.module.annotations.iter().filter(|it| ids.contains_key(&id(it, 0)));
    let decorations = Vec::from_iter(decorations.map(|it| renumbered(it, &ids)));
    code.module.annotations.extend(decorations);

    let calls =
        |it: &Instruction, name| op(it) == Op::FunctionCall && id(it, 0) == runtime.function(name);
    for copy in &mut copies {
        for block in &mut copy.blocks {
            block.instructions.retain(|it| !calls(it, "count") && !calls(it, "access"));
        }
        copy.all_inst_iter_mut().for_each(|it| *it = renumbered(it, &ids));
    }
    let wide = code.unsigned(64);
    let never = Operand::IdRef(code.global(Op::ConstantNull, Some(wide), Vec::new()));
    for &at in functions {
        for block in &mut code.module.functions[at].blocks {
            block.instructions.retain(|it| !calls(it, "stop"));
            for it in block.instructions.iter_mut().filter(|it| calls(it, "now")) {
                *it =
                    Instruction::new(Op::CopyObject, Some(wide), it.result_id, vec![never.clone()]);
            }
        }
    }
    code.module.functions.extend(copies);
    ids.get(&entry).copied().unwrap_or(entry)
}
