//! Holds an edited shader to what the Rust side calls and binds.
//!
//! wgpu would accept a uniform whose fields had moved, and the shader would then read nonsense.

use std::collections::BTreeSet;

use naga::{Handle, Module, Type, TypeInner};

use super::composer::Composer;

/// naga_oil puts this between the name of an imported item and that of its module.
const DECORATION: &str = "X_naga_oil_mod_X";

#[derive(PartialEq)]
struct ReflectedBinding {
    name: String,
    /// Group and binding.
    place: [u32; 2],
    layout: String,
}

fn layout(module: &Module, handle: Handle<Type>) -> String {
    match &module.types[handle].inner {
        TypeInner::Struct { members, span } => {
            let field = |member: &naga::StructMember| (member.offset, layout(module, member.ty));
            format!("{span} {:?}", Vec::from_iter(members.iter().map(field)))
        }
        TypeInner::Array { base, size, stride } => {
            format!("{size:?} {stride} {}", layout(module, *base))
        }
        other => format!("{other:?}"),
    }
}

fn bindings(module: &Module) -> impl Iterator<Item = ReflectedBinding> {
    module.global_variables.iter().filter_map(|(_, global)| {
        Some(ReflectedBinding {
            name: global.name.as_ref()?.split(DECORATION).next()?.into(),
            place: global.binding.map(|place| [place.group, place.binding])?,
            layout: format!("{:?} {}", global.space, layout(module, global.ty)),
        })
    })
}

/// Composes the edited `file`, and refuses it if it no longer fits where the embedded one did.
pub(super) fn compose_checked(
    [embedded, edited]: [&mut Composer; 2],
    file: &str,
    defines: &[(&str, u32)],
) -> Result<Module, String> {
    let module = edited.compose_file(file, defines)?;
    // The engine runs no file of the user's own, but through the files that import it.
    let Ok(original) = embedded.compose_file(file, defines) else { return Ok(module) };
    for entry in &original.entry_points {
        if !module
            .entry_points
            .iter()
            .any(|own| (&own.name, own.stage) == (&entry.name, entry.stage))
        {
            let stage = format!("{:?}", entry.stage).to_lowercase();
            let path = edited.shown_path(file);
            return Err(format!("{path}: the entry point `@{stage} fn {}` is missing", entry.name));
        }
    }
    let (bound, files) = (Vec::from_iter(bindings(&original)), edited.dependencies(file));
    for own in bindings(&module).filter(|own| !bound.contains(own)) {
        let named = bound.iter().find(|other| other.name == own.name);
        let cause = match named.or(bound.iter().find(|other| other.place == own.place)) {
            Some(ReflectedBinding { place: place @ [group, binding], .. })
                if *place != own.place =>
            {
                format!("the engine binds it at @group({group}) @binding({binding})")
            }
            Some(other) if other.layout == own.layout => continue,
            Some(_) => "its type or its fields are not those that the engine binds".into(),
            None if is_declared(embedded, &files, &own) => continue,
            None => "the engine binds nothing of the kind there".into(),
        };
        let place = declaration(edited, &files, &own.name).unwrap_or(edited.shown_path(file));
        return Err(format!(
            "{place}: `{}`: {cause}; changing a binding takes a rebuild",
            own.name
        ));
    }
    Ok(module)
}

/// An edit may start to use a binding that an import has always had.
fn is_declared(
    embedded: &mut Composer,
    files: &BTreeSet<String>,
    binding: &ReflectedBinding,
) -> bool {
    let mut modules = files.iter().filter_map(|file| embedded.compose_file(file, &[]).ok());
    modules.any(|module| bindings(&module).any(|known| known == *binding))
}

fn declaration(composer: &Composer, files: &BTreeSet<String>, name: &str) -> Option<String> {
    let declares = |line: &str| line.contains("@binding") && line.contains(&format!(" {name}:"));
    files.iter().find_map(|file| {
        let line = composer.files.get(file)?.lines().position(declares)? + 1;
        Some(format!("{}:{line}", composer.shown_path(file)))
    })
}
