//! What depends on the graphics adapter.

use crate::command_line::Folder;
use crate::process::run;

#[test]
#[cfg(target_os = "linux")]
fn a_picture_too_large_for_a_software_adapter_is_refused() {
    let folder = Folder::new();
    let script = "ulimit -v 6291456; exec \"$0\" render world.toml --size 12000x12000 -o a.png";
    let mut command = std::process::Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_rainshadow")]).current_dir(&folder.0);
    let output = run(command.env("WGPU_ADAPTER_NAME", "llvmpipe"));
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    let has_none = message.contains("no graphics adapter matches");
    assert!(message.contains("does not fit in memory") || has_none, "{message}");
}

#[test]
fn the_doctor_names_the_adapter_and_passes() {
    let output = Folder::new().succeed("doctor --only heights");
    let report = String::from_utf8_lossy(&output.stdout);
    for start in ["adapter ", "driver ", "limits ", "heights     ok"] {
        assert!(report.lines().any(|line| line.starts_with(start)), "{report}");
    }
}
