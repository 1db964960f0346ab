//! Coordinate systems, against PROJ.

use proptest::prelude::*;
use rainshadow_asset::import::crs::{Crs, Georeference};
use rainshadow_world::glam::DVec2;

use crate::seeded;

/// Each line's code, longitude and latitude, point and text.
fn oracle() -> impl Iterator<Item = (u64, DVec2, DVec2, &'static str)> {
    include_str!("../oracles/systems.tsv").lines().skip(1).map(|line| {
        let cells = Vec::from_iter(line.split('\t'));
        let pair =
            |at: usize| DVec2::new(cells[at].parse().unwrap(), cells[at + 1].parse().unwrap());
        (cells[0].parse().unwrap(), pair(1), pair(3), cells[5])
    })
}

#[test]
fn every_family_of_systems_agrees_with_proj_by_code_and_spelt_out() {
    // PROJ picks among several shifts for these datums by the place.
    let shifted = [26_712, 23_032, 31_467, 5514, 29_873, 23_700];
    let mut faults = Vec::new();
    for (code, lonlat, point, text) in oracle() {
        let crs = Crs::parse(text).unwrap();
        let there = (crs.lonlat_to_grid(lonlat).unwrap() - point) * crs.ground_scale(point);
        let back = (crs.to_lonlat(point).unwrap() - lonlat) * Crs::wgs84().ground_scale(lonlat);
        let error = there.length().max(back.length());
        if error > if shifted.contains(&code) { 5.0 } else { 1.0 } {
            faults.push(format!("{code} is {error:.2} m off as {text:.12}: {crs}"));
        }
        assert_eq!(Crs::parse(&crs.definition()).unwrap(), crs);
        assert_eq!(crs.datum_warning(), None, "{text}");
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_system_that_is_not_known_is_refused_with_advice() {
    for text in ["EPSG:99999", "British", "", "+proj=nothing", "EPSG:27200", "EPSG:4978"] {
        let cause = Crs::parse(text).unwrap_err();
        assert!(cause.contains("EPSG:"), "{cause}");
    }
    let names = ["urn:ogc:def:crs:EPSG::27700", "http://www.opengis.net/def/crs/EPSG/0/27700"];
    for name in names.into_iter().chain(["epsg:27700", " 27700 "]) {
        assert_eq!(Crs::parse(name).unwrap().definition(), "EPSG:27700");
    }
    assert!(Crs::parse("+proj=utm +zone=30 +ellps=intl").unwrap().datum_warning().is_some());
}

#[test]
fn a_system_that_is_spelt_out_finds_its_code() {
    for (code, _, point, text) in oracle().filter(|line| [4326, 32_612].contains(&line.0)) {
        assert_eq!(Crs::parse(text).unwrap().epsg_code(&[point, point * 1.01]), Some(code));
    }
}

fn square(code: u64, middle: DVec2, half: f64) -> Georeference {
    let (crs, reach) = (Crs::from_epsg(code).unwrap(), DVec2::new(half, -half));
    Georeference::new(crs, middle - reach, middle + reach, DVec2::splat(1000.0))
}

#[test]
fn true_north_is_the_meridian_convergence() {
    // East of its central meridian, a grid's north leans east by about Δλ sin φ.
    let middle = Crs::from_epsg(32_632).unwrap().lonlat_to_grid([12.0, 60.0].into()).unwrap();
    let expected = -3.0 * 60f64.to_radians().sin();
    assert!((square(32_632, middle, 500.0).true_north() - expected).abs() < 0.01);
    // On this side of the pole, the way to it is the grid's west.
    assert!((square(3413, [1e6, 0.0].into(), 500.0).true_north() + 90.0).abs() < 0.01);
}

#[test]
fn a_terrain_across_the_date_line_takes_longitudes_of_either_sign() {
    let fiji = square(4326, [180.0, -17.0].into(), 0.5);
    let at = fiji.lonlat_to_world([-179.75, -17.0].into()).unwrap();
    assert!(at.abs_diff_eq([750.0, 500.0].into(), 1e-6), "{at}");
    assert!(fiji.to_lonlat(at).unwrap().abs_diff_eq([-179.75, -17.0].into(), 1e-9));
    assert_eq!(fiji.why_outside([[-179.75, -17.0].into(); 2], &Crs::wgs84()), None);
}

#[test]
fn damaged_text_never_panics() {
    let lines = Vec::from_iter(oracle());
    let letter = prop::sample::select(b"0129-.e[],\"");
    proptest!(seeded(), |(line in prop::sample::select(lines), damage in prop::collection::vec((0..2000usize, letter), 1..4))| {
        let mut bytes = line.3.as_bytes().to_vec();
        damage.into_iter().for_each(|(at, letter)| bytes[at % line.3.len()] = letter);
        if let Ok(crs) = Crs::parse(&String::from_utf8_lossy(&bytes)) {
            prop_assert!(crs.to_lonlat(line.2).is_none_or(DVec2::is_finite));
            prop_assert!(crs.lonlat_to_grid(line.1).is_none_or(DVec2::is_finite));
        }
    });
}
