//! Moving objects: slots, waking, interpolation, families and lamps.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rainshadow_core::geometry::Bounds;
use rainshadow_core::math::Random;
use rainshadow_world::glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::environment::EnvironmentView;
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::objects::{ObjectInstance, ObjectView};
use rainshadow_world::{
    Error, Light, Model, Object, ObjectId, OpenOptions, QueryFilter, ThingId, Transform, World,
};

use crate::streaming::stand;
use crate::{PLAIN, assert_refused, parse, sample};

pub const TICK: Duration = Duration::from_millis(20);

/// From −0.5 to 0.5.
pub fn cube() -> Model {
    let corner = |at: u32| Vec3::new((at & 1) as f32, (at >> 1 & 1) as f32, (at >> 2) as f32) - 0.5;
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let indices = faces.map(|[a, b, c, d]| [a, b, c, a, c, d]);
    Model::from_triangles(&Vec::from_iter((0..8).map(corner)), indices.as_flattened(), [200; 3])
        .unwrap()
}

pub fn plain() -> World {
    parse(&format!("format = 1\nterrain.size = 400{PLAIN}")).unwrap()
}

pub fn vector(random: &mut Random, low: f32, high: f32) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.between(low, high).into()))
}

pub fn pose(random: &mut Random, reach: f32) -> Transform {
    let at = vector(random, 0.0, reach);
    let turned = Transform::at(at.x, at.y, at.z)
        .with_rotation(DQuat::from_scaled_axis(vector(random, -2.0, 2.0)));
    turned.with_scale(
        DVec3::splat(random.between(0.7, 1.4).into()) * vector(random, -1.0, 5.0).signum(),
    )
}

pub fn matrix(Transform { position, rotation, scale, .. }: Transform) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale, rotation, position)
}

fn add(world: &mut World, x: f64) -> ObjectId {
    world.add_object(Object::new(cube(), Transform::at(x, 0.0, 50.0))).unwrap()
}

fn shown(world: &World, id: impl Into<ThingId>) -> Option<&ObjectInstance> {
    ObjectView::of(world).added().find(id.into())
}

fn step_to(world: &mut World, id: ObjectId, x: f64) {
    world.advance(TICK, &[]).unwrap();
    world.move_object(id, Transform::at(x, 0.0, 50.0)).unwrap();
}

/// An object as a list of matrices has it.
struct Expected {
    id: ObjectId,
    local: DAffine3,
    parent: Option<ThingId>,
    is_visible: bool,
}

fn line(all: &BTreeMap<ThingId, Expected>, id: ThingId) -> impl Iterator<Item = &Expected> {
    std::iter::successors(all.get(&id), |at| all.get(&at.parent?))
}

fn in_world(all: &BTreeMap<ThingId, Expected>, id: ThingId) -> DAffine3 {
    line(all, id).fold(DAffine3::IDENTITY, |below, at| at.local * below)
}

fn edit_at_random(world: &mut World, all: &mut BTreeMap<ThingId, Expected>, random: &mut Random) {
    let mut pick = || all.values().nth(random.bits() as usize % (all.len() + 1)).map(|at| at.id);
    let (first, second, transform) = (pick(), pick(), pose(random, 30.0));
    let (local, parent) = (matrix(transform), second.map(ThingId::from));
    match (random.bits() % 12, first) {
        (0..3, _) | (_, None) => {
            let (object, second) =
                (Object::new(cube(), transform), second.filter(|_| random.unit() < 0.4));
            let id = world.add_object(second.into_iter().fold(object, Object::parent)).unwrap();
            all.insert(
                id.into(),
                Expected { id, local, parent: second.map(Into::into), is_visible: true },
            );
        }
        (3, Some(id)) => {
            world.remove_object(id).unwrap();
            let is_below = |at: &ThingId| line(all, *at).any(|above| above.id == id);
            for gone in Vec::from_iter(all.keys().copied().filter(is_below)) {
                let gone = all.remove(&gone).unwrap().id;
                assert!(matches!(world.move_object(gone, transform), Err(Error::StaleHandle)));
            }
        }
        (4, Some(id)) => {
            let is_visible = random.unit() < 0.7;
            world.set_object_visible(id, is_visible).unwrap();
            all.get_mut(&id.into()).unwrap().is_visible = is_visible;
        }
        (5, Some(id)) if parent.is_some_and(|parent| line(all, parent).any(|at| at.id == id)) => {
            assert!(matches!(world.set_object_parent(id, second), Err(Error::ParentCycle)));
        }
        (5, Some(id)) => {
            world.set_object_parent(id, second).unwrap();
            let above = parent.map_or(DAffine3::IDENTITY, |parent| in_world(all, parent));
            let local = above.inverse() * in_world(all, id.into());
            all.entry(id.into()).and_modify(|at| (at.local, at.parent) = (local, parent));
        }
        (6, _) => _ = world.advance(TICK * (random.bits() % 40) as u32, &[]).unwrap(),
        (_, Some(id)) => {
            world.move_object(id, transform).unwrap();
            all.get_mut(&id.into()).unwrap().local = local;
        }
    }
}

#[test]
fn a_reader_of_the_changes_has_what_multiplying_matrices_gives() {
    let (mut world, mut all, mut random) = (plain(), BTreeMap::new(), Random::new(5));
    let (mut copy, mut revision, mut awake) = (BTreeMap::new(), 0, 0);
    for round in 0..150 {
        // Now and then it falls further behind than the log reaches.
        for _ in 0..if round % 50 == 49 { 6000 } else { random.bits() % 20 } {
            edit_at_random(&mut world, &mut all, &mut random);
        }
        let set = ObjectView::of(&world).added();
        let changed =
            Vec::from_iter(set.changed_since(std::mem::replace(&mut revision, set.revision())));
        assert_eq!(changed.len(), BTreeSet::from_iter(&changed).len());
        for slot in changed {
            copy.remove(&slot);
            copy.extend(
                set.at(slot)
                    .map(|at| (slot, (at.id, at.world_from_model, at.is_awake, at.bounds()))),
            );
        }

        let showing = all.keys().filter(|id| line(&all, **id).all(|at| at.is_visible));
        assert_eq!(BTreeSet::from_iter(copy.values().map(|at| &at.0)), showing.collect());
        assert!(copy.values().all(|(id, pose, ..)| pose.abs_diff_eq(in_world(&all, *id), 1e-6)));
        assert!(set.awake().eq(copy.iter().filter(|(_, at)| at.2).map(|(slot, _)| *slot)));
        let around: Bounds = copy.values().map(|at| at.3).collect();
        assert_eq!(ObjectView::of(&world).bounds().unwrap_or(Bounds::EMPTY), around);
        let region = Bounds::around(vector(&mut random, 0.0, 30.0), DVec3::splat(9.0));
        let touching = copy.iter().filter(|(_, at)| at.3.touches(region)).map(|(slot, _)| *slot);
        let found = set.within(|bounds| bounds.touches(region)).map(|(slot, _)| slot);
        assert_eq!(BTreeSet::from_iter(found), touching.collect());
        awake += set.awake().count();
    }
    assert!(awake > 100, "{awake}");
}

#[test]
fn what_keeps_moving_wakes_and_leaves_the_plants_alone_until_it_sleeps() {
    let text = "format = 1\nfoliage = [{ name = 'tuft', model = 'wedge.gltf', density = 4 }]";
    let mut world = parse(&format!("{text}{PLAIN}")).unwrap();
    let plants_at = |world: &World, x: f64| {
        world.plants(DVec2::new(x - 0.5, 49.5), DVec2::new(x + 0.5, 50.5)).unwrap().count()
    };
    let growth = |world: &World| FoliageView::of(world).changes().revision();
    let (wild, id) = ([10.0, 20.0, 40.0].map(|x| plants_at(&world, x)), add(&mut world, 5.0));
    let child = Object::new(cube(), Transform::at(0.0, 1.0, 0.0)).parent(id).clears_plants(false);
    let child = world.add_object(child).unwrap();
    let are_awake = |world: &World| [id, child].map(|id| world.is_object_awake(id).unwrap());

    // Many moves at one instant, and moves that are far apart, are edits.
    (6..9).for_each(|x| world.move_object(id, Transform::at(x.into(), 0.0, 50.0)).unwrap());
    world.advance(Duration::from_secs(2), &[]).unwrap();
    step_to(&mut world, id, 10.0);
    assert_eq!((are_awake(&world), plants_at(&world, 10.0)), ([false; 2], 0));

    let before = growth(&world);
    (11..=40).for_each(|x| step_to(&mut world, id, x.into()));
    assert_eq!((are_awake(&world), growth(&world)), ([true; 2], before + 1));
    assert!([10.0, 20.0, 40.0].map(|x| plants_at(&world, x)) == wild && !wild.contains(&0));

    // Being put where it is does not keep it awake.
    (0..99).for_each(|_| step_to(&mut world, id, 40.0));
    assert_eq!(are_awake(&world), [true; 2]);
    step_to(&mut world, id, 40.0);
    assert_eq!((are_awake(&world), growth(&world)), ([false; 2], before + 2));
    assert_eq!(plants_at(&world, 40.0), 0);
}

#[test]
fn a_frame_lies_between_two_ticks_and_a_query_at_the_latest() {
    let mut world = plain();
    let (id, lamp) = (add(&mut world, 0.0), Light::new(DVec3::Y, 10.0).spot(DVec3::X, 10.0, 20.0));
    let lamp = world.add_light(lamp).unwrap();
    world.attach_light(lamp, Some(id)).unwrap();
    let drawn = |world: &World| ObjectView::of(world).drawn_pose(id.into()).unwrap().translation.x;
    [10.0, 20.0, 25.0].into_iter().for_each(|x| step_to(&mut world, id, x));
    let turned = Transform::at(30.0, 0.0, 50.0).with_rotation(DQuat::from_rotation_y(1.0));
    world.move_object(id, turned).unwrap();
    assert_eq!((drawn(&world), world.object_velocity(id).unwrap().x), (30.0, 500.0));

    let revisions = |world: &World| {
        (WorldVersion::of(world).revision, ObjectView::of(world).added().revision())
    };
    let before = revisions(&world);
    world.set_frame_blend(0.5).unwrap();
    assert!(revisions(&world).0 > before.0 && revisions(&world).1 == before.1);
    let light = ObjectView::of(&world).drawn_lights().next().unwrap();
    assert_eq!((drawn(&world), light.position), (25.0, DVec3::new(25.0, 1.0, 50.0)));
    assert!(light.cone.unwrap().0.abs_diff_eq(DQuat::from_rotation_y(0.5) * DVec3::X, 1e-9));
    assert_eq!(
        world.raycast(DVec3::new(30.0, 9.0, 50.0), DVec3::NEG_Y).unwrap().id,
        Some(id.into())
    );

    world.advance(TICK, &[]).unwrap();
    assert_eq!(drawn(&world), 30.0);
    world.teleport_object(id, Transform::at(90.0, 0.0, 50.0)).unwrap();
    assert_eq!((drawn(&world), shown(&world, id).unwrap().jumps), (90.0, 1));

    world.set_object_visible(id, false).unwrap();
    assert_eq!(ObjectView::of(&world).drawn_lights().count(), 0);
    world.remove_object(id).unwrap();
    assert!(matches!(world.remove_light(lamp), Err(Error::StaleHandle)));
}

#[test]
fn the_sky_between_two_ticks_is_that_of_a_shorter_step() {
    let [between, exact] = [(1100, 0.25), (950, 1.0)].map(|(end, blend)| {
        let mut world =
            parse(&format!("format = 1\nsky = {{ time_scale = 600, weather = 'windy' }}{PLAIN}"))
                .unwrap();
        world.advance(Duration::from_millis(900), &[]).unwrap();
        world.advance(Duration::from_millis(end - 900), &[]).unwrap();
        world.set_frame_blend(blend).unwrap();
        let view = EnvironmentView::of(&world);
        (view.now(), view.celestial_state().sun.azimuth, view.drift())
    });
    assert!(between.0 == exact.0 && (between.1 - exact.1).abs() < 1e-9);
    assert!(between.2.distance(exact.2) < 0.01 * exact.2.length());
}

#[test]
fn a_date_that_is_set_gives_the_sun_of_a_file_with_that_date() {
    let dated = |date| {
        parse(&format!("format = 1\nsky = {{ date = '{date}', time = '12:00' }}{PLAIN}")).unwrap()
    };
    let mut world = dated("2028-02-28");
    world.set_time_scale(86_400.0).unwrap();
    world.advance(Duration::from_secs(2), &[]).unwrap();
    assert_eq!(world.date().to_string(), "2028-03-01");
    world.set_date("2026-12-21".parse().unwrap());
    assert_eq!(
        (world.sun(), world.date()),
        (dated("2026-12-21").sun(), dated("2026-12-21").date())
    );
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut world = plain();
    let (id, foreign) = (add(&mut world, 10.0), add(&mut plain(), 10.0));
    let far = Object::new(cube(), Transform::at(9e6, 0.0, 0.0)).parent(id);
    let (child, before) = (world.add_object(far).unwrap(), WorldVersion::of(&world));
    let at = Transform::at(0.0, 0.0, 0.0);
    for (transform, words) in [
        (Transform::at(f64::NAN, 0.0, 0.0), "position"),
        (at.with_scale(DVec3::new(1.0, 0.0, 1.0)), "scale"),
        (at.with_rotation(DQuat::NAN), "rotation"),
        // It is the child that would be out of range.
        (at.with_scale(DVec3::splat(2.0)), "position"),
    ] {
        assert_refused(world.move_object(id, transform), &[words]);
    }
    assert_refused(world.set_object_tint(id, Vec3::NAN), &["tint"]);
    assert_refused(world.set_object_emission(id, Vec3::NEG_X), &["emission"]);
    assert_refused(world.set_frame_blend(1.5), &["blend"]);
    assert!(matches!(world.set_object_parent(id, Some(child)), Err(Error::ParentCycle)));
    assert!(matches!(world.set_object_parent(id, Some(foreign)), Err(Error::StaleHandle)));
    assert!(matches!(world.object_id(ThingId::named("objects", "none")), Err(Error::StaleHandle)));
    assert_eq!(WorldVersion::of(&world), before);

    let descend = |parent, _| world.add_object(Object::new(cube(), at).parent(parent));
    assert_refused((0..63).try_fold(child, descend), &["64 generations"]);
}

#[test]
fn a_large_model_is_hit_at_once_and_prepared_in_the_end() {
    let positions =
        Vec::from_iter((0..81 * 81).map(|at| Vec3::new((at % 81) as f32, 0.0, (at / 81) as f32)));
    let square = |at: u32| [0, 81, 82, 0, 82, 1].map(|step| at + at / 80 + step);
    let model =
        Model::from_triangles(&positions, &Vec::from_iter((0..6400).flat_map(square)), [9; 3])
            .unwrap();
    let (mut world, small) = (plain(), cube());
    let id = world.add_object(Object::new(small.clone(), Transform::at(0.0, 5.0, 0.0))).unwrap();
    assert!(small.is_prepared() && !model.is_prepared());
    world.set_object_model(id, model.clone()).unwrap();
    let outcome = world.cast_ray(DVec3::splat(40.0), DVec3::NEG_Y, 100.0, &QueryFilter::new());
    assert_eq!(outcome.unwrap().hit.unwrap().distance, 35.0);
    world.wait_for_cells();
    assert!(model.is_prepared());
}

#[test]
fn the_stored_sample_of_the_keys_opens_whole_packed_or_not() {
    let repacked = tempfile::NamedTempFile::new().unwrap();
    OpenOptions::new().pack(sample("../objects-1/world.toml"), &repacked).unwrap();
    let paths = [
        sample("../objects-1/world.toml"),
        sample("../objects-1/world.pack"),
        repacked.path().into(),
    ];
    for mut world in paths.map(|path| World::open(path).unwrap()) {
        let named = |name| ThingId::named("objects", name);
        let load = shown(&world, named("load")).unwrap();
        assert_eq!(load.world_from_model.translation, DVec3::new(100.0, 2.5, 100.0));
        assert!(load.tint.abs_diff_eq(Vec3::new(1.0, 0.216, 0.0), 1e-3));
        assert_eq!(ObjectView::of(&world).drawn_lights().next().unwrap().position.y, 3.5);
        stand(&mut world, 200.0, 100.0);
        let under = |x| world.raycast(DVec3::new(x, 50.0, 100.0), DVec3::NEG_Y).unwrap().id;
        let moved = ThingId::from_bits(0x7449_8271_1E88_E0B6);
        assert_eq!(
            [200.0, 220.0, 240.0, 260.0].map(under),
            [Some(named("beacon")), None, None, Some(moved)]
        );
        for (id, tint, emission) in [
            (named("beacon"), Vec3::new(0.5, 0.25, 2.0), Vec3::splat(40.0)),
            (named("ghost"), Vec3::ONE, Vec3::ZERO),
            (moved, Vec3::ONE, Vec3::new(1.0, 2.0, 3.0)),
        ] {
            world.set_object_visible(world.object_id(id).unwrap(), true).unwrap();
            assert_eq!(shown(&world, id).map(|at| (at.tint, at.emission)), Some((tint, emission)));
        }
    }
}

#[test]
fn a_bad_family_in_a_file_is_refused_with_its_line() {
    let object = |keys: &str| format!("[[objects]]\nmodel = 'wedge.gltf'\n{keys}\n");
    for (text, words) in [
        (object("parent = 'cart'"), &[":5: objects[0].parent", "named `cart`"][..]),
        (
            object("name = 'a'\nparent = 'b'") + &object("name = 'b'\nparent = 'a'"),
            &["own ancestor"],
        ),
        (object("name = 'a'") + &object("parent = 'a'\nabove_ground = true"), &["above_ground"]),
        (object("tint = 17"), &["objects[0].tint", "out of range"]),
        ("[[lights]]\nparent = 'cart'".into(), &["lights[0].parent"]),
        ("[[changes]]\nobject = 'a'\n[[changes]]\nobject = 'a'".into(), &["earlier change"]),
        ("felled = ['#12']".into(), &["felled[0]", "16"]),
    ] {
        assert_refused(parse(&format!("format = 1\nterrain.layers = [{{}}]\n{text}")), words);
    }
}

#[test]
fn a_key_that_a_host_had_taken_stays_the_hosts() {
    let registry =
        rainshadow_world::registry::Registry::new().ignore("objects.parent").ignore("changes");
    let text = format!(
        "format = 1\nchanges = 3\nobjects = [{{ model = 'wedge.gltf', parent = 7 }}]{PLAIN}"
    );
    assert!(parse(&text).is_err());
    let world = OpenOptions::new().register(registry).parse(&text, sample("")).unwrap();
    assert_eq!((ObjectView::of(&world).added().slots(), world.cells().len()), (0, 1));
}
