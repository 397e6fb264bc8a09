use super::*;
use crate::capture::testing::{capture, exact};

fn sample() -> Capture {
    capture(&["a", "sm__b.sum", "zero", "none"], &[("x", 2000.0, &[6.0, 4.0, 0.0, f64::NAN])])
}

fn value(capture: &Capture, expression: &str) -> Value {
    let mut capture = capture.clone();
    capture.derive(&format!("it = {expression}")).unwrap();
    capture.range("x").unwrap().value("it").unwrap()
}

#[test]
fn operators_bind_as_in_arithmetic() {
    for (expression, number) in [
        ("a + sm__b.sum * 2", 14.0),
        ("(a + sm__b.sum) * 2", 20.0),
        ("a-1-2", 3.0),
        ("a / 2 / 3", 1.0),
        ("-A * -(.5)", 3.0),
        ("duration_ns * 1e-3 - 1E+0", 1.0),
    ] {
        assert_eq!(value(&sample(), expression), exact(number), "{expression}");
    }
}

#[test]
fn a_value_is_no_better_than_its_parts() {
    let mut capture = sample();
    for undefined in ["a / zero", "zero / zero", "1 / (1 / zero)", "none * 0"] {
        assert_eq!(value(&capture, undefined), Value::missing(Reason::Undefined), "{undefined}");
    }
    assert_eq!(value(&capture, "alone_ns"), Value::missing(Reason::NotCollected));
    let estimated = Quality::Estimated(Reason::ShortRange);
    capture.ranges[0].values[1] = Value::new(4.0, estimated).with_spread(Some(1.0));
    assert_eq!(
        value(&capture, "a * sm__b.sum"),
        Value::new(24.0, estimated).with_spread(Some(6.0))
    );
}

#[test]
fn a_bad_definition_names_its_place_and_changes_nothing() {
    let deep = format!("x = {}a{}", "(".repeat(65), ")".repeat(65));
    let long = format!("x = a{}", " + a".repeat(2000));
    for (definition, character, problem) in [
        ("x = a +* 2", 8, "found `*`"),
        ("x = (a + 1", 11, "found the end"),
        ("x = a) + 1", 6, "found `)`"),
        ("x = a a", 7, "expected +"),
        ("x =", 4, "expected a metric"),
        ("x = 2 × a", 7, "expected +"),
        ("x = 1,5", 6, "found `,`"),
        ("x = a / 2k", 9, "`2k` is not a number"),
        ("x = 1e999", 5, "not a number"),
        ("x = a / b", 9, "has no `b`"),
        ("x = x", 5, "has no `x`"),
        (" my ratio = a", 4, "a name is"),
        ("= a", 1, "a name is"),
        ("a / 2", 1, "`name = expression`"),
        ("a = 1", 1, "already"),
        ("duration_ns = 1", 1, "already"),
        (&deep, 69, "64 deep"),
        (&long, 1, "4096 bytes"),
    ] {
        let mut capture = sample();
        let error = capture.derive(definition).unwrap_err();
        assert!(error.character == character && error.to_string().contains(problem), "{error}");
        assert_eq!(capture, sample());
    }
}

#[test]
fn columns_build_on_each_other_and_sums_keep_their_unit() {
    let mut capture = sample();
    for definition in ["sum = a + zero", "twice = 2 * sum", "sum=a + zero"] {
        capture.derive(definition).unwrap();
    }
    let added = capture.range("x").unwrap().values().skip(4);
    let added: Vec<_> = added.map(|(column, value)| (column.unit.as_str(), value)).collect();
    assert_eq!(added, [("percent", exact(6.0)), ("", exact(12.0))]);
}
