//! How a command line becomes cases.

use nvperf::bench::{Bench, Error, Options};

fn parse(options: &Options, line: &str) -> Result<Bench, Error> {
    options.parse(["prog"].into_iter().chain(line.split_whitespace()))
}

fn lines(line: &str) -> Vec<String> {
    parse(&Options::new(), line).unwrap().cases().map(|case| case.to_string()).collect()
}

#[test]
fn x_changes_fastest_and_then_the_others_from_left_to_right() {
    let bench = parse(&Options::new(), "-m 1 2 --bench-x -k a b -l f g").unwrap();
    let cases =
        bench.cases().map(|case| ["-m", "-k", "-l"].map(|it| case.value::<String>(it).unwrap()));
    let order: Vec<String> = cases.map(|values| values.concat()).collect();
    assert_eq!(order.join(" "), "1af 1bf 2af 2bf 1ag 1bg 2ag 2bg");
}

#[test]
fn options_keep_their_place_and_loose_arguments_go_first() {
    assert_eq!(
        lines(
            "in.mtx --bench-n 3 -v --bench-std more --bench-x -k a b --bench-o o --bench-no-rawdata"
        ),
        ["prog in.mtx more -v -k a", "prog in.mtx more -v -k b"]
    );
}

#[test]
fn negative_numbers_are_values() {
    assert_eq!(
        lines("--bench-x --alpha -1 -.5 -2e3 --beta=-b"),
        ["-1", "-.5", "-2e3"].map(|alpha| format!("prog --alpha {alpha} --beta -b"))
    );
}

#[test]
fn declared_options_have_defaults_and_help() {
    let options = Options::new().value("--size", 7, "how many").flag("--fast", "hurry");
    let bench = parse(&options, "--fast file").unwrap();
    let case = bench.cases().next().unwrap();
    assert_eq!(case.value::<u8>("--size").unwrap(), 7);
    assert!(case.flag("--fast") && case.arguments() == ["file"]);
    assert!(
        case.value::<bool>("--size").unwrap_err().to_string().contains("--size cannot be \"7\"")
    );
    let help = parse(&options, "--help").unwrap_err();
    assert!(help.to_string().contains("how many [default: 7]") && help.exit_status() == 0);
}

#[test]
fn mistakes_name_their_cause() {
    let options = Options::new().value("-a", 0, "").value("-b", 0, "").flag("-f", "");
    let many = "1 ".repeat(400);
    for (line, cause) in [
        ("-a 1 --bench-x", "right before an option"),
        ("--bench-x -f", "right before an option"),
        ("--bench-x --bench-n 3 -a 1", "right before an option"),
        ("--bench-x -a 1 --bench-x -b 2", "given twice"),
        ("-a 1 2", "put --bench-x before"),
        ("--bench-n 0", "from 1 to"),
        ("--bench-n -3", "from 1 to"),
        ("--bench-n 2 3", "one whole number"),
        ("--bench-o", "one file name"),
        ("--bench-m 3", "not an option"),
        ("-c 3", "-c is not an option"),
        ("-a", "needs a value"),
        ("-f=1", "takes no value"),
        (&format!("--bench-x -a {many} -b {many}"), "limit of 100000 cases"),
    ] {
        let error = parse(&options, line).unwrap_err();
        assert!(error.to_string().contains(cause) && error.exit_status() == 2, "{line}: {error}");
    }
}
