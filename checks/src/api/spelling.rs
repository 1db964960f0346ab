//! Writes rustdoc's types as Rust that a program outside the workspace could hold.

use std::collections::BTreeMap;

use serde_json::Value;

use super::docs::{Docs, Item, list, tagged, text};
use crate::Result;

#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub docs: &'a Docs,
    pub item: Item<'a>,
    /// From where an item is defined to a public path of it.
    pub public: &'a BTreeMap<Vec<&'a str>, String>,
    /// What `Self` stands for.
    pub this: &'a str,
    /// What to write for an elided lifetime.
    pub elided: Option<&'a str>,
    /// Within a type alias, what each of its parameters stands for.
    pub aliased: &'a [(&'a str, String)],
}

pub(super) fn join(parts: impl Iterator<Item = Result<String>>, between: &str) -> Result<String> {
    Ok(parts.collect::<Result<Vec<_>>>()?.join(between))
}

pub(super) fn angled(inside: &str) -> String {
    if inside.is_empty() { String::new() } else { format!("<{inside}>") }
}

/// Passes on the types and constants among some declared parameters.
pub(super) fn turbofish(parameters: &[String]) -> String {
    let names =
        parameters.iter().filter_map(|one| one.trim_start_matches("const ").split_once(':'));
    angled(&Vec::from_iter(names.map(|(name, _)| name)).join(", ")).replace('<', "::<")
}

fn unknown<T>(json: &Value) -> Result<T> {
    Err(format!("the generator cannot write this yet: {json}").into())
}

impl Speller<'_> {
    pub fn kind(self, json: &Value) -> Result<String> {
        Ok(match tagged(json) {
            ("resolved_path", path) => self.path(path)?,
            ("generic", name) if name == "Self" => self.this.into(),
            ("generic", name) => (self.aliased.iter().find(|(own, _)| name == own))
                .map_or(text(name), |(_, argument)| argument)
                .into(),
            ("primitive", name) => text(name).into(),
            ("tuple", parts) if list(parts).len() == 1 => format!("({},)", self.kinds(parts)?),
            ("tuple", parts) => format!("({})", self.kinds(parts)?),
            ("slice", element) => format!("[{}]", self.kind(element)?),
            ("array", array) => {
                format!("[{}; {}]", self.kind(&array["type"])?, text(&array["len"]))
            }
            ("impl_trait", bounds) => format!("impl {}", self.bounds(bounds)?),
            ("dyn_trait", object) => {
                let traits = list(&object["traits"]).iter().map(|one| self.path(&one["trait"]));
                let lifetime = object["lifetime"].as_str().map(|name| Ok(name.into()));
                format!("(dyn {})", join(traits.chain(lifetime), " + ")?)
            }
            ("borrowed_ref", to) => format!(
                "&{} {}{}",
                to["lifetime"].as_str().or(self.elided).unwrap_or_default(),
                if to["is_mutable"] == true { "mut " } else { "" },
                self.kind(&to["type"])?
            ),
            _ => return unknown(json),
        })
    }

    fn kinds(self, json: &Value) -> Result<String> {
        join(list(json).iter().map(|kind| self.kind(kind)), ", ")
    }

    /// Other crates define their items in private modules too, and re-export them further up.
    pub fn path(self, json: &Value) -> Result<String> {
        let definition = self.item.definition(&json["id"]);
        let name = match (self.public.get(&definition), &definition[..]) {
            (Some(path), _) => path.clone(),
            (
                _,
                [
                    _,
                    "option" | "result" | "string" | "vec",
                    name @ ("Option" | "Result" | "String" | "Vec"),
                ],
            ) => (*name).into(),
            (_, ["core" | "alloc" | "std", module, .., name]) => format!("std::{module}::{name}"),
            (_, ["glam", .., name]) => format!("rainshadow::glam::{name}"),
            (_, ["wgpu" | "wgpu_types", .., name]) => format!("rainshadow::wgpu::{name}"),
            (_, ["serde_core", module, .., name]) => format!("serde::{module}::{name}"),
            _ => {
                let alias = self.docs.find(&definition).filter(|it| it.kind().0 == "type_alias");
                let unnamed = || format!("{} has no public path", definition.join("::"));
                return self.expanded(alias.ok_or_else(unnamed)?, &json["args"]);
            }
        };
        Ok(name + &self.arguments(&json["args"])?)
    }

    /// A program cannot name a private alias, but can name what it stands for.
    fn expanded(self, alias: Item<'_>, arguments: &Value) -> Result<String> {
        let json = alias.kind().1;
        let pair =
            |(parameter, argument): (_, &Value)| Ok((parameter, self.kind(&argument["type"])?));
        let names = list(&json["generics"]["params"]).iter().map(|one| text(&one["name"]));
        let aliased: Vec<_> = names
            .zip(list(&arguments["angle_bracketed"]["args"]))
            .map(pair)
            .collect::<Result<_>>()?;
        Speller { item: alias, aliased: &aliased, ..self }.kind(&json["type"])
    }

    fn arguments(self, json: &Value) -> Result<String> {
        let argument = |json: &Value| match tagged(json) {
            ("lifetime", name) if name == "'_" => Ok(self.elided.unwrap_or("'_").into()),
            ("lifetime", name) => Ok(text(name).into()),
            ("type", kind) => self.kind(kind),
            _ => unknown(json),
        };
        let constraint = |json: &Value| {
            let kind = self.kind(&json["binding"]["equality"]["type"])?;
            Ok(format!("{} = {kind}", text(&json["name"])))
        };
        Ok(match tagged(json) {
            ("angle_bracketed", inside) => {
                let arguments = list(&inside["args"]).iter().map(argument);
                angled(&join(
                    arguments.chain(list(&inside["constraints"]).iter().map(constraint)),
                    ", ",
                )?)
            }
            ("parenthesized", call) => {
                let closure = Self { elided: None, ..self };
                format!("({}){}", closure.kinds(&call["inputs"])?, closure.output(&call["output"])?)
            }
            _ => String::new(),
        })
    }

    pub fn output(self, json: &Value) -> Result<String> {
        Ok(if json.is_null() { String::new() } else { format!(" -> {}", self.kind(json)?) })
    }

    pub fn bounds(self, json: &Value) -> Result<String> {
        let bound = |json: &Value| match tagged(json) {
            ("trait_bound", bound) if bound["modifier"] == "maybe" => Ok("?Sized".into()),
            ("trait_bound", bound) => self.path(&bound["trait"]),
            ("outlives", lifetime) => Ok(text(lifetime).into()),
            ("use", captured) => {
                let names = Vec::from_iter(list(captured).iter().map(|one| text(tagged(one).1)));
                Ok(format!("use<{}>", names.join(", ")))
            }
            _ => unknown(json),
        };
        join(list(json).iter().map(bound), " + ")
    }

    /// The declared parameters with their bounds. Those that stand for `impl Trait` are left out.
    pub fn parameters(self, generics: &Value) -> Result<Vec<String>> {
        let parameter = |json: &Value| match tagged(&json["kind"]) {
            ("lifetime", _) => Ok(text(&json["name"]).into()),
            ("type", kind) => {
                Ok(format!("{}: {}", text(&json["name"]), self.bounds(&kind["bounds"])?))
            }
            ("const", kind) => {
                Ok(format!("const {}: {}", text(&json["name"]), self.kind(&kind["type"])?))
            }
            _ => unknown(json),
        };
        let is_declared = |json: &&Value| json["kind"]["type"]["is_synthetic"] != true;
        list(&generics["params"]).iter().filter(is_declared).map(parameter).collect()
    }

    pub fn where_clause(self, generics: &Value) -> Result<String> {
        let predicate = |json: &Value| match tagged(json) {
            ("bound_predicate", of) => {
                Ok(format!("{}: {}", self.kind(&of["type"])?, self.bounds(&of["bounds"])?))
            }
            _ => unknown(json),
        };
        let predicates = join(list(&generics["where_predicates"]).iter().map(predicate), ", ")?;
        Ok(if predicates.is_empty() { predicates } else { format!(" where {predicates}") })
    }
}
