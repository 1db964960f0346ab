//! The weathers that a world knows, and what each inherits.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::Vec2;
use rainshadow_core::error::{Error, Result, unknown};

use super::conditions::{Conditions, PROPERTIES, Property, PropertyKind, Values};
use super::curve::{Curve, WeatherCurve};

/// A weather as its file gives it.
#[derive(Clone)]
pub(crate) struct Definition {
    pub name: String,
    pub path: PathBuf,
    /// With the line that names it.
    pub parent: Option<(String, Option<usize>)>,
    /// By their places among the values.
    pub curves: Vec<(usize, Curve)>,
}

/// A weather with a curve for every value.
#[derive(Clone)]
pub(crate) struct ResolvedWeather(Vec<Curve>);

#[derive(Clone, Default)]
pub(crate) struct WeatherCatalogue {
    definitions: Vec<Definition>,
    resolved: Vec<ResolvedWeather>,
    /// By name.
    places: HashMap<String, usize>,
}

impl WeatherCatalogue {
    /// One with the name of a known weather replaces it, for its children too. Earlier weathers
    /// keep their places.
    pub fn with(&self, added: impl IntoIterator<Item = Definition>) -> Result<Self> {
        let mut next = Self {
            definitions: self.definitions.clone(),
            resolved: Vec::new(),
            places: self.places.clone(),
        };
        let mut first_added = usize::MAX;
        for mut definition in added {
            let index =
                *next.places.entry(definition.name.clone()).or_insert(next.definitions.len());
            let amends =
                definition.parent.as_ref().is_some_and(|(parent, _)| *parent == definition.name);
            if let Some(replaced) = next.definitions.get(index).filter(|_| amends) {
                definition.curves.splice(0..0, replaced.curves.clone());
                definition.parent.clone_from(&replaced.parent);
            }
            next.definitions.splice(index..next.definitions.len().min(index + 1), [definition]);
            first_added = first_added.min(index);
        }
        // A fault is the new files', so they are the ones to be named.
        let (count, mut resolved) = (next.definitions.len(), vec![None; next.definitions.len()]);
        (first_added..count)
            .chain(0..count)
            .try_for_each(|index| next.resolve(index, &mut resolved))?;
        next.resolved = resolved.into_iter().flatten().collect();
        Ok(next)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.definitions.iter().map(|definition| definition.name.as_str())
    }

    pub fn name(&self, index: usize) -> &str {
        &self.definitions[index].name
    }

    pub fn definition(&self, index: usize) -> &Definition {
        &self.definitions[index]
    }

    pub fn curves(&self, index: usize) -> Vec<WeatherCurve> {
        PROPERTIES
            .iter()
            .map(|property| WeatherCurve::new(property, &self.resolved[index].0))
            .collect()
    }

    /// Gives a weather other curves, which its children inherit.
    pub fn amend(&mut self, index: usize, curves: Vec<(usize, Curve)>) -> Result<()> {
        let own = &mut self.definitions[index].curves;
        own.retain(|(place, _)| curves.iter().all(|(other, _)| other != place));
        own.extend(curves);
        *self = self.with([])?;
        Ok(())
    }

    pub fn find(&self, name: &str) -> std::result::Result<usize, String> {
        self.places
            .get(name)
            .copied()
            .ok_or_else(|| unknown("weather", name, &Vec::from_iter(self.names())))
    }

    pub fn resolved(&self, index: usize) -> &ResolvedWeather {
        &self.resolved[index]
    }

    /// Fills in a weather and those of its ancestors that are not yet `resolved`, each once.
    fn resolve(&self, index: usize, resolved: &mut [Option<ResolvedWeather>]) -> Result<()> {
        let (mut line, mut next) = (Vec::new(), Some(index));
        let mut places_in_line = HashMap::new();
        while let Some(index) = next.filter(|index| resolved[*index].is_none()) {
            places_in_line.insert(index, line.len());
            line.push(index);
            let Definition { parent: Some((parent, at)), path, .. } = &self.definitions[index]
            else {
                next = None;
                break;
            };
            let fault = |cause| Error::at_line(path, *at, format!("inherits: {cause}"));
            let parent_index = self.find(parent).map_err(fault)?;
            if let Some(start) = places_in_line.get(&parent_index) {
                let names = Vec::from_iter(line[*start..].iter().map(|index| self.name(*index)));
                return Err(fault(format!("a cycle: {} → {parent}", names.join(" → "))));
            }
            next = Some(parent_index);
        }
        let defaults = || {
            let of = |property: &'static Property| {
                property.places().map(|_| Curve::constant(property.default))
            };
            ResolvedWeather(PROPERTIES.iter().flat_map(of).collect())
        };
        let mut weather =
            next.and_then(|ancestor| resolved[ancestor].clone()).unwrap_or_else(defaults);
        for index in line.into_iter().rev() {
            for (place, curve) in &self.definitions[index].curves {
                weather.0[*place] = curve.clone();
            }
            resolved[index] = Some(weather.clone());
        }
        Ok(())
    }
}

/// How far a change of weather has come.
pub(crate) struct TransitionProgress {
    /// Seconds since it began.
    pub age: f64,
    /// Seconds that the sky takes to change.
    pub transition: f64,
}

impl ResolvedWeather {
    /// With everything built up.
    pub fn developed(&self, hour: f64) -> Conditions {
        let mut values: Values = std::array::from_fn(|place| self.0[place].at_hour(hour));
        for property in PROPERTIES.iter().filter(|property| property.builds_up()) {
            values[property.index] = self.0[property.index].end();
        }
        let conditions = Conditions::from_values(values);
        let [speed, from] = conditions.wind.into();
        let (east, north) = from.to_radians().sin_cos();
        Conditions { wind: Vec2::new(-east, north) * speed, ..conditions }
    }

    /// On the way from `snapshot`. At the age of 0 it is the snapshot, unless there is no transition.
    pub fn after(
        &self,
        snapshot: Conditions,
        progress: &TransitionProgress,
        hour: f64,
    ) -> Conditions {
        let TransitionProgress { age, transition } = *progress;
        let share = if age < transition {
            rainshadow_core::math::smoothstep(0.0, 1.0, (age / transition) as f32)
        } else {
            1.0
        };
        let (before, mut values) =
            (snapshot.values(), snapshot.lerp(self.developed(hour), share).values());
        // The day's mean, as a rate that varied would make the state depend on the steps taken.
        let drying = || {
            let curve = &self.0[std::mem::offset_of!(Conditions, drying) / 4];
            (0..24).map(|hour| curve.at_hour(hour.into())).sum::<f32>() / 24.0
        };
        for property in PROPERTIES.iter().filter(|property| property.builds_up()) {
            let (curve, start) = (&self.0[property.index], before[property.index]);
            if start <= curve.end() {
                // The curve is joined where it has the present value.
                values[property.index] =
                    start + (curve.at(curve.time_of(start) + age) - start) * share;
            } else if let PropertyKind::Lying(seconds) = property.kind {
                // It starts to dry as the sky clears.
                let dry_time = (age - transition / 2.0).max(0.0) as f32;
                let dried = dry_time * drying() / seconds;
                values[property.index] = (start - dried).max(curve.end());
            }
        }
        Conditions::from_values(values)
    }
}
