//! The names of cards, as on a box or as a driver gives them.

use super::table::CHIPS;

/// With one of these, a model's number means another card.
const VARIANTS: [&str; 3] = ["TI", "SUPER", "LAPTOP"];

pub(super) fn is_model(word: &str) -> bool {
    CHIPS.iter().any(|chip| chip.cards().any(|card| card == word))
}

/// The chips that the card can have; none if it is not known.
pub(super) fn chips_of(words: &[&str]) -> Vec<String> {
    // Max-Q is for laptops, but for one card of that name.
    let is_laptop = |word| {
        matches!(word, "MOBILE" | "NOTEBOOK" | "EMBEDDED")
            || matches!(word, "MAX" | "MAXQ") && !words.contains(&"WORKSTATION")
    };
    let words = words.iter().flat_map(|word| parts(word));
    let words: Vec<_> = words.map(|word| if is_laptop(word) { "LAPTOP" } else { word }).collect();
    let fits = |card: &&str| {
        let is_in_card = |word: &&str| card.split(' ').any(|it| it == *word);
        card.split(' ').all(|word| words.contains(&word))
            && VARIANTS.iter().filter(|variant| words.contains(variant)).all(is_in_card)
    };
    let found: Vec<_> = CHIPS
        .iter()
        .flat_map(|chip| chip.cards().filter(fits).map(|card| (chip.name, card)))
        .collect();
    // The 3050 A is no 3050.
    let is_part = |card: &str, other: &str| {
        card != other && card.split(' ').all(|word| other.split(' ').any(|it| it == word))
    };
    let closest = found.iter().filter(|(_, card)| !found.iter().any(|it| is_part(card, it.1)));
    let mut chips: Vec<_> = closest.map(|(chip, _)| (*chip).to_owned()).collect();
    chips.dedup();
    chips
}

/// Takes `RTX4070TI` apart.
fn parts(word: &str) -> impl Iterator<Item = &str> {
    let series = ["RTX", "GTX"].into_iter().find(|it| word.starts_with(it)).unwrap_or_default();
    let rest = &word[series.len()..];
    let (rest, has_super) = rest.strip_suffix("SUPER").map_or((rest, ""), |it| (it, "SUPER"));
    let is_number = |it: &&str| it.bytes().all(|byte| byte.is_ascii_digit());
    let (rest, ti) = rest.strip_suffix("TI").filter(is_number).map_or((rest, ""), |it| (it, "TI"));
    [series, rest, ti, has_super].into_iter().filter(|part| !part.is_empty())
}
