//! What a SPIR-V module says of itself: its source, its names and its sizes.
//!
//! It walks the instructions by their lengths and skips all that it does not need, so a module with
//! instructions newer than any grammar still has its names.
#![forbid(unsafe_code)]

mod instructions;
#[cfg(feature = "lines")]
pub(crate) mod probes;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use instructions::{debug, decoration, op, text};

const OUTPUT: u32 = 3;
const WORKGROUP_SIZE: u32 = 25;
const LOCAL_SIZE: u32 = 17;
const LOCAL_SIZE_ID: u32 = 38;
/// Types nest no deeper on the way from a variable to its block.
const DEEPEST_TYPE: usize = 8;

/// Those of a module's file.
#[cfg(any(test, feature = "lines"))]
pub(crate) fn words(file: &[u8]) -> Vec<u32> {
    file.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect()
}

/// The value that a pipeline gives to each specialization constant, by its id.
pub(crate) type Constants = [(u32, Vec<u8>)];

#[derive(Default)]
pub(crate) struct Module<'a> {
    /// As the compiler was given it.
    pub source_file: Option<String>,
    pub source: Option<String>,
    language: u32,
    strings: HashMap<u32, &'a [u32]>,
    names: HashMap<u32, &'a [u32]>,
    first_members: HashMap<u32, &'a [u32]>,
    /// The function, the name and the interface of each.
    entry_points: Vec<(u32, String, &'a [u32])>,
    /// The function, the mode and its operands.
    modes: Vec<(u32, u32, &'a [u32])>,
    /// By the target and the kind, the first operand.
    decorations: HashMap<(u32, u32), u32>,
    /// What each pointer or array is of.
    elements: HashMap<u32, u32>,
    floats: HashSet<u32>,
    signed: HashSet<u32>,
    /// The id, the type, and the value or the parts.
    constants: Vec<(u32, u32, &'a [u32])>,
    /// The id, the type and the storage class.
    variables: Vec<(u32, u32, u32)>,
}

impl<'a> Module<'a> {
    /// Of a damaged module it has what comes before the damage.
    pub fn read(words: &'a [u32]) -> Self {
        let (mut module, mut debug_set, mut is_continued) = (Self::default(), None, false);
        for (opcode, operands) in instructions::of(words) {
            let it = &mut module;
            let string = |id: &u32| it.strings.get(id).map(|words| text(words).0);
            match (opcode, operands) {
                (op::STRING, [id, rest @ ..]) => _ = it.strings.insert(*id, rest),
                (op::NAME, [id, rest @ ..]) => _ = it.names.insert(*id, rest),
                (op::MEMBER_NAME, [id, 0, rest @ ..]) => _ = it.first_members.insert(*id, rest),
                (op::SOURCE, [language, _, rest @ ..]) => {
                    let source = rest.get(1..).filter(|it| !it.is_empty()).map(|it| text(it).0);
                    is_continued = it.add_source(rest.first().and_then(string), source);
                    it.language = if it.language == 0 { *language } else { it.language };
                }
                (op::SOURCE_CONTINUED, rest) if is_continued => {
                    it.source.get_or_insert_default().push_str(&text(rest).0)
                }
                (op::EXT_INST_IMPORT, [id, rest @ ..]) if text(rest).0.starts_with(debug::SET) => {
                    debug_set = Some(*id)
                }
                (op::EXT_INST, [_, _, set, instruction, rest @ ..]) if Some(*set) == debug_set => {
                    match (*instruction, rest) {
                        (debug::SOURCE, [file, source @ ..]) => {
                            is_continued =
                                it.add_source(string(file), source.first().and_then(string));
                        }
                        (debug::COMPILATION_UNIT, [_, _, _, language, ..]) if it.language == 0 => {
                            it.language = it.constant(*language).unwrap_or(0);
                        }
                        (debug::SOURCE_CONTINUED, [more]) if is_continued => {
                            let more = string(more);
                            it.source.get_or_insert_default().extend(more);
                        }
                        _ => {}
                    }
                }
                (op::LINE, [file, ..]) if it.source_file.is_none() => it.source_file = string(file),
                (op::ENTRY_POINT, [_, function, rest @ ..]) => {
                    let (name, interface) = text(rest);
                    it.entry_points.push((*function, name, interface));
                }
                (op::EXECUTION_MODE | op::EXECUTION_MODE_ID, [function, mode, rest @ ..]) => {
                    it.modes.push((*function, *mode, rest))
                }
                (op::DECORATE, [target, kind, value, ..]) => {
                    _ = it.decorations.insert((*target, *kind), *value)
                }
                (op::TYPE_FLOAT, [id, ..]) => _ = it.floats.insert(*id),
                (op::TYPE_INT, [id, _, 1]) => _ = it.signed.insert(*id),
                (op::TYPE_POINTER, [id, _, of])
                | (op::TYPE_ARRAY | op::TYPE_RUNTIME_ARRAY, [id, of, ..]) => {
                    _ = it.elements.insert(*id, *of)
                }
                (
                    op::CONSTANT
                    | op::CONSTANT_COMPOSITE
                    | op::SPEC_CONSTANT_TRUE..=op::SPEC_CONSTANT_COMPOSITE,
                    [kind, id, rest @ ..],
                ) => it.constants.push((*id, *kind, rest)),
                (op::VARIABLE, [kind, id, class, ..]) => it.variables.push((*id, *kind, *class)),
                _ => {}
            }
        }
        module
    }

    /// The first is the main file, and later ones are included. Says whether it took the text.
    fn add_source(&mut self, file: Option<String>, source: Option<String>) -> bool {
        let file = file.filter(|file| !file.is_empty());
        let is_main = file.is_none() || self.source_file.is_none() || self.source_file == file;
        self.source_file = self.source_file.take().or(file);
        let takes_text =
            is_main && self.source.is_none() && source.as_ref().is_some_and(|it| !it.is_empty());
        self.source = if takes_text { source } else { self.source.take() };
        takes_text
    }

    /// For a file of its source. It is ours, and never the module's own text.
    pub fn extension(&self) -> &'static str {
        match self.language {
            1 | 2 => "glsl",
            5 => "hlsl",
            10 => "wgsl",
            11 => "slang",
            _ => "txt",
        }
    }

    fn name(&self, id: u32) -> Option<String> {
        self.names.get(&id).map(|words| text(words).0).filter(|name| is_telling(name))
    }

    fn constant(&self, id: u32) -> Option<u32> {
        self.constants.iter().find(|it| it.0 == id)?.2.first().copied()
    }

    fn entry_point(&self, name: &str) -> Option<&(u32, String, &'a [u32])> {
        self.entry_points.iter().find(|(_, own, _)| own == name)
    }

    /// The names of its descriptors, by set and binding. A block with no name has that of its first
    /// member, which is what the code says.
    pub fn resources(&self) -> Vec<String> {
        let resource = |&(id, kind, _): &(u32, u32, u32)| {
            let [set, binding] =
                [decoration::SET, decoration::BINDING].map(|it| self.decorations.get(&(id, it)));
            let block = std::iter::successors(Some(kind), |it| self.elements.get(it).copied())
                .take(DEEPEST_TYPE)
                .last()?;
            let member =
                || self.first_members.get(&block).map(|it| text(it).0).filter(|it| is_telling(it));
            Some(((set, binding?), self.name(id).or_else(member).or_else(|| self.name(block))?))
        };
        in_order(self.variables.iter().filter_map(resource))
    }

    /// The names of an entry point's outputs, by location.
    pub fn outputs(&self, entry_point: &str) -> Vec<String> {
        let interface = self.entry_point(entry_point).map_or(&[][..], |it| it.2);
        let interface = HashSet::<_>::from_iter(interface);
        let outputs = self
            .variables
            .iter()
            .filter(|(id, _, class)| *class == OUTPUT && interface.contains(id));
        in_order(outputs.filter_map(|&(id, ..)| {
            let name = self.name(id)?;
            // As DXC puts it.
            let name = name.strip_prefix("out.var.").unwrap_or(&name).to_owned();
            Some((self.decorations.get(&(id, decoration::LOCATION))?, name))
        }))
    }

    /// `None` if it has none, or one that is computed from its constants.
    pub fn workgroup_size(&self, entry_point: &str, given: &Constants) -> Option<[u32; 3]> {
        let number = |id: &u32| {
            let special = self.decorations.get(&(*id, decoration::SPEC_ID));
            match given.iter().find(|(own, _)| Some(own) == special) {
                Some((_, bytes)) => Some(u32::from_le_bytes(*bytes.first_chunk()?)),
                None => self.constant(*id),
            }
        };
        let numbers =
            |ids: &[u32]| Vec::from_iter(ids.iter().take(4).filter_map(number)).try_into().ok();
        let is_size =
            |id| self.decorations.get(&(id, decoration::BUILT_IN)) == Some(&WORKGROUP_SIZE);
        if let Some((.., parts)) = self.constants.iter().find(|it| is_size(it.0)) {
            return numbers(parts);
        }
        let function = self.entry_point(entry_point)?.0;
        self.modes.iter().filter(|it| it.0 == function).find_map(
            |&(_, mode, operands)| match mode {
                LOCAL_SIZE => operands.try_into().ok(),
                LOCAL_SIZE_ID => numbers(operands),
                _ => None,
            },
        )
    }

    /// The name of each of these, and its value as text.
    pub fn describe(&self, given: &Constants) -> Vec<(Option<String>, String)> {
        let special = |&(id, kind, _): &(u32, u32, _)| {
            Some((*self.decorations.get(&(id, decoration::SPEC_ID))?, (id, kind)))
        };
        let declared = HashMap::<_, _>::from_iter(self.constants.iter().filter_map(special));
        let describe = |(special, bytes): &(u32, Vec<u8>)| {
            let (id, kind) = declared.get(special).copied().unzip();
            let is = |kinds: &HashSet<u32>| kind.is_some_and(|kind| kinds.contains(&kind));
            let bits = bytes.iter().rev().fold(0_u64, |bits, &byte| bits << 8 | u64::from(byte));
            let value = match bytes.len() {
                4 if is(&self.floats) => f32::from_bits(bits as u32).to_string(),
                8 if is(&self.floats) => f64::from_bits(bits).to_string(),
                4 if is(&self.signed) => (bits as i32).to_string(),
                8 if is(&self.signed) => (bits as i64).to_string(),
                _ if is(&self.floats) || is(&self.signed) => format!("{bits:#x}"),
                _ => bits.to_string(),
            };
            (id.and_then(|id| self.name(id)), value)
        };
        given.iter().map(describe).collect()
    }
}

/// Each once.
fn in_order<K: Ord>(names: impl Iterator<Item = (K, String)>) -> Vec<String> {
    let (mut names, mut seen) = (Vec::from_iter(names), HashSet::new());
    names.sort();
    names.into_iter().map(|(_, name)| name).filter(|name| seen.insert(name.clone())).collect()
}

/// Whether a programmer gave it, and not a compiler.
fn is_telling(name: &str) -> bool {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    !["", "global", "member", "type"].contains(&stem)
        && !name.starts_with("gl_")
        && !name.starts_with('@')
}
