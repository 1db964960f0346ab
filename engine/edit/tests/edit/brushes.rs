//! The brushes, lakes and areas by their points, and a garment's maps.

use glam::{DVec2, DVec3};
use rainshadow_world::{Brush, Dab, GarmentMap, GarmentRecipe, World};

use crate::{GROUND, Site, options, value};

/// A slope that rises by a half to the east, with a sample every metre.
fn hillside() -> Site {
    let heights = (0..129 * 129).flat_map(|index| ((index % 129) as f32 / 2.0).to_le_bytes());
    let text = "format = 1\nterrain = { heightmap = 'h.r32', size = 128, layers = [{}] }\n";
    Site::of(&[("world.toml", text.as_bytes().to_vec()), ("h.r32", heights.collect())])
}

fn ground(world: &World) -> Vec<(f64, bool)> {
    let places = (0..128 * 128).map(|index| (f64::from(index % 128), f64::from(index / 128)));
    places.map(|(x, z)| (world.terrain().height_at(x, z), world.terrain().is_hole(x, z))).collect()
}

fn stroke(site: &mut Site, dabs: impl IntoIterator<Item = Dab>) {
    dabs.into_iter().for_each(|dab| site.editor.dab(&mut site.world, dab).unwrap());
    site.editor.end_gesture(&mut site.world);
}

#[test]
fn every_brush_is_saved_as_it_showed_and_undone_even_after_the_ground_is_made_again() {
    let brushes = [
        Brush::Hole,
        Brush::Ramp(10.0, DVec3::new(90.0, 30.0, 30.0)),
        Brush::Noise(6.0),
        Brush::Erode,
    ];
    let (mut site, mut grounds) = (hillside(), Vec::new());
    for brush in brushes {
        grounds.push(ground(&site.world));
        stroke(&mut site, [Dab::new(brush, DVec2::splat(64.0), 12.0)]);
        assert!(ground(&site.world) != grounds[grounds.len() - 1]);
    }
    let shown = ground(&site.world);
    assert!(site.editor.undo(&mut site.world) && ground(&site.world) == grounds[3]);
    assert!(site.editor.redo(&mut site.world) && ground(&site.world) == shown);
    site.save();
    assert!(ground(&options().open(site.path("world.toml")).unwrap()) == shown);

    site.editor.add(&mut site.world, "water", value("{ level = -5 }")).unwrap();
    site.settle();
    site.editor.undo(&mut site.world);
    for before in grounds.iter().rev() {
        site.editor.undo(&mut site.world);
        site.settle();
        assert!(ground(&site.world) == *before);
    }
}

#[test]
fn a_hole_is_round_and_is_mended_and_a_ramp_is_even() {
    let mut site = hillside();
    stroke(&mut site, [Dab::new(Brush::Hole, DVec2::splat(64.0), 10.0)]);
    for (turn, radius) in (0..20).flat_map(|turn| [(turn, 9.8), (turn, 10.2)]) {
        let at = 64.0 + DVec2::from_angle(turn.into()) * radius;
        assert_eq!(site.world.terrain().is_hole(at.x, at.y), radius < 10.0);
    }
    stroke(&mut site, [Dab::new(Brush::Hole, DVec2::splat(64.0), 11.0).strength(-1.0)]);
    assert!(ground(&site.world).iter().all(|(_, is_hole)| !is_hole));
    stroke(
        &mut site,
        [Dab::new(Brush::Ramp(0.0, DVec3::new(40.0, 8.0, 100.0)), DVec2::new(40.0, 20.0), 8.0)],
    );
    for (x, z) in [(40.0, 30.0), (43.0, 60.0), (37.0, 95.0)] {
        assert!((site.world.terrain().height_at(x, z) - (z - 20.0) / 10.0).abs() < 1e-3);
    }
    assert_eq!(site.world.terrain().height_at(49.0, 60.0), 24.5);
}

#[test]
fn erosion_cuts_where_water_gathers() {
    let mut site = hillside();
    // A shallow valley down the slope, along Z = 64.
    let fold = |at: DVec2, height| height + (at.y - 64.0).abs() / 2.0;
    site.world.edit_heights(DVec2::splat(64.0), 200.0, fold).unwrap();
    let heights = |world: &World| [64.0, 74.0].map(|z| world.terrain().height_at(60.0, z));
    let before = heights(&site.world);
    (0..8).for_each(|_| {
        site.world.dab(Dab::new(Brush::Erode, DVec2::new(64.0, 69.0), 40.0)).unwrap()
    });
    let [bed, side] = [0, 1].map(|index| before[index] - heights(&site.world)[index]);
    assert!(side > 0.0 && bed > 2.0 * side, "the bed sank by {bed}, and the side by {side}");
}

#[test]
fn a_lake_and_a_biome_keep_within_their_points() {
    let mut site = hillside();
    let corner = "[[20, 20], [60, 20], [60, 60], [40, 60], [40, 40], [20, 40]]";
    let lake = site
        .editor
        .add(&mut site.world, "water", value(&format!("{{ points = {corner}, level = 12 }}")))
        .unwrap();
    site.settle();
    for (x, z, is_wet) in
        [(30.0, 30.0, true), (50.0, 50.0, true), (30.0, 50.0, false), (10.0, 30.0, false)]
    {
        assert_eq!(
            (site.world.water_at(x, z).is_some(), site.pick(x, z) == Some(lake)),
            (is_wet, is_wet),
            "at {x}, {z}"
        );
    }
    site.editor.set(&mut site.world, lake, "points", value("[[0, 0], [1, 1], [2, 2]]")).unwrap();
    assert!(
        site.editor.settle(&mut site.world).unwrap_err().to_string().contains("not all in a line")
    );

    let text =
        format!("{GROUND}biomes = [{{ biome = 'wood.toml', blend = 1, points = {corner} }}]");
    let site = Site::of(&[
        ("world.toml", text.as_str()),
        ("wood.toml", "format = 1\nfoliage = [{ model = 'builtin:bush', density = 1 }]"),
    ]);
    let filter = rainshadow_world::QueryFilter::new().plants(0.0);
    let count =
        |x, z| site.world.overlap_sphere(DVec3::new(x, 0.0, z), 4.0, &filter).unwrap().len();
    assert!(count(30.0, 30.0) > 20 && count(29.0, 51.0) == 0);
}

#[test]
fn dabs_on_a_garment_go_into_its_recipe_and_reach_the_cloth() {
    let recipe = GarmentRecipe::built_in("flag").unwrap().text().to_owned();
    let text = format!("{GROUND}objects = [{{ name = 'flag', cloth = 'flag.toml' }}]");
    let mut site = Site::of(&[("world.toml", text), ("flag.toml", recipe.clone())]);
    let (path, paint) = (site.path("flag.toml"), (GarmentMap::Bending, 0.9));
    for x in [0.5, 0.6] {
        site.editor.paint_garment(&mut site.world, &path, paint, DVec3::X * x, 0.25).unwrap();
    }
    site.settle();
    let added = "\n[[steps]]\ndo = \"bending\"\nvalue = 0.9\ndabs = [[0.5, 0, 0, 0.25], [0.6, 0, 0, 0.25]]\n";
    let flag =
        site.world.object_id(site.editor.thing(site.find("objects", "flag")).unwrap()).unwrap();
    assert!(
        site.world.object_garments(flag).unwrap()[0].recipe().text().contains("[0.6, 0, 0, 0.25]")
    );
    assert_eq!(site.read("flag.toml"), recipe);
    site.save();
    assert_eq!(site.read("flag.toml"), recipe + added);
}
