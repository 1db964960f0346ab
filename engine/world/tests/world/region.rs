//! The heights, objects and triangles of a region.

use rainshadow_core::geometry::Bounds;
use rainshadow_world::glam::{DVec2, DVec3};
use rainshadow_world::views::region::{RegionView, Triangle};
use rainshadow_world::{Model, Object, OpenOptions, Texture, ThingId, Transform, World};

use crate::streaming::cells_sample;
use crate::{PLAIN, assert_refused, sample};

fn region(world: &World, centre: [f64; 3], half_size: f64) -> RegionView<'_> {
    RegionView::of(world, Bounds::around(centre.into(), DVec3::splat(half_size))).unwrap()
}

#[test]
fn objects_come_in_full_with_nothing_loaded_and_follow_the_layers() {
    let wedge = Model::open(sample("wedge.gltf")).unwrap();
    let [source, packed] = ["world.toml", "../pack-3/world.pack"].map(|name| {
        let mut world = World::open(cells_sample(name)).unwrap();
        let added =
            world.add_object(Object::new(wedge.clone(), Transform::at(110.0, 0.0, 90.0))).unwrap();
        let ids = |world: &World| {
            Vec::from_iter(
                region(world, [100.0, 0.0, 100.0], 30.0).objects().unwrap().iter().map(|at| at.id),
            )
        };
        assert_eq!(ids(&world), [ThingId::named("objects", "left"), added.into()]);
        let triangles = region(&world, [100.0, 0.0, 100.0], 30.0).triangles().unwrap();
        world.set_layer("siege", true).unwrap();
        assert_eq!(ids(&world), [ThingId::named("objects", "rubble"), added.into()]);
        assert_eq!(world.streaming().reads, 0);
        triangles
    });
    assert_eq!(source, packed);

    let left =
        source.iter().filter(|triangle| triangle.owner == Some(ThingId::named("objects", "left")));
    let corners = Vec::from_iter(left.flat_map(|triangle| triangle.corners).map(Bounds::of_point));
    assert_eq!(corners.len() as u64, 3 * wedge.triangles());
    let [min, max] = wedge.bounds().map(|corner| 4.0 * corner + DVec3::new(100.0, 0.0, 100.0));
    assert_eq!(Bounds::from_iter(corners), Bounds { min, max });
}

#[test]
fn the_ground_has_its_edits_and_its_holes() {
    // The east half is cut away.
    let holes = Texture::from_rgba([2, 1], &[0, 0, 0, 255, 255, 255, 255, 255]).unwrap();
    let slope = Vec::from_iter((0..33 * 33).map(|index| (index % 33 + index / 33 * 2) as f32));
    let options = OpenOptions::new().heightmap("slope", [33, 33], slope).texture("holes", holes);
    let text =
        format!("format = 1\n[terrain]\nheightmap = 'slope'\nsize = 64\nholes = 'holes'{PLAIN}");
    let mut world = options.parse(&text, "").unwrap();
    world.edit_heights(DVec2::new(26.0, 20.0), 3.0, |_, height| height + 5.0).unwrap();

    let bounds = Bounds { min: DVec3::new(21.0, -99.0, 17.0), max: DVec3::new(41.0, 999.0, 23.0) };
    let view = RegionView::of(&world, bounds).unwrap();
    let patch = view.heights().unwrap();
    assert_eq!((patch.origin, patch.count.to_array()), (DVec2::new(20.0, 16.0), [12, 5]));
    let mut area = 0.0;
    for Triangle { corners: corners @ [a, b, c], owner } in view.triangles().unwrap() {
        assert!(
            owner.is_none()
                && corners.iter().all(|at| at.y == world.terrain().height_at(at.x, at.z))
        );
        area += (b - a).cross(c - a).y / 2.0;
    }
    assert_eq!(area, (32.0 - 20.0) * 8.0);

    assert_eq!(
        region(&world, [64.0, 0.0, 64.0], 0.0).heights().unwrap().heights,
        [93.0, 94.0, 95.0, 96.0]
    );
    assert!(region(&world, [99.0, 0.0, 9.0], 9.0).heights().is_none());
    assert!(region(&world, [9.0, 500.0, 9.0], 9.0).triangles().unwrap().is_empty());
    assert_refused(RegionView::of(&world, Bounds::EMPTY).map(drop), &["region"]);
}
