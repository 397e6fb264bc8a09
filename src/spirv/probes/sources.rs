//! The source files of a module, and following which line each instruction is of.

use std::collections::{BTreeMap, HashMap};

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::code::{Code, id, literal, op, string};
use crate::spirv::instructions::debug;

const SCOPE: u32 = 23;
const LINE: u32 = 103;

/// A file's number, and a line in it.
pub(super) type Position = (usize, u32);

#[derive(Default)]
pub(super) struct Sources {
    pub names: Vec<String>,
    /// Of the lines that the module has the text of.
    pub texts: BTreeMap<Position, String>,
    numbers: HashMap<String, usize>,
    debug_set: Option<Word>,
}

/// Where in the source the next instruction is.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub position: Option<Position>,
    /// Tells apart the copies of an inlined function.
    pub inlined_at: Word,
}

impl Sources {
    pub fn new(code: &Code) -> Self {
        let is_debug =
            |it: &&Instruction| string(it, 0).is_some_and(|name| name.starts_with(debug::SET));
        let debug_set =
            code.module.ext_inst_imports.iter().find(is_debug).and_then(|it| it.result_id);
        let (mut sources, mut files) =
            (Self { debug_set, ..Self::default() }, Vec::<(&str, String)>::new());
        for it in code.module.debug_string_source.iter().chain(&code.debug) {
            let (file, text) = match (op(it), sources.debug_number(it)) {
                (Op::Source, _) => (Some(id(it, 2)), string(it, 3)),
                (Op::SourceContinued, _) => (None, string(it, 0)),
                (_, Some(debug::SOURCE)) => (Some(id(it, 2)), code.text(id(it, 3))),
                (_, Some(debug::SOURCE_CONTINUED)) => (None, code.text(id(it, 2))),
                _ => continue,
            };
            files.extend(file.map(|file| (code.text(file).unwrap_or_default(), String::new())));
            files.last_mut().into_iter().for_each(|(_, all)| all.extend(text));
        }
        files.iter().for_each(|(name, text)| sources.add(name, text));
        sources
    }

    /// Numbers the lines as a compiler does, which follows `#line`.
    fn add(&mut self, name: &str, text: &str) {
        let mut position = (self.number(name), 1_u32);
        for line in text.lines() {
            let directive = line.trim_start().strip_prefix("#line ").map(str::trim);
            let parts = directive.map(|it| it.split_once(' ').unwrap_or((it, "")));
            match parts.and_then(|(number, file)| Some((number.parse().ok()?, file))) {
                Some((number, file)) => {
                    let file = file.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
                    position = (file.map_or(position.0, |it| self.number(it)), number);
                }
                None => {
                    self.texts.insert(position, line.into());
                    position.1 = position.1.saturating_add(1);
                }
            }
        }
    }

    fn number(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    /// That of an instruction of the debug set.
    fn debug_number(&self, it: &Instruction) -> Option<u32> {
        literal(it.operands.get(1))
            .filter(|_| op(it) == Op::ExtInst && Some(id(it, 0)) == self.debug_set)
    }

    /// Whether it only tells about the source.
    pub fn is_debug(&self, it: &Instruction) -> bool {
        matches!(op(it), Op::Line | Op::NoLine) || self.debug_number(it).is_some()
    }

    pub fn is_line(&self, it: &Instruction) -> bool {
        op(it) == Op::Line || self.debug_number(it) == Some(LINE)
    }

    /// Compilers do not repeat a line in a new block, so one holds until the next.
    pub fn follow(&mut self, code: &Code, it: &Instruction, cursor: &mut Cursor) {
        let (file, line) = match (op(it), self.debug_number(it)) {
            (Op::Line, _) => (id(it, 0), literal(it.operands.get(1))),
            (_, Some(LINE)) => {
                (code.definition(id(it, 2)).map_or(0, |it| id(it, 2)), code.constant(id(it, 3)))
            }
            (_, Some(SCOPE)) => return cursor.inlined_at = id(it, 3),
            _ => return,
        };
        if let Some(line @ 1..) = line {
            cursor.position = Some((self.number(code.text(file).unwrap_or_default()), line));
        }
    }
}
