//! Values that are keyed in time, with straight lines between.

use super::{Property, PropertyKind};

/// One property of a weather through time, to show or to edit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeatherCurve {
    /// Its key in a weather file.
    pub property: &'static str,
    /// Whether time is seconds since the weather began. If not, it is the hour of the day.
    pub builds_up: bool,
    /// Whether a value is a linear colour. If not, only its first number counts.
    pub is_colour: bool,
    /// The least and the greatest value.
    pub range: [f32; 2],
    /// Times and values, in order of time, with straight lines between.
    pub keys: Vec<(f64, [f32; 3])>,
}

impl WeatherCurve {
    /// `curves` are those of all values.
    pub(crate) fn new(property: &Property, curves: &[Curve]) -> Self {
        let own = &curves[property.places()];
        let key = |(index, (time, _)): (usize, &(f64, f32))| {
            (*time, [0, 1, 2].map(|part| own[part % own.len()].0[index].1))
        };
        Self {
            property: property.name,
            builds_up: property.builds_up(),
            is_colour: property.kind == PropertyKind::Colour,
            range: property.range,
            keys: own[0].0.iter().enumerate().map(key).collect(),
        }
    }
}

/// At least one key, in order of time.
#[derive(Clone, Debug)]
pub(crate) struct Curve(pub Vec<(f64, f32)>);

fn between((start, from): (f64, f32), (end, to): (f64, f32), time: f64) -> f32 {
    from + (to - from) * ((time - start) / (end - start)) as f32
}

impl Curve {
    pub fn constant(value: f32) -> Self {
        Self(vec![(0.0, value)])
    }

    pub fn end(&self) -> f32 {
        self.0[self.0.len() - 1].1
    }

    /// Before the first key and after the last, it holds still.
    pub fn at(&self, time: f64) -> f32 {
        match self.0.partition_point(|(key, _)| *key <= time) {
            0 => self.0[0].1,
            next if next == self.0.len() => self.end(),
            next => between(self.0[next - 1], self.0[next], time),
        }
    }

    /// The last key leads on to the next day's first.
    pub fn at_hour(&self, hour: f64) -> f32 {
        let (first, last) = (self.0[0], self.0[self.0.len() - 1]);
        if (first.0..last.0).contains(&hour) {
            return self.at(hour);
        }
        between(last, (first.0 + 24.0, first.1), if hour < first.0 { hour + 24.0 } else { hour })
    }

    /// When a curve that never falls first reaches `value`, which is at most its end.
    pub fn time_of(&self, value: f32) -> f64 {
        match self.0.partition_point(|(_, key)| *key < value) {
            0 => 0.0,
            next => {
                let ((start, from), (end, to)) = (self.0[next - 1], self.0[next]);
                start + (end - start) * f64::from((value - from) / (to - from))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_curve_runs_through_midnight() {
        let curve = Curve(vec![(2.0, 8.0), (12.0, 3.0), (22.0, 4.0)]);
        assert_eq!([23.0, 0.0, 2.0, 7.0].map(|hour| curve.at_hour(hour)), [5.0, 6.0, 8.0, 5.5]);
        assert_eq!(Curve::constant(2.0).at_hour(9.0), 2.0);
    }
}
