//! How a call ends.

pub(crate) enum Failure {
    /// What the real library may answer a correct caller.
    Status(u32),
    /// The caller broke this rule.
    Violation(&'static str),
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) fn rule(kept: bool, text: &'static str) -> Outcome {
    if kept { Ok(()) } else { Err(Failure::Violation(text)) }
}

pub(crate) fn check_aligned(bytes: *const u8) -> Outcome {
    rule(!bytes.is_null() && bytes.cast::<u64>().is_aligned(), "buffers must be 8-byte aligned")
}
