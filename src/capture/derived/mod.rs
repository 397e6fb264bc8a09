//! Columns that are computed from other columns.

mod expression;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use self::expression::{Expression, Problem, is_name_character};
use super::{Capture, Column, Quality, Reason, Skipped, Value};
use crate::text::printable::shortened;

/// The names of a range's times in an expression.
pub(crate) const TIMES: [&str; 2] = ["duration_ns", "alone_ns"];
pub(crate) const MAX_DERIVED: usize = 1000;
const MAX_BYTES: usize = 4096;

/// A definition of a derived column that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot derive `{definition}`: at character {character}, {}", shortened(problem, 200))]
#[non_exhaustive]
pub struct ExpressionError {
    definition: String,
    /// Where the problem is, counted from 1.
    pub character: usize,
    problem: String,
}

impl ExpressionError {
    fn new(definition: &str, (problem, at): Problem) -> Self {
        let character = definition[..at].chars().count() + 1;
        Self { definition: shortened(definition, 120), character, problem }
    }
}

/// `name = expression`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Derived {
    definition: String,
    expression: Expression,
}

impl Derived {
    pub fn parse(definition: &str) -> Result<Self, ExpressionError> {
        let fail = |problem: &str, at| Err(ExpressionError::new(definition, (problem.into(), at)));
        if definition.len() > MAX_BYTES {
            return fail(&format!("a definition has at most {MAX_BYTES} bytes"), 0);
        }
        let Some((name, _)) = definition.split_once('=') else {
            return fail("expected `name = expression`", 0);
        };
        let (start, is_first) = (name.len() - name.trim_start().len(), |it: char| {
            it.is_ascii_alphabetic() || it == '_'
        });
        let odd = name.trim().find(|it| !is_name_character(it));
        if let Some(at) = odd.or((!name.trim().starts_with(is_first)).then_some(0)) {
            return fail("a name is a letter, and then letters, digits, `_` and `.`", start + at);
        }
        let expression = Expression::parse(definition, name.len() + 1)
            .map_err(|problem| ExpressionError::new(definition, problem))?;
        Ok(Self { definition: definition.into(), expression })
    }

    pub fn name(&self) -> &str {
        self.sides().0
    }

    fn sides(&self) -> (&str, &str) {
        let (name, expression) = self.definition.split_once('=').unwrap_or_default();
        (name.trim(), expression.trim())
    }

    /// Each use of a name, with its byte offset.
    pub fn operands(&self) -> impl Iterator<Item = (&str, usize)> {
        self.expression.operands.iter().map(|(name, at)| (name.as_str(), *at))
    }

    pub fn name_taken(&self) -> ExpressionError {
        self.error(format!("`{}` names a metric or another column already", self.name()), 0)
    }

    pub fn too_many(&self) -> ExpressionError {
        self.error(format!("there can be at most {MAX_DERIVED} derived columns"), 0)
    }

    fn error(&self, problem: String, at: usize) -> ExpressionError {
        ExpressionError::new(&self.definition, (problem, at))
    }
}

/// Where an operand's value stands.
#[derive(Clone, Copy)]
enum Operand {
    /// Its index in [`TIMES`].
    Time(usize),
    Column(usize),
}

/// The operands that some columns offer, by their names in lower case.
struct Names(HashMap<String, Operand>);

impl Names {
    fn of(columns: &[Column]) -> Self {
        let times = TIMES.into_iter().zip(0..).map(|(name, at)| (name.into(), Operand::Time(at)));
        let mut names = Self(times.collect());
        columns.iter().enumerate().for_each(|(index, column)| names.add(index, column));
        names
    }

    fn add(&mut self, index: usize, column: &Column) {
        for name in [&column.name, &column.source] {
            self.0.entry(name.to_ascii_lowercase()).or_insert(Operand::Column(index));
        }
    }

    fn get(&self, name: &str) -> Option<Operand> {
        self.0.get(&name.to_ascii_lowercase()).copied()
    }

    fn resolve(&self, derived: &Derived) -> Result<Formula, ExpressionError> {
        let operands = derived.operands().map(|(name, at)| {
            self.get(name).ok_or_else(|| derived.error(format!("the capture has no `{name}`"), at))
        });
        let operands = operands.collect::<Result<_, _>>()?;
        Ok(Formula { expression: derived.expression.clone(), operands })
    }
}

/// An expression over the earlier columns of one capture.
pub(super) struct Formula {
    expression: Expression,
    operands: Vec<Operand>,
}

impl Formula {
    /// That of each derived column.
    pub fn of_columns(columns: &[Column]) -> Vec<Option<Formula>> {
        let mut names = Names::of(&[]);
        let formula = |(index, column): (usize, &Column)| {
            let derived =
                column.is_derived().then(|| Derived::parse(&format!("x {}", column.source)));
            let formula = derived.and_then(|derived| names.resolve(&derived.ok()?).ok());
            names.add(index, column);
            formula
        };
        columns.iter().enumerate().map(formula).collect()
    }

    pub fn evaluate(&self, duration_ns: Value, alone_ns: Option<Value>, values: &[Value]) -> Value {
        let times = [duration_ns, alone_ns.unwrap_or(Value::missing(Reason::NotCollected))];
        self.expression.evaluate(|operand| match self.operands[operand] {
            Operand::Time(index) => times[index],
            Operand::Column(index) => values[index],
        })
    }

    fn unit(&self, columns: &[Column]) -> String {
        let mut units = self.operands.iter().map(|operand| match *operand {
            Operand::Time(_) => "nanoseconds",
            Operand::Column(index) => &columns[index].unit,
        });
        let first = units.next().filter(|_| self.expression.is_sum());
        first.filter(|first| units.all(|unit| unit == *first)).unwrap_or_default().into()
    }
}

impl Column {
    pub(super) fn is_derived(&self) -> bool {
        self.source.starts_with('=')
    }
}

impl Capture {
    /// Adds a column from a definition such as `"gb_per_s = dram_read_bytes / duration_ns"`.
    ///
    /// An expression has `+ - * /`, brackets, numbers, the capture's columns, `duration_ns` and
    /// `alone_ns`. A value has the least quality of its parts, and is missing where it divides by
    /// zero. Giving the same definition again changes nothing.
    pub fn derive(&mut self, definition: &str) -> Result<(), ExpressionError> {
        self.add_derived(&Derived::parse(definition)?)
    }

    /// A column whose operands were skipped is skipped too.
    pub(crate) fn derive_or_skip<'a>(&mut self, all: impl Iterator<Item = &'a Derived>) {
        for derived in all {
            if let Err(error) = self.add_derived(derived) {
                self.skipped.push(Skipped { name: derived.name().into(), reason: error.problem });
            }
        }
    }

    fn add_derived(&mut self, derived: &Derived) -> Result<(), ExpressionError> {
        let (name, expression) = derived.sides();
        let (names, source) = (Names::of(&self.columns), format!("= {expression}"));
        match names.get(name) {
            Some(Operand::Column(index)) if self.columns[index].source == source => return Ok(()),
            Some(_) => return Err(derived.name_taken()),
            None if self.columns.iter().filter(|it| it.is_derived()).count() >= MAX_DERIVED => {
                return Err(derived.too_many());
            }
            None => {}
        }
        let formula = names.resolve(derived)?;
        for range in &mut self.ranges {
            range.values.push(formula.evaluate(range.duration_ns, range.alone_ns, &range.values));
        }
        if let Some(tracks) = &mut self.tracks {
            let exact =
                |number: Option<f64>| Value::new(number.unwrap_or(f64::NAN), Quality::Exact);
            let samples = tracks.samples().flat_map(|(span, numbers)| {
                let values: Vec<_> = numbers.iter().copied().map(exact).collect();
                let duration_ns = exact(Some((span.end - span.start) as f64));
                let number = formula.evaluate(duration_ns, None, &values).number();
                numbers.iter().copied().chain([number])
            });
            tracks.numbers = samples.collect();
        }
        let (unit, description) =
            (formula.unit(&self.columns), "Derived from other columns.".into());
        self.columns.push(Column { name: name.into(), source, unit, description });
        Ok(())
    }
}
