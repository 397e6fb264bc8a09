//! Numbers as people read them.

/// A time with three significant digits, in the unit that suits it.
pub(crate) fn time(nanoseconds: f64) -> String {
    let (number, unit) = scaled(nanoseconds, &["ns", "us", "ms", "s"]);
    if unit == "ns" { format!("{number:.0} ns") } else { format!("{} {unit}", digits(number)) }
}

/// A metric's value. Counts keep every digit, because they are exact.
pub(crate) fn quantity(number: f64, unit: &str) -> String {
    match unit {
        _ if number.abs() >= 1e15 => format!("{number:.3e}"),
        "percent" => format!("{number:.1}%"),
        "nanoseconds" => time(number),
        "bytes" => prefixed(number, &["B", "kB", "MB", "GB", "TB"]),
        "bytes/second" => prefixed(number, &["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]),
        _ if number.fract() == 0.0 || number.abs() >= 1000.0 => grouped(number),
        _ => digits(number),
    }
}

/// Whether [`quantity`] writes the unit itself.
pub(crate) fn shows_unit(unit: &str) -> bool {
    matches!(unit, "percent" | "nanoseconds" | "bytes" | "bytes/second")
}

/// A whole number with commas between the thousands.
pub(crate) fn grouped(number: f64) -> String {
    let mut text = format!("{number:.0}");
    let first_digit = usize::from(text.starts_with('-'));
    for position in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(position, ',');
    }
    text
}

/// `1 range`, `2 ranges`.
pub(crate) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count as f64), if count == 1 { one } else { many })
}

fn prefixed(number: f64, units: &[&'static str]) -> String {
    match scaled(number, units) {
        (number, unit) if unit == units[0] => format!("{number:.0} {unit}"),
        (number, unit) => format!("{} {unit}", digits(number)),
    }
}

fn scaled(mut number: f64, units: &[&'static str]) -> (f64, &'static str) {
    let mut step = 0;
    while number.abs() >= 999.5 && step + 1 < units.len() {
        number /= 1000.0;
        step += 1;
    }
    (number, units[step])
}

fn digits(number: f64) -> String {
    match number.abs() {
        1e9.. => format!("{number:.2e}"),
        99.95.. => format!("{number:.0}"),
        9.995.. => format!("{number:.1}"),
        0.9995.. => format!("{number:.2}"),
        0.01.. => format!("{number:.3}"),
        size @ 1e-6.. => format!("{number:.*}", (2.0 - size.log10().floor()) as usize),
        _ => format!("{number:.2e}"),
    }
}

pub(crate) fn dimensions([x, y, z]: [u32; 3]) -> String {
    format!("{x} x {y} x {z}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        let cases = [
            (0.0, "nanoseconds", "0 ns"),
            (999_600.0, "nanoseconds", "1.00 ms"),
            (12_340.0, "nanoseconds", "12.3 us"),
            (253_113_088.0, "bytes", "253 MB"),
            (2.5e12, "bytes/second", "2.50 TB/s"),
            (83.6636, "percent", "83.7%"),
            (16_777_216.0, "threads", "16,777,216"),
            (-123_456.0, "", "-123,456"),
            (300.0, "ctas", "300"),
            (0.0064, "", "0.00640"),
            (2e-9, "", "2.00e-9"),
            (f64::MAX, "percent", "1.798e308"),
        ];
        for (number, unit, expected) in cases {
            assert_eq!(quantity(number, unit), expected);
        }
    }
}
