//! The place and time under the sky, and the sun that follows from them.

mod air;
mod calendar;
mod sun;

pub(crate) use calendar::Date;
pub use calendar::TimeOfDay;
pub use sun::Sun;

pub(crate) struct Sky {
    pub latitude: f64,
    pub longitude: f64,
    pub date: Date,
    /// Hours by which local time is ahead of UTC.
    pub utc_offset: f64,
    pub time: TimeOfDay,
    pub fixed_sun: Option<Sun>,
}

impl Sky {
    pub fn sun(&self) -> Sun {
        self.fixed_sun.unwrap_or_else(|| {
            let days = self.date.days_since_2000() + (self.time.hours() - self.utc_offset) / 24.0;
            Sun::at(days - 0.5, self.latitude, self.longitude)
        })
    }
}

pub(crate) fn check_weather(name: &str) -> Result<(), String> {
    if name == "clear" { Ok(()) } else { Err(crate::error::unknown("weather", name, &["clear"])) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_stands_where_the_nrel_example_puts_it() {
        let sky = Sky {
            latitude: 39.742_476,
            longitude: -105.1786,
            date: "2003-10-17".parse().unwrap(),
            utc_offset: -7.0,
            time: "12:30:30".parse().unwrap(),
            fixed_sun: None,
        };
        let sun = sky.sun();
        assert!((sun.azimuth - 194.340).abs() < 0.02, "{sun:?}");
        assert!((sun.elevation - 39.872).abs() < 0.02, "{sun:?}");
    }
}
