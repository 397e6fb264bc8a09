//! A module as rspirv reads it, with its ids looked up, and adding to it.

use std::collections::{HashMap, HashSet};

use rspirv::binary::{Assemble, Consumer, ParseAction, parse_words};
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Op, Word};

/// As Vulkan's own limit on ids.
const MOST_IDS: u32 = 4_194_303;

pub(super) struct Code {
    pub module: dr::Module,
    /// The instructions of non-semantic sets that stand outside functions. They are not written.
    pub debug: Vec<Instruction>,
    bound: Word,
    definitions: HashMap<Word, Instruction>,
    /// By the target, its member and the kind, the first operand.
    decorations: HashMap<(Word, Option<u32>, Decoration), Option<Operand>>,
    names: HashMap<Word, String>,
    /// The types and constants, each without its id.
    interned: HashMap<Instruction, Word>,
}

/// Takes what rspirv's loader has no place for.
#[derive(Default)]
struct Reader {
    loader: dr::Loader,
    is_in_block: bool,
    debug: Vec<Instruction>,
    modes: Vec<Instruction>,
}

impl Consumer for Reader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, it: Instruction) -> ParseAction {
        match op(&it) {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if !self.is_in_block => self.debug.push(it),
            Op::Line | Op::NoLine if !self.is_in_block => {}
            Op::ExecutionModeId => self.modes.push(it),
            opcode => {
                let ends = rspirv::grammar::reflect::is_block_terminator(opcode);
                self.is_in_block = opcode == Op::Label || self.is_in_block && !ends;
                return self.loader.consume_instruction(it);
            }
        }
        ParseAction::Continue
    }
}

pub(super) fn op(it: &Instruction) -> Op {
    it.class.opcode
}

/// An operand that is an id, or else 0, which no instruction defines.
pub(super) fn id(it: &Instruction, at: usize) -> Word {
    it.operands.get(at).and_then(Operand::id_ref_any).unwrap_or(0)
}

pub(super) fn literal(operand: Option<&Operand>) -> Option<u32> {
    match *operand? {
        Operand::LiteralBit32(number) | Operand::LiteralExtInstInteger(number) => Some(number),
        Operand::LiteralBit64(number) => Some(number as u32),
        _ => None,
    }
}

pub(super) fn string(it: &Instruction, at: usize) -> Option<&str> {
    match it.operands.get(at)? {
        Operand::LiteralString(text) => Some(text),
        _ => None,
    }
}

pub(super) fn bare(opcode: Op, operands: impl IntoIterator<Item = Operand>) -> Instruction {
    Instruction::new(opcode, None, None, operands.into_iter().collect())
}

/// With the new number of each id that has one.
pub(super) fn renumbered(it: &Instruction, ids: &HashMap<Word, Word>) -> Instruction {
    let mut it = it.clone();
    let operands = it.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
    let all = operands.chain(&mut it.result_type).chain(&mut it.result_id);
    all.for_each(|id| *id = ids.get(id).copied().unwrap_or(*id));
    it
}

/// rspirv panics on a string that its instruction is too short for, and on an operation of a
/// specialization constant that is itself a constant or a switch.
fn is_safe_to_parse(words: &[u32]) -> bool {
    const SPEC_CONSTANT_OP: u32 = 52;
    let mut rest = words.len().saturating_sub(5);
    crate::spirv::instructions::of(words).all(|(opcode, operands)| {
        rest -= operands.len() + 1;
        opcode != SPEC_CONSTANT_OP
            || !matches!(operands.get(2).map(|it| it & 0xffff), Some(43 | 50 | 52 | 251))
    }) && rest == 0
}

impl Code {
    pub fn read(words: &[u32]) -> Result<Self, String> {
        let mut reader = Reader::default();
        is_safe_to_parse(words).then_some(()).ok_or("its module is damaged")?;
        parse_words(words, &mut reader)
            .map_err(|error| format!("its module cannot be read: {error}"))?;
        let mut module = reader.loader.module();
        module.execution_modes.extend(reader.modes);
        let bound = module.header.as_ref().map_or(0, |it| it.bound);
        if !(1..MOST_IDS / 2).contains(&bound) {
            return Err(format!("its module has more than {} ids", MOST_IDS / 2));
        }
        let all = module.all_inst_iter().chain(&reader.debug);
        let definitions = all.filter_map(|it| Some((it.result_id?, it.clone()))).collect();
        let decorations = module.annotations.iter().filter_map(|it| {
            let member = literal(it.operands.get(1));
            let at = 1 + usize::from(member.is_some());
            let Operand::Decoration(kind) = *it.operands.get(at)? else { return None };
            Some(((id(it, 0), member, kind), it.operands.get(at + 1).cloned()))
        });
        let names =
            module.debug_names.iter().filter_map(|it| Some((id(it, 0), string(it, 1)?.into())));
        let interned = module.types_global_values.iter().filter(|it| is_interned(op(it)));
        let interned = interned
            .filter_map(|it| Some((Instruction { result_id: None, ..it.clone() }, it.result_id?)));
        Ok(Self {
            decorations: decorations.collect(),
            names: names.collect(),
            interned: interned.rev().collect(),
            definitions,
            debug: reader.debug,
            bound,
            module,
        })
    }

    pub fn write(mut self) -> Vec<u32> {
        self.module.header.iter_mut().for_each(|it| it.bound = self.bound);
        // Slang names its debug instructions, which are gone.
        self.module.debug_names.clear();
        self.module.assemble()
    }

    pub fn version(&self) -> (u8, u8) {
        self.module.header.as_ref().map_or((1, 0), dr::ModuleHeader::version)
    }

    pub fn definition(&self, id: Word) -> Option<&Instruction> {
        self.definitions.get(&id)
    }

    /// That of a value's type.
    pub fn type_of(&self, value: Word) -> Option<&Instruction> {
        self.definition(self.definition(value)?.result_type?)
    }

    /// An integer constant. That of a specialization constant is its default.
    pub fn constant(&self, id: Word) -> Option<u32> {
        let it =
            self.definition(id).filter(|it| matches!(op(it), Op::Constant | Op::SpecConstant))?;
        literal(it.operands.first())
    }

    /// Whether the driver's compiler knows the value.
    pub fn is_constant(&self, id: Word) -> bool {
        self.definition(id).is_some_and(|it| op(it).is_constant())
    }

    pub fn text(&self, id: Word) -> Option<&str> {
        string(self.definition(id)?, 0)
    }

    pub fn name(&self, id: Word) -> Option<&str> {
        self.names.get(&id).map(String::as_str).filter(|it| !it.is_empty())
    }

    /// Without the parameters that glslang appends.
    pub fn function_name(&self, id: Word) -> Option<&str> {
        self.name(id)?.split('(').next()
    }

    pub fn has(&self, id: Word, kind: Decoration) -> bool {
        self.decorations.contains_key(&(id, None, kind))
    }

    pub fn decoration(&self, id: Word, member: Option<u32>, kind: Decoration) -> Option<&Operand> {
        self.decorations.get(&(id, member, kind))?.as_ref()
    }

    pub fn new_id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    /// Adds a type, a constant or a variable, unless the module has that type or constant.
    pub fn global(&mut self, opcode: Op, kind: Option<Word>, operands: Vec<Operand>) -> Word {
        let it = Instruction::new(opcode, kind, None, operands);
        if let Some(&known) = self.interned.get(&it) {
            return known;
        }
        let id = self.new_id();
        self.interned.extend(is_interned(opcode).then(|| (it.clone(), id)));
        let it = Instruction { result_id: Some(id), ..it };
        self.definitions.insert(id, it.clone());
        self.module.types_global_values.push(it);
        id
    }

    pub fn unsigned(&mut self, bits: u32) -> Word {
        self.global(Op::TypeInt, None, vec![bits.into(), 0_u32.into()])
    }

    pub fn number(&mut self, number: u32) -> Word {
        let kind = self.unsigned(32);
        self.global(Op::Constant, Some(kind), vec![number.into()])
    }

    /// Appends an instruction whose operands are ids, and gives its result.
    pub fn emit(
        &mut self,
        out: &mut Vec<Instruction>,
        opcode: Op,
        kind: Word,
        ids: &[Word],
    ) -> Word {
        let (result, operands) =
            (self.new_id(), ids.iter().map(|&it| Operand::IdRef(it)).collect());
        out.push(Instruction::new(opcode, Some(kind), Some(result), operands));
        result
    }

    /// The indices of a function and of those that it calls, each after its callees.
    pub fn call_tree(&self, root: Word) -> Vec<usize> {
        let functions = &self.module.functions;
        let places =
            HashMap::<_, _>::from_iter(functions.iter().map(dr::Function::def_id).zip(0..));
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        let mut stack = Vec::from_iter(places.get(&Some(root)).map(|&at| (at, false)));
        while let Some((at, is_done)) = stack.pop() {
            if is_done {
                order.push(at);
            } else if seen.insert(at) {
                stack.push((at, true));
                let calls = functions[at].all_inst_iter().filter(|it| op(it) == Op::FunctionCall);
                stack.extend(calls.filter_map(|it| Some((*places.get(&Some(id(it, 0)))?, false))));
            }
        }
        order
    }
}

/// Structures and arrays differ by their decorations.
fn is_interned(opcode: Op) -> bool {
    use Op::*;
    matches!(
        opcode,
        TypeVoid
            | TypeBool
            | TypeInt
            | TypeFloat
            | TypeVector
            | TypePointer
            | TypeFunction
            | Constant
            | ConstantTrue
            | ConstantFalse
    )
}
