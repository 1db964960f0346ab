//! What is exported, read back.

use rainshadow_asset::import::vector::{Shape, VectorFile};
use rainshadow_world::glam::{DVec2, DVec3};
use rainshadow_world::{Model, OpenOptions, Texture, World};

use crate::places::Survey;
use crate::{PLAIN, assert_refused};

const ROAD: &str = "splines = [{ points = [[300, 0], [500, 1000]], width = 30, level = true }]";

fn reopened(survey: &Survey, keys: &str) -> World {
    OpenOptions::new()
        .parse(&format!("format = 1\n[terrain]\n{keys}{PLAIN}"), survey.0.path())
        .unwrap()
}

/// The most that `copy` differs from the part of `world` that starts at `corner`.
fn worst_difference(world: &World, copy: &World, corner: DVec2) -> f64 {
    let difference = |index: u32| {
        let at =
            DVec2::new(f64::from(index % 40), f64::from(index / 40)) / 39.0 * copy.terrain().size();
        let there = corner + at;
        (copy.terrain().height_at(at.x, at.y) - world.terrain().height_at(there.x, there.y)).abs()
    };
    (0..1600).map(difference).fold(0.0, f64::max)
}

#[test]
fn heights_read_back_equal_with_their_edits_and_their_place() {
    let survey = Survey::new();
    let mut world = survey.open(ROAD).unwrap();
    world.edit_heights([700.0; 2].into(), 90.0, |at, height| height + at.x.sin()).unwrap();
    world.export().heights(survey.path("all.tif")).unwrap();
    let copy = reopened(&survey, "heightmap = 'all.tif'");
    assert_eq!(
        (copy.terrain().size(), copy.terrain().crs()),
        (world.terrain().size(), world.terrain().crs())
    );
    assert_eq!(worst_difference(&world, &copy, DVec2::ZERO), 0.0);

    let part = world.export().area([205.0, 300.0].into(), [2000.0, 555.0].into()).unwrap();
    let written = part.heights(survey.path("part.tif")).unwrap();
    assert_eq!((written.corners[0], written.size), ([200.0, 300.0].into(), [81, 27]));
    let corner = reopened(&survey, "heightmap = 'part.tif'").terrain().lonlat_at(0.0, 0.0).unwrap();
    assert!(corner.abs_diff_eq(world.terrain().lonlat_at(200.0, 300.0).unwrap(), 1e-10));

    let range = world.export().heights(survey.path("all.png")).unwrap().height_range.unwrap();
    let copy =
        reopened(&survey, &format!("heightmap = 'all.png'\nsize = 1000\nheight_range = {range:?}"));
    assert!(worst_difference(&world, &copy, DVec2::ZERO) < 0.002);
    assert_refused(
        world.export().area(DVec2::splat(-9.0), DVec2::splat(-1.0)),
        &["none of the terrain"],
    );
    assert_refused(world.export().heights(survey.path("all.jpg")), &["all.jpg", ".tif"]);
    assert_refused(copy.export().heights(survey.path("all.png")), &["is an input"]);
}

#[test]
fn a_system_with_no_code_reads_back_too() {
    let (survey, crs) = (Survey::new(), "+proj=tmerc +lon_0=9.25 +x_0=500000 +datum=WGS84");
    let world = reopened(&survey, &format!("heightmap = 'survey.asc'\ncrs = '{crs}'"));
    world.export().heights(survey.path("own.tif")).unwrap();
    assert_eq!(reopened(&survey, "heightmap = 'own.tif'").terrain().crs().as_deref(), Some(crs));
}

#[test]
fn weights_are_each_layers_share() {
    let survey = Survey::new();
    let layers = "layers = [{}, { altitude = [150, 999], altitude_blend = 0 }]";
    let text = format!("format = 1\n[terrain]\nheightmap = 'survey.asc'\n{layers}");
    let world = OpenOptions::new().parse(&text, survey.0.path()).unwrap();
    let export = world.export().pixels(10).unwrap();
    export.weights(survey.path("weights.png")).unwrap();
    let picture = image::open(survey.path("weights.png")).unwrap().into_rgb8();
    assert_eq!([4, 5].map(|x| picture.get_pixel(x, 7).0), [[255, 0, 0], [0, 255, 0]]);
}

#[test]
fn a_mesh_has_the_grounds_shape_and_its_picture() {
    let survey = Survey::new();
    let world = survey.open("").unwrap();
    let export = world
        .export()
        .area([200.0, 100.0].into(), [600.0, 300.0].into())
        .unwrap()
        .pixels(8)
        .unwrap();
    let picture = Texture::from_rgba(export.picture_size(), &[200; 8 * 4 * 4]).unwrap();
    export.mesh(Some(&picture), survey.path("ground.glb")).unwrap();
    let model = Model::open(survey.path("ground.glb")).unwrap();
    assert_eq!(model.bounds(), [DVec3::new(0.0, 120.0, 0.0), DVec3::new(400.0, 160.0, 200.0)]);
    let submesh = &model.data().submeshes[0];
    let [a, b, c] =
        [0, 1, 2].map(|corner| submesh.vertices[submesh.indices[corner] as usize].position);
    assert!((b - a).cross(c - a).y > 0.0 && submesh.indices.len() == 40 * 20 * 6);
    assert_eq!(submesh.material.colour_map.as_ref().unwrap().texture.size(), [8, 4]);
}

#[test]
fn plants_come_out_where_they_grow() {
    let survey = Survey::new();
    let keys = "foliage = [
        { name = '=stone', model = 'builtin:rock', density = 0.0001 },
        { name = 'gravel', model = 'builtin:rock', density = 200 },
    ]";
    let world = survey.open(keys).unwrap();
    assert_refused(
        world.export().plants(&[], survey.path("all.csv")),
        &["room for more", "=stone"],
    );
    let count =
        world.export().plants(&["=stone"], survey.path("some.csv")).unwrap().size[0] as usize;
    let table = std::fs::read_to_string(survey.path("some.csv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    assert!(count > 50 && rows.len() == count && rows[0][0] == "'=stone");

    world.export().plants(&["=stone"], survey.path("some.geojson")).unwrap();
    let bytes = std::fs::read(survey.path("some.geojson")).unwrap();
    let features = VectorFile::read(&bytes, "".as_ref(), None, &|_| None).unwrap().features;
    assert_eq!(features.len(), count);
    for (feature, row) in features.iter().zip(rows) {
        let Shape::Point(at) = feature.shapes[0] else { panic!("{feature:?}") };
        let listed = DVec3::from([1, 2, 3].map(|column| row[column].parse().unwrap()));
        assert!(world.terrain().locate(at.x, at.y).unwrap().abs_diff_eq(listed, 0.01));
    }
}
