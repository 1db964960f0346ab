//! The coordinate system in a `.prj` file: well-known text (WKT) in its first or second version, or
//! ArcInfo's list of keywords.

use super::projection::{Method, Projection};
use super::wkt_node::Node;
use super::{Crs, US_SURVEY_FOOT, datum};

const GEOGRAPHIC: &[&str] =
    &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS", "BASEGEOGCRS", "BASEGEODCRS"];

fn system(node: &Node) -> Option<Crs> {
    let by_code = |is_geographic| {
        let crs = node.code().and_then(Crs::from_epsg);
        crs.filter(|crs| crs.is_known() && crs.is_geographic() == is_geographic)
    };
    match node.keyword.as_str() {
        keyword if GEOGRAPHIC.contains(&keyword) => {
            let spelt_out = || Crs::from_proj_string(&format!("+proj=longlat {}", datum(node)));
            Some(by_code(true).or_else(spelt_out)?.with_unit(degrees(node).unwrap_or(1.0)))
        }
        "PROJCS" | "PROJCRS" | "PROJECTEDCRS" => {
            let crs = by_code(false).unwrap_or_else(|| {
                Crs::new(projection(node).map(|terms| datum::with_shifts(&terms)), None)
            });
            Some(node.unit().into_iter().fold(crs, Crs::with_unit))
        }
        "LOCAL_CS" | "ENGCRS" | "ENGINEERINGCRS" => Some(Crs::local(node.unit())),
        "COMPD_CS" | "COMPOUNDCRS" | "BOUNDCRS" | "SOURCECRS" => {
            node.children.iter().find_map(system)
        }
        _ => None,
    }
}

/// The degrees in its unit of angle, less what the file's few digits of π have added.
fn degrees(node: &Node) -> Option<f64> {
    let degrees = node.unit()?.to_degrees();
    Some([1.0, super::GRAD].into_iter().find(|it| (degrees - it).abs() < 1e-5).unwrap_or(degrees))
}

/// The PROJ terms of a geographic system's ellipsoid, shift and prime meridian.
fn datum(geographic: &Node) -> String {
    let shape = || {
        let own = geographic.child(&["DATUM", "GEODETICDATUM", "ENSEMBLE"])?;
        let numbers = |node: &Node| {
            Vec::<f64>::from_iter(node.values.iter().filter_map(|value| value.parse().ok()))
        };
        let shift = own.child(&["TOWGS84"]).map(numbers).unwrap_or_default();
        let known = geographic.code().and_then(datum::terms_of_code);
        let known = known.or_else(|| datum::terms_of_name(&own.name()));
        known.filter(|_| shift.is_empty()).or_else(|| {
            let ellipsoid = own.child(&["SPHEROID", "ELLIPSOID"])?;
            let radius = ellipsoid.number().filter(|radius| *radius > 0.0)?;
            let (radius, flattening) =
                (radius * ellipsoid.unit().unwrap_or(1.0), ellipsoid.values.get(2)?);
            Some(datum::terms_of_shape(radius, flattening.parse().ok()?, &shift))
        })
    };
    let meridian =
        geographic.child(&["PRIMEM"]).and_then(|meridian| match meridian.name().as_str() {
            // Programs disagree on whether its number is in degrees or in grads.
            "paris" => Some(" +pm=paris".into()),
            _ => {
                let east = meridian.number().filter(|east| *east != 0.0)?;
                Some(format!(" +pm={}", east * degrees(meridian).unwrap_or(1.0)))
            }
        });
    shape().unwrap_or("+datum=WGS84".into()) + &meridian.unwrap_or_default()
}

fn method(name: &str) -> Option<Method> {
    let has = |word| name.contains(word);
    Some(Method::Plain(match () {
        () if has("twopoint") || has("laborde") || has("modified") || has("zoned") => return None,
        () if has("swiss") => "somerc",
        () if has("hotine") || has("obliquemercator") || has("rectifiedskew") => {
            return Some(Method::Hotine { is_variant_b: has("center") || has("variantb") });
        }
        () if has("stereographic") && has("variantc") => return None,
        () if has("stereographic") && has("pol") => return Some(Method::PolarStereographic),
        () if has("obliquestereographic") || has("doublestereographic") => "sterea",
        () if has("stereographic") => "stere",
        () if has("krovak") => "krovak",
        () if has("mercatorsouth") => return Some(Method::SouthOrientatedMercator),
        () if has("oblique") || has("orientated") || has("michigan") || has("belgium") => {
            return None;
        }
        () if has("transversemercator") || has("gausskruger") => "tmerc",
        () if has("mercator") => "merc",
        () if has("lambert") && has("conformal") => "lcc",
        () if has("lambertazimuthal") => "laea",
        () if has("albers") => "aea",
        () if has("cassini") => "cass",
        () if has("polyconic") => "poly",
        () if has("equidistantconic") => "eqdc",
        () if has("equirectangular") || has("equidistantcyl") || has("platecarree") => "eqc",
        () if has("cylindricalequalarea") => "cea",
        () if has("sinusoidal") => "sinu",
        () => return None,
    }))
}

fn projection(system: &Node) -> Option<String> {
    let (conversion, base) =
        (system.child(&["CONVERSION"]).unwrap_or(system), system.child(GEOGRAPHIC));
    let name = conversion.child(&["PROJECTION", "METHOD"])?.name();
    let all = || conversion.children.iter().filter(|node| node.keyword == "PARAMETER");
    let parameter = |node: &Node| {
        let name = node.name();
        let has = |word| name.contains(word);
        let metres = node.unit().or(system.unit()).unwrap_or(1.0);
        let angle = degrees(node).or(base.and_then(degrees)).unwrap_or(1.0);
        let (key, factor) = match () {
            () if has("easting") => ("x_0", metres),
            () if has("northing") => ("y_0", metres),
            () if has("scalefactor") => ("k_0", 1.0),
            // Krovak's, which never vary.
            () if has("pseudo") || has("colatitude") => return None,
            () if has("parallel") => (if has("2") { "lat_2" } else { "lat_1" }, angle),
            () if has("latitude") => ("lat_0", angle),
            () if has("longitude") || has("meridian") => ("lon_0", angle),
            () if has("azimuth") => ("alpha", angle),
            () if has("rectified") || has("planerotation") => ("gamma", angle),
            () => return None,
        };
        Some((key, node.number()? * factor))
    };
    let method = method(&name)?;
    let is_spherical = name.contains("auxiliarysphere")
        || name.contains("pseudo")
        || system.name().contains("pseudomercator");
    let mut rest = match base {
        _ if is_spherical => "+a=6378137 +b=6378137".into(),
        Some(base) => datum(base),
        None => "+datum=WGS84".into(),
    };
    // Krovak's own axes point south and west. Esri turns them by a negative scale.
    let points_south = |axis: &Node| axis.values.iter().any(|to| to.eq_ignore_ascii_case("south"));
    let is_unturned = all().any(|node| node.name() == "xscale" && node.number() == Some(1.0));
    if method == Method::Plain("krovak")
        && (is_unturned || system.child(&["AXIS"]).is_some_and(points_south))
    {
        rest += " +axis=swu";
    }
    Some(
        Projection { method, parameters: all().filter_map(parameter).collect() }
            .to_proj_string(&rest),
    )
}

impl Crs {
    /// `None` if the text is not understood.
    pub fn from_prj(mut text: &str) -> Option<Self> {
        from_keywords(text).or_else(|| system(&Node::parse(&mut text, 0)?))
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
    let datum = keyword(text, "datum").and_then(|name| datum::terms_of_name(&name.to_lowercase()));
    let datum = datum::with_shifts(&datum.unwrap_or("+datum=WGS84".into()));
    if projection == "GEOGRAPHIC" {
        let crs = Crs::new(Some(format!("+proj=longlat {datum}")), Some(1.0));
        return units.is_none_or(|units| units == "DD").then_some(crs);
    }
    let zone = keyword(text, "zone")
        .and_then(|zone| zone.parse::<i32>().ok())
        .filter(|_| projection == "UTM");
    let utm = |zone: i32| {
        let south = if zone < 0 { " +south" } else { "" };
        format!("+proj=utm +zone={}{south} {datum}", zone.unsigned_abs())
    };
    // Its Mercator is left to the warning, as the stretch of that would be lost.
    (projection != "MERCATOR")
        .then(|| Crs::new(zone.map(utm), units.as_deref().and_then(keyword_unit)))
}
