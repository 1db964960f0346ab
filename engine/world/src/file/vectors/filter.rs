//! The `where` and `unless` of a `source`, which choose features by their properties.

use std::collections::BTreeSet;

use rainshadow_asset::import::vector::{Feature, VectorFile};
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::Field;
use rainshadow_core::fields::document::Value as Toml;
use serde_json::Value;

use super::properties::{as_number, as_text, find};

enum Condition {
    /// Whether it has a value, other than one that means no.
    IsSet(bool),
    Text(String),
    Between(f64, f64),
}

impl Condition {
    fn read(field: &Field<'_>) -> Result<Self> {
        const ANY: std::ops::RangeInclusive<f64> = f64::MIN..=f64::MAX;
        Ok(match field.node.value {
            Toml::Boolean(wanted) => Self::IsSet(wanted),
            Toml::Integer(_) | Toml::Number(_) => {
                Self::Between(field.number(ANY)?, field.number(ANY)?)
            }
            Toml::Table(_) => {
                let table = field.table(&["min", "max"])?;
                let (min, max) = (table.number("min", ANY)?, table.number("max", ANY)?);
                Self::Between(min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX))
            }
            _ => Self::Text(field.text()?.to_lowercase()),
        })
    }

    fn holds(&self, value: Option<&Value>) -> bool {
        let text = || value.map(|value| as_text(value).to_lowercase());
        match self {
            Self::IsSet(wanted) => {
                text().is_some_and(|text| !["no", "false", "0"].contains(&&*text)) == *wanted
            }
            Self::Text(wanted) => text().as_ref() == Some(wanted),
            Self::Between(min, max) => {
                value.and_then(as_number).is_some_and(|number| (*min..=*max).contains(&number))
            }
        }
    }
}

/// A property, and the conditions of which one must hold.
type Rule = (String, Vec<Condition>);

pub(super) struct Filter {
    all_of: Vec<Rule>,
    none_of: Vec<Rule>,
}

impl Filter {
    pub fn read(
        all_of: Option<Field<'_>>,
        none_of: Option<Field<'_>>,
        file: &VectorFile,
    ) -> Result<Self> {
        let rules = |field: Option<Field<'_>>| -> Result<Vec<Rule>> {
            let Some(field) = field else { return Ok(Vec::new()) };
            let Toml::Table(entries) = &field.node.value else {
                return Err(field.error("expected a table, as in { highway = \"primary\" }"));
            };
            let rule = |(name, _): &(String, _)| {
                let own = field.peek(name).expect("it is one of its keys");
                warn_if_lacking(&own, name, file);
                Ok((
                    name.clone(),
                    own.one_or_more().iter().map(Condition::read).collect::<Result<_>>()?,
                ))
            };
            entries.iter().map(rule).collect()
        };
        Ok(Self { all_of: rules(all_of)?, none_of: rules(none_of)? })
    }

    pub fn passes(&self, feature: &Feature) -> bool {
        let holds = |(name, any): &Rule| any.iter().any(|own| own.holds(find(feature, name)));
        self.all_of.iter().all(holds) && !self.none_of.iter().any(holds)
    }
}

/// A download may just happen to lack a property, so it is no error.
pub(super) fn warn_if_lacking(field: &Field<'_>, name: &str, file: &VectorFile) {
    /// OpenStreetMap's extracts have hundreds.
    const MAX_LISTED: usize = 40;
    let keys = || file.features.iter().flat_map(|feature| feature.properties.keys());
    if !keys().any(|key| key.eq_ignore_ascii_case(name)) {
        let known = BTreeSet::from_iter(keys().map(String::as_str));
        let mut known = Vec::from_iter(known);
        known.sort_by_key(|key| key.chars().next() != name.chars().next());
        known.truncate(MAX_LISTED);
        log::warn!("{}", field.error(unknown("property", name, &known)));
    }
}
