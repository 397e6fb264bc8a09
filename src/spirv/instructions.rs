//! The words of a module, and the numbers that SPIR-V gives to what is read of them.

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

pub(super) mod op {
    pub const SOURCE_CONTINUED: u32 = 2;
    pub const SOURCE: u32 = 3;
    pub const NAME: u32 = 5;
    pub const MEMBER_NAME: u32 = 6;
    pub const STRING: u32 = 7;
    pub const LINE: u32 = 8;
    pub const EXT_INST_IMPORT: u32 = 11;
    pub const EXT_INST: u32 = 12;
    pub const ENTRY_POINT: u32 = 15;
    pub const EXECUTION_MODE: u32 = 16;
    pub const TYPE_INT: u32 = 21;
    pub const TYPE_FLOAT: u32 = 22;
    pub const TYPE_ARRAY: u32 = 28;
    pub const TYPE_RUNTIME_ARRAY: u32 = 29;
    pub const TYPE_POINTER: u32 = 32;
    pub const CONSTANT: u32 = 43;
    pub const CONSTANT_COMPOSITE: u32 = 44;
    pub const SPEC_CONSTANT_TRUE: u32 = 48;
    pub const SPEC_CONSTANT_COMPOSITE: u32 = 51;
    pub const VARIABLE: u32 = 59;
    pub const DECORATE: u32 = 71;
    pub const EXECUTION_MODE_ID: u32 = 331;
}

pub(super) mod decoration {
    pub const SPEC_ID: u32 = 1;
    pub const BUILT_IN: u32 = 11;
    pub const LOCATION: u32 = 30;
    pub const BINDING: u32 = 33;
    pub const SET: u32 = 34;
}

pub(super) mod debug {
    /// Its version follows.
    pub const SET: &str = "NonSemantic.Shader.DebugInfo.";
    pub const COMPILATION_UNIT: u32 = 1;
    pub const SOURCE: u32 = 35;
    pub const SOURCE_CONTINUED: u32 = 102;
}

/// Each opcode with its operands, up to the first that has an impossible length.
pub(super) fn of(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = words.get(HEADER_WORDS..).filter(|_| words[0] == MAGIC).unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, operands) = rest.split_off(..(*rest.first()? >> 16) as usize)?.split_first()?;
        Some((first & 0xffff, operands))
    })
}

/// The string that the words begin with, and the words after it.
pub(super) fn text(words: &[u32]) -> (String, &[u32]) {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let bytes = Vec::from_iter(bytes.take_while(|&byte| byte != 0));
    (
        String::from_utf8_lossy(&bytes).into_owned(),
        words.get(bytes.len() / 4 + 1..).unwrap_or_default(),
    )
}
