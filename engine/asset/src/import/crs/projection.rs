//! A projection that a file spells out, in place of naming it by a code.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// PROJ's name, for one whose parameters need no more than renaming.
    Plain(&'static str),
    SouthOrientatedMercator,
    PolarStereographic,
    /// Hotine's oblique Mercator. Its false easting and northing are those of the centre of the
    /// projection in variant B, and of its natural origin in variant A.
    Hotine {
        is_variant_b: bool,
    },
}

pub(super) struct Projection {
    pub method: Method,
    /// By PROJ's names. In degrees, but for `x_0` and `y_0` in metres.
    pub parameters: Vec<(&'static str, f64)>,
}

impl Projection {
    fn get(&self, wanted: &str) -> Option<f64> {
        self.parameters.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
    }

    /// `datum` is the terms of the ellipsoid, the shift and the prime meridian.
    pub fn to_proj_string(&self, datum: &str) -> String {
        let (latitude, parallel) = (self.get("lat_0"), self.get("lat_1"));
        let azimuth = self.get("alpha").unwrap_or(90.0);
        let skew = self.get("gamma").unwrap_or(azimuth);
        // The method and what it adds, and the parameters that those replace.
        let (start, replaced): (String, &[&str]) = match self.method {
            Method::Plain(name @ ("merc" | "eqc" | "cea")) if parallel.is_some() => {
                (format!("{name} +lat_ts={}", parallel.unwrap_or(0.0)), &["lat_1"])
            }
            // With one standard parallel, that is the origin's.
            Method::Plain("lcc") if parallel.is_none() => {
                (format!("lcc +lat_1={}", latitude.unwrap_or(0.0)), &[])
            }
            Method::Plain(name) => (name.into(), &["alpha", "gamma"]),
            Method::SouthOrientatedMercator => ("tmerc +axis=wsu".into(), &[]),
            Method::PolarStereographic => {
                let true_at = parallel.or(latitude).unwrap_or(90.0);
                let pole = 90f64.copysign(true_at);
                (format!("stere +lat_0={pole} +lat_ts={true_at}"), &["lat_0", "lat_1"])
            }
            // The Swiss and Hungarian grids are written so, though they have a method of their own.
            Method::Hotine { is_variant_b: true } if azimuth == 90.0 && skew == 90.0 => {
                ("somerc".into(), &["alpha", "gamma"])
            }
            Method::Hotine { is_variant_b } => {
                let centre = self.get("lon_0").unwrap_or(0.0);
                let offset = if is_variant_b { "" } else { " +no_uoff" };
                let start = format!("omerc +lonc={centre} +alpha={azimuth} +gamma={skew}{offset}");
                (start, &["lon_0", "alpha", "gamma"])
            }
        };
        let kept = self.parameters.iter().filter(|(name, _)| !replaced.contains(name));
        let rest = String::from_iter(kept.map(|(name, value)| format!(" +{name}={value}")));
        format!("+proj={start}{rest} {datum}")
    }
}
