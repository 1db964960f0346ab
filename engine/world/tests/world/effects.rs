//! Emitters and shapes for debugging.

use std::f64::consts::PI;
use std::time::Duration;

use rainshadow_world::effects::{DebugShape, Emitter, EmitterKind};
use rainshadow_world::glam::{DQuat, DVec3};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::effects::{EffectView, Emission};
use rainshadow_world::{Error, Model, Object, OpenOptions, ThingId, Transform, World};

use crate::reloading::save;
use crate::{PLAIN, assert_refused, parse, sample};

const TICK: Duration = Duration::from_millis(20);

fn empty() -> World {
    parse(&format!("format = 1{PLAIN}")).unwrap()
}

fn emissions(world: &World) -> Vec<Emission> {
    let mut all = Vec::new();
    EffectView::of(world).for_each_plume(|plume| all.extend(plume));
    all
}

/// When and where each particle that may be alive was born.
fn births(world: &World) -> Vec<(f64, DVec3)> {
    let (now, mut all) = (world.clock().as_secs_f64(), Vec::new());
    for Emission { times, counts, positions, style, .. } in emissions(world) {
        for number in counts[0].ceil() as i64..counts[1].ceil() as i64 {
            let along = (number as f64 - counts[0]) / (counts[1] - counts[0]);
            let time = times[0] + (times[1] - times[0]) * along;
            all.extend(
                (now - time < style.lifetime)
                    .then(|| (time, positions[0].lerp(positions[1], along))),
            );
        }
    }
    all
}

fn smoke(position: DVec3) -> Emitter {
    Emitter::new(EmitterKind::Smoke, position).rate(10.0).lifetime(2.05)
}

fn wait(world: &mut World, seconds: f64) {
    world.advance(Duration::from_secs_f64(seconds), &[]).unwrap();
}

#[test]
fn the_sample_of_emitters_keeps_its_meaning_packed_or_not() {
    let (path, folder) = (sample("../emitters-1/world.toml"), tempfile::tempdir().unwrap());
    let pack = folder.path().join("world.pack");
    OpenOptions::new().pack(&path, &pack).unwrap();
    for world in [path, pack].map(|path| World::open(path).unwrap()) {
        let hearth = Emitter::new(EmitterKind::Fire, DVec3::new(20.0, 0.5, 30.0));
        let id = world.find_emitter("hearth").unwrap();
        assert_eq!(world.emitter(id).unwrap(), hearth.scale(4.0).light(900.0));
        let [_, smoke, sparks, dust] = emissions(&world)[..] else {
            panic!("{:?}", emissions(&world))
        };
        let style = smoke.style;
        assert_eq!([style.size, style.rise, style.wind, style.opacity], [1.5, 2.0, 0.5, 0.8]);
        assert_eq!((smoke.times, smoke.counts), ([-20.0, 0.0], [-80.0, 0.0]));
        assert!((style.colour.unwrap().x - 0.0331).abs() < 1e-4);
        assert_eq!(sparks.positions, [DVec3::new(90.0, 3.0, 30.0); 2]);
        assert!(sparks.direction.abs_diff_eq([0.707, 0.707, 0.0].into(), 1e-3));
        assert_eq!([sparks.style.speed, sparks.style.spread], [12.0, 30.0]);
        assert_eq!([dust.style.radius, dust.style.rate, dust.style.per_metre], [3.0, 2.0, 5.0]);
        let albedo = EffectView::of(&world).dust_albedo(dust.positions[0]);
        assert!(albedo.x > 2.0 * albedo.y, "red ground gives {albedo}");
    }
}

#[test]
fn a_bad_emitter_in_a_file_is_told_with_its_line() {
    for (keys, words) in [
        ("kind = 'smok'", "text:4: emitters[0].kind: unknown value `smok`; did you mean `smoke`?"),
        ("scale = 2", "text:3: emitters[0]: the key `kind` is missing"),
        ("kind = 'fire'\nrate = nan", "text:5: emitters[0].rate: NaN is not a finite number"),
        ("kind = 'fire'\nlifetime = 61", "text:5: emitters[0].lifetime: 61 is out of range"),
        ("kind = 'fire'\ncolor = '#fff'", "text:5: emitters[0]: unknown key `color`; did you mean"),
        (
            "kind = 'fire'\ndirection = [0, 0, 0]",
            "text:3: emitters[0]: emitter direction: it is zero",
        ),
        ("kind = 'fire'\nparent = 'a'\nabove_ground = true", "text:6: emitters[0].above_ground"),
        (
            "kind = 'fire'\nname = 'a'\n[[emitters]]\nkind = 'fire'\nname = 'a'",
            "text:8: emitters[1].name",
        ),
    ] {
        assert_refused(
            parse(&format!("format = 1\n[[terrain.layers]]\n[[emitters]]\n{keys}")),
            &[words],
        );
    }
    let many = "[[emitters]]\nkind = 'dust'\n".repeat(10_001);
    assert_refused(parse(&format!("format = 1{PLAIN}{many}")), &["emitters[10000]", "at most"]);
}

#[test]
fn a_bad_call_changes_nothing() {
    let (mut world, good) = (empty(), smoke(DVec3::ONE));
    let (id, foreign) = (world.add_emitter(good).unwrap(), empty().add_emitter(good).unwrap());
    let removed = world.add_emitter(good).unwrap();
    world.remove_emitter(removed).unwrap();
    let before = (WorldVersion::of(&world), births(&world));
    for bad in
        [good.at(DVec3::NAN), good.direction(DVec3::ZERO), good.size(0.0), good.rate(f64::NAN)]
    {
        assert!(matches!(world.add_emitter(bad), Err(Error::Argument { .. })));
        assert!(matches!(world.set_emitter(id, bad), Err(Error::Argument { .. })));
        assert!(matches!(world.emit_burst(bad, 1), Err(Error::Argument { .. })));
    }
    assert_refused(world.emit_burst(good, 10_001), &["burst", "out of range"]);
    for stale in [foreign, removed] {
        assert!(matches!(world.set_emitter(stale, good), Err(Error::StaleHandle)));
        assert!(matches!(world.remove_emitter(stale), Err(Error::StaleHandle)));
    }
    let orphan = good.parent(ThingId::named("objects", "absent"));
    assert!(matches!(world.add_emitter(orphan), Err(Error::StaleHandle)));
    assert_eq!((WorldVersion::of(&world), births(&world)), before);

    (1..10_000).for_each(|_| _ = world.add_emitter(good).unwrap());
    assert_refused(world.add_emitter(good), &["10000 at most"]);
}

#[test]
fn particles_stay_where_they_were_born_and_outlive_their_emitter() {
    let (mut world, path) = (empty(), |time: f64| DVec3::new(time.cos(), 0.0, time.sin()) * 5.0);
    let id = world.add_emitter(smoke(path(0.0))).unwrap();
    assert_eq!(births(&world).len(), 20, "at the clock's zero it is fully developed");
    for _ in 0..201 {
        world.advance(TICK, &[]).unwrap();
        world.set_emitter(id, smoke(path(world.clock().as_secs_f64()))).unwrap();
    }
    let before = births(&world);
    assert_eq!(before.len(), 21);
    for (index, (time, place)) in before.iter().enumerate() {
        assert!((time - (2.0 + 0.1 * index as f64)).abs() < 1e-6, "{time}");
        assert!(place.distance(path(*time)) < 0.005, "{place} at {time}");
    }
    world.remove_emitter(id).unwrap();
    wait(&mut world, 1.0);
    assert_eq!(births(&world), before[10..]);
    wait(&mut world, 1.1);
    assert_eq!(births(&world), []);
}

#[test]
fn a_late_emitter_starts_empty_and_a_jump_leaves_no_streak() {
    let mut world = empty();
    wait(&mut world, 5.0);
    let late = smoke(DVec3::ZERO).rate(1000.0);
    let id = world.add_emitter(late).unwrap();
    assert_eq!(births(&world), []);
    for step in 1..=20 {
        world.advance(TICK, &[]).unwrap();
        world.set_emitter(id, late.at(DVec3::X * if step < 10 { 0.0 } else { 500.0 })).unwrap();
    }
    let places = Vec::from_iter(births(&world).iter().map(|(_, place)| place.x.round()));
    assert!(places.len().abs_diff(400) <= 1 && places.contains(&0.0) && places.contains(&500.0));
    assert!(places.iter().all(|x| [0.0, 500.0].contains(x)));

    world.restart_weather(Duration::ZERO).unwrap();
    assert!(births(&world).len().abs_diff(2050) <= 1, "with the clock set back, it is developed");
}

#[test]
fn a_burst_is_let_go_at_once_and_its_light_dies_with_it() {
    let mut world = empty();
    world.emit_burst(Emitter::new(EmitterKind::Fire, DVec3::ONE).lifetime(1.0), 30).unwrap();
    let candelas =
        |world: &World| EffectView::of(world).lights().map(|light| light.candelas).sum::<f64>();
    let first = candelas(&world);
    wait(&mut world, 0.8);
    assert_eq!(births(&world), [(0.0, DVec3::ONE); 30]);
    assert!(candelas(&world) > 0.0 && candelas(&world) < 0.15 * first);
    wait(&mut world, 0.3);
    assert_eq!((births(&world), candelas(&world)), (vec![], 0.0));
}

#[test]
fn a_fire_flickers_about_its_intensity() {
    let mut world = empty();
    world.add_emitter(Emitter::new(EmitterKind::Fire, DVec3::ZERO).light(100.0)).unwrap();
    let series = Vec::from_iter((0..500).map(|_| {
        world.advance(TICK, &[]).unwrap();
        EffectView::of(&world).lights().next().unwrap().candelas
    }));
    assert!((series.iter().sum::<f64>() / 500.0 - 100.0).abs() < 2.0);
    assert!(series.iter().any(|level| *level > 120.0) && series.iter().all(|level| *level > 50.0));
}

#[test]
fn live_editing_follows_the_file_but_for_what_the_host_has_taken_over() {
    let text = |x: u32| {
        let emitter = |name| {
            format!("[[emitters]]\nname = '{name}'\nkind = 'fire'\nposition = [{x}, 0, 0]\n")
        };
        format!("format = 1{PLAIN}{}{}", emitter("kept"), emitter("doused"))
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("world.toml"), text(1)).unwrap();
    let mut world = World::open(folder.path().join("world.toml")).unwrap();
    world.remove_emitter(world.find_emitter("doused").unwrap()).unwrap();
    world.add_emitter(smoke(DVec3::X * 7.0)).unwrap();
    save(&folder, &mut world, "world.toml", text(2)).unwrap();
    assert_eq!(
        Vec::from_iter(emissions(&world).iter().map(|emission| emission.positions[0].x)),
        [2.0, 7.0]
    );
    assert_eq!(world.find_emitter("doused"), None);
}

fn debug_lines(world: &World) -> Vec<[DVec3; 2]> {
    let batches = EffectView::of(world).debug_batches();
    batches.iter().flat_map(|batch| &batch.lines).map(|line| line.ends).collect()
}

fn dots(count: usize) -> impl Iterator<Item = DebugShape> {
    std::iter::repeat_n(DebugShape::line(DVec3::ONE, DVec3::ONE), count)
}

#[test]
fn debug_layers_last_until_they_are_replaced_and_timed_shapes_follow_the_clock() {
    let mut world = empty();
    std::thread::scope(|scope| {
        scope.spawn(|| world.set_debug_layer("paths", dots(1)).unwrap());
        scope.spawn(|| world.set_debug_layer("bodies", dots(20)).unwrap());
    });
    world.set_debug_layer("bodies", dots(2)).unwrap();
    world.show_debug_shapes(Duration::ZERO, dots(4)).unwrap();
    world.show_debug_shapes(2 * TICK, dots(8)).unwrap();
    for expected in [15, 11, 3, 3] {
        assert_eq!([(); 2].map(|()| debug_lines(&world).len()), [expected; 2]);
        world.advance(TICK, &[]).unwrap();
    }
    world.clear_debug_layer("bodies");
    assert_eq!(debug_lines(&world).len(), 1);
}

#[test]
fn debug_shapes_are_bounded_and_a_refused_layer_stays_as_it_was() {
    let mut world = empty();
    world.set_debug_layer("a", dots(200_000)).unwrap();
    // A server that never draws.
    for _ in 0..5 {
        world.show_debug_shapes(TICK, dots(50_000)).unwrap();
        assert_refused(world.show_debug_shapes(TICK, dots(1)), &["250000 lines"]);
        world.advance(TICK, &[]).unwrap();
    }
    assert_refused(world.set_debug_layer("a", dots(usize::MAX)), &["250000 lines"]);
    for (shape, words) in [
        (DebugShape::arrow(DVec3::ZERO, DVec3::NAN), "position: NaN"),
        (DebugShape::sphere(DVec3::ZERO, -1.0), "radius"),
        (DebugShape::cuboid(DVec3::ZERO, DVec3::ONE, DQuat::NAN), "rotation"),
        (DebugShape::label(DVec3::ZERO, "x").width(0.0), "width"),
        (DebugShape::label(DVec3::ZERO, "x".repeat(32_001)), "32000 bytes"),
    ] {
        assert_refused(world.set_debug_layer("a", dots(1).chain([shape])), &[words]);
    }
    assert_eq!(debug_lines(&world).len(), 200_000);
    (1..1024).for_each(|layer| world.set_debug_layer(&layer.to_string(), dots(1)).unwrap());
    assert_refused(world.set_debug_layer("more", dots(1)), &["1024 at most"]);
}

#[test]
fn a_turned_box_has_twelve_edges_along_its_own_axes() {
    let (world, rotation) = (empty(), DQuat::from_axis_angle(DVec3::ONE.normalize(), 1.0));
    let (centre, size) = (DVec3::splat(9e6), DVec3::new(1.0, 2.0, 3.0));
    world.set_debug_layer("box", [DebugShape::cuboid(centre, size, rotation)]).unwrap();
    let mut total = DVec3::ZERO;
    for [from, to] in
        debug_lines(&world).iter().map(|ends| ends.map(|end| rotation.inverse() * (end - centre)))
    {
        assert!([from, to].iter().all(|corner| corner.abs().abs_diff_eq(size / 2.0, 1e-6)));
        total += (to - from).abs();
    }
    assert!(total.abs_diff_eq(4.0 * size, 1e-5));
}

#[test]
fn a_parent_lays_a_trail_by_the_metre_and_none_while_it_is_hidden() {
    let mut world = empty();
    let model = Model::open(sample("wedge.gltf")).unwrap();
    let turned = |x| Transform::at(x, 0.0, 0.0).with_rotation(DQuat::from_rotation_z(PI));
    let cart = world.add_object(Object::new(model, turned(0.0))).unwrap();
    world
        .add_emitter(Emitter::new(EmitterKind::Dust, DVec3::Y).parent(cart).per_metre(2.0))
        .unwrap();
    for tick in 1..=150 {
        world.advance(TICK, &[]).unwrap();
        world.move_object(cart, turned(0.1 * f64::from(tick))).unwrap();
        world.set_object_visible(cart, !(50..100).contains(&tick)).unwrap();
    }
    let trail = births(&world);
    assert!(trail.len().abs_diff(20) <= 2, "{trail:?}");
    for (time, place) in trail {
        assert!(place.abs_diff_eq(DVec3::new(5.0 * time, -1.0, 0.0), 1e-6), "{place} at {time}");
        assert!(!(1.1..2.0).contains(&time));
    }
}

#[test]
fn a_parent_that_the_file_lacks_is_refused_unless_a_change_removed_it() {
    let text = "format = 1\nterrain.layers = [{}]\nemitters = [{ kind = 'fire', parent = 'cart' }]";
    assert_refused(parse(text), &["text:3: emitters[0].parent: no object", "`cart`"]);
    let cart = "objects = [{ name = 'cart', model = 'wedge.gltf' }]";
    let removed = "changes = [{ object = 'cart', removed = true }]";
    assert_eq!(births(&parse(&[text, cart, removed].join("\n")).unwrap()), []);
}
