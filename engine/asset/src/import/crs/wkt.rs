//! The coordinate system in a `.prj` file: well-known text (WKT) in its first or second version, or
//! ArcInfo's list of keywords.

use super::{Crs, Projection, US_SURVEY_FOOT};

/// Real systems nest about eight deep.
const MAX_DEPTH: usize = 32;

/// `KEYWORD[value, …, CHILD[…], …]`.
struct Node {
    keyword: String,
    values: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    /// Takes one node off the front of `text`.
    fn parse(text: &mut &str, depth: usize) -> Option<Self> {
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

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// In lower case, with nothing but its letters and digits.
    fn name(&self) -> String {
        self.values
            .iter()
            .take(1)
            .flat_map(|name| name.chars())
            .filter(char::is_ascii_alphanumeric)
            .collect::<String>()
            .to_lowercase()
    }

    /// The number after its name.
    fn number(&self) -> Option<f64> {
        self.values.get(1)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// In metres. The second version gives it for each axis.
    fn unit(&self) -> Option<f64> {
        let unit =
            self.child(&["UNIT", "LENGTHUNIT"]).and_then(Self::number).filter(|unit| *unit > 0.0);
        unit.or_else(|| self.child(&["AXIS"])?.unit())
    }

    fn crs(&self) -> Option<Crs> {
        match self.keyword.as_str() {
            "GEOGCS" | "GEOGCRS" | "GEOGRAPHICCRS" | "GEODCRS" | "GEODETICCRS" => {
                Some(Crs::Geographic)
            }
            "PROJCS" | "PROJCRS" | "PROJECTEDCRS" => {
                let code = self.child(&["AUTHORITY", "ID"]).and_then(Self::number);
                Some(match code.and_then(|code| Crs::from_epsg(code as u64)) {
                    Some(Crs::Projected { unit, projection }) => {
                        Crs::Projected { unit: self.unit().or(unit), projection }
                    }
                    _ => Crs::Projected { unit: self.unit(), projection: self.projection() },
                })
            }
            "LOCAL_CS" | "ENGCRS" | "ENGINEERINGCRS" => {
                Some(Crs::Projected { unit: self.unit(), projection: None })
            }
            "COMPD_CS" | "COMPOUNDCRS" | "BOUNDCRS" | "SOURCECRS" => {
                self.children.iter().find_map(Self::crs)
            }
            _ => None,
        }
    }

    fn projection(&self) -> Option<String> {
        let conversion = self.child(&["CONVERSION"]).unwrap_or(self);
        let name = conversion.child(&["PROJECTION", "METHOD"])?.name();
        let has = |word| name.contains(word);
        let method = match () {
            () if has("oblique") || has("south") => return None,
            () if has("transversemercator") || has("gausskruger") => "tmerc",
            () if has("mercator") => "merc",
            () if has("lambert") && has("conformal") => "lcc",
            () if has("lambertazimuthal") => "laea",
            () if has("albers") => "aea",
            () => return None,
        };
        let parameter = |node: &Self| {
            let name = node.name();
            let has = |word| name.contains(word);
            let metres = || node.unit().or(self.unit()).unwrap_or(1.0);
            let (key, factor) = match () {
                () if has("easting") => ("x_0", metres()),
                () if has("northing") => ("y_0", metres()),
                () if has("scale") => ("k_0", 1.0),
                () if has("parallel") => (if has("2") { "lat_2" } else { "lat_1" }, 1.0),
                () if has("latitude") => ("lat_0", 1.0),
                () if has("longitude") || has("meridian") => ("lon_0", 1.0),
                () => return None,
            };
            Some((key, node.number()? * factor))
        };
        let parameters = conversion
            .children
            .iter()
            .filter(|node| node.keyword == "PARAMETER")
            .filter_map(parameter);
        let is_spherical =
            has("auxiliarysphere") || has("pseudo") || self.name().contains("pseudomercator");
        Some(Projection { method, parameters: parameters.collect(), is_spherical }.to_proj_string())
    }
}

impl Crs {
    /// `None` if the text is not understood.
    pub(crate) fn from_prj(mut text: &str) -> Option<Self> {
        from_keywords(text).or_else(|| Node::parse(&mut text, 0)?.crs())
    }
}

/// The metres in a unit of height, if a `.prj` file has a vertical system.
pub(crate) fn vertical_unit(text: &str) -> Option<f64> {
    let start = ["VERT_CS[", "VERTCS[", "VERTCRS["].iter().find_map(|keyword| text.find(keyword));
    match start {
        Some(start) => Node::parse(&mut &text[start..], 0)?.unit(),
        None => keyword_unit(&keyword(text, "zunits")?),
    }
}

/// The word after `key` at the start of a line, in upper case.
fn keyword(text: &str, key: &str) -> Option<String> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words
            .next()
            .filter(|first| first.eq_ignore_ascii_case(key))
            .and(words.next())
            .map(str::to_uppercase)
    })
}

/// A number says how many units make a metre.
fn keyword_unit(word: &str) -> Option<f64> {
    match word {
        "METERS" => Some(1.0),
        "FEET" => Some(US_SURVEY_FOOT),
        _ => word.parse::<f64>().ok().filter(|count| *count > 0.0).map(f64::recip),
    }
}

fn from_keywords(text: &str) -> Option<Crs> {
    let (projection, units) = (keyword(text, "projection")?, keyword(text, "units"));
    if projection == "GEOGRAPHIC" {
        return units.is_none_or(|units| units == "DD").then_some(Crs::Geographic);
    }
    let zone = keyword(text, "zone")
        .and_then(|zone| zone.parse::<i32>().ok())
        .filter(|_| projection == "UTM");
    let utm = |zone: i32| {
        format!(
            "+proj=utm +ellps=WGS84 +zone={}{}",
            zone.unsigned_abs(),
            if zone < 0 { " +south" } else { "" }
        )
    };
    // Its Mercator is left to the warning, as the stretch of that would be lost.
    (projection != "MERCATOR").then(|| Crs::Projected {
        unit: units.as_deref().and_then(keyword_unit),
        projection: zone.map(utm),
    })
}
