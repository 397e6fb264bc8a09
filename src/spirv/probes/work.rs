//! What one run of an instruction does, as far as that needs no probe of its own.

use rspirv::dr::Instruction;
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::code::{Code, id, literal, op};
use crate::capture::Counts;

/// For one invocation. An operation on a vector counts for each component.
pub(super) fn of(code: &Code, it: &Instruction) -> Counts {
    use Op::*;
    let own = |at| shape(code, code.type_of(id(it, at)));
    let (mut count, mut is_double) =
        shape(code, it.result_type.and_then(|kind| code.definition(kind)));
    let mut counts = Counts::default();
    let counter = match op(it) {
        FAdd | FSub | FMul | VectorTimesScalar | MatrixTimesScalar | OuterProduct | DPdx | DPdy
        | Fwidth => &mut counts.float_ops,
        Dot | MatrixTimesVector => (count = own(0).0, &mut counts.float_ops).1,
        VectorTimesMatrix => (count = own(1).0, &mut counts.float_ops).1,
        MatrixTimesMatrix => (count = own(0).0 * own(1).0.isqrt(), &mut counts.float_ops).1,
        FOrdEqual | FOrdNotEqual | FUnordNotEqual | FOrdLessThan | FOrdGreaterThan
        | FOrdLessThanEqual | FOrdGreaterThanEqual => {
            (is_double = own(0).1, &mut counts.float_ops).1
        }
        FDiv if code.is_constant(id(it, 1)) => &mut counts.float_ops,
        FDiv | FMod | FRem => &mut counts.special_ops,
        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | FConvert => &mut counts.float_ops,
        UDiv | SDiv | UMod | SMod | SRem if !code.is_constant(id(it, 1)) => &mut counts.divisions,
        UDiv | SDiv | UMod | SMod | SRem | IAdd | ISub | IMul | SNegate | ShiftLeftLogical
        | ShiftRightLogical | ShiftRightArithmetic | BitwiseAnd | BitwiseOr | BitwiseXor | Not
        | BitCount | BitReverse | BitFieldInsert | BitFieldUExtract | BitFieldSExtract | IEqual
        | INotEqual | ULessThan | SLessThan | UGreaterThan | SGreaterThan | ULessThanEqual
        | SLessThanEqual | UGreaterThanEqual | SGreaterThanEqual | UMulExtended | SMulExtended
        | SDot | UDot | SUDot => &mut counts.integer_ops,
        ImageSampleImplicitLod
        | ImageSampleExplicitLod
        | ImageSampleDrefImplicitLod
        | ImageSampleDrefExplicitLod
        | ImageSampleProjImplicitLod
        | ImageSampleProjExplicitLod
        | ImageSampleProjDrefImplicitLod
        | ImageSampleProjDrefExplicitLod
        | ImageFetch
        | ImageGather
        | ImageDrefGather
        | ImageRead
        | ImageSparseSampleImplicitLod
        | ImageSparseSampleExplicitLod
        | ImageSparseFetch
        | ImageSparseGather
        | ImageSparseRead => {
            return Counts { texture_reads: 1, ..counts };
        }
        TraceRayKHR | RayQueryInitializeKHR => return Counts { rays: 1, ..counts },
        ControlBarrier => return Counts { barriers: 1, ..counts },
        ExtInst if code.text(id(it, 0)) == Some("GLSL.std.450") => {
            match literal(it.operands.get(1)).and_then(Glsl::from_u32) {
                Some(Glsl::Length | Glsl::Distance | Glsl::Normalize) => {
                    (counts.special_ops, count) = (1, own(2).0);
                    &mut counts.float_ops
                }
                Some(function) if is_special(function) => &mut counts.special_ops,
                Some(function) if is_integer(function) => &mut counts.integer_ops,
                _ => &mut counts.float_ops,
            }
        }
        _ => return counts,
    };
    *counter += count;
    if is_double { Counts { double_ops: count, ..Counts::default() } } else { counts }
}

fn is_special(function: Glsl) -> bool {
    (Glsl::Sin as u32..=Glsl::InverseSqrt as u32).contains(&(function as u32))
}

fn is_integer(function: Glsl) -> bool {
    use Glsl::*;
    matches!(
        function,
        SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | FindILsb | FindSMsb | FindUMsb
    )
}

/// How many scalars a type has, and whether they are doubles.
fn shape(code: &Code, kind: Option<&Instruction>) -> (u64, bool) {
    let (mut kind, mut count) = (kind, 1);
    for outer in [Op::TypeMatrix, Op::TypeVector] {
        if let Some(it) = kind.filter(|it| op(it) == outer) {
            count *= u64::from(literal(it.operands.get(1)).unwrap_or(1).min(16));
            kind = code.definition(id(it, 0));
        }
    }
    (
        count,
        kind.is_some_and(|it| op(it) == Op::TypeFloat && literal(it.operands.first()) == Some(64)),
    )
}
