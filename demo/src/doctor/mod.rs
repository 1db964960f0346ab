//! `rainshadow doctor`: what the adapter is, whether it draws what it should, and how fast.

mod adapter;
mod checks;
mod rig;
mod timings;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use rainshadow::wgpu;

use crate::Result;
use crate::cli::{CheckName, name_of};
use crate::device::Device;
use rig::{Finding, Rig};

/// No check is begun after this.
const TIME_LIMIT: Duration = Duration::from_secs(60);

fn check(name: CheckName, rig: &mut Rig) -> Result<Finding> {
    match name {
        CheckName::Heights => checks::heights(rig),
        CheckName::Colours => checks::colours(rig),
        CheckName::Shadow => checks::shadow(rig),
        CheckName::Shelter => checks::shelter(rig),
        CheckName::Water => checks::water(rig),
        CheckName::Light => checks::light(rig),
        CheckName::Compressed => checks::compressed(rig),
        CheckName::Plants => checks::plants(rig),
        CheckName::WarmUp => timings::warm_up(rig),
        CheckName::Frames => timings::frames(rig),
    }
}

/// Runs the checks named in `only`, or all if it is empty. Each line is out before the next check
/// begins, in case the driver takes the process down.
pub fn run(only: &[CheckName]) -> Result<()> {
    let (begun, mut out) = (Instant::now(), std::io::stdout());
    let (system, processor) = (std::env::consts::OS, std::env::consts::ARCH);
    writeln!(out, "rainshadow {} on {system} {processor}", env!("CARGO_PKG_VERSION"))?;
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let device = Device::new(&instance, None)?;
    writeln!(out, "{}", adapter::describe(&instance, &device))?;

    let (mut kept, mut failed) = (Some(Rig::new(device)), Vec::new());
    let all = CheckName::value_variants().iter();
    for &wanted in all.filter(|name| only.is_empty() || only.contains(name)) {
        let name = name_of(wanted);
        write!(out, "{name:12}").and_then(|()| out.flush())?;
        let check_begun = Instant::now();
        let finding = if begun.elapsed() > TIME_LIMIT {
            Finding::Skipped(format!("out of time; run it with --only {name}"))
        } else {
            // An error may have cost the device, so the next check gets a new one.
            attempt(|| {
                let renew = || Device::new(&instance, None).map(Rig::new);
                let mut rig = kept.take().map_or_else(renew, Ok)?;
                check(wanted, &mut rig).inspect(|_| kept = Some(rig))
            })
        };
        let (verdict, text) = match &finding {
            Finding::Passed(text) => ("ok", text),
            Finding::Failed(text) => ("FAILED", text),
            Finding::Skipped(text) => ("skipped", text),
        };
        let (seconds, text) = (check_begun.elapsed().as_secs_f64(), text.replace('\n', "\n    "));
        writeln!(out, "{verdict:8}{seconds:5.1} s  {text}")?;
        failed.extend(matches!(finding, Finding::Failed(_)).then_some(name));
    }
    if failed.is_empty() {
        return Ok(());
    }
    Err(format!("these checks failed: {}; please report all of the above", failed.join(", "))
        .into())
}

/// An error or a panic is a failure like any other.
fn attempt(check: impl FnOnce() -> Result<Finding>) -> Finding {
    match catch_unwind(AssertUnwindSafe(check)) {
        Ok(outcome) => outcome.unwrap_or_else(|error| Finding::Failed(error.to_string())),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Finding::Failed(format!("it panicked: {text}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_a_panic_and_a_nan_are_failures() {
        for finding in [
            attempt(|| Err("no memory".into())),
            attempt(|| panic!("no device")),
            Finding::within("a height", [0.0, f64::NAN, 0.0], 1.0, " m"),
            Finding::within("a height", [], 1.0, " m"),
            Finding::within("a height", [0.5, -2.0], 1.0, " m"),
        ] {
            assert!(matches!(finding, Finding::Failed(_)));
        }
    }
}
