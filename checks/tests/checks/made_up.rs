//! The structure checker, on workspaces of a few lines.

use rainshadow_checks::structure::Workspace;

/// Each crate is its folder's name and the packages that it depends on. The files are the
/// renderer's.
fn try_workspace(
    crates: &[(&str, &[&str])],
    files: &[(&str, &str)],
) -> rainshadow_checks::Result<Workspace> {
    let root = tempfile::tempdir()?;
    let write = |path: String, text: &str| {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let mut lock =
        "[[package]]\nname = 'widgets'\ndependencies = ['wgpu-types 30.0.0']\n".to_owned();
    for (name, used) in crates.iter().chain(&[("demo", &["render"][..])]) {
        let folder = if *name == "demo" { "demo".into() } else { format!("engine/{name}") };
        write(format!("{folder}/Cargo.toml"), &format!("package.name = '{name}'"));
        write(format!("{folder}/src/lib.rs"), "");
        lock += &format!("[[package]]\nname = '{name}'\ndependencies = {used:?}\n");
    }
    write("Cargo.lock".into(), &lock);
    files.iter().for_each(|(path, text)| write(format!("engine/render/src/{path}"), text));
    Workspace::read(root.path())
}

fn renderer(files: &[(&str, &str)]) -> Workspace {
    try_workspace(&[("render", &[])], files).unwrap()
}

/// Module `b` uses `a`, so there is a cycle exactly if `a` uses `b`.
fn has_cycle(root: &str, a: &str) -> bool {
    let root = format!("mod a; mod b; {root}");
    let b = "use crate::a::A; pub struct B; macro_rules! of_b { () => {} }";
    !renderer(&[("lib.rs", &root), ("a.rs", a), ("b.rs", b)]).module_cycles().is_empty()
}

#[test]
fn every_way_of_using_a_module_counts() {
    for (root, a) in [
        ("", "use crate::b::B;"),
        ("", "use crate::{a::A, b::{self as other}};"),
        ("", "use super::b::*;"),
        ("", "mod inner { use super::super::b; }"),
        ("", "fn f(_: Vec<crate::b::B>) {}"),
        ("", "fn f() { <crate::b::B as Default>::default(); }"),
        ("", "fn f() { println!(\"{}\", [crate::b::B]); }"),
        ("", "macro_rules! m { () => { use $crate::{b::B}; } }"),
        ("", "fn f() { of_b!(); }"),
        ("", "fn f() { crate::of_b!(); }"),
        ("", "#[derive(crate::b::B)] struct A;"),
        ("", "use crate::*; fn f(_: b::B) {}"),
        ("", "#[cfg(not(test))] use crate::b;"),
        ("", "#[cfg(any(test, unix))] use crate::b;"),
        ("pub use b::B;", "use crate::B;"),
        ("pub use crate::b::{B as Other};", "fn f(_: super::Other) {}"),
        ("pub use b::*;", "use crate::B;"),
        ("pub mod internal { pub use crate::b::B; }", "use crate::internal::B;"),
        ("struct Context(b::B);", "use crate::Context;"),
    ] {
        assert!(has_cycle(root, a), "{root} {a}");
    }
}

#[test]
fn tests_comments_and_lookalikes_do_not_count() {
    for (root, a) in [
        ("pub use b::B; fn main() { a::f(b::B) }", ""),
        ("", "#[cfg(test)] mod tests { use crate::b; }"),
        ("", "#[cfg(all(test, unix))] mod in_no_file;"),
        ("", "impl A { #[cfg(test)] fn f(_: crate::b::B) {} }"),
        ("", "macro_rules! m { () => { #[cfg(test)] fn f() { $crate::b::B } } }"),
        ("", "/// See [`crate::b`].\nconst TEXT: &str = \"crate::b\";"),
        ("", "mod b {} mod inner { use super::b; } use self::b::*; fn f(b: b::B) {}"),
        ("pub use other::B;", "use crate::B;"),
        ("type Result = u8;", "use crate::Result;"),
    ] {
        assert!(!has_cycle(root, a), "{root} {a}");
    }
}

#[test]
fn a_cycle_is_told_with_a_place_for_each_edge() {
    let workspace = renderer(&[
        ("lib.rs", "mod a; mod b; #[path = \"other.rs\"] mod c; mod d { use crate::a; }"),
        ("a.rs", "mod inner;"),
        ("a/inner.rs", "\nuse crate::b;"),
        ("b/mod.rs", "use crate::c;"),
        ("other.rs", "use crate::a;"),
    ]);
    let expected = "modules of render form a cycle:
  a -> b at engine/render/src/a/inner.rs:2
  b -> c at engine/render/src/b/mod.rs:1
  c -> a at engine/render/src/other.rs:1";
    assert_eq!(workspace.module_cycles().concat().replace('\\', "/"), expected);
}

#[test]
fn source_that_cannot_be_read_is_an_error() {
    for (root, words) in [("mod absent;", "absent"), ("\nstruct 5;", "lib.rs:2")] {
        let error = try_workspace(&[("render", &[])], &[("lib.rs", root)]).err().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn type_names_are_found_however_they_are_declared() {
    for (other, count) in [
        ("enum Key {}", 1),
        ("trait Key {}", 1),
        ("type Key = u8;", 1),
        ("fn f() { struct Key; }", 1),
        ("gpu_struct! { pub struct Key = \"Key\" in \"a.wgsl\" {} }", 1),
        ("slotmap::new_key_type! { pub struct Key; }", 1),
        ("impl Map for u8 { type Key = u8; }", 0),
        ("#[cfg(test)] struct Key;", 0),
        ("#[cfg(unix)] struct Lock; #[cfg(windows)] struct Lock;", 0),
    ] {
        let root = format!("mod a {{ struct Key; }} mod b {{ {other} }}");
        assert_eq!(renderer(&[("lib.rs", &root)]).repeated_type_names().len(), count, "{other}");
    }
}

#[test]
fn only_the_frame_connects_features() {
    let root = "mod sky {} mod rain { use crate::sky; } mod frame { use crate::{rain, sky}; }";
    let workspace = renderer(&[("lib.rs", root)]);
    assert!(workspace.feature_imports(&["rain", "sky"])[0].contains("rain uses sky at"));
    assert!(workspace.feature_imports(&["rain"]).is_empty());
    assert!(workspace.feature_imports(&["snow"])[0].contains("no module"));
}

#[test]
fn crates_keep_to_their_layers() {
    let faults = |name: &str, used: &[&str]| {
        let mut crates =
            Vec::from_iter(["core", "world", "physics", "gpu"].map(|name| (name, &[][..])));
        crates.retain(|(other, _)| *other != name);
        crates.push((name, used));
        try_workspace(&crates, &[]).unwrap().layering_faults().concat()
    };
    assert_eq!(faults("render", &["core", "world", "gpu", "widgets"]), "");
    assert_eq!(faults("core", &["world"]), "core must not depend on world");
    assert_eq!(faults("gpu", &["core"]), "gpu must not depend on core");
    assert_eq!(faults("render", &["physics"]), "render must not depend on physics");
    assert!(faults("world", &["widgets"]).ends_with("world -> widgets -> wgpu-types"));
    assert!(faults("sound", &[]).contains("no place"));
}

#[test]
fn the_graph_puts_each_module_above_what_it_uses() {
    let root = "mod a { use crate::{b, c}; } mod b { use crate::c; } mod c {}";
    let expected = "crates
  0 render
  1 demo    render

render
  0 c
  1 b  c
  2 a  b, c

demo
";
    assert_eq!(renderer(&[("lib.rs", root)]).graph(), expected);
}
