//! Turns a release's API into Rust that compiles only while all of that API is still there.
//!
//! The compiler follows re-exports, so an item may move to another module or crate. Listings of
//! each crate's items, as cargo-semver-checks compares, would call that a removal.

mod docs;
mod spelling;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::Result;
use docs::{Docs, Item, list, tagged, text};
use spelling::{Speller, angled, join, turbofish};

const RELEASED_CRATES: [&str; 8] = [
    "rainshadow",
    "rainshadow_world",
    "rainshadow_animation",
    "rainshadow_edit",
    "rainshadow_physics",
    "rainshadow_navigation",
    "rainshadow_sim",
    "rainshadow_net",
];
/// It is public for the engine's other crates, and no promise covers it.
const UNPROMISED: &str = "rainshadow_world::views::";
/// Traits that rustdoc lists, but that stable Rust cannot name or, as with `Drop`, make use of in a bound.
const UNUSABLE_TRAITS: [&str; 5] =
    ["Drop", "Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

const HEADER: &str = "\
//! A release's API, as written by `scripts/freeze-api`. Never edit it: an error here means that
//! programs written against that release no longer compile.

use crate::{Exactly, exactly};
";

/// `folder` holds rustdoc's JSON of the released crates and of those that they re-export from.
pub fn assertions(folder: &Path) -> Result<String> {
    let docs = Docs::read(folder)?;
    let mut exports = Vec::new();
    for name in RELEASED_CRATES {
        let root = docs.find(&[name]).ok_or(format!("{} lacks {name}.json", folder.display()))?;
        exports.extend(docs.exports(name, root));
    }
    exports.retain(|(path, _)| !path.starts_with(UNPROMISED));
    let mut public = BTreeMap::new();
    for (path, definition) in &exports {
        public.entry(definition.clone()).or_insert_with(|| path.clone());
    }
    let (mut file, mut faults) = (HEADER.to_owned(), Vec::new());
    for (path, definition) in &exports {
        let first = &public[definition];
        if definition.is_empty() {
            faults.push(format!("{path}: rustdoc leaves it out, as its module is hidden"));
        }
        let lines = match docs.find(definition) {
            Some(item) if first == path => {
                let speller = Speller {
                    docs: &docs,
                    item,
                    public: &public,
                    this: path,
                    elided: None,
                    aliased: &[],
                };
                of_item(speller, path).unwrap_or_else(|error| {
                    faults.push(format!("{path}: {error}"));
                    Vec::new()
                })
            }
            Some(item) if matches!(item.kind().0, "struct" | "enum") => {
                vec![format!("fn is_the_same(it: {path}) -> {first} {{ it }}")]
            }
            _ => vec![format!("use {path};")],
        };
        file += &format!("\nconst _: () = {{\n    {}\n}};\n", lines.join("\n    "));
    }
    if faults.is_empty() { Ok(file) } else { Err(faults.join("\n").into()) }
}

fn of_item(speller: Speller<'_>, path: &str) -> Result<Vec<String>> {
    let item = speller.item;
    match item.kind() {
        ("function", _) => Ok(vec![function(speller, item, path)?]),
        ("constant", constant) => Ok(vec![self::constant(speller, constant, path)?]),
        ("trait", definition) => of_trait(speller, definition, path),
        (kind @ ("struct" | "enum"), definition) => {
            let parameters = speller.parameters(&definition["generics"])?;
            if parameters.iter().any(|name| !name.starts_with('\'')) {
                return Err("the generator cannot write a generic type yet".into());
            }
            let this = format!("{path}{}", angled(&parameters.join(", ")));
            let speller = Speller { this: &this, ..speller };
            let checks = if kind == "enum" {
                variants(speller, definition, path)?
            } else {
                let (pattern, checks) = fields(speller, item, &definition["kind"], path)?;
                [vec![format!("let {pattern} = it;")], checks].concat()
            };
            let head = format!("fn its_shape{}(it: &{this}) {{", angled(&parameters.join(", ")));
            let shape = [vec![head], indented(checks), vec!["}".into()]].concat();
            Ok([shape, impls(speller, &definition["impls"], path)?].concat())
        }
        (kind, _) => Err(format!("the generator cannot write a {kind} yet").into()),
    }
}

fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| format!("    {line}")).collect()
}

/// A pattern for a struct or variant, and a check of each field's type. The pattern has `..` only
/// if programs needed it, so a new field or a new `non_exhaustive` breaks it just as it would them.
fn fields(
    speller: Speller<'_>,
    item: Item<'_>,
    shape: &Value,
    path: &str,
) -> Result<(String, Vec<String>)> {
    let (tag, shape) = tagged(shape);
    let ids = if tag == "tuple" { shape } else { &shape["fields"] };
    let visible = Vec::from_iter(item.children(ids));
    let is_whole = item.is_exhaustive()
        && shape["has_stripped_fields"] != true
        && visible.len() == list(ids).len();
    let binding =
        |field: &Item<'_>| format!("{}{}", if tag == "tuple" { "_" } else { "" }, field.name());
    let names = Vec::from_iter(visible.iter().map(binding));
    let pattern = match tag {
        _ if is_whole && ids.is_null() => path.into(),
        "tuple" if is_whole => format!("{path}({})", names.join(", ")),
        _ => {
            let named = visible.iter().zip(&names).map(|(field, name)| {
                if tag == "tuple" { format!("{}: {name}", field.name()) } else { name.clone() }
            });
            let parts = Vec::from_iter(named.chain((!is_whole).then(|| "..".into())));
            format!("{path} {{ {} }}", parts.join(", "))
        }
    };
    let check = |(field, name): (&Item<'_>, &String)| {
        Ok(format!("let _: Exactly<{}> = exactly({name});", speller.kind(field.kind().1)?))
    };
    Ok((pattern, visible.iter().zip(&names).map(check).collect::<Result<_>>()?))
}

fn variants(speller: Speller<'_>, definition: &Value, path: &str) -> Result<Vec<String>> {
    let mut arms = Vec::new();
    for variant in speller.item.children(&definition["variants"]) {
        let path = format!("{path}::{}", variant.name());
        let (pattern, checks) = fields(speller, variant, &variant.kind().1["kind"], &path)?;
        arms.push(format!("{pattern} => {{ {} }}", checks.join(" ")));
    }
    if !speller.item.is_exhaustive() || definition["has_stripped_variants"] == true {
        arms.push("_ => {}".into());
    }
    Ok([vec!["match it {".into()], indented(arms), vec!["}".into()]].concat())
}

fn impls(speller: Speller<'_>, ids: &Value, path: &str) -> Result<Vec<String>> {
    let (mut lines, mut traits) = (Vec::new(), Vec::new());
    for block in speller.item.children(ids) {
        let json = block.kind().1;
        let members = block.children(&json["items"]);
        if json["trait"].is_null() {
            for member in members {
                let path = format!("{path}::{}", member.name());
                lines.push(match member.kind() {
                    ("function", _) => function(speller, member, &path)?,
                    (_, constant) => self::constant(speller, constant, &path)?,
                });
            }
            continue;
        }
        let name = block.definition(&json["trait"]["id"]).pop().unwrap_or_default();
        if json["is_negative"] == true
            || !json["blanket_impl"].is_null()
            || UNUSABLE_TRAITS.contains(&name)
        {
            continue;
        }
        let speller = Speller { elided: Some("'static"), ..speller };
        // An impl that names a private type was of no use to any program.
        let (Ok(subject), Ok(bound)) = (speller.kind(&json["for"]), speller.path(&json["trait"]))
        else {
            continue;
        };
        let mut bounds = vec![format!("{subject}: {bound}")];
        for member in members.filter(|member| member.kind().0 == "assoc_type") {
            let kind = speller.kind(&member.kind().1["type"])?;
            bounds.push(format!("<{subject} as {bound}>::{}: crate::Is<{kind}>", member.name()));
        }
        let parameters = speller.parameters(&json["generics"])?;
        if parameters.iter().any(|parameter| !parameter.starts_with('\'')) {
            let (declared, given) =
                (angled(&parameters.join(", ")), speller.where_clause(&json["generics"])?);
            lines.push(format!(
                "const _: () = {{ fn needs{declared}() where {} {{}} fn holds{declared}(){given} {{ needs{}() }} }};",
                bounds.join(", "),
                turbofish(&parameters)
            ));
            continue;
        }
        // A bound with no parameters in it must hold, whether or not anything calls the function.
        for parameter in parameters {
            bounds.iter_mut().for_each(|bound| *bound = bound.replace(&parameter, "'static"));
        }
        traits.extend(bounds.into_iter().map(|bound| bound + ","));
    }
    traits.sort();
    Ok([lines, vec!["fn traits() where".into()], indented(traits), vec!["{}".into()]].concat())
}

fn constant(speller: Speller<'_>, constant: &Value, path: &str) -> Result<String> {
    Ok(format!("const _: {} = {path};", speller.kind(&constant["type"])?))
}

/// A function with the released signature, which passes its arguments on.
fn function(speller: Speller<'_>, item: Item<'_>, path: &str) -> Result<String> {
    let json = item.kind().1;
    let inputs = list(&json["sig"]["inputs"]);
    let mut parameters = speller.parameters(&json["generics"])?;
    let turbofish = turbofish(&parameters);
    // A free function has no `self` for its result to borrow from, so that lifetime needs a name.
    let is_borrowed = inputs
        .first()
        .is_some_and(|input| input[0] == "self" && input[1]["borrowed_ref"].is_object());
    let borrowing = Speller { elided: is_borrowed.then_some("'this"), ..speller };
    let of_type = speller.this.split(['<', ',', '>', ' ']).filter(|part| part.starts_with('\''));
    parameters.splice(..0, borrowing.elided.into_iter().chain(of_type).map(String::from));

    let names =
        Vec::from_iter(inputs.iter().enumerate().map(|(index, input)| match text(&input[0]) {
            "self" => "this".into(),
            name if syn::parse_str::<syn::Ident>(name).is_ok() => name.into(),
            _ => format!("argument_{index}"),
        }));
    let input = |(name, input): (&String, &Value)| {
        let speller = if input[0] == "self" { borrowing } else { speller };
        Ok(format!("{name}: {}", speller.kind(&input[1])?))
    };
    let is = |flag: &str, word| if json["header"][flag] == true { word } else { "" };
    Ok(format!(
        "{}{}fn {}{}({}){}{} {{ {path}{turbofish}({}){} }}",
        is("is_const", "const "),
        is("is_async", "async "),
        item.name(),
        angled(&parameters.join(", ")),
        join(names.iter().zip(inputs).map(input), ", ")?,
        borrowing.output(&json["sig"]["output"])?,
        speller.where_clause(&json["generics"])?,
        names.join(", "),
        is("is_async", ".await"),
    ))
}

/// Two implementations as hosts would have written them, one with every member and one that leaves out
/// those with defaults, and a use of each supertrait.
fn of_trait(speller: Speller<'_>, definition: &Value, path: &str) -> Result<Vec<String>> {
    let speller = Speller { this: "Self", ..speller };
    let (mut required, mut all) = (Vec::new(), Vec::new());
    for member in speller.item.children(&definition["items"]) {
        let name = member.name();
        let (line, has_default) = match member.kind() {
            ("assoc_const", json) => (
                format!("const {name}: {} = panic!();", speller.kind(&json["type"])?),
                !json["value"].is_null(),
            ),
            ("function", json) => {
                let input = |input: &Value| {
                    Ok(format!("{}: {}", text(&input[0]), speller.kind(&input[1])?))
                };
                let line = format!(
                    "fn {name}{}({}){}{} {{ panic!() }}",
                    angled(&speller.parameters(&json["generics"])?.join(", ")),
                    join(list(&json["sig"]["inputs"]).iter().map(input), ", ")?,
                    speller.output(&json["sig"]["output"])?,
                    speller.where_clause(&json["generics"])?
                );
                (line, json["has_body"] == true)
            }
            (kind, _) => {
                return Err(format!("the generator cannot write this {kind} yet: {name}").into());
            }
        };
        required.extend((!has_default).then(|| line.clone()));
        all.push(line);
    }
    let supertraits = speller.bounds(&definition["bounds"])?;
    // Being generic, a host has just the supertraits that were released, without implementing them.
    let host = |name: &str, members| {
        let head = format!("impl<Own> {path} for {name}<Own> where Self: {supertraits} {{");
        [vec![format!("struct {name}<Own>(Own);"), head], indented(members), vec!["}".into()]]
            .concat()
    };
    let uses = vec![
        format!("fn needs<T: {supertraits}>() {{}}"),
        format!("fn supertraits<T: {path}>() {{ needs::<T>() }}"),
    ];
    Ok([host("Brief", required), host("Thorough", all), uses].concat())
}
