//! The `nvperf` program.

mod chip;
mod choice;
mod commands;
mod exit;
mod memory;
mod output;
mod progress;
mod request;
mod rig;

use std::process::ExitCode;

use clap::Parser;

/// Find out what a Vulkan frame did on an NVIDIA GPU, and what held it back.
#[derive(Parser)]
#[command(name = "nvperf", version, max_term_width = 100, after_help = exit::HELP)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    exit::code(Arguments::parse().command.run())
}
