//! Arithmetic over named values.

use crate::capture::{Quality, Reason, Value};

const MAX_BRACKETS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    /// The bits of an `f64`.
    Number(u64),
    /// Its index among the operands.
    Operand(usize),
    Negate,
    Apply(char),
}

/// An expression, in postfix order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Expression {
    steps: Vec<Step>,
    /// Each use of a name, with its byte offset.
    pub operands: Vec<(String, usize)>,
}

/// What is wrong, and its byte offset.
pub(super) type Problem = (String, usize);

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.')
}

impl Expression {
    /// Reads `text` from the offset `at` to its end.
    pub fn parse(text: &str, at: usize) -> Result<Self, Problem> {
        let mut parser = Parser { text, at, parsed: Self::default() };
        parser.sum(0)?;
        match parser.peek() {
            None => Ok(parser.parsed),
            Some(_) => Err(parser.expected("+, -, * or /")),
        }
    }

    /// Whether it only adds and subtracts its operands, and so keeps their unit.
    pub fn is_sum(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step, Step::Number(_) | Step::Apply('*' | '/')))
    }

    /// `operand` gives the value at an index of [`Self::operands`].
    pub fn evaluate(&self, operand: impl Fn(usize) -> Value) -> Value {
        let mut stack = Vec::new();
        for step in &self.steps {
            let mut pop = || stack.pop().expect("each operator follows its operands");
            let value = match *step {
                Step::Number(bits) => Value::new(f64::from_bits(bits), Quality::Exact),
                Step::Operand(index) => operand(index),
                Step::Negate => apply(Value::new(0.0, Quality::Exact), '-', pop()),
                Step::Apply(operator) => {
                    let right = pop();
                    apply(pop(), operator, right)
                }
            };
            stack.push(value);
        }
        stack.pop().unwrap_or(Value::missing(Reason::Undefined))
    }
}

/// The result's spread is the most that those of its parts could cause, to first order.
fn apply(left: Value, operator: char, right: Value) -> Value {
    let [a, b] = [left, right].map(|value| value.number().unwrap_or(f64::NAN));
    let (number, slopes) = match operator {
        '+' => (a + b, [1.0, 1.0]),
        '-' => (a - b, [1.0, 1.0]),
        '*' => (a * b, [b, a]),
        _ => (a / b, [1.0 / b, a / (b * b)]),
    };
    let spreads = std::iter::zip([left, right], slopes)
        .filter_map(|(value, slope)| Some(value.spread()? * slope.abs()));
    Value::new(number, left.quality().worst(right.quality()))
        .with_spread(spreads.reduce(|sum, spread| sum + spread))
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    parsed: Expression,
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<char> {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest.chars().next()
    }

    fn take(&mut self, any_of: &[char]) -> Option<char> {
        let found = self.peek().filter(|character| any_of.contains(character))?;
        self.at += 1;
        Some(found)
    }

    fn expected(&mut self, what: &str) -> Problem {
        let found = self.peek().map_or("the end".into(), |it| format!("`{}`", it.escape_default()));
        (format!("expected {what}, found {found}"), self.at)
    }

    fn sum(&mut self, brackets: usize) -> Result<(), Problem> {
        self.chain(&['+', '-'], |parser| {
            parser.chain(&['*', '/'], |parser| parser.signed(brackets))
        })
    }

    fn chain(
        &mut self,
        operators: &[char],
        part: impl Fn(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        part(self)?;
        while let Some(operator) = self.take(operators) {
            part(self)?;
            self.parsed.steps.push(Step::Apply(operator));
        }
        Ok(())
    }

    fn signed(&mut self, brackets: usize) -> Result<(), Problem> {
        let is_negative = self.take(&['-']).is_some();
        match self.peek() {
            Some('(') if brackets == MAX_BRACKETS => {
                return Err((format!("brackets nest at most {MAX_BRACKETS} deep"), self.at));
            }
            Some('(') => {
                self.at += 1;
                self.sum(brackets + 1)?;
                self.take(&[')']).ok_or_else(|| self.expected("an operator or `)`"))?;
            }
            Some(first) if is_name_character(first) => self.word(first)?,
            _ => return Err(self.expected("a metric, a number or `(`")),
        }
        self.parsed.steps.extend(is_negative.then_some(Step::Negate));
        Ok(())
    }

    fn word(&mut self, first: char) -> Result<(), Problem> {
        let (start, is_number) = (self.at, first.is_ascii_digit() || first == '.');
        let rest = &self.text[start..];
        let is_exponent_sign = |at: usize, sign| {
            is_number && matches!(sign, '+' | '-') && rest[..at].ends_with(['e', 'E'])
        };
        let end = rest
            .char_indices()
            .find(|&(at, it)| !is_name_character(it) && !is_exponent_sign(at, it));
        let word = &rest[..end.map_or(rest.len(), |(at, _)| at)];
        self.at += word.len();
        if is_number {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            let number = number.ok_or_else(|| (format!("`{word}` is not a number"), start))?;
            self.parsed.steps.push(Step::Number(number.to_bits()));
        } else {
            self.parsed.steps.push(Step::Operand(self.parsed.operands.len()));
            self.parsed.operands.push((word.into(), start));
        }
        Ok(())
    }
}
