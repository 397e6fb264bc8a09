//! Putting probes into a function. Each is a call of the runtime, so no block is added or split.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

use super::addresses::{Address, Layouts, Memory, Values, WIDEST_BYTES};
use super::code::{Code, bare, id, op, string};
use super::flow::Flow;
use super::plan::{Access, Part, Plan, Row};
use super::runtime::Runtime;
use super::sources::Cursor;
use super::work;
use crate::capture::Counts;

/// Reading the clock around a function with less arithmetic, and nothing slow, would outweigh it.
const LEAST_TIMED_OPS: u64 = 32;

pub(super) struct Instrumenter<'a> {
    code: &'a mut Code,
    runtime: &'a Runtime,
    plan: &'a mut Plan,
    layouts: Layouts,
    has_lines: bool,
    /// The private arrays that a computed index keeps out of registers.
    indexed: HashSet<Word>,
    callees: HashMap<Word, Callee>,
}

#[derive(Clone, Default)]
struct Callee {
    /// Of each instruction once.
    work: Counts,
    /// It has a loop, a barrier, a texture or a buffer.
    is_slow: bool,
    /// It is a compiler's helper with no lines, and counts as part of the line that calls it.
    is_folded: bool,
}

/// A loop, by the indices of its function's blocks.
struct Loop {
    header: usize,
    merge: usize,
    /// The variable for its start, and its timer's word.
    start: Word,
    word: u32,
}

/// Accesses that a driver would make as one, and the bytes that they cover.
struct Probe {
    /// The index of the first in its block.
    at: usize,
    address: Address,
    access: Access,
    offsets: Vec<(i32, u32)>,
    row: usize,
}

/// What the walk through one function knows.
struct Walk {
    name: String,
    cursor: Cursor,
    loops: Vec<Loop>,
    callee: Callee,
    /// For each block that runs just as often as an earlier one, that one.
    leaders: HashMap<usize, usize>,
    /// The word of each block that is counted.
    words: HashMap<usize, u32>,
}

fn accessed(it: &Instruction) -> Option<Word> {
    let is_atomic = it.class.opname.starts_with("Atomic");
    (is_atomic || matches!(op(it), Op::Load | Op::Store)).then(|| id(it, 0))
}

impl<'a> Instrumenter<'a> {
    /// `functions` are the indices of those that will get probes.
    pub fn new(
        code: &'a mut Code,
        runtime: &'a Runtime,
        plan: &'a mut Plan,
        functions: &[usize],
    ) -> Self {
        let layouts = Layouts::new(code);
        let all = || functions.iter().flat_map(|&at| code.module.functions[at].all_inst_iter());
        let addresses = all().filter_map(|it| layouts.address(code, accessed(it)?));
        let indexed = addresses
            .filter(|it| it.memory == Memory::Private && it.is_indexed)
            .map(|it| it.root)
            .collect();
        let has_lines = all().any(|it| plan.sources.is_line(it));
        Self { code, runtime, plan, layouts, has_lines, indexed, callees: HashMap::new() }
    }

    /// Its callees must have come before it.
    pub fn instrument(&mut self, at: usize) {
        let mut function = std::mem::take(&mut self.code.module.functions[at]);
        let own = function.def_id().unwrap_or(0);
        let callee = match self.has_lines
            && !function.all_inst_iter().any(|it| self.plan.sources.is_line(it))
        {
            true => self.folded(&function),
            false => None,
        };
        let callee = callee.unwrap_or_else(|| self.add_probes(&mut function));
        self.callees.insert(own, callee);
        self.code.module.functions[at] = function;
    }

    /// `None` unless it is only arithmetic.
    fn folded(&self, function: &Function) -> Option<Callee> {
        let mut callee = Callee { is_folded: true, ..Callee::default() };
        for it in function.all_inst_iter() {
            let is_private = |pointer| {
                self.layouts
                    .address(self.code, pointer)
                    .is_none_or(|it| it.memory == Memory::Private)
            };
            (!matches!(op(it), Op::LoopMerge | Op::FunctionCall)
                && accessed(it).is_none_or(is_private))
            .then_some(())?;
            callee.work.add(&work::of(self.code, it), 1);
        }
        Some(callee)
    }

    fn add_probes(&mut self, function: &mut Function) -> Callee {
        let name = self.name(function.def_id().unwrap_or(0));
        let flow = Flow::new(function);
        let (wide, class) = (self.code.unsigned(64), || Operand::from(StorageClass::Function));
        let pointer = self.code.global(Op::TypePointer, None, vec![class(), Operand::IdRef(wide)]);
        let mut loops = Vec::new();
        for (header, block) in function.blocks.iter().enumerate() {
            let Some(merge) = flow.merge(block, Op::LoopMerge) else { continue };
            loops.push(Loop { header, merge, start: self.code.new_id(), word: self.plan.take(1) });
        }
        let callee = Callee { is_slow: !loops.is_empty(), ..Callee::default() };
        let (cursor, words, leaders) = (Cursor::default(), HashMap::new(), flow.leaders(function));
        let mut walk = Walk { name, cursor, loops, callee, leaders, words };
        for (at, block) in function.blocks.iter_mut().enumerate() {
            let old = std::mem::take(&mut block.instructions);
            block.instructions = self.block(&mut walk, at, old, &flow.targets[at]);
        }
        let variables = walk
            .loops
            .iter()
            .map(|it| Instruction::new(Op::Variable, Some(pointer), Some(it.start), vec![class()]));
        function
            .blocks
            .iter_mut()
            .take(1)
            .for_each(|first| _ = first.instructions.splice(..0, variables.clone()));
        walk.callee
    }

    fn name(&self, function: Word) -> String {
        let given = self.code.function_name(function);
        let entry = self.code.module.entry_points.iter().find(|it| id(it, 1) == function);
        let name = given.or_else(|| string(entry?, 2));
        name.map_or_else(|| format!("function {function}"), Into::into)
    }

    fn row(
        &mut self,
        walk: &Walk,
        block: usize,
        it: &Instruction,
        address: Option<&Address>,
    ) -> usize {
        let memory = address.map(|it| it.label(self.code));
        let row = walk.cursor.position.map(Row::Line).unwrap_or_else(|| {
            let inside = walk.loops.iter().rposition(|it| (it.header..it.merge).contains(&block));
            let inside = inside.map(|at| format!(", loop {}", at + 1)).unwrap_or_default();
            // What is timed stands apart, or its time would read as that of the whole place.
            let part = match op(it) {
                Op::FunctionCall => Some(format!("calls of {}", self.name(id(it, 0)))),
                Op::ExecuteCallableKHR => Some("callable shaders".into()),
                Op::ControlBarrier => Some("barriers".into()),
                Op::TraceRayKHR | Op::RayQueryProceedKHR => Some("rays".into()),
                _ => memory.clone(),
            };
            let part = part.map(|it| format!(": {it}")).unwrap_or_default();
            Row::Place(format!("{}{inside}{part}", walk.name))
        });
        self.plan.row(row, &walk.name, memory)
    }

    /// Notes what a block does. Gives its accesses, and the row of each instruction to be timed.
    fn survey(
        &mut self,
        walk: &mut Walk,
        block: usize,
        all: &[Instruction],
        word: u32,
    ) -> (Vec<Probe>, HashMap<usize, usize>) {
        let (mut values, mut probes, mut timed) =
            (Values::default(), Vec::<Probe>::new(), HashMap::new());
        let (mut parts, mut open) = (HashMap::new(), HashMap::new());
        for (at, it) in all.iter().enumerate() {
            self.plan.sources.follow(self.code, it, &mut walk.cursor);
            let is_idle = matches!(
                op(it),
                Op::Variable
                    | Op::Phi
                    | Op::Branch
                    | Op::SelectionMerge
                    | Op::Return
                    | Op::Unreachable
            );
            if is_idle || self.plan.sources.is_debug(it) {
                continue;
            }
            let found = accessed(it).and_then(|pointer| self.layouts.address(self.code, pointer));
            let root = found.as_ref().map(|it| it.root);
            let address =
                found.filter(|it| it.memory != Memory::Private || self.indexed.contains(&it.root));
            let (row, mut work) =
                (self.row(walk, block, it, address.as_ref()), work::of(self.code, it));
            let mut is_new_probe = false;
            match (op(it), address) {
                (_, Some(Address { memory: Memory::Private, bytes, .. })) => {
                    work.local_bytes = bytes.into()
                }
                (opcode, Some(address)) => {
                    let access = match (opcode, address.memory) {
                        (Op::Load | Op::Store, Memory::Shared) => Access::Shared,
                        (Op::Load | Op::Store, _) => Access::Buffer,
                        _ => Access::Atomic,
                    };
                    let terms = Vec::from_iter(
                        address.terms.iter().map(|&(value, stride)| (values.of(value), stride)),
                    );
                    // A store parts the loads around it, and an atomic stands alone.
                    let age =
                        if opcode == Op::Load { values.age(address.root) } else { values.age(0) };
                    let key = (
                        opcode,
                        values.of(address.root),
                        terms,
                        age,
                        (access == Access::Atomic).then_some(at),
                    );
                    let last = open.entry(key).or_insert(usize::MAX);
                    is_new_probe = !probes.get_mut(*last).is_some_and(|probe| probe.join(&address));
                    if is_new_probe {
                        *last = probes.len();
                        probes.push(Probe {
                            at,
                            offsets: vec![(0, address.bytes)],
                            address,
                            access,
                            row,
                        });
                    }
                }
                (Op::FunctionCall, _) => {
                    let callee = self.callees.get(&id(it, 0)).cloned().unwrap_or_default();
                    let is_worth_it = callee.is_slow || callee.work.operations() >= LEAST_TIMED_OPS;
                    timed.extend((is_worth_it && !callee.is_folded).then_some((at, row)));
                    walk.callee.is_slow |= is_worth_it;
                    if callee.is_folded {
                        work = callee.work;
                        // Such a helper guards a division, which is cheap if the divisor is known.
                        work.divisions *=
                            u64::from(!self.code.is_constant(id(it, it.operands.len() - 1)));
                    }
                }
                (
                    Op::ControlBarrier
                    | Op::RayQueryProceedKHR
                    | Op::TraceRayKHR
                    | Op::ExecuteCallableKHR,
                    _,
                ) => _ = timed.insert(at, row),
                (Op::LoopMerge, _) => {
                    let own = walk.loops.iter().find(|it| it.header == block);
                    self.plan.timers.extend(own.map(|it| (it.word, row)));
                }
                _ => {}
            }
            values.follow(it, root);
            walk.callee.work.add(&work, 1);
            walk.callee.is_slow |= is_new_probe || work.texture_reads > 0 || !timed.is_empty();
            let (inlined_at, all) = (walk.cursor.inlined_at, &mut self.plan.parts);
            let part = *parts.entry((row, inlined_at)).or_insert_with(|| {
                all.push(Part { word, row, inlined_at, work: Counts::default(), accesses: 0 });
                all.len() - 1
            });
            all[part].work.add(&work, 1);
            all[part].accesses += u64::from(is_new_probe && self.plan.has_subgroups);
        }
        (probes, timed)
    }

    /// The block with its probes. `targets` are the blocks that it branches to.
    fn block(
        &mut self,
        walk: &mut Walk,
        block: usize,
        old: Vec<Instruction>,
        targets: &[usize],
    ) -> Vec<Instruction> {
        let parts = self.plan.parts.len();
        let counted = walk.leaders.get(&block).and_then(|it| walk.words.get(it)).copied();
        let word = counted.unwrap_or_else(|| self.plan.take(2));
        let (probes, timed) = self.survey(walk, block, &old, word);
        let is_counted = counted.is_some() || self.plan.parts.len() > parts;
        walk.words.extend(is_counted.then_some((block, word)));
        // What an access costs depends on the other lanes.
        let has_subgroups = self.plan.has_subgroups;
        let mut probes = probes.into_iter().filter(|_| has_subgroups).peekable();
        let (mut out, mut has_begun, mut has_ended, last) =
            (Vec::new(), false, false, old.len().saturating_sub(1));
        for (at, it) in old.into_iter().enumerate() {
            if self.plan.sources.is_debug(&it) {
                continue;
            }
            if !matches!(op(&it), Op::Variable | Op::Phi)
                && !std::mem::replace(&mut has_begun, true)
            {
                walk.loops
                    .iter()
                    .filter(|it| it.merge == block)
                    .for_each(|it| self.stop_loop(&mut out, it));
                (is_counted && counted.is_none()).then(|| self.call(&mut out, "count", word, None));
            }
            // Nothing may stand between a merge and its branch.
            let is_end = at == last || matches!(op(&it), Op::LoopMerge | Op::SelectionMerge);
            if is_end && !std::mem::replace(&mut has_ended, true) {
                for entered in
                    walk.loops.iter().filter(|it| it.header > block && targets.contains(&it.header))
                {
                    let now = self.runtime.call(self.code, &mut out, "now", &[]);
                    out.push(bare(Op::Store, [entered.start, now].map(Operand::IdRef)));
                }
                let left = walk.loops.iter().filter(|it| (it.header..it.merge).contains(&block));
                let returns = matches!(op(&it), Op::Return | Op::ReturnValue);
                left.filter(|_| returns).for_each(|it| self.stop_loop(&mut out, it));
            }
            probes
                .next_if(|probe| probe.at == at)
                .into_iter()
                .for_each(|probe| self.access(&mut out, probe));
            if op(&it) == Op::DemoteToHelperInvocation {
                self.runtime.call(self.code, &mut out, "demote", &[]);
            }
            let timer = timed
                .get(&at)
                .map(|&row| (row, self.runtime.call(self.code, &mut out, "now", &[])));
            out.push(it);
            if let Some((row, start)) = timer {
                let word = self.plan.take(1);
                self.plan.timers.push((word, row));
                self.call(&mut out, "stop", word, Some(start));
            }
        }
        out
    }

    fn call(&mut self, out: &mut Vec<Instruction>, name: &str, word: u32, value: Option<Word>) {
        let arguments = Vec::from_iter([self.code.number(word)].into_iter().chain(value));
        self.runtime.call(self.code, out, name, &arguments);
    }

    fn stop_loop(&mut self, out: &mut Vec<Instruction>, it: &Loop) {
        let wide = self.code.unsigned(64);
        let start = self.code.emit(out, Op::Load, wide, &[it.start]);
        self.call(out, "stop", it.word, Some(start));
    }

    fn access(&mut self, out: &mut Vec<Instruction>, probe: Probe) {
        let (word, (first, span)) = (self.plan.take(2), probe.span(None));
        self.plan.accesses.push((word, probe.row, probe.access));
        let offset =
            probe.address.emit(self.code, out, probe.address.constant.wrapping_add_signed(first));
        let used = probe.offsets.iter().map(|(_, bytes)| bytes).sum::<u32>().min(span);
        let [word, kind, span, used] =
            [word, probe.access as u32, span, used].map(|it| self.code.number(it));
        self.runtime.call(self.code, out, "access", &[word, kind, offset, span, used]);
    }
}

impl Probe {
    /// Its first byte, from that of its address, and how many it spans with one more access.
    fn span(&self, more: Option<(i32, u32)>) -> (i32, u32) {
        let all = || self.offsets.iter().copied().chain(more);
        let first = all().map(|(offset, _)| offset).min().unwrap_or(0);
        let end =
            all().map(|(offset, bytes)| i64::from(offset) + i64::from(bytes)).max().unwrap_or(0);
        (first, (end - i64::from(first)).try_into().unwrap_or(u32::MAX))
    }

    /// Takes another access in, if it is near enough.
    fn join(&mut self, address: &Address) -> bool {
        let more = (address.constant.wrapping_sub(self.address.constant) as i32, address.bytes);
        let fits = self.span(Some(more)).1 <= WIDEST_BYTES;
        self.offsets.extend((fits && !self.offsets.contains(&more)).then_some(more));
        fits
    }
}
