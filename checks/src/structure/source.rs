//! Reads a crate's source for the paths that it mentions and the names that it declares.
//! Code that is only compiled for tests is left out.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, ImplItem, Item, Lit, Meta, UseTree};

use crate::Result;

/// Where something is written.
#[derive(Clone)]
pub(super) struct Site {
    /// The module, from the crate's root. An item of the root stands for a module of its own.
    pub module: Vec<String>,
    pub is_in_root: bool,
    /// The file and line.
    pub place: String,
}

#[derive(Clone, PartialEq)]
pub(super) enum Role {
    /// A `use` that brings in this name, or `*`.
    Import(String),
    MacroCall,
    Inline,
}

pub(super) struct Mention {
    pub path: Vec<String>,
    pub role: Role,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Module,
    Type,
    Macro,
    Value,
}

pub(super) struct Declaration {
    pub name: String,
    pub kind: Kind,
    pub site: Site,
}

#[derive(Default)]
pub(super) struct Source {
    pub mentions: Vec<Mention>,
    pub declarations: Vec<Declaration>,
}

impl Source {
    /// `file` is the crate's root, relative to `workspace`.
    pub fn read(workspace: &Path, file: &Path) -> Result<Self> {
        let mut reader = Reader {
            workspace,
            file: file.into(),
            folder: file.with_file_name(""),
            module: Vec::new(),
            root_item: None,
            source: Self::default(),
            error: None,
        };
        reader.read_file()?;
        reader.error.map_or(Ok(reader.source), Err)
    }
}

struct Reader<'a> {
    workspace: &'a Path,
    file: PathBuf,
    /// Where the files of the current module's children are.
    folder: PathBuf,
    module: Vec<String>,
    root_item: Option<String>,
    source: Source,
    error: Option<Box<dyn std::error::Error>>,
}

impl Reader<'_> {
    fn read_file(&mut self) -> Result<()> {
        let text = crate::read(&self.workspace.join(&self.file))?;
        let file = syn::parse_file(&text)
            .map_err(|error| format!("{}: {error}", self.site(error.span()).place))?;
        if !is_for_tests(&file.attrs) {
            self.visit_file(&file);
        }
        Ok(())
    }

    fn site(&self, span: Span) -> Site {
        let is_in_root = self.module.is_empty();
        let module =
            if is_in_root { Vec::from_iter(self.root_item.clone()) } else { self.module.clone() };
        Site { module, is_in_root, place: format!("{}:{}", self.file.display(), span.start().line) }
    }

    fn mention(&mut self, path: Vec<String>, role: Role, span: Span) {
        self.source.mentions.push(Mention { path, role, site: self.site(span) });
    }

    fn declare(&mut self, name: &Ident, kind: Kind) {
        let site = self.site(name.span());
        self.source.declarations.push(Declaration { name: name.to_string(), kind, site });
    }

    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &Ident| [prefix, &[name.to_string()]].concat();
        let mut leaf = |name: &Ident, alias: Option<&Ident>| {
            let path = if name == "self" { prefix.to_vec() } else { with(name) };
            let alias = alias.map(Ident::to_string).or(path.last().cloned()).unwrap_or_default();
            self.mention(path, Role::Import(alias), name.span());
        };
        match tree {
            UseTree::Name(name) => leaf(&name.ident, None),
            UseTree::Rename(rename) => leaf(&rename.ident, Some(&rename.rename)),
            UseTree::Glob(glob) => {
                self.mention(prefix.to_vec(), Role::Import("*".into()), glob.star_token.spans[0]);
            }
            UseTree::Path(path) => self.import(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(prefix, tree)),
        }
    }

    /// Finds paths and types among the tokens of a macro, which need not parse as Rust. `prefix`
    /// is what came before them if they are the braces of a `use`.
    fn scan(&mut self, prefix: &[String], tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            rest = after;
            match (token, after) {
                (TokenTree::Punct(hash), [TokenTree::Group(attribute), ..])
                    if hash.as_char() == '#'
                        && syn::parse2(attribute.stream()).is_ok_and(|meta| needs_test(&meta)) =>
                {
                    let end =
                        after.iter().position(|token| is_punct(token, ';') || is_block(token));
                    rest = end.map_or(&[], |end| &after[end + 1..]);
                }
                (TokenTree::Ident(keyword), [TokenTree::Ident(name), ..])
                    if ["struct", "enum", "trait"].iter().any(|word| keyword == word) =>
                {
                    self.declare(name, Kind::Type);
                }
                (TokenTree::Ident(first), _) => {
                    let mut path = [prefix, &[first.to_string()]].concat();
                    while let [one, two, next, after @ ..] = rest
                        && is_punct(one, ':')
                        && is_punct(two, ':')
                    {
                        rest = after;
                        match next {
                            TokenTree::Ident(name) => path.push(name.to_string()),
                            TokenTree::Group(group) => self.scan(&path, group.stream()),
                            _ => {}
                        }
                    }
                    let is_call = rest.first().is_some_and(|token| is_punct(token, '!'));
                    let role = if is_call { Role::MacroCall } else { Role::Inline };
                    self.mention(path, role, first.span());
                }
                (TokenTree::Group(group), _) => self.scan(&[], group.stream()),
                _ => {}
            }
        }
    }
}

impl<'ast> Visit<'ast> for Reader<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        let (attributes, declared) = match item {
            Item::Struct(item) => (&item.attrs, Some((&item.ident, Kind::Type))),
            Item::Enum(item) => (&item.attrs, Some((&item.ident, Kind::Type))),
            Item::Union(item) => (&item.attrs, Some((&item.ident, Kind::Type))),
            Item::Trait(item) => (&item.attrs, Some((&item.ident, Kind::Type))),
            Item::Type(item) => (&item.attrs, Some((&item.ident, Kind::Type))),
            Item::Fn(item) => (&item.attrs, Some((&item.sig.ident, Kind::Value))),
            Item::Const(item) => (&item.attrs, Some((&item.ident, Kind::Value))),
            Item::Static(item) => (&item.attrs, Some((&item.ident, Kind::Value))),
            Item::Mod(item) => (&item.attrs, Some((&item.ident, Kind::Module))),
            Item::Macro(item) => (&item.attrs, item.ident.as_ref().map(|name| (name, Kind::Macro))),
            Item::Impl(item) => (&item.attrs, None),
            Item::Use(item) => (&item.attrs, None),
            _ => return,
        };
        if is_for_tests(attributes) {
            return;
        }
        let subject = match item {
            Item::Impl(item) => match &*item.self_ty {
                syn::Type::Path(kind) => kind.path.segments.last().map(|last| &last.ident),
                _ => None,
            },
            _ => declared.map(|(name, _)| name),
        };
        let outer = self.root_item.clone();
        self.root_item = outer.clone().or(subject.map(Ident::to_string));
        if let Some((name, kind)) = declared {
            self.declare(name, kind);
        }
        visit::visit_item(self, item);
        self.root_item = outer;
    }

    fn visit_item_mod(&mut self, item: &'ast syn::ItemMod) {
        let (name, outer) = (item.ident.to_string(), (self.file.clone(), self.folder.clone()));
        self.folder.push(&name);
        self.module.push(name);
        if let Some((_, items)) = &item.content {
            items.iter().for_each(|item| self.visit_item(item));
        } else {
            let beside = self.folder.with_extension("rs");
            self.file = if let Some(path) = item.attrs.iter().find_map(path_attribute) {
                let file = self.file.with_file_name(path);
                self.folder = file.with_file_name("");
                file
            } else if self.workspace.join(&beside).exists() {
                beside
            } else {
                self.folder.join("mod.rs")
            };
            if let Err(error) = self.read_file() {
                self.error.get_or_insert(error);
            }
        }
        self.module.pop();
        (self.file, self.folder) = outer;
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.import(&[], &item.tree);
    }

    fn visit_impl_item(&mut self, item: &'ast ImplItem) {
        match item {
            ImplItem::Fn(item) if is_for_tests(&item.attrs) => {}
            ImplItem::Const(item) if is_for_tests(&item.attrs) => {}
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_field(&mut self, field: &'ast syn::Field) {
        if !is_for_tests(&field.attrs) {
            visit::visit_field(self, field);
        }
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        self.mention(names(path), Role::Inline, path.segments[0].ident.span());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.mention(names(&call.path), Role::MacroCall, call.bang_token.spans[0]);
        self.scan(&[], call.tokens.clone());
    }

    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        if let Meta::List(list) = &attribute.meta {
            self.scan(&[], list.tokens.clone());
        }
    }

    // The path in `pub(in path)` uses nothing.
    fn visit_visibility(&mut self, _: &'ast syn::Visibility) {}
}

fn names(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn path_attribute(attribute: &Attribute) -> Option<String> {
    let pair =
        attribute.meta.require_name_value().ok().filter(|pair| pair.path.is_ident("path"))?;
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) = &pair.value else { return None };
    Some(path.value())
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| needs_test(&attribute.meta))
}

/// Whether an attribute, or a condition within `cfg`, holds only in a build of tests.
fn needs_test(meta: &Meta) -> bool {
    match meta {
        Meta::Path(path) => path.is_ident("test") || path.is_ident("doctest"),
        Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => list
            .parse_args_with(syn::punctuated::Punctuated::<Meta, syn::Token![,]>::parse_terminated)
            .is_ok_and(|conditions| conditions.iter().any(needs_test)),
        _ => false,
    }
}
