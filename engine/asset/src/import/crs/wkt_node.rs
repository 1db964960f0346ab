//! The syntax of well-known text (WKT), by recursive descent.

/// Real systems nest about eight deep.
const MAX_DEPTH: usize = 32;

/// `KEYWORD[value, …, CHILD[…], …]`.
pub(super) struct Node {
    pub keyword: String,
    pub values: Vec<String>,
    pub children: Vec<Node>,
}

impl Node {
    /// Takes one node off the front of `text`.
    pub fn parse(text: &mut &str, depth: usize) -> Option<Self> {
        let (keyword, rest) = text.split_once(['[', '(']).filter(|_| depth < MAX_DEPTH)?;
        let mut node = Self {
            keyword: keyword.trim().to_uppercase(),
            values: Vec::new(),
            children: Vec::new(),
        };
        *text = rest;
        loop {
            *text = text.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            let end = text.find(['"', ',', '[', '(', ']', ')'])?;
            match (text.as_bytes()[end], end) {
                (b']' | b')', 0) => {
                    *text = &text[1..];
                    return Some(node);
                }
                (b'[' | b'(', _) => node.children.push(Self::parse(text, depth + 1)?),
                (b'"', _) => {
                    let (value, rest) = text[end + 1..].split_once('"')?;
                    node.values.push(value.into());
                    *text = rest;
                }
                _ => {
                    node.values.push(text[..end].trim().into());
                    *text = &text[end..];
                }
            }
        }
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// In lower case, with nothing but its letters and digits.
    pub fn name(&self) -> String {
        self.values
            .iter()
            .take(1)
            .flat_map(|name| name.chars())
            .filter(char::is_ascii_alphanumeric)
            .collect::<String>()
            .to_lowercase()
    }

    /// The number after its name.
    pub fn number(&self) -> Option<f64> {
        self.values.get(1)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// In metres, or in radians. The second version gives it for each axis.
    pub fn unit(&self) -> Option<f64> {
        let unit = self.child(&["UNIT", "LENGTHUNIT", "ANGLEUNIT"]).and_then(Self::number);
        unit.filter(|unit| *unit > 0.0).or_else(|| self.child(&["AXIS"])?.unit())
    }

    /// The code that an authority gives it.
    pub fn code(&self) -> Option<u64> {
        self.child(&["AUTHORITY", "ID"]).and_then(Self::number).map(|code| code as u64)
    }
}
