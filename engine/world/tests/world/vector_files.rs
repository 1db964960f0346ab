//! The readers of vector files, against files that GDAL wrote.

use std::path::Path;

use proptest::prelude::*;
use rainshadow_asset::import::vector::{Shape, VectorFile, double_area};
use rainshadow_world::glam::DVec2;

use crate::seeded;

const GPX: &str = r#"<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">
<wpt lat="46.5" lon="13.5"><name>Hut &amp; well</name><desc><![CDATA[<br><br>]]></desc></wpt>
<trk><trkseg><trkpt lat="46" lon="13"/><trkpt lat="47" lon="14"><ele>9</ele></trkpt></trkseg></trk>
</gpx>"#;

fn oracle(ending: &str) -> Option<Vec<u8>> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/oracles/plots.{ending}")),
    )
    .ok()
}

fn read(bytes: &[u8]) -> Result<VectorFile, String> {
    VectorFile::read(bytes, Path::new("plots"), None, &oracle)
}

#[test]
fn a_shapefile_and_a_geopackage_hold_what_the_geojson_does() {
    let describe = |ending| {
        let file = read(&oracle(ending).unwrap()).unwrap();
        let at = file.crs.unwrap().unwrap().to_lonlat([500_000.0, 5e6].into()).unwrap();
        assert!(at.abs_diff_eq([9.0, 45.153_477].into(), 1e-6), "{ending}: {at}");
        // A Shapefile has its rings the other way round.
        let areas = |shape: &Shape| match shape {
            Shape::Polygon(rings) => {
                Vec::from_iter(rings.iter().map(|ring| double_area(ring).abs().round() as u64))
            }
            other => panic!("{other:?}"),
        };
        Vec::from_iter(file.features.iter().map(|feature| {
            let mut parts = Vec::from_iter(feature.shapes.iter().map(areas));
            parts.sort();
            let number = |key| feature.properties.get(key).and_then(|value| value.as_f64());
            (parts, feature.properties["name"].clone(), number("floors"), number("height"))
        }))
    };
    let expected = describe("geojson");
    assert_eq!((expected.len(), expected[0].0.len(), expected[0].2), (30, 2, Some(-300.0)));
    assert_eq!(describe("shp"), expected);
    assert_eq!(describe("gpkg"), expected);
}

#[test]
fn gpx_gives_its_waypoints_and_tracks_however_it_was_saved() {
    let wide = Vec::from_iter(
        "\u{feff}".encode_utf16().chain(GPX.encode_utf16()).flat_map(u16::to_le_bytes),
    );
    for bytes in [GPX.into(), format!("\n{}", GPX.replace('\n', "\r\n")).into_bytes(), wide] {
        let features = read(&bytes).unwrap().features;
        assert_eq!(features[0].shapes, [Shape::Point(DVec2::new(13.5, 46.5))]);
        assert_eq!(features[0].properties["name"], "Hut & well");
        assert_eq!(
            features[1].shapes,
            [Shape::Line(vec![[13.0, 46.0].into(), [14.0, 47.0].into()])]
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_place() {
    let cases = [
        (GPX.replace("\"47\"", "\"47,5\""), "line 3"),
        ("<a b='/>'>".repeat(100_000), "nest"),
        ("<kml/>".into(), "ogr2ogr"),
        ("{\n\"type\": }".into(), "line 2"),
        (
            r#"{"type":"LineString","coordinates":[[1,2],[3]]}"#.into(),
            "feature 1: [3] is not a position",
        ),
        (r#"{"type":"Point","coordinates":[1e300,2]}"#.into(), "out of range"),
    ];
    for (text, words) in cases {
        let cause = read(text.as_bytes()).err().unwrap();
        assert!(cause.contains(words), "{cause}");
    }
}

#[test]
fn cut_files_are_refused_and_damaged_ones_never_panic() {
    let files = ["geojson", "shp", "gpkg"].map(|ending| oracle(ending).unwrap());
    for bytes in files.into_iter().chain([GPX.into()]) {
        assert!([0, 30, bytes.len() / 2].iter().all(|length| read(&bytes[..*length]).is_err()));
        // A database's pages have their headers at their starts.
        let place = prop_oneof![0..bytes.len(), (0..bytes.len()).prop_map(|at| at & !0xFE0)];
        proptest!(seeded(), |(damage in prop::collection::vec((place, any::<u8>()), 1..12))| {
            let mut damaged = bytes.clone();
            damage.into_iter().for_each(|(at, byte)| damaged[at] = byte);
            let features = read(&damaged).map(|file| file.features).unwrap_or_default();
            prop_assert!(features.iter().flat_map(|all| &all.shapes).flat_map(Shape::points).all(DVec2::is_finite));
        });
    }
}
