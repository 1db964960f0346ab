//! The index of decals, handles, and edits to the ground.

use proptest::prelude::*;
use rainshadow_core::geometry::Area;
use rainshadow_world::glam::DVec2;
use rainshadow_world::views::decals::{DecalGeometry, DecalView};
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{Decal, Error, Material, Mesh, Scatter, Spline, World};

use crate::{PLAIN, assert_refused, parse, seeded};

fn plain() -> World {
    parse(&format!("format = 1\nterrain.size = 100{PLAIN}")).unwrap()
}

fn centres(world: &World, area: Area, texel: f64) -> Vec<DVec2> {
    let centre = |geometry: DecalGeometry<'_>| match geometry {
        DecalGeometry::Flat(at) | DecalGeometry::Mesh(at, _) => at.centre,
        DecalGeometry::Ribbon { ends, .. } => ends[0].position,
    };
    DecalView::of(world)
        .draws_in(area, texel, |pieces| pieces.iter().map(|piece| centre(piece.geometry)).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn the_index_finds_what_a_search_of_all_decals_finds(
        decals in prop::collection::vec(((0.0..100.0, 0.0..100.0), -4..5i32, -2..2i32, any::<bool>()), 0..200),
        middle in (0.0..100.0, 0.0..100.0),
        texel in 0.01..3.0f64,
    ) {
        let (mut world, mut kept) = (plain(), Vec::new());
        for (centre, scale, order, is_kept) in decals {
            let (centre, side) = (DVec2::from(centre), 2f64.powi(scale));
            let id = world.add_decal(Decal::new(Material::new()).size(side, side).order(order)).unwrap();
            world.move_decal(id, centre, 0.0).unwrap();
            if is_kept { kept.push((centre, side, order)) } else { world.remove_decal(id).unwrap() }
        }
        let area = Area::around(middle.into(), DVec2::splat(15.0));
        kept.retain(|(centre, side, _)| *side > texel && Area::around(*centre, DVec2::splat(side / 2.0)).touches(area.grown(2.0 * texel)));
        kept.sort_by_key(|(.., order)| *order);
        prop_assert_eq!(centres(&world, area, texel), Vec::from_iter(kept.iter().map(|(centre, ..)| *centre)));
    }
}

#[test]
fn a_rule_scatters_the_same_decals_whichever_area_asks() {
    let mut world = plain();
    let meshes =
        ["pebble", "cobble", "shard", "clod", "root"].map(|name| Mesh::built_in(name).unwrap());
    world
        .add_scatter(
            meshes
                .into_iter()
                .fold(Scatter::new(Material::new(), 4.0).size(0.1, 0.5), Scatter::mesh),
        )
        .unwrap();
    let all = centres(&world, Area::around(DVec2::splat(50.0), DVec2::splat(60.0)), 0.001);
    assert!(all.len().abs_diff(40_000) < 200);
    let part = Area::around(DVec2::new(31.3, 77.7), DVec2::splat(4.0));
    let inside = |mut centres: Vec<DVec2>| {
        centres.retain(|centre| part.contains(*centre));
        centres
    };
    assert_eq!(inside(centres(&world, part, 0.001)), inside(all));
}

#[test]
fn a_handle_serves_only_its_own_decal() {
    let (mut world, mut other) = (plain(), plain());
    let id = world.add_decal(Decal::new(Material::new())).unwrap();
    other.add_decal(Decal::new(Material::new())).unwrap();
    assert!(matches!(other.remove_decal(id), Err(Error::StaleHandle)));
    world.remove_decal(id).unwrap();
    world.add_decal(Decal::new(Material::new())).unwrap();
    assert!(matches!(world.move_decal(id, DVec2::ZERO, 0.0), Err(Error::StaleHandle)));
}

#[test]
fn a_bad_edit_changes_nothing() {
    let mut world = plain();
    assert_refused(
        world.add_decal(Decal::new(Material::new()).at(f64::NAN, 0.0)),
        &["decal position"],
    );
    assert_refused(world.paint_layer("sand", DVec2::ZERO, 1.0, 1.0), &["unknown layer `sand`"]);
    assert_refused(
        world.edit_heights(DVec2::splat(50.0), 9.0, |at, _| 1.0 / (at.y - 55.0)),
        &["not a finite number"],
    );
    assert_eq!(
        (world.terrain().height_range(), TerrainView::of(&world).changes().revision()),
        ([0.0; 2], 0)
    );
}

#[test]
fn crossing_roads_meet_without_a_step_and_ground_edited_under_one_returns_with_it_gone() {
    let mut world = plain();
    world.edit_heights(DVec2::splat(50.0), 100.0, |at, _| 4.0 * (at.x / 6.0).sin()).unwrap();
    let road = |from: [f64; 2], to: [f64; 2]| {
        Spline::new(Material::new(), [from.into(), to.into()], 4.0).level(4.0)
    };
    let roads = [road([0.0, 50.0], [100.0, 50.0]), road([47.0, 0.0], [47.0, 100.0])]
        .map(|road| world.add_spline(road).unwrap());
    let along = Vec::from_iter(
        (300..700).map(|step| world.terrain().height_at(47.0, f64::from(step) / 10.0)),
    );
    assert!(along.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.1));

    let on_the_road = world.terrain().height_at(20.0, 50.0);
    world.edit_heights(DVec2::new(20.0, 50.0), 3.0, |_, _| 30.0).unwrap();
    assert!((world.terrain().height_at(20.0, 50.0) - on_the_road).abs() < 1e-4);
    roads.into_iter().for_each(|road| world.remove_decal(road).unwrap());
    assert_eq!(world.terrain().height_at(20.0, 50.0), 30.0);
}
