//! NVIDIA's chips from Volta on, and the cards that each is in.

use super::Capability;

pub(super) struct Chip {
    pub name: &'static str,
    /// `None` where it is not known.
    pub capability: Option<Capability>,
    /// The words that tell each card from all others. Some cards are made with several chips.
    cards: &'static str,
}

impl Chip {
    pub fn cards(&self) -> impl Iterator<Item = &'static str> {
        self.cards.split_terminator(", ")
    }
}

const fn chip(name: &'static str, major: u32, minor: u32, cards: &'static str) -> Chip {
    Chip { name, capability: Some((major, minor)), cards }
}

const fn unrated(name: &'static str) -> Chip {
    Chip { name, capability: None, cards: "" }
}

/// The cards are those of the PCI ID database in August 2026.
#[rustfmt::skip]
pub(super) const CHIPS: &[Chip] = &[
    chip("GV100", 7, 0, "V100, V100S, TITAN V"),
    chip("GV11B", 7, 2, ""),
    chip("TU102", 7, 5, "2080 TI, TITAN RTX, QUADRO RTX 6000, QUADRO RTX 8000"),
    chip("TU104", 7, 5, "2060, 2070 SUPER, 2080, 2080 SUPER, 2070 SUPER LAPTOP, 2080 LAPTOP, \
        2080 SUPER LAPTOP, QUADRO RTX 4000, QUADRO RTX 5000, QUADRO RTX 4000 LAPTOP, \
        QUADRO RTX 5000 LAPTOP, T4, T4G"),
    chip("TU106", 7, 5, "1650, 1660 SUPER, 2060, 2060 SUPER, 2070, 2060 LAPTOP, 2070 LAPTOP, \
        QUADRO RTX 3000 LAPTOP"),
    chip("TU116", 7, 5, "1650, 1650 SUPER, 1660, 1660 SUPER, 1660 TI, 1650 TI LAPTOP, \
        1660 TI LAPTOP"),
    chip("TU117", 7, 5, "1630, 1650, 1650 LAPTOP, 1650 TI LAPTOP, MX450, MX550, T400, T600, T1000"),
    chip("GA100", 8, 0, "A30, A100, A800"),
    chip("GA102", 8, 6, "3070 TI, 3080, 3080 TI, 3090, 3090 TI, A10, A10G, A40, A4500, A5000, \
        A5500, A6000"),
    chip("GA103", 8, 6, "3060 TI, 3080 TI LAPTOP, A5500 LAPTOP"),
    chip("GA104", 8, 6, "3060, 3060 TI, 3070, 3070 TI, 3070 LAPTOP, 3070 TI LAPTOP, 3080 LAPTOP, \
        A4000, A3000 LAPTOP, A4000 LAPTOP, A4500 LAPTOP, A5000 LAPTOP"),
    chip("GA106", 8, 6, "3050, 3060, 3050 TI LAPTOP, 3060 LAPTOP, A2000"),
    chip("GA107", 8, 6, "2050, 3050, 2050 LAPTOP, 3050 LAPTOP, 3050 TI LAPTOP, MX570, A2, A16, \
        A400, A1000, A500 LAPTOP, A1000 LAPTOP, A2000 LAPTOP"),
    chip("GA10B", 8, 7, "ORIN"),
    chip("AD102", 8, 9, "4070 TI SUPER, 4090, 4090D, 5000 ADA, 5880 ADA, 6000 ADA, L20, L40, L40S"),
    chip("AD103", 8, 9, "4070, 4070 TI SUPER, 4080, 4080 SUPER, 4090 LAPTOP, 5000 ADA LAPTOP"),
    chip("AD104", 8, 9, "4060 TI, 4070, 4070 SUPER, 4070 TI, 4080 LAPTOP, 4000 ADA, 4500 ADA, \
        3500 ADA LAPTOP, 4000 ADA LAPTOP, L2, L4"),
    chip("AD106", 8, 9, "4060, 4060 TI, 3050 A LAPTOP, 4070 LAPTOP, 3000 ADA LAPTOP"),
    chip("AD107", 8, 9, "4060, 3050 A LAPTOP, 4050 LAPTOP, 4060 LAPTOP, 2000 ADA, 500 ADA LAPTOP, \
        1000 ADA LAPTOP, 2000 ADA LAPTOP"),
    chip("GH100", 9, 0, "H20, H100, H200, H800, GH200"),
    chip("GB100", 10, 0, "B100, B200, GB200"),
    chip("GB102", 10, 0, "B100"),
    chip("GB110", 10, 3, "B300, GB300"),
    unrated("GB112"),
    chip("GB10B", 11, 0, "THOR"),
    unrated("GB10C"),
    chip("GB202", 12, 0, "5090, 5090D, RTX PRO 5000, RTX PRO 6000"),
    chip("GB203", 12, 0, "5070 TI, 5080, 5080 LAPTOP, 5090 LAPTOP, RTX PRO 4000, RTX PRO 4500, \
        RTX PRO 4000 LAPTOP, RTX PRO 5000 LAPTOP"),
    chip("GB205", 12, 0, "5060, 5070, 5070 TI LAPTOP, RTX PRO 3000 LAPTOP"),
    chip("GB206", 12, 0, "5060, 5060 TI, 5060 LAPTOP, 5070 LAPTOP, RTX PRO 2000, \
        RTX PRO 2000 LAPTOP"),
    chip("GB207", 12, 0, "5050, 5050 LAPTOP, RTX PRO 500 LAPTOP, RTX PRO 1000 LAPTOP"),
    chip("GB20B", 12, 1, "GB10"),
    unrated("GB20C"),
    unrated("GR100"),
];
