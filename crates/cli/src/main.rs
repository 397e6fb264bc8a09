//! The `nvperf` program.

mod chip;
mod choice;
mod commands;
mod exit;
mod gate;
mod memory;
mod output;
mod progress;
mod request;
mod rig;
mod shader_files;

use std::process::ExitCode;

use clap::Parser;

use crate::exit::Stop;

/// Find out what a Vulkan frame did on an NVIDIA GPU, and what held it back.
#[derive(Parser)]
#[command(name = "nvperf", version, max_term_width = 100, after_help = exit::HELP)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let (code, cause) = match Arguments::parse().command.run() {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Stop::CheckFailed) => return ExitCode::from(1),
        Err(Stop::Status(code)) => return ExitCode::from(code),
        Err(Stop::BadInput(cause)) => (2, cause),
        Err(Stop::Unable(cause)) => (exit::UNABLE, cause),
    };
    output::tell("error", cause);
    ExitCode::from(code)
}
