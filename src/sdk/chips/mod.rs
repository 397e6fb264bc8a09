//! Which chip a name means. Only whole names count: `GB200` is no `GB20x`.

mod cards;
mod table;

use self::table::CHIPS;
use super::Sdk;
use crate::text::List;
use crate::text::printable::quoted;
use crate::{Error, Result};

/// A compute capability's major and minor number.
pub(crate) type Capability = (u32, u32);

/// Longer than a line of `lspci -vnn`.
const LONGEST_NAME: usize = 512;
const BEFORE_TURING: [&str; 5] = ["GF", "GK", "GM", "GP", "GV"];
const SINCE_TURING: [&str; 6] = ["TU", "GA", "AD", "GH", "GB", "GR"];
const OTHER_MAKERS: [&str; 8] =
    ["AMD", "RADEON", "INTEL", "ARC", "APPLE", "ADRENO", "MALI", "LLVMPIPE"];

/// What a user's name for a GPU stands for.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// One or more, of which it is one.
    Chips(Vec<String>),
    Capability(Capability),
    OtherMaker,
    Unknown,
}

impl Meaning {
    pub fn of(name: &str) -> Self {
        if name.len() > LONGEST_NAME {
            return Self::Unknown;
        } else if let Some(capability) = parse_capability(name) {
            return Self::Capability(capability);
        }
        let name = name.to_ascii_uppercase();
        let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        // The digits of an id could pass for a model's.
        let words: Vec<_> = words.take_while(|word| *word != "UUID").collect();
        let has = |any: &[&str]| words.iter().any(|word| any.contains(word));
        let mut chips: Vec<_> = words.iter().flat_map(|word| chips_named(word)).collect();
        if chips.is_empty() && has(&OTHER_MAKERS) && !has(&["NVIDIA", "GEFORCE", "RTX", "GTX"]) {
            return Self::OtherMaker;
        } else if chips.is_empty() && (!has(&["DEVICE", "10DE"]) || has(&["GEFORCE", "RTX"])) {
            chips = cards::chips_of(&words);
        }
        chips.sort();
        chips.dedup();
        if chips.is_empty() { Self::Unknown } else { Self::Chips(chips) }
    }

    fn into_chips(self) -> Vec<String> {
        match self {
            Self::Chips(chips) => chips,
            Self::Capability(wanted) => {
                let chips = CHIPS.iter().filter(|chip| chip.capability == Some(wanted));
                chips.map(|chip| chip.name.into()).collect()
            }
            Self::OtherMaker | Self::Unknown => Vec::new(),
        }
    }
}

/// The chip of `AD102`, or of lspci's `AD102GL`; those of a family such as `AD10X`.
fn chips_named(word: &str) -> Vec<String> {
    let Some((chip, kind)) = word.split_at_checked(5) else { return Vec::new() };
    let is_family = BEFORE_TURING.iter().chain(&SINCE_TURING).any(|it| chip.starts_with(it));
    if !is_family || !["", "M", "BM", "GL", "GLM"].contains(&kind) || cards::is_model(chip) {
        return Vec::new();
    }
    match chip.as_bytes()[2..] {
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9' | b'B' | b'C'] => vec![chip.into()],
        [_, _, b'X'] => {
            // NVIDIA counts neither GA100 nor the Tegra chips in a family.
            let is_member = |it: &&str| {
                it.starts_with(&chip[..4]) && !it.ends_with(['B', 'C']) && *it != "GA100"
            };
            CHIPS.iter().map(|it| it.name).filter(is_member).map(String::from).collect()
        }
        _ => Vec::new(),
    }
}

/// Reads `8.9`, and the forms of nvcc and CMake: `sm_90a`, `arch=compute_89,code=sm_89`, `89-real`.
pub(crate) fn parse_capability(text: &str) -> Option<Capability> {
    let text = text.trim().to_ascii_lowercase();
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_.".contains(it));
    let mut targets = words.filter_map(|word| {
        ["sm_", "compute_", "sm"].iter().find_map(|prefix| word.strip_prefix(prefix))
    });
    if let Some(first) = targets.next() {
        let first = parse_number(first, true);
        return first.filter(|_| targets.all(|other| parse_number(other, true) == first));
    }
    let bare = ["+ptx", "-real", "-virtual"].iter().find_map(|suffix| text.strip_suffix(suffix));
    parse_number(&bare.unwrap_or(&text).replace(',', "."), false)
}

/// A bare `12` is 12.0, but `sm_12` is 1.2.
fn parse_number(text: &str, is_target: bool) -> Option<Capability> {
    let text = text.strip_suffix(['a', 'f']).unwrap_or(text);
    let (major, minor) = match text.split_once('.') {
        Some((major, minor)) => (major.parse().ok()?, minor.parse().ok()?),
        None => match text.parse().ok()? {
            major @ ..10 => (major, 0),
            major @ ..20 if !is_target => (major, 0),
            digits => (digits / 10, digits % 10),
        },
    };
    (major < 20 && minor < 10).then_some((major, minor))
}

#[cfg(feature = "occupancy")]
pub(crate) fn capability_of(chip: &str) -> Option<Capability> {
    CHIPS.iter().find(|it| it.name == chip)?.capability
}

pub(crate) fn is_before_turing(chip: &str) -> bool {
    BEFORE_TURING.iter().any(|family| chip.starts_with(family))
}

/// Why a name is none of the `known` chips, and what to give in its place.
pub(crate) fn explain(name: &str, known: &[String]) -> String {
    const FIND: &str = "`nvperf doctor` and `lspci` show a card's chip";
    let (meaning, name) = (Meaning::of(name), quoted(name));
    if meaning == Meaning::OtherMaker {
        return format!("{name} is not an NVIDIA GPU, and only those have counters here");
    }
    match &meaning.into_chips()[..] {
        [] => format!(
            "{name} names no chip, and no card from Turing (GTX 16, RTX 20) on that nvperf knows. \
             Give a chip, such as AD102: {FIND}"
        ),
        [chip] if known.contains(chip) => format!("{name} is not a chip's name. Give {chip}"),
        [chip] if is_before_turing(chip) => {
            format!("the chip {chip} is too old for this version of NVIDIA's library")
        }
        [chip] => format!(
            "NVIDIA's library does not know the chip {chip}. Check the name, or use a newer library"
        ),
        chips => format!("{name} can be {}. Give one of those: {FIND}", List("", " or ", chips)),
    }
}

impl Sdk {
    /// The one of [`chips`](Self::chips) that a user's name means: a chip, a card (`RTX 4090`), a
    /// line of `lspci`, a Vulkan device's name, or a compute capability (`sm_90`).
    ///
    /// # Errors
    /// [`Error::UnknownChip`] says why not, as for a card that is made with several chips.
    pub fn find_chip(&self, name: &str) -> Result<&str> {
        let listed = |name: &str| self.chips().iter().find(|it| it.eq_ignore_ascii_case(name));
        let found = listed(name.trim()).or_else(|| match &Meaning::of(name).into_chips()[..] {
            [chip] => listed(chip),
            _ => None,
        });
        let unknown = || Error::UnknownChip { chip: name.into(), known: self.chips().to_vec() };
        found.map(String::as_str).ok_or_else(unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_its_chips_and_no_others() {
        for (name, chips) in [
            (" ad102 ", "AD102"),
            ("AD102-300-A1", "AD102"),
            ("RTX 4090", "AD102"),
            ("rtx4090", "AD102"),
            ("4090", "AD102"),
            ("ASUS ROG Strix GeForce RTX™ 4090 OC Edition 24GB GDDR6X", "AD102"),
            ("NVIDIA GeForce RTX 4090 Laptop GPU", "AD103"),
            ("RTX-4070Ti", "AD104"),
            ("RTX 4070 Ti SUPER", "AD102 AD103"),
            ("NVIDIA GeForce RTX 3060", "GA104 GA106"),
            ("NVIDIA GeForce RTX 4070 (NVK AD104)", "AD104"),
            ("GeForce RTX 2080 Super with Max-Q Design", "TU104"),
            ("NVIDIA GeForce RTX 3050 A Laptop GPU", "AD106 AD107"),
            ("Quadro RTX 6000", "TU102"),
            ("NVIDIA RTX A6000", "GA102"),
            ("NVIDIA RTX 6000 Ada Generation", "AD102"),
            ("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "GB202"),
            ("NVIDIA H100 80GB HBM3", "GH100"),
            ("GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-5d5ba0d6-4090-ad102)", "GA100"),
            ("GH200", "GH100"),
            ("GB200", "GB100"),
            ("NVIDIA GB10", "GB20B"),
            (
                "01:00.0 3D controller: NVIDIA Corporation GA107BM [GeForce RTX 3050 Mobile]",
                "GA107",
            ),
            ("NVIDIA Corporation AD102GL [L40S] [10de:26b9] (rev a1)", "AD102"),
            ("GA10x", "GA102 GA103 GA104 GA106 GA107"),
            ("-gencode arch=compute_90a,code=sm_90a", "GH100"),
            ("sm_100f", "GB100 GB102"),
            ("8.0+PTX", "GA100"),
            // Parts of names, and names that only resemble one.
            ("AD10", ""),
            ("AD1020", ""),
            ("RTX 409", ""),
            ("RTX 4090 Ti", ""),
            ("RTX 4090M", ""),
            ("RTX 6000", ""),
            ("Quadro 6000", ""),
            ("NVIDIA Corporation Device 2080", ""),
            ("Intel(R) Arc(TM) Pro A40", ""),
            ("-gencode arch=compute_80,code=sm_90", ""),
        ] {
            assert_eq!(Meaning::of(name).into_chips().join(" "), chips, "{name}");
        }
    }

    #[test]
    fn every_card_of_the_table_means_its_chip() {
        for chip in CHIPS {
            for card in chip.cards().chain([chip.name]) {
                assert!(Meaning::of(card).into_chips().iter().any(|it| it == chip.name), "{card}");
            }
        }
    }
}
