//! Where in a buffer or in shared memory a pointer points, and which accesses a driver makes as one.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::code::{Code, id, literal, op};

/// Types and chains of pointers nest no deeper.
const DEEPEST: usize = 32;
/// Stands for the distance between the buffers of an array of descriptors.
const DESCRIPTOR_STRIDE: u32 = 1 << 27;
/// The most that one instruction of a GPU loads or stores for a thread.
pub(super) const WIDEST_BYTES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Memory {
    Buffer,
    Shared,
    /// Of one invocation.
    Private,
}

/// A sum of the root's address, some values times their strides, and a constant.
#[derive(Clone)]
pub(super) struct Address {
    pub memory: Memory,
    /// A variable, or a pointer that is a buffer's address.
    pub root: Word,
    pub terms: Vec<(Word, u32)>,
    pub constant: u32,
    /// The size of what it points to.
    pub bytes: u32,
    /// An array on the way has an index that is no constant.
    pub is_indexed: bool,
}

/// What a chain needs to know of types.
#[derive(Default)]
pub(super) struct Layouts(HashMap<Word, u32>);

impl Layouts {
    /// Types come after their parts, apart from pointers.
    pub fn new(code: &Code) -> Self {
        let mut layouts = Self::default();
        for it in code.module.types_global_values.iter().filter(|it| op(it).is_type()) {
            let (own, count) =
                (it.result_id.unwrap_or(0), literal(it.operands.get(1)).unwrap_or(1));
            let bytes = match op(it) {
                Op::TypeInt | Op::TypeFloat => literal(it.operands.first()).unwrap_or(32) / 8,
                Op::TypeVector | Op::TypeMatrix => layouts.bytes(id(it, 0)).saturating_mul(count),
                Op::TypeArray => {
                    layouts.stride(code, it).saturating_mul(code.constant(id(it, 1)).unwrap_or(1))
                }
                Op::TypeStruct => (0..it.operands.len()).fold(0, |end: u32, at| {
                    let offset = literal(code.decoration(own, Some(at as u32), Decoration::Offset));
                    end.max(offset.unwrap_or(end).saturating_add(layouts.bytes(id(it, at))))
                }),
                Op::TypePointer => 8,
                _ => 4,
            };
            layouts.0.insert(own, bytes);
        }
        layouts
    }

    fn bytes(&self, kind: Word) -> u32 {
        self.0.get(&kind).copied().unwrap_or(8)
    }

    fn stride(&self, code: &Code, array: &Instruction) -> u32 {
        let given = code.decoration(array.result_id.unwrap_or(0), None, Decoration::ArrayStride);
        literal(given).unwrap_or(self.bytes(id(array, 0)))
    }

    /// `None` for other memory, and for a pointer whose origin is hidden, as a parameter's is.
    pub fn address(&self, code: &Code, pointer: Word) -> Option<Address> {
        let (mut chains, mut root) = (Vec::new(), code.definition(pointer)?);
        while matches!(op(root), Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject) {
            (chains.len() < DEEPEST).then(|| chains.push(root))?;
            root = code.definition(id(root, 0))?;
        }
        let of_root = code.definition(root.result_type?)?;
        let mut kind = code.definition(id(of_root, 1))?;
        let is_block =
            |it: Word| code.has(it, Decoration::Block) || code.has(it, Decoration::BufferBlock);
        let memory = match *of_root.operands.first()? {
            Operand::StorageClass(StorageClass::PhysicalStorageBuffer) => Memory::Buffer,
            _ if op(root) != Op::Variable => return None,
            Operand::StorageClass(StorageClass::StorageBuffer) => Memory::Buffer,
            Operand::StorageClass(StorageClass::Uniform) => {
                let is_buffer = [kind.result_id?, id(kind, 0)]
                    .iter()
                    .any(|&it| code.has(it, Decoration::BufferBlock));
                is_buffer.then_some(Memory::Buffer)?
            }
            Operand::StorageClass(StorageClass::Workgroup) => Memory::Shared,
            Operand::StorageClass(StorageClass::Function | StorageClass::Private) => {
                Memory::Private
            }
            _ => return None,
        };
        let (mut terms, mut constant, mut is_indexed) = (Vec::new(), 0_u32, false);
        for index in chains
            .iter()
            .rev()
            .flat_map(|it| it.operands.iter().skip(1))
            .filter_map(Operand::id_ref_any)
        {
            if op(kind) == Op::TypeStruct {
                let member =
                    code.constant(index).filter(|&at| (at as usize) < kind.operands.len())?;
                let packed = || {
                    (0..member as usize)
                        .map(|at| self.bytes(id(kind, at)))
                        .fold(0, u32::wrapping_add)
                };
                let offset =
                    literal(code.decoration(kind.result_id?, Some(member), Decoration::Offset));
                constant = constant.wrapping_add(offset.unwrap_or_else(packed));
                kind = code.definition(id(kind, member as usize))?;
                continue;
            }
            let stride =
                if is_block(id(kind, 0)) { DESCRIPTOR_STRIDE } else { self.stride(code, kind) };
            let (value, added) = split(code, index);
            constant = constant.wrapping_add(added.wrapping_mul(stride));
            terms.extend(value.map(|value| (value, stride)));
            is_indexed |= op(kind) == Op::TypeArray && !code.is_constant(index);
            kind = code.definition(id(kind, 0))?;
        }
        let bytes = self.bytes(kind.result_id?).clamp(1, 1 << 16);
        Some(Address { memory, root: root.result_id?, terms, constant, bytes, is_indexed })
    }
}

/// An index as a value plus a constant.
fn split(code: &Code, index: Word) -> (Option<Word>, u32) {
    let fixed =
        |id| code.constant(id).filter(|_| code.definition(id).map(op) == Some(Op::Constant));
    let sum = code.definition(index).filter(|it| op(it) == Op::IAdd);
    match (fixed(index), sum.and_then(|it| Some((id(it, 0), fixed(id(it, 1))?)))) {
        (Some(constant), _) => (None, constant),
        (_, Some((value, constant))) => (Some(value), constant),
        _ => (Some(index), 0),
    }
}

/// Which values of one block are equal. Unoptimised code loads a variable anew for each use.
#[derive(Default)]
pub(super) struct Values {
    same: HashMap<Word, Word>,
    first: HashMap<(Instruction, u32), Word>,
    /// How often each variable has been written, and how often any may have been.
    stores: HashMap<Word, u32>,
    calls: u32,
}

impl Values {
    pub fn of(&self, id: Word) -> Word {
        self.same.get(&id).copied().unwrap_or(id)
    }

    /// Changes whenever the memory behind a variable may have.
    pub fn age(&self, root: Word) -> u32 {
        self.calls + self.stores.get(&root).unwrap_or(&0)
    }

    /// `root` is that of a load's or a store's pointer, if it is known.
    pub fn follow(&mut self, it: &Instruction, root: Option<Word>) {
        use Op::*;
        let age = match (op(it), root) {
            (Store, Some(root)) => return *self.stores.entry(root).or_default() += 1,
            (
                Store | FunctionCall | ControlBarrier | CopyMemory | TraceRayKHR
                | ExecuteCallableKHR,
                _,
            ) => return self.calls += 1,
            (Load, root) => self.age(root.unwrap_or(0)),
            (
                AccessChain | CompositeExtract | Bitcast | IAdd | ISub | IMul | UDiv | SDiv | UMod
                | SMod,
                _,
            )
            | (
                ShiftLeftLogical | ShiftRightLogical | BitwiseAnd | BitwiseOr | UConvert | SConvert,
                _,
            ) => 0,
            _ => return,
        };
        let mut key = Instruction { result_id: None, ..it.clone() };
        key.operands
            .iter_mut()
            .filter_map(Operand::id_ref_any_mut)
            .for_each(|id| *id = self.of(*id));
        let own = it.result_id.unwrap_or(0);
        let first = *self.first.entry((key, age)).or_insert(own);
        self.same.insert(own, first);
    }
}

impl Address {
    /// Emits the low 32 bits of it, with `constant` for its own.
    pub fn emit(&self, code: &mut Code, out: &mut Vec<Instruction>, constant: u32) -> Word {
        let (narrow, wide) = (code.unsigned(32), code.unsigned(64));
        let mut sum = code.number(constant);
        if code.definition(self.root).map(op) != Some(Op::Variable) {
            let base = code.emit(out, Op::ConvertPtrToU, wide, &[self.root]);
            let base = code.emit(out, Op::UConvert, narrow, &[base]);
            sum = code.emit(out, Op::IAdd, narrow, &[sum, base]);
        }
        for &(mut value, stride) in &self.terms {
            if code.type_of(value).and_then(|it| literal(it.operands.first())) != Some(32) {
                value = code.emit(out, Op::UConvert, narrow, &[value]);
            }
            let stride = code.number(stride);
            let term = code.emit(out, Op::IMul, narrow, &[value, stride]);
            sum = code.emit(out, Op::IAdd, narrow, &[sum, term]);
        }
        sum
    }

    /// What a programmer calls its memory.
    pub fn label(&self, code: &Code) -> String {
        let block = code.type_of(self.root).and_then(|it| code.name(id(it, 1)));
        let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
            .map(|kind| literal(code.decoration(self.root, None, kind)));
        let place = binding.map(|binding| format!("set {} binding {binding}", set.unwrap_or(0)));
        match (code.name(self.root).or(block), place, self.memory) {
            (Some(name), Some(place), _) => format!("{name} ({place})"),
            (Some(name), ..) => name.into(),
            (_, Some(place), _) => place,
            (.., Memory::Buffer) => "a buffer by its address".into(),
            (.., Memory::Shared) => "shared memory".into(),
            (.., Memory::Private) => "a private array".into(),
        }
    }
}
