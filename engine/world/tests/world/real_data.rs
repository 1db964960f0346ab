//! Other people's files, against the values that independent readers give for them.

use std::collections::HashMap;
use std::path::PathBuf;

use rainshadow_world::{FileInfo, FileKind, OpenOptions};

use crate::assert_survives_damage;

struct Row(HashMap<String, String>);

impl Row {
    fn path(&self) -> PathBuf {
        folder().join(&self.0["file"])
    }

    fn inspect(&self, kind: FileKind) -> FileInfo {
        OpenOptions::new().inspect(self.path(), Some(kind)).unwrap()
    }

    #[track_caller]
    fn assert(&self, column: &str, actual: impl Into<f64>) {
        let (actual, expected) = (actual.into(), self.0[column].parse::<f64>().unwrap());
        assert!(
            (actual - expected).abs() <= 1e-6 + 1e-6 * expected.abs(),
            "{}: {column} is {actual}, not {expected}",
            self.0["file"]
        );
    }
}

fn folder() -> PathBuf {
    std::env::var_os("RAINSHADOW_TEST_DATA").expect("RAINSHADOW_TEST_DATA names the folder").into()
}

fn rows(table: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(folder().join(table)).unwrap();
    let lines = Vec::from_iter(text.lines().map(|line| line.split('\t').map(str::to_owned)));
    assert!(lines.len() > 1);
    lines[1..].iter().map(|cells| Row(lines[0].clone().zip(cells.clone()).collect())).collect()
}

#[test]
#[ignore = "needs real surveys in RAINSHADOW_TEST_DATA"]
fn every_heightmap_matches() {
    for row in rows("expected-dem.tsv") {
        let FileInfo::Heightmap { size, range, mean, voids, metres, .. } =
            row.inspect(FileKind::Heightmap)
        else {
            panic!()
        };
        let figures = [size[0].into(), size[1].into(), range[0], range[1], mean, voids as f64];
        ["width", "height", "min", "max", "mean", "nodata_count"]
            .into_iter()
            .zip(figures)
            .for_each(|(column, actual)| row.assert(column, actual));
        let per_unit = if row.0["crs_units"] == "degree" { 111_000.0 } else { 1.0 };
        let expected = row.0["pixel_y"]
            .parse::<f64>()
            .ok()
            .map(|pixel| pixel * f64::from(size[1] - 1) * per_unit);
        assert!(
            metres.is_some() == expected.is_some()
                && metres.zip(expected).is_none_or(|(a, b)| (a.y / b - 1.0).abs() < 0.006)
        );

        let text = format!(
            "format = 1\nterrain = {{ heightmap = {:?}, size = {:?}, layers = [{{}}] }}",
            row.path(),
            size.map(|side| side - 1)
        );
        let world = OpenOptions::new().parse(&text, ".").unwrap();
        let places = [
            ("first_row_first", 0, 0),
            ("first_row_last", size[0] - 1, 0),
            ("last_row_first", 0, size[1] - 1),
            ("centre", size[0] / 2, size[1] / 2),
        ];
        for (column, x, z) in places.into_iter().filter(|(column, ..)| row.0[*column] != "nodata") {
            row.assert(column, world.terrain().height_at(x.into(), z.into()));
        }
        assert_eq!(world.terrain().height_range(), range, "voids are filled from within the range");
    }
}

#[test]
#[ignore = "needs real surveys in RAINSHADOW_TEST_DATA"]
fn a_survey_in_utm_knows_where_it_lies() {
    let FileInfo::Heightmap { location, .. } =
        OpenOptions::new().inspect(folder().join("dem/big_butte.tif"), None).unwrap()
    else {
        panic!()
    };
    let [latitude, longitude] = location.unwrap();
    assert!(
        (latitude - 43.39).abs() < 0.05 && (longitude + 113.02).abs() < 0.05,
        "{latitude}, {longitude}"
    );
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn every_model_matches() {
    for row in rows("expected-gltf.tsv") {
        let FileInfo::Model { triangles, bounds: [min, max], .. } = row.inspect(FileKind::Model)
        else {
            panic!()
        };
        let figures = [triangles as f64, min.x, min.y, min.z, max.x, max.y, max.z];
        ["triangles", "min_x", "min_y", "min_z", "max_x", "max_y", "max_z"]
            .into_iter()
            .zip(figures)
            .for_each(|(column, actual)| row.assert(column, actual));
    }
}

#[test]
#[ignore = "needs real textures in RAINSHADOW_TEST_DATA"]
fn every_texture_matches() {
    for row in rows("expected-textures.tsv") {
        let FileInfo::Texture { size, levels, encoding, .. } = row.inspect(FileKind::Texture)
        else {
            panic!()
        };
        [("width", size[0]), ("height", size[1]), ("levels", levels)]
            .into_iter()
            .for_each(|(column, actual)| row.assert(column, actual));
        assert_eq!(encoding, row.0["format"]);
    }
}

#[test]
#[ignore = "needs real files in RAINSHADOW_TEST_DATA"]
fn every_file_survives_being_cut_or_damaged() {
    for (table, kind) in [
        ("expected-dem.tsv", FileKind::Heightmap),
        ("expected-textures.tsv", FileKind::Texture),
        ("expected-gltf.tsv", FileKind::Model),
    ] {
        // These are no use without the files beside them.
        for row in rows(table)
            .iter()
            .filter(|row| ![".gltf", "kenney/"].iter().any(|part| row.0["file"].contains(part)))
        {
            let bytes = std::fs::read(row.path()).unwrap();
            let rounds = if bytes.len() < 50_000 { 150 } else { 4 };
            assert_survives_damage(
                row.path().file_name().unwrap().to_str().unwrap(),
                &bytes,
                kind,
                rounds,
            );
        }
    }
}

#[test]
#[ignore = "needs real surveys in RAINSHADOW_TEST_DATA"]
fn every_survey_has_gdals_heights_at_gdals_places() {
    let is_survey = |row: &&Row| !["rgb", "nlcd"].iter().any(|word| row.0["file"].contains(word));
    for row in rows("expected-gis.tsv").iter().filter(is_survey) {
        let name = rainshadow_core::fields::document::quoted(&row.path().to_string_lossy());
        let text = format!("format = 1\n[terrain]\nheightmap = {name}{}", crate::PLAIN);
        let world = OpenOptions::new().parse(&text, "").unwrap();
        for point in ["p1", "p2", "p3"] {
            let cell =
                |key| row.0[&format!("{point}_{key}")].split(',').next().unwrap().parse().unwrap();
            let (found, height): (_, f64) =
                (world.terrain().locate(cell("lon"), cell("lat")).unwrap(), cell("value"));
            assert!((found.y - height).abs() < 0.05, "{name}, {point}: {found}, not {height}");
        }
    }
}

#[test]
#[ignore = "needs real surveys in RAINSHADOW_TEST_DATA"]
fn real_geopackages_agree_with_their_geojson() {
    use rainshadow_asset::import::vector::{Shape, VectorFile};
    let places = |name: &str| {
        let path = folder().join("gis/zion").join(name);
        let file =
            VectorFile::read(&std::fs::read(&path).unwrap(), &path, None, &|_| None).unwrap();
        let crs = file.crs.map_or_else(rainshadow_asset::import::crs::Crs::wgs84, Result::unwrap);
        let points =
            file.features.iter().flat_map(|feature| &feature.shapes).flat_map(Shape::points);
        Vec::from_iter(points.map(|at| crs.to_lonlat(at).unwrap()))
    };
    for (own, converted) in
        [("zion.gpkg", "zion-boundary.geojson"), ("zion_points.gpkg", "zion-points.geojson")]
    {
        let (own, converted) = (places(own), places(converted));
        assert!(own.len() == converted.len() && own.len() >= 30);
        assert!(own.iter().all(|at| converted.iter().any(|other| other.distance(*at) < 1e-5)));
    }
}
