//! Dates and times of day.

use std::str::FromStr;

use crate::error::Error;

/// A local time. Parse it from `HH:MM` or `HH:MM:SS`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeOfDay {
    hours: f64,
}

impl TimeOfDay {
    /// The time `hours` after midnight, wrapped into one day. What is not finite is midnight.
    pub fn from_hours(hours: f64) -> Self {
        Self { hours: if hours.is_finite() { hours.rem_euclid(24.0) } else { 0.0 } }
    }

    /// Hours since midnight.
    pub fn hours(self) -> f64 {
        self.hours
    }
}

fn whole_numbers(text: &str, separator: char) -> Option<Vec<u32>> {
    text.trim().split(separator).map(|part| part.parse().ok()).collect()
}

impl FromStr for TimeOfDay {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let seconds = match whole_numbers(text, ':').as_deref() {
            Some(&[hour @ 0..24, minute @ 0..60]) => hour * 3600 + minute * 60,
            Some(&[hour @ 0..24, minute @ 0..60, second @ 0..60]) => {
                hour * 3600 + minute * 60 + second
            }
            Some(&[24, 0] | &[24, 0, 0]) => 0,
            _ => {
                return Err(Error::argument(
                    format!("`{text}`"),
                    "not a time of the form HH:MM[:SS]",
                ));
            }
        };
        Ok(Self::from_hours(f64::from(seconds) / 3600.0))
    }
}

/// A day of the Gregorian calendar. Parse it from `YYYY-MM-DD`, with a year from 1000 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    year: u32,
    month: u32,
    day: u32,
}

impl std::fmt::Display for Date {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Date {
    pub const MIDSUMMER: Self = Self { year: 2026, month: 6, day: 21 };

    /// The day that comes `days` later, or the last of the year 9999.
    pub fn after(self, days: u32) -> Self {
        let Self { mut year, mut month, day } = self;
        let mut day = day.saturating_add(days);
        while day > days_in(year, month) && (year, month) < (9999, 12) {
            day -= days_in(year, month);
            (year, month) = (year + month / 12, month % 12 + 1);
        }
        Self { year, month, day: day.min(31) }
    }

    /// Days from the start of 2000 to the start of this day.
    pub fn days_since_2000(self) -> f64 {
        let whole_years =
            |year: u32| (year - 1) * 365 + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
        let whole_months: u32 = (1..self.month).map(|month| days_in(self.year, month)).sum();
        f64::from(whole_years(self.year) + whole_months + self.day - 1)
            - f64::from(whole_years(2000))
    }
}

fn days_in(year: u32, month: u32) -> u32 {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match whole_numbers(text, '-').as_deref() {
            Some(&[year @ 1000..=9999, month @ 1..=12, day @ 1..=31])
                if day <= days_in(year, month) =>
            {
                Ok(Self { year, month, day })
            }
            _ => Err(Error::argument(format!("`{text}`"), "not a date of the form YYYY-MM-DD")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_counted_across_leap_years() {
        let days = |text: &str| text.parse::<Date>().map(Date::days_since_2000).ok();
        assert_eq!(days("2000-03-01"), Some(60.0));
        assert_eq!(days("1970-01-01"), Some(-10_957.0));
        assert_eq!(days("2100-02-29"), None);
        for later in [0, 9, 10, 193, 194, 619, 50_000] {
            let date = Date::MIDSUMMER.after(later).to_string();
            assert_eq!(days(&date), Some(Date::MIDSUMMER.days_since_2000() + f64::from(later)));
        }
    }

    #[test]
    fn impossible_times_are_refused() {
        for text in ["25:00", "10:60", "10", "ten", "-1:00", "10:00:60", ""] {
            assert!(text.parse::<TimeOfDay>().is_err(), "{text}");
        }
        assert_eq!("6:30".parse::<TimeOfDay>().unwrap().hours(), 6.5);
    }
}
