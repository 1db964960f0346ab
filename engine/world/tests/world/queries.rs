//! Rays and overlaps, against trying every object.

use rainshadow_core::geometry::Ray;
use rainshadow_core::math::Random;
use rainshadow_world::glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{
    Error, Flags, Object, OpenOptions, QueryFilter, Target, ThingId, Transform, World,
};

use crate::objects::{TICK, cube, matrix, pose, vector};
use crate::streaming::stand;
use crate::{PLAIN, assert_refused};

/// Cubes in cells and cubes that move, every third of them `HOST_A`.
fn cubes(random: &mut Random) -> (World, Vec<(ThingId, Transform)>) {
    let poses = Vec::from_iter((0..600).map(|_| pose(random, 20.0)));
    let flags = |index: usize| if index.is_multiple_of(3) { Flags::HOST_A } else { Flags::NONE };
    let table = |index: usize| {
        let flags = if index.is_multiple_of(3) { "['host-a']" } else { "[]" };
        format!(
            "{{ name = '{index}', model = 'cube', position = {}, flags = {flags} }}",
            poses[index].position
        )
    };
    let objects = Vec::from_iter((0..300).map(table)).join(", ");
    let text = format!("format = 1\nstreaming.cell_size = 8\nobjects = [{objects}]{PLAIN}");
    let mut world = OpenOptions::new().model("cube", cube()).parse(&text, "").unwrap();
    let mut all = Vec::new();
    for (index, pose) in poses.into_iter().enumerate() {
        let filed = world.object_id(ThingId::named("objects", &index.to_string()));
        let id = filed.or_else(|_| world.add_object(Object::new(cube(), pose).flags(flags(index))));
        all.push(id.map(|id| (id.into(), world.object_pose(id).unwrap())).unwrap());
    }
    (world, all)
}

fn shuffle(world: &mut World, all: &mut [(ThingId, Transform)], random: &mut Random) {
    world.advance(TICK, &[]).unwrap();
    for (id, transform) in all.iter_mut().skip(290) {
        *transform = pose(random, 20.0);
        world.move_object(world.object_id(*id).unwrap(), *transform).unwrap();
    }
}

/// The distance to a cube's surface and the normal there, by the slab test in its own axes.
fn meet_cube(placed: DAffine3, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
    let back = placed.inverse();
    let ray =
        Ray { origin: back.transform_point3(origin), direction: back.transform_vector3(direction) };
    let (enter, leave) = ray.inside(DVec3::splat(-0.5), DVec3::splat(0.5))?;
    let distance = if enter > 0.0 { enter } else { leave };
    let normal =
        placed.transform_vector3(DVec3::AXES[ray.at(distance).abs().max_position()]).normalize();
    Some((distance, normal * -normal.dot(direction).signum()))
}

#[test]
fn a_ray_meets_what_trying_every_cube_finds() {
    let (mut random, mut hits) = (Random::new(1), 0);
    let (mut world, mut all) = cubes(&mut random);
    for round in 0..1500 {
        if round % 100 == 0 {
            shuffle(&mut world, &mut all, &mut random);
        }
        let (origin, direction) =
            (vector(&mut random, 1.0, 20.0), vector(&mut random, -1.0, 1.0).normalize());
        let (reach, ignored) =
            (random.between(0.0, 25.0).into(), all[random.bits() as usize % 600].0);
        let filter = QueryFilter::new().terrain(false).read_cells(true).ignore(ignored);
        let filter = match round % 3 {
            0 => filter.with_flags(Flags::HOST_A),
            1 => filter.without_flags(Flags::HOST_A | Flags::DRY),
            _ => filter,
        };
        let takes = |index: usize| round % 3 == 2 || index.is_multiple_of(3) == (round % 3 == 0);
        let expected = (all
            .iter()
            .enumerate()
            .filter(|(index, at)| takes(*index) && at.0 != ignored))
        .filter_map(|(_, (id, pose))| Some((meet_cube(matrix(*pose), origin, direction)?, *id)))
        .filter(|((distance, _), _)| *distance <= reach)
        .min_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let outcome = world.cast_ray(origin, direction, reach, &filter).unwrap();
        assert_eq!(
            (outcome.hit.as_ref().and_then(|hit| hit.id), outcome.unloaded),
            (expected.map(|at| at.1), None)
        );
        if let Some((hit, ((distance, normal), _))) = outcome.hit.zip(expected) {
            assert!((hit.distance - distance).abs() < 1e-6 && hit.normal.abs_diff_eq(normal, 1e-6));
            hits += 1;
        }
    }
    assert!(hits > 300, "{hits}");
}

/// How far a box lies outside a cube, by the separating axis theorem. It is negative if they overlap.
fn gap(cube: DAffine3, other: DAffine3) -> f64 {
    let sides = |at: DAffine3| [at.x_axis, at.y_axis, at.z_axis];
    let crossed = sides(cube).into_iter().flat_map(|a| sides(other).map(|b| a.cross(b)));
    let axes =
        sides(cube).into_iter().chain(sides(other)).chain(crossed).filter_map(DVec3::try_normalize);
    let along = |axis: DVec3| {
        let widths: f64 = [sides(cube), sides(other)]
            .as_flattened()
            .iter()
            .map(|side| side.dot(axis).abs())
            .sum();
        (cube.translation - other.translation).dot(axis).abs() - widths / 2.0
    };
    axes.map(along).fold(f64::MIN, f64::max)
}

#[test]
fn an_overlap_finds_what_trying_every_cube_finds() {
    let (mut random, mut count) = (Random::new(2), 0);
    let ((mut world, mut all), filter) = (cubes(&mut random), QueryFilter::new());
    shuffle(&mut world, &mut all, &mut random);
    for _ in 0..200 {
        // Each is too large to lie within a cube, so it touches the surface of any that it overlaps.
        let (place, radius) = (pose(&mut random, 20.0), f64::from(random.between(0.8, 3.0)));
        let (centre, size) = (place.position, vector(&mut random, 0.1, 3.0).with_x(3.0));
        let from_sphere = |cube: DAffine3| {
            let nearest = cube
                .inverse()
                .transform_point3(centre)
                .clamp(DVec3::splat(-0.5), DVec3::splat(0.5));
            cube.transform_point3(nearest).distance(centre) - radius
        };
        let from_box = |cube| gap(cube, matrix(place.with_scale(size)));
        let cases: [(_, &dyn Fn(DAffine3) -> f64); 2] = [
            (world.overlap_sphere(centre, radius, &filter).unwrap(), &from_sphere),
            (world.overlap_box(centre, size, place.rotation, &filter).unwrap(), &from_box),
        ];
        for (found, gap) in cases {
            assert!(found.is_sorted_by(|a, b| a.id < b.id));
            for (id, gap) in all.iter().map(|(id, pose)| (*id, gap(matrix(*pose)))) {
                assert!(
                    gap.abs() < 1e-4 || found.iter().any(|at| at.id == id) == (gap < 0.0),
                    "{gap}"
                );
            }
            count += found.len();
        }
    }
    assert!(count > 800, "{count}");
}

#[test]
fn a_ray_says_where_it_enters_a_cell_that_is_not_loaded() {
    let text = format!(
        "format = 1\nterrain.size = 2000\nobjects = [{{ model = 'cube', position = [1500, 1, 10] }}]{PLAIN}"
    );
    let mut world = OpenOptions::new().model("cube", cube()).parse(&text, "").unwrap();
    let cast = |world: &World, reach, filter: QueryFilter| {
        let outcome = world.cast_ray(DVec3::new(0.0, 1.0, 10.0), DVec3::X, reach, &filter).unwrap();
        (outcome.hit.map(|hit| hit.distance), outcome.unloaded.map(f64::floor))
    };
    stand(&mut world, 0.0, 10.0);
    assert_eq!(cast(&world, 2000.0, QueryFilter::new()), (None, Some(1499.0)));
    assert_eq!(cast(&world, 1000.0, QueryFilter::new()), (None, None));
    assert_eq!(cast(&world, 2000.0, QueryFilter::new().objects(false)), (None, None));
    assert_eq!(cast(&world, 2000.0, QueryFilter::new().read_cells(true)), (Some(1499.5), None));
    stand(&mut world, 1400.0, 10.0);
    assert_eq!(cast(&world, 2000.0, QueryFilter::new()), (Some(1499.5), None));

    let (filter, down) = (QueryFilter::new(), DVec3::NEG_Y);
    let ground = |reach| world.cast_ray(DVec3::splat(5.0), down, reach, &filter).unwrap().hit;
    assert_eq!(
        [4.9, 5.1].map(|reach| ground(reach).map(|hit| hit.target)),
        [None, Some(Target::Terrain)]
    );
    assert_refused(world.cast_ray(DVec3::NAN, down, 1.0, &filter), &["origin"]);
    assert_refused(world.cast_ray(down, down, f64::NAN, &filter), &["reach"]);
    assert_refused(world.overlap_sphere(down, -1.0, &filter), &["radius"]);
    assert_refused(world.overlap_box(down, DVec3::ONE, DQuat::NAN, &filter), &["rotation"]);
    assert_refused(world.overlap_sphere(down, 600.0, &filter.plants(0.0)), &["plants"]);
}

#[test]
fn the_tree_that_a_ray_meets_can_be_felled_and_nothing_else_changes() {
    let text = format!(
        "format = 1\nfoliage = [{{ name = 'tree', model = 'cube', density = 0.004, scale = [4, 8], tilt = 0 }},
        {{ name = 'moss', model = 'cube', density = 0.3, scale = 0.5, near = [{{ species = 'tree', max = 6 }}] }}]{PLAIN}"
    );
    let mut world = OpenOptions::new().model("cube", cube()).parse(&text, "").unwrap();
    let plants =
        |world: &World| Vec::from_iter(world.plants(DVec2::ZERO, DVec2::splat(200.0)).unwrap());
    let (wild, mut random, filter) =
        (plants(&world), Random::new(3), QueryFilter::new().plants(1.0));
    let trees = Vec::from_iter(wild.iter().filter(|plant| &*plant.species == "tree"));
    let mut met = Vec::new();
    for _ in 0..60 {
        let origin = vector(&mut random, 80.0, 120.0).with_y(1.0);
        let direction = vector(&mut random, -1.0, 1.0).with_y(0.0).normalize();
        let meet = |tree: &&rainshadow_world::Plant| {
            let rotation = DQuat::from_rotation_y(-tree.yaw.to_radians());
            let placed = DAffine3::from_scale_rotation_translation(
                DVec3::splat(tree.scale),
                rotation,
                tree.position,
            );
            Some((meet_cube(placed, origin, direction).filter(|at| at.0 <= 70.0)?.0, tree.id))
        };
        let expected = trees.iter().filter_map(meet).min_by(|a, b| a.0.total_cmp(&b.0));
        let hit = world.cast_ray(origin, direction, 70.0, &filter).unwrap().hit;
        assert_eq!(hit.as_ref().and_then(|hit| hit.id), expected.map(|at| at.1));
        assert!(hit.iter().zip(expected).all(|(hit, at)| (hit.distance - at.0).abs() < 1e-5));
        assert!(world.raycast(origin, direction).is_none());
        met.extend(hit);
    }
    let Target::Plant(tree) = &met[10].target else { panic!("{:?}", met[10]) };
    let touching = |world: &World| {
        let found = world.overlap_sphere(met[10].position, 1e-3, &filter).unwrap();
        Vec::from_iter(found.into_iter().map(|overlap| overlap.id))
    };
    assert_eq!(touching(&world), [tree.id]);

    world.fell_plant(tree).unwrap();
    assert!(
        plants(&world).iter().eq(wild.iter().filter(|plant| *plant != tree))
            && touching(&world).is_empty()
    );
    let removed = ObjectView::of(&world).removals().since(0).unwrap().next().unwrap().area();
    assert!(
        removed.contains(tree.position.xz())
            && matches!(world.fell_plant(tree), Err(Error::StaleHandle))
    );
    world.restore_plant(tree).unwrap();
    assert_eq!(plants(&world), wild);
    let log = world.uproot_plant(tree).unwrap();
    assert_eq!((touching(&world), plants(&world).len()), (vec![log.into()], wild.len() - 1));
}
