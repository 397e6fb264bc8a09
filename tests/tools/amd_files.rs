//! AMD's two occupancy formats. The fixtures' recorded numbers were worked out from the formulas.

use nvperf::occupancy::Resource::{Lds, Sgpr, Vgpr, Workgroup};
use nvperf::occupancy::amd::{Dispatch, File};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TABLE: &str = include_str!("../data/occupancy/table.occupancy");
const PARAMETERS: &str = include_str!("../data/occupancy/parameters.txt");

fn read(text: &str) -> Vec<Dispatch> {
    File::parse("a.occupancy", text).unwrap_or_else(|e| panic!("{e}\n{text}")).dispatches().to_vec()
}

fn error(text: &str) -> String {
    File::parse("a.occupancy", text).unwrap_err().to_string()
}

/// Rewrites the table's column line and its rows, each from its cells.
fn rewritten(names: impl Fn(&[&str]) -> String, rows: impl Fn(&[&str]) -> String) -> String {
    let lines = TABLE.lines().map(|line| match &line.split(',').collect::<Vec<_>>() {
        _ if line.starts_with('#') => line.to_owned(),
        cells if line.starts_with("Thread") => names(cells),
        cells => rows(cells),
    });
    lines.map(|line| line + "\n").collect()
}

#[test]
fn recomputes_every_limit_and_names_the_limiter() {
    let dispatches = read(TABLE);
    let limiters = [&[][..], &[Vgpr], &[Sgpr], &[Lds], &[Workgroup], &[Sgpr]];
    for (dispatch, limiter) in dispatches.iter().zip(limiters) {
        let occupancy = dispatch.occupancy().unwrap();
        assert_eq!(occupancy.limits().collect::<Vec<_>>(), dispatch.recorded_limits);
        assert_eq!(Some(occupancy.percent()), dispatch.recorded_percent);
        assert_eq!(occupancy.limited_by(), limiter, "{}", dispatch.kernel);
    }
    assert_eq!(dispatches[1].global_size, 1 << 33);
    assert_eq!(dispatches[3].kernel, "scan<int, 4>");
    assert_eq!(dispatches[6].recorded_percent, None);
    assert!(dispatches[6].occupancy().is_err());
}

#[test]
fn a_parameter_file_reads_like_its_row() {
    let mut row = read(TABLE).remove(3);
    row.call_index = Some(17);
    let reversed: Vec<&str> = PARAMETERS.lines().rev().collect();
    for text in [
        PARAMETERS.to_owned(),
        reversed.join("\r\n\r\n"),
        PARAMETERS.replace('=', " = ").replace("37.5", "37,5").replace("KernelName", "kernelname"),
        format!("\u{feff}# UsedLDS=1\nOther=2\n{PARAMETERS}# UsedVGPRs=200\n"),
    ] {
        assert_eq!(read(&text), [row.clone()]);
    }
    let long = "k=".repeat(2000);
    assert_eq!(read(&PARAMETERS.replace("scan<int, 4>", &long))[0].kernel, long);
}

#[test]
fn older_versions_find_the_generation_by_name() {
    let short = |cells: &[&str]| cells[..24].join(",").replace("WG-limited", "WG limited");
    let first_keys: Vec<&str> = PARAMETERS.lines().take(25).collect();
    let mut dispatches = read(&rewritten(short, short));
    dispatches.splice(6.., read(&first_keys.join("\n")));
    assert!(dispatches.iter().all(|it| it.agrees() && it.gfx_version.is_none() && it.simds == 4));

    dispatches[2].device = "Unheard".into();
    assert!(dispatches[2].occupancy().unwrap_err().to_string().contains("Unheard"));
    dispatches[2].device = "gfx1030".into();
    assert!(dispatches[2].occupancy().unwrap_err().to_string().contains("GFX10"));
}

#[test]
fn chips_before_gcn_have_their_own_formulas() {
    let mut old = read(TABLE).remove(0);
    (old.device, old.gfx_version, old.max_sgprs) = ("Cayman".into(), None, 0);
    (old.max_waves, old.max_vgprs, old.vgprs) = (32, 248, 11);
    let occupancy = old.occupancy().unwrap();
    assert_eq!(occupancy.to_string(), "62.5%, limited by VGPRs");
    assert_eq!(old.study().unwrap().curves.len(), 3);
}

#[test]
fn ordinary_variants_of_the_table_read_the_same() {
    let expected = read(TABLE);
    let mut variants = vec![
        TABLE.replace('\n', "\r\n\r\n"),
        TABLE.replace('\n', "\r"),
        TABLE.replace("37.5", "37,5"),
        TABLE.replace(",65536,", ",\"65,536\",").replace(",30,9", ",30%,9"),
        format!("sep=,\nMy kernels\n{TABLE},,,,\n"),
        TABLE.replace("&comma;&nbsp;", ", "),
        TABLE.replace("Separator=,", "Separator=!").replace(',', "!"),
        rewritten(|names| names.join(",").to_uppercase(), |row| row.join(" , ") + ","),
    ];
    let backwards = |cells: &[&str]| cells.iter().rev().copied().collect::<Vec<_>>().join(";");
    variants.push(rewritten(backwards, backwards));
    let quoted = |cells: &[&str]| format!("\"{}\"", cells.join("\",\""));
    variants.push(rewritten(quoted, quoted));
    for above in [",", ";", "\t", "|"] {
        for below in [";", "\t", "|"] {
            let text = rewritten(|names| names.join(above), |row| row.join(below));
            variants.extend([text.replace("37.5", "37,5"), text]);
        }
    }
    for text in variants {
        assert_eq!(read(&text), expected, "{text}");
    }
}

#[test]
fn every_encoding_reads_the_same() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in [TABLE, PARAMETERS] {
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            std::fs::write::<_, Vec<u8>>(&file, bytes).unwrap();
            assert_eq!(File::open(&file).unwrap().dispatches(), read(text));
        }
    }
}

#[test]
fn errors_name_file_line_and_field() {
    let cases = [
        (TABLE.replace(",65,30,", ",6x,30,"), ", line 8: \"Number of VGPR used\" is \"6x\""),
        (TABLE.replace(",65,30,", ",-5,30,"), ", line 8: \"Number of VGPR used\" is \"-5\""),
        (TABLE.replace(",65,30,", ",,30,"), ", line 8: \"Number of VGPR used\" is empty"),
        (TABLE.replace(",65,30,", ",65,1,30,"), ", line 8: the row has 27 fields"),
        (TABLE.replace(",20000,", ",20.000,"), ", line 10: \"Amount of LDS used\""),
        (TABLE.replace(",0,-1,7,4", ""), ", line 13: \"Nbr of WG-limited waves\" is missing"),
        (TABLE.replace("Size of wavefront", "Wide"), ", line 6: \"Size of wavefront\" is missing"),
        (TABLE.replace(",30,9,4", ",30,5,4"), ", line 8: \"Graphics IP Version\""),
        (PARAMETERS.replace("Size=64", "Size=0"), ", line 14: \"WavefrontSize\" is \"0\""),
        (PARAMETERS.replace("37.5", "nan"), ", line 25: \"Occupancy\""),
        (PARAMETERS.replace("UsedLDS", "Used"), ": \"UsedLDS\" is missing"),
        ("a,b,c\n1,2,3\n".into(), ": not an occupancy file"),
        (String::new(), ": the file is empty"),
    ];
    for (text, expected) in cases {
        let message = error(&text);
        assert!(message.starts_with(&format!("a.occupancy{expected}")), "{message}");
    }
    let file = File::parse("a.occupancy", TABLE).unwrap();
    assert!(file.dispatch(7).unwrap_err().to_string().contains("index 7 is out of range"));
}

#[test]
fn oddities_are_warnings() {
    let warnings = |text: &str| File::parse("a", text).unwrap().warnings().join("\n");
    assert_eq!(warnings(TABLE), "");
    assert!(warnings(&TABLE.replace("Count=7", "Count=9")).contains("KernelCount is 9"));
    assert!(warnings(&format!("{PARAMETERS}UsedLDS=1")).contains("lines 13 and 28"));
    assert_eq!(read(&TABLE.repeat(2)).len(), 14);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_damage_makes_a_reader_panic(
        text in prop::sample::select(&[TABLE, PARAMETERS][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, "[,;\"\n=é0]|4294967295|"), 1..4),
    ) {
        let mut characters: Vec<char> = text.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(characters.len() - removed);
            characters.splice(at..at + removed, inserted.chars());
        }
        if let Ok(file) = File::parse("a", &String::from_iter(characters)) {
            for study in file.dispatches().iter().filter_map(|dispatch| dispatch.study().ok()) {
                prop_assert!((0.0..=100.0).contains(&study.occupancy.percent()));
            }
        }
    }
}
