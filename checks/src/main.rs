//! The checks as commands. Run them in the workspace's root.

use std::path::Path;
use std::process::ExitCode;

use rainshadow_checks::structure::Workspace;
use rainshadow_checks::{Result, api};

const USAGE: &str = "\
usage: checks graph        print the crates, and the modules of each, in layers
       checks structure    list what breaks the rules of structure
       checks api FOLDER   print assertions of the API in a folder of rustdoc's JSON";

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["graph"] => print!("{}", Workspace::read(Path::new("."))?.graph()),
        ["structure"] => {
            let faults = Workspace::read(Path::new("."))?.faults();
            if !faults.is_empty() {
                return Err(faults.join("\n").into());
            }
        }
        ["api", folder] => print!("{}", api::assertions(Path::new(folder))?),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match run(&Vec::from_iter(arguments.iter().map(String::as_str))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
