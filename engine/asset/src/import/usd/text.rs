//! USD's text form, USDA, by recursive descent.

use rainshadow_core::fs::decode_text;

use super::Result;
use super::layer::{MAX_PATH_LENGTH, MAX_PATHS, Prim, PrimProperty, UsdLayer, UsdValue};

const LIST_EDITS: [&str; 5] = ["add", "append", "delete", "prepend", "reorder"];
const QUALIFIERS: [&str; 4] = ["custom", "uniform", "varying", "config"];

#[derive(Clone, Copy, PartialEq)]
enum Lexeme<'a> {
    /// A name or a number.
    Bare(&'a str),
    /// Within quotes, at signs or angle brackets.
    Quoted(&'a str),
    Sign(char),
    End,
}
use Lexeme::{Bare, End, Quoted, Sign};

struct UsdaParser<'a> {
    rest: &'a str,
    next: Lexeme<'a>,
    layer: UsdLayer,
}

pub fn read(bytes: &[u8]) -> Result<UsdLayer> {
    let text = decode_text(bytes).map_err(|line| format!("line {line} is not text"))?;
    if !text.starts_with("#usda") {
        return Err("it is not a USD layer".into());
    }
    let mut parser = UsdaParser { rest: &text, next: End, layer: UsdLayer::default() };
    match parser.root() {
        Ok(()) => Ok(parser.layer),
        Err(cause) => {
            Err(format!("line {}: {cause}", text[..text.len() - parser.rest.len()].lines().count()))
        }
    }
}

impl<'a> UsdaParser<'a> {
    fn root(&mut self) -> Result<()> {
        self.take()?;
        let fields = self.metadata()?.into_iter().collect();
        self.layer.prims.insert(String::new(), Prim { fields, ..Prim::default() });
        while self.next != End {
            self.statement("", &mut Prim::default())?;
        }
        Ok(())
    }

    /// A child or a property of the prim at `path`.
    fn statement(&mut self, path: &str, prim: &mut Prim) -> Result<()> {
        let (mut word, mut is_deletion) = (self.name()?, false);
        while LIST_EDITS.contains(&word) || QUALIFIERS.contains(&word) {
            is_deletion |= word == "delete";
            word = self.name()?;
        }
        match word {
            "def" | "over" | "class" => self.prim(path, word)?,
            "variantSet" => _ = (self.take()?, self.expect('=')?, self.value()?),
            "nameChildren" | "properties" | "rootPrims" => _ = (self.expect('=')?, self.value()?),
            _ if is_deletion => self.property(word, &mut Prim::default())?,
            _ => self.property(word, prim)?,
        }
        self.skip(';').map(drop)
    }

    fn prim(&mut self, parent: &str, specifier: &str) -> Result<()> {
        let kind = if matches!(self.next, Bare(_)) { self.name()? } else { "" };
        let Quoted(name) = self.take()? else { return Err("expected a name in quotes".into()) };
        let path = format!("{parent}/{name}");
        if path.len() > MAX_PATH_LENGTH || path.matches('/').count() > 64 {
            return Err(format!("a path is over 64 prims or {MAX_PATH_LENGTH} bytes long"));
        }
        if self.layer.prims.len() > MAX_PATHS {
            return Err(format!("it has over {MAX_PATHS} prims"));
        }
        let mut prim = Prim { fields: self.metadata()?.into_iter().collect(), ..Prim::default() };
        for (field, word) in [("specifier", specifier), ("typeName", kind)] {
            prim.fields.insert(field.into(), UsdValue::Words(vec![word.into()]));
        }
        self.expect('{')?;
        while !self.skip('}')? {
            self.statement(&path, &mut prim)?;
        }
        self.layer.prims.insert(path, prim);
        Ok(())
    }

    fn property(&mut self, kind: &str, prim: &mut Prim) -> Result<()> {
        if self.skip('[')? {
            self.expect(']')?;
        }
        let name = self.name()?;
        let (name, suffix) = name.split_once('.').unwrap_or((name, ""));
        let property = prim.properties.entry(name.into()).or_default();
        if self.skip('=')? {
            match (kind, suffix) {
                ("rel", _) | (_, "connect") => property.targets = self.value()?,
                (_, "timeSamples") => self.samples(property)?,
                _ => property.default = self.value()?,
            }
        }
        if let Some((_, value)) = self.metadata()?.into_iter().find(|at| at.0 == "interpolation") {
            property.interpolation = value;
        }
        Ok(())
    }

    fn samples(&mut self, property: &mut PrimProperty) -> Result<()> {
        self.expect('{')?;
        let mut earliest = f64::INFINITY;
        while !self.skip('}')? {
            // A name may hold colons, so the one after a time is taken with it.
            let time = self.name()?.trim_end_matches(':').parse().map_err(|_| "expected a time")?;
            self.skip(':')?;
            let value = self.value()?;
            if time < earliest {
                (earliest, property.first_sample) = (time, value);
            }
            self.skip(',')?;
        }
        Ok(())
    }

    fn metadata(&mut self) -> Result<Vec<(String, UsdValue)>> {
        let mut fields = Vec::new();
        if self.skip('(')? {
            while !self.skip(')')? {
                match self.take()? {
                    Bare(key) if !LIST_EDITS.contains(&key) => {
                        self.expect('=')?;
                        let is_nothing = self.next == Bare("None");
                        fields.extend(Some((key.into(), self.value()?)).filter(|_| !is_nothing));
                        // A reference goes on with a prim's path and a layer's offset.
                        while matches!(key, "references" | "payload")
                            && matches!(self.next, Quoted(_) | Sign('('))
                        {
                            self.value()?;
                        }
                    }
                    Bare(_) | Quoted(_) | Sign(';') => {}
                    End => return Err("it ends too soon".into()),
                    Sign(sign) => return Err(format!("expected a key, found `{sign}`")),
                }
            }
        }
        Ok(fields)
    }

    /// One item, or all that lies within a pair of brackets.
    fn value(&mut self) -> Result<UsdValue> {
        let (mut numbers, mut words, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            match self.take()? {
                Sign('(' | '[' | '{') => depth += 1,
                Sign(')' | ']' | '}') => depth = depth.checked_sub(1).ok_or("expected a value")?,
                Bare("true") => numbers.push(1.0),
                Bare("false") => numbers.push(0.0),
                Bare("None") | Sign(_) => {}
                Bare(word) if let Ok(number) = word.parse() => numbers.push(number),
                Bare(word) | Quoted(word) => words.push(word.to_owned()),
                End => return Err("it ends too soon".into()),
            }
            match (depth, numbers.is_empty(), words.is_empty()) {
                (0, false, true) => return Ok(UsdValue::Numbers(numbers)),
                (0, true, false) => return Ok(UsdValue::Words(words)),
                (0, ..) => return Ok(UsdValue::Other),
                _ => {}
            }
        }
    }

    fn name(&mut self) -> Result<&'a str> {
        match self.next {
            Bare(name) => self.take().map(|_| name),
            End => Err("it ends too soon".into()),
            _ => Err("expected a name".into()),
        }
    }

    fn skip(&mut self, sign: char) -> Result<bool> {
        if self.next == Sign(sign) { self.take().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, sign: char) -> Result<()> {
        if self.skip(sign)? { Ok(()) } else { Err(format!("expected `{sign}`")) }
    }

    fn take(&mut self) -> Result<Lexeme<'a>> {
        let following = lex(&mut self.rest)?;
        Ok(std::mem::replace(&mut self.next, following))
    }
}

fn lex<'a>(rest: &mut &'a str) -> Result<Lexeme<'a>> {
    loop {
        *rest = rest.trim_start();
        let end = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => break,
        };
        *rest = rest.split_once(end).map_or("", |(_, after)| after);
    }
    let is_bare = |letter: char| letter.is_alphanumeric() || "_:.+-".contains(letter);
    let Some(first) = rest.chars().next() else { return Ok(End) };
    if is_bare(first) && first != ':' {
        let word;
        (word, *rest) = rest.split_at(rest.find(|letter| !is_bare(letter)).unwrap_or(rest.len()));
        return Ok(Bare(word));
    }
    let quotes = ["\"\"\"", "'''", "@@@", "\"", "'", "@", "<"];
    let Some(quote) = quotes.into_iter().find(|quote| rest.starts_with(quote)) else {
        *rest = &rest[first.len_utf8()..];
        return Ok(Sign(first));
    };
    let (within, end) = (&rest[quote.len()..], if quote == "<" { ">" } else { quote });
    let is_escaped = |at: usize| {
        first != '@'
            && within[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
    };
    let closing = within.match_indices(end).find(|(at, _)| !is_escaped(*at));
    let (length, _) = closing.ok_or_else(|| format!("a `{quote}` is never closed"))?;
    *rest = &within[length + end.len()..];
    Ok(Quoted(&within[..length]))
}
