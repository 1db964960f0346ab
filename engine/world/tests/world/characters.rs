//! Animated objects, from files and from code: in cells, packs and saves, and under live editing.

use std::path::Path;
use std::time::{Duration, Instant};

use rainshadow_animation::Cloth;
use rainshadow_world::glam::{DQuat, DVec3, Vec3};
use rainshadow_world::views::characters::CharacterView;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{
    Animator, BodyPart, Garment, GarmentRecipe, Model, Motion, Object, ObjectId, OpenOptions,
    Tattoo, ThingId, Transform, World,
};

use crate::{assert_refused, parse};

const PLAIN: &str = "format = 1\nterrain = { size = 200, layers = [{}] }\n";
const TICK: Duration = Duration::from_micros(16_667);
const TROUPE: &str = "objects = [
    { name = 'walker', model = 'builtin:person', position = [50, 0, 50], animation = { clip = 'walk', start = 0.3, speed = 2 }, morphs = { stout = 0.8 } },
    { name = 'dandy', model = 'builtin:person', position = [55, 0, 50], animation = 'run', garments = 'builtin:cloak', tattoos = [
        { image = 'builtin:sun', part = 'left-arm', position = [0.5, 0.6], size = 0.4, rotation = 30, tint = '#203040' }] },
    { name = 'lamp', model = 'builtin:lamp-post', parent = 'dandy', joint = 'hand_r', position = [0, 0.1, 0], scale = 0.1 },
    { name = 'flag', cloth = 'builtin:flag', position = [60, 4, 50] }]";

fn named(world: &World, name: &str) -> ObjectId {
    world.named_objects().unwrap().into_iter().find(|(own, _)| own == name).unwrap().1
}

fn run(world: &mut World, ticks: u32) -> Vec<String> {
    let tick = |_| {
        world.advance(TICK, &[DVec3::new(55.0, 2.0, 55.0)]).unwrap();
        world.animate()
    };
    (0..ticks).flat_map(tick).map(|(_, mark)| mark.name).collect()
}

fn cloths<'a>(world: &'a World, name: &str) -> &'a [Cloth] {
    CharacterView::of(world).cloths(ThingId::named("objects", name))
}

fn is_active(world: &World, name: &str) -> bool {
    cloths(world, name).iter().any(Cloth::is_active)
}

/// Everything of the troupe that a pack or a save could lose.
fn assert_same_troupe(worlds: [&World; 2]) {
    for name in ["walker", "dandy"] {
        let [a, b] =
            worlds.map(|world| world.skeleton_pose(named(world, name)).unwrap().bounds().unwrap());
        assert!(
            a[0].abs_diff_eq(b[0], 1e-3) && a[1].abs_diff_eq(b[1], 1e-3),
            "{name}: {a:?} {b:?}"
        );
        let inks = worlds.map(|world| {
            Vec::from_iter(
                world
                    .object_tattoos(named(world, name))
                    .unwrap()
                    .iter()
                    .map(|at| (at.part, at.look)),
            )
        });
        assert_eq!(inks[0], inks[1]);
    }
    for name in ["walker", "dandy", "flag"] {
        let [a, b] = worlds.map(|world| world.object_garments(named(world, name)).unwrap().len());
        assert_eq!(a, b);
    }
    let [a, b] = worlds.map(|world| world.object_pose(named(world, "lamp")).unwrap().position);
    assert!(a.abs_diff_eq(b, 1e-3), "{a} {b}");
}

#[test]
fn a_filed_clip_plays_by_the_clock_and_a_prop_stays_in_the_hand() {
    let mut world = parse(&format!("{PLAIN}{TROUPE}")).unwrap();
    run(&mut world, 30);
    let mut expected = Animator::new(&Model::built_in("person").unwrap()).unwrap();
    expected.play(Motion::clip("walk").start(0.3 + 2.0 * 30.0 * TICK.as_secs_f64())).unwrap();
    let pose = world.skeleton_pose(named(&world, "walker")).unwrap();
    assert!(
        pose.joint("hand_l").unwrap().abs_diff_eq(expected.pose().joint("hand_l").unwrap(), 1e-3)
    );
    assert_eq!(
        pose.morph_weights()[expected.morphs().position(|name| name == "stout").unwrap()],
        0.8
    );

    let hand = world.skeleton_pose(named(&world, "dandy")).unwrap().joint("hand_r").unwrap();
    let held = DVec3::new(55.0, 0.0, 50.0) + hand.transform_point3(Vec3::Y * 0.1).as_dvec3();
    assert!(world.object_pose(named(&world, "lamp")).unwrap().position.abs_diff_eq(held, 1e-4));
}

#[test]
fn a_pack_has_them_all_and_so_has_the_sample() {
    let folder = tempfile::tempdir().unwrap();
    let [file, pack] = ["world.toml", "world.pack"].map(|name| folder.path().join(name));
    std::fs::write(&file, format!("{PLAIN}{TROUPE}")).unwrap();
    OpenOptions::new().pack(&file, &pack).unwrap();
    let mut worlds = [file, pack].map(|path| World::open(path).unwrap());
    worlds.iter_mut().for_each(|world| _ = run(world, 7));
    assert_same_troupe(worlds.each_ref());
    assert!(CharacterView::of(&worlds[1]).has_any());

    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/characters-1");
    for name in ["world.toml", "world.pack"] {
        let mut world = World::open(sample.join(name)).unwrap();
        world.advance(Duration::from_millis(250), &[]).unwrap();
        world.animate();
        // Half way through its clip the tip has slid by 1, and the morph lifts it by half of 2.
        let [_, max] = world.skeleton_pose(named(&world, "streamed")).unwrap().bounds().unwrap();
        assert!(max.abs_diff_eq(Vec3::new(2.0, 2.0, 0.0), 1e-4), "{name}: {max}");
        assert_eq!(
            world.object_pose(named(&world, "prop")).unwrap().position,
            DVec3::new(20.5, 1.0, 10.0)
        );
        assert_eq!(world.object_tattoos(named(&world, "dressed")).unwrap()[0].look.degrees, 45.0);
        assert_eq!(world.object_garments(named(&world, "banner")).unwrap().len(), 1);
    }
}

#[test]
fn a_save_goes_on_from_where_its_characters_were() {
    let (folder, person) = (tempfile::tempdir().unwrap(), Model::built_in("person").unwrap());
    let mut world = OpenOptions::new()
        .parse(&format!("{PLAIN}objects = [{{ name = 'walker', model = 'builtin:person' }}]"), "")
        .unwrap();
    run(&mut world, 5);
    let walker = named(&world, "walker");
    world
        .edit_animator(walker, |animator| {
            animator.play("walk").and(animator.set_morph("thin", 1.0))
        })
        .unwrap();
    let mut animator = Animator::new(&person).unwrap();
    animator.play(Motion::clip("run").rate(0.5)).unwrap();
    let dandy = world
        .add_object(Object::animated(animator, Transform::at(55.0, 0.0, 50.0)).name("dandy"))
        .unwrap();
    let garment = |name, body| {
        Garment::new(&Model::built_in(name).unwrap(), &GarmentRecipe::built_in(name).unwrap(), body)
            .unwrap()
    };
    world.set_object_garments(dandy, &[garment("cloak", Some(&person))]).unwrap();
    world
        .set_object_tattoos(
            dandy,
            &[Tattoo::new(Tattoo::built_in_image("knot").unwrap(), BodyPart::RightLeg)
                .at(0.1, 1.0)],
        )
        .unwrap();
    let lamp = Object::new(Model::built_in("lamp-post").unwrap(), Transform::at(0.0, 0.0, 0.0));
    let lamp = world.add_object(lamp.name("lamp")).unwrap();
    world.attach_to_joint(lamp, dandy, "hand_l", Transform::at(0.0, 0.2, 0.0)).unwrap();
    world
        .add_object(
            Object::cloth(garment("flag", None), Transform::at(9.0, 3.0, 9.0))
                .unwrap()
                .name("flag"),
        )
        .unwrap();
    run(&mut world, 11);

    world.save(folder.path().join("saved.toml")).unwrap();
    let mut opened = World::open(folder.path().join("saved.toml")).unwrap();
    [&mut world, &mut opened].into_iter().for_each(|world| _ = run(world, 3));
    assert_same_troupe([&world, &opened]);
}

#[test]
fn a_save_keeps_clips_that_come_from_another_file() {
    let folder = tempfile::tempdir().unwrap();
    let text = std::fs::read_to_string(crate::sample("../characters-1/slider.gltf")).unwrap();
    std::fs::write(folder.path().join("slider.gltf"), &text).unwrap();
    std::fs::write(folder.path().join("more.gltf"), text.replace("\"slide\"", "\"glide\""))
        .unwrap();
    let object = "objects = [{ name = 'a', model = 'slider.gltf', animation = { clip = 'slide', from = 'more.gltf' } }]";
    let mut world = OpenOptions::new().parse(&format!("{PLAIN}{object}"), folder.path()).unwrap();
    world.edit_animator(named(&world, "a"), |animator| animator.play("glide")).unwrap();
    world.save(folder.path().join("saved.toml")).unwrap();
    let opened = World::open(folder.path().join("saved.toml")).unwrap();
    assert_eq!(
        opened.object_animator(named(&opened, "a")).unwrap().unwrap().looped_clip().unwrap().0,
        1
    );
}

#[test]
fn marks_are_heard_once_though_the_host_keeps_changing_the_speed() {
    let mut world = parse(&format!("{PLAIN}{TROUPE}")).unwrap();
    let walker = named(&world, "walker");
    let gait = Motion::gait([("idle", 0.0), ("walk", 1.4), ("run", 4.0)]);
    world
        .edit_animator(walker, |animator| animator.play(gait).map(|()| animator.report_marks()))
        .unwrap();
    let mut heard = Vec::new();
    for tick in 0..300 {
        world.advance(TICK, &[]).unwrap();
        world
            .edit_animator(walker, |animator| animator.set_speed(1.0 + (tick % 7) as f32 / 10.0))
            .unwrap();
        heard.extend(world.animate().into_iter().map(|(_, mark)| mark.name));
    }
    assert!(heard.len() > 6 && heard.windows(2).all(|pair| pair[0] != pair[1]), "{heard:?}");
}

#[test]
fn root_motion_moves_the_object_along_its_own_axes() {
    let (mut world, sample) = (parse(PLAIN).unwrap(), crate::sample("../characters-1/slider.gltf"));
    let mut animator = Animator::new(&Model::open(sample).unwrap()).unwrap();
    animator.play("slide").and(animator.set_root_motion(Some("tip"), false)).unwrap();
    let turned =
        Transform::at(50.0, 0.0, 50.0).with_rotation(DQuat::from_rotation_y(90f64.to_radians()));
    let id =
        world.add_object(Object::animated(animator, turned.with_scale(DVec3::splat(3.0)))).unwrap();
    run(&mut world, 150);
    let travelled = 2.0 * 3.0 * 150.0 * TICK.as_secs_f64();
    assert!(
        world
            .object_pose(id)
            .unwrap()
            .position
            .abs_diff_eq(DVec3::new(50.0, 0.0, 50.0 - travelled), 1e-3)
    );
}

#[test]
fn cloth_is_simulated_only_near_a_viewer_and_a_saved_recipe_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = GarmentRecipe::built_in("flag").unwrap();
    std::fs::write(folder.path().join("flag.toml"), recipe.text()).unwrap();
    let flags = "objects = [{ name = 'near', cloth = 'flag.toml', position = [55, 3, 50] }, { name = 'far', cloth = 'flag.toml', position = [5000, 3, 50] }]";
    std::fs::write(folder.path().join("world.toml"), format!("{PLAIN}{flags}")).unwrap();
    let mut world = World::open(folder.path().join("world.toml")).unwrap();
    world.wait_for_cloth();
    run(&mut world, 3);
    assert_eq!(["near", "far"].map(|name| is_active(&world, name)), [true, false]);

    let edited = format!("{}\n# Edited.\n", recipe.text());
    crate::reloading::save(&folder, &mut world, "flag.toml", &edited).unwrap();
    run(&mut world, 2);
    assert_eq!(cloths(&world, "near")[0].garment().recipe().text(), edited);
}

#[test]
fn a_previewed_model_follows_its_recipe_even_after_it_was_changed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, recipe) =
        (folder.path().join("cloak.toml"), GarmentRecipe::built_in("cloak").unwrap());
    std::fs::write(&path, recipe.text()).unwrap();
    let dressed = OpenOptions::new().set(format!("objects.model.garments='{}'", path.display()));
    let mut world = dressed.open("builtin:person").unwrap();
    let model = named(&world, "model");
    world.edit_animator(model, |animator| animator.set_morph("stout", 1.0)).unwrap();
    let edited = format!("{}\n# Edited.\n", recipe.text());
    crate::reloading::save(&folder, &mut world, "cloak.toml", &edited).unwrap();
    assert_eq!(world.object_garments(model).unwrap()[0].recipe().text(), edited);
}

#[test]
fn the_dressed_stream_in_share_a_garment_and_leave_again() {
    let folder = tempfile::tempdir().unwrap();
    let [file, pack] = ["world.toml", "world.pack"].map(|name| folder.path().join(name));
    let dandy = |(name, x)| {
        format!(
            "{{ name = '{name}', model = 'builtin:person', position = [{x}, 0, 50], animation = 'run',
                garments = 'builtin:cloak', tattoos = [{{ image = 'builtin:sun' }}] }},"
        )
        .replace('\n', "")
    };
    let dandies = String::from_iter([("west", 40), ("east", 80)].map(dandy));
    std::fs::write(&file, format!("{PLAIN}streaming.cell_size = 32\nobjects = [{dandies}]"))
        .unwrap();
    OpenOptions::new().pack(&file, &pack).unwrap();
    for (path, is_packed) in [(file, false), (pack, true)] {
        let mut world = World::open(path).unwrap();
        assert_eq!(ObjectView::of(&world).added().slots(), 0);
        world.wait_for_cloth();
        run(&mut world, 3);
        let held = world.streaming();
        let whole = 100
            * world.object_animator(named(&world, "west")).unwrap().unwrap().model().triangles()
            / 4;
        assert!(held.cells_resident == 2 && held.bytes > whole, "{held:?}");
        assert!(is_active(&world, "west") && is_active(&world, "east"));
        let garment = cloths(&world, "west")[0].garment().downgrade();
        assert_eq!(Some(cloths(&world, "east")[0].garment()), garment.upgrade().as_ref());

        for _ in 0..3 {
            world.advance(Duration::from_secs(60), &[DVec3::splat(9000.0)]).unwrap();
            world.animate();
        }
        assert!(world.streaming().bytes == 0 && cloths(&world, "west").is_empty());
        // Cells are freed on another thread.
        let deadline = Instant::now() + Duration::from_secs(60);
        while is_packed && garment.upgrade().is_some() {
            assert!(Instant::now() < deadline, "the garment is still in memory");
            std::thread::sleep(Duration::from_millis(1));
        }

        // One that the host moves leaves its cell with all that it wears, and its cloth goes on.
        run(&mut world, 3);
        let east = named(&world, "east");
        world.move_object(east, Transform::at(70.0, 0.0, 50.0)).unwrap();
        assert!(is_active(&world, "east") && world.object_tattoos(east).unwrap().len() == 1);
        world
            .set_object_garments(east, &world.object_garments(named(&world, "west")).unwrap())
            .unwrap();
        world.remove_object(named(&world, "west")).unwrap();
        run(&mut world, 1);
        assert!(is_active(&world, "east") && cloths(&world, "west").is_empty());
    }
}

#[test]
fn cloth_that_no_frame_draws_sleeps_in_its_shape_until_one_does() {
    let flags = "objects = [{ name = 'seen', cloth = 'builtin:flag', position = [55, 3, 50] }, { name = 'unseen', cloth = 'builtin:flag', position = [55, 3, 60] }]";
    let mut world = parse(&format!("{PLAIN}sky.weather = 'heavy-rain'\n{flags}")).unwrap();
    world.wait_for_cloth();
    // Whether each moves in the last of some frames that draw the `shown`.
    let mut stirs = |frames: u32, shown: &[&str]| {
        let shape = |world: &World, name| {
            let mut particles = Vec::new();
            cloths(world, name).first().and_then(|cloth| cloth.drawn(&[], 1.0, &mut particles));
            particles
        };
        let mut before = Default::default();
        for _ in 0..frames {
            before = ["seen", "unseen"].map(|name| (name, shape(&world, name)));
            run(&mut world, 1);
            let view = CharacterView::of(&world);
            view.begin_frame();
            shown.iter().for_each(|name| _ = view.cloths_to_draw(ThingId::named("objects", name)));
        }
        before.map(|(name, before)| {
            assert!(!before.is_empty());
            before != shape(&world, name)
        })
    };
    assert_eq!(stirs(60, &["seen"]), [true, true]);
    assert_eq!(stirs(70, &["seen"]), [true, false]);
    assert_eq!(stirs(2, &["seen", "unseen"]), [true, true]);
}

#[test]
fn props_on_a_slope_are_where_the_whole_pose_has_their_joints() {
    let folder = tempfile::tempdir().unwrap();
    let ramp = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 100\n0 30\n20 50\n";
    std::fs::write(folder.path().join("ramp.asc"), ramp).unwrap();
    let joints = ["hand_l", "head", "foot_r"];
    let prop = |joint| {
        format!(
            "{{ name = '{joint}', model = 'builtin:lamp-post', parent = 'holder', joint = '{joint}', position = [0, 0, 0] }},"
        )
    };
    let text = format!(
        "format = 1\nterrain = {{ heightmap = 'ramp.asc', layers = [{{}}] }}
        objects = [{}{{ name = 'holder', model = 'builtin:person', position = [50, 0, 50], above_ground = true, animation = 'run' }}]",
        String::from_iter(joints.map(prop))
    );
    let mut world = OpenOptions::new().parse(&text, folder.path()).unwrap();
    let holder = named(&world, "holder");
    for _ in 0..5 {
        run(&mut world, 9);
        let (pose, origin) =
            (world.skeleton_pose(holder).unwrap(), world.object_pose(holder).unwrap());
        for joint in joints {
            let expected = origin.position + pose.joint(joint).unwrap().translation.as_dvec3();
            let held = world.object_pose(named(&world, joint)).unwrap().position;
            assert!(held.abs_diff_eq(expected, 1e-5), "{joint}: {held} {expected}");
        }
    }
}

#[test]
fn of_a_throng_only_the_nearest_cloths_are_simulated() {
    let flag = |number| {
        format!(
            "{{ name = '{number}', cloth = 'builtin:flag', position = [55, 3, {}] }},",
            60.0 + 0.1 * f64::from(number)
        )
    };
    let mut world =
        parse(&format!("{PLAIN}objects = [{}]", String::from_iter((0..60).map(flag)))).unwrap();
    world.wait_for_cloth();
    run(&mut world, 2);
    let active = Vec::from_iter((0..60).filter(|number| is_active(&world, &number.to_string())));
    assert!(
        (30..=45).contains(&active.len()) && active.iter().all(|number| *number < 45),
        "{active:?}"
    );
}

#[test]
fn a_fault_names_its_line_and_lists_what_there_is() {
    let seven = "{ image = 'builtin:sun' },".repeat(7);
    let cases: [(&str, &[&str]); 9] = [
        ("animation = { clip = 'Trot' }", &["animation.clip", "`Trot`", "`idle`, `walk`, `run`"]),
        ("animation = { start = 1 }", &["needs a `clip`"]),
        ("morphs = { fat = 1 }", &["morphs.fat", "`stout`"]),
        ("morphs = { stout = 3 }", &["out of range"]),
        (&format!("tattoos = [{seven}]"), &["tattoos[6]", "torso has 7, and takes 6"]),
        ("garments = 'builtin:cape'", &["garments", "`cape`"]),
        ("garments = 'lost.toml'", &["lost.toml"]),
        ("cloth = 'builtin:flag'", &["in place of a model"]),
        ("joint = 'hand_l'", &["needs a `parent`"]),
    ];
    for (keys, words) in cases {
        assert_refused(
            parse(&format!("{PLAIN}[[objects]]\nmodel = 'builtin:person'\n{keys}")),
            &[words, &["world text:"]].concat(),
        );
    }
    assert_refused(
        parse(&format!("{PLAIN}{}", TROUPE.replace("hand_r", "paw"))),
        &["joint", "`paw`", "`hand_r`"],
    );
    assert_refused(
        parse(&format!("{PLAIN}objects = [{{ model = 'wedge.gltf', animation = 0 }}]")),
        &["no skin, morph or clip"],
    );

    let mut world = parse(&format!("{PLAIN}{TROUPE}")).unwrap();
    let [walker, flag] = ["walker", "flag"].map(|name| named(&world, name));
    let before = world.skeleton_pose(walker).unwrap().joint("foot_l").unwrap();
    assert_refused(
        world.edit_animator(walker, |animator| animator.play("run").and(animator.play("fly"))),
        &["`fly`"],
    );
    assert_refused(
        world.set_object_garments(walker, &world.object_garments(flag).unwrap()),
        &["another body"],
    );
    assert_eq!(world.skeleton_pose(walker).unwrap().joint("foot_l").unwrap(), before);
}
