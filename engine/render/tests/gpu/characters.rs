//! Animated objects: skinning against the CPU's, motion, shadows, crowds, morph streaming and tattoos.

use std::time::Duration;

use rainshadow::glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rainshadow::{
    Animator, BodyPart, Camera, Flags, Model, Motion, Object, ObjectId, OpenOptions, Output,
    Tattoo, Texture, ThingId, Transform, World,
};
use rainshadow_asset::model::Rigging;
use rainshadow_asset::rig::{Morph, MorphDelta};
use rainshadow_world::views::characters::CharacterView;

use crate::rig::{Files, GREY, Picture, Rig, above, looking, options, plain_with, real_data};

const MIDDLE: DVec3 = DVec3::new(1000.0, 0.0, 1000.0);

fn playing(model: &Model, clip: impl Into<Motion>) -> Animator {
    let mut animator = Animator::new(model).unwrap();
    animator.play(clip).unwrap();
    animator
}

fn person(clip: &str) -> Animator {
    playing(&Model::built_in("person").unwrap(), Motion::clip(clip).start(0.2))
}

fn add(rig: &mut Rig, animator: Animator, offset: [f64; 2]) -> ObjectId {
    let place = Transform::at(MIDDLE.x + offset[0], 0.0, MIDDLE.z + offset[1]);
    rig.world.add_object(Object::animated(animator, place)).unwrap()
}

fn facing() -> Camera {
    looking([1000.0, 0.9, 1001.9], [1000.0, 0.9, 1000.0])
}

/// Möller and Trumbore's test, for the nearest of some triangles.
fn nearest_hit(triangles: &[[Vec3; 3]], origin: Vec3, direction: Vec3) -> Option<f32> {
    let hit = |[a, b, c]: &[Vec3; 3]| {
        let (across, up) = (direction.cross(c - a), (origin - a).cross(b - a));
        let [u, v, t] = [(origin - a).dot(across), direction.dot(up), (c - a).dot(up)]
            .map(|part| part / (b - a).dot(across));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(t)
    };
    triangles.iter().filter_map(hit).reduce(f32::min)
}

/// The share of its pixels in which the GPU's surface is not within a thousandth of its size of the CPU's.
fn disagreement(rig: &mut Rig, animator: Animator) -> f64 {
    let pose = animator.pose();
    let ([min, max], triangles) = (pose.bounds().unwrap(), pose.triangles().unwrap());
    let scale = 2.0 / f64::from((max - min).max_element());
    let origin = MIDDLE + DVec3::Y * 5.0 - min.midpoint(max).as_dvec3() * scale;
    let place = Transform::at(origin.x, origin.y, origin.z).with_scale(DVec3::splat(scale));
    let id = rig.world.add_object(Object::animated(animator, place)).unwrap();
    // So narrow a strip of so tall a view would show an error of 2 mm, and so gets the full mesh.
    let camera = looking([1000.6, 5.5, 1003.0], [1000.0, 5.0, 1000.0]).with_fov(45.0);
    let depths = rig.still(&camera, Output::Depth);
    rig.world.remove_object(id).unwrap();
    let (mut covered, mut wrong) = (0, 0);
    for ((from, direction), depth) in depths.rays().step_by(97) {
        let hit = nearest_hit(&triangles, ((from - origin) / scale).as_vec3(), direction.as_vec3());
        let expected = hit.map(|along| f64::from(along) * scale * direction.dot(camera.forward()));
        let drawn = Some(f64::from(depth.x)).filter(|depth| *depth < 5.5);
        covered += u32::from(expected.or(drawn).is_some());
        wrong += u32::from(
            expected.zip(drawn).map_or(expected != drawn, |(a, b)| (a - b).abs() > 0.002),
        );
    }
    assert!(covered > 100, "{covered}");
    f64::from(wrong) / f64::from(covered)
}

fn tall_rig() -> Rig {
    Rig::on(
        crate::rig::device(),
        Files::new().world(&format!("size = 2000{GREY}"), &[]),
        [600, 1200],
    )
}

#[test]
fn the_gpu_skins_and_morphs_as_the_cpu_does() {
    let mut runner = person("run");
    runner.set_morph("stout", 0.7).and(runner.set_morph("muscular", 0.5)).unwrap();
    let share = disagreement(&mut tall_rig(), runner);
    assert!(share < 0.03, "{share}");
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn real_rigs_are_skinned_as_the_cpu_does() {
    let mut rig = tall_rig();
    for (name, clip) in [
        ("Fox/Fox", 2),
        ("CesiumMan/CesiumMan", 0),
        ("kaykit/Knight", 0),
        ("MorphStressTest/MorphStressTest", 1),
        ("InterpolationTest/InterpolationTest", 4),
    ] {
        let model = Model::open(real_data(&format!("gltf/{name}.glb"))).unwrap();
        let share = disagreement(&mut rig, playing(&model, Motion::clip(clip).start(0.5)));
        assert!(share < 0.03, "{name}: {share}");
    }
}

#[test]
fn a_limb_has_the_motion_vector_of_its_joint_and_the_flag_of_a_mover() {
    let (mut rig, camera) =
        (plain_with(&[]), looking([1002.0, 0.9, 1000.0], [1000.0, 0.9, 1000.0]));
    let id = add(&mut rig, person("run"), [0.0; 2]);
    rig.still(&camera, Output::Motion);
    let pixel = |rig: &Rig| {
        let pose = rig.world.skeleton_pose(id).unwrap();
        let [knee, ankle] =
            ["shin_l", "foot_l"].map(|name| Vec3::from(pose.joint(name).unwrap().translation));
        let point = MIDDLE + knee.midpoint(ankle).as_dvec3();
        let seen = point - camera.position;
        (point, DVec2::new(-seen.z, -seen.y) / -seen.x * 72.0 / 30f64.to_radians().tan())
    };
    let (_, before) = pixel(&rig);
    rig.step(&camera);
    let ((point, after), picture) = (pixel(&rig), rig.picture(&camera));
    let (drawn, expected) = (picture.towards(point).xy().as_dvec2(), after - before);
    assert!(
        expected.length() > 2.0 && drawn.distance(expected) < 0.25 * expected.length(),
        "{drawn} {expected}"
    );
    let flags = (rig.still(&camera, Output::Flags).towards(point).x * 255.0).round() as u8;
    assert!(Flags::from_byte(flags).contains(Flags::MOVING));
}

#[test]
fn a_held_pose_is_drawn_far_from_its_origin_with_its_own_motion() {
    let (mut rig, camera) =
        (plain_with(&[]), looking([1002.0, 1.2, 1008.0], [1000.0, 1.2, 1008.0]));
    let id = add(&mut rig, person("run"), [0.0; 2]);
    let hold = |rig: &mut Rig, z: f32| {
        let edit = |animator: &mut Animator| {
            let joints = &animator.model().skin().unwrap().animation.skeleton.joints;
            let mut locals = Vec::from_iter(joints.iter().map(|joint| joint.rest));
            locals[0].translation.z = z;
            let bounds = [Vec3::new(-1.0, 0.0, z - 1.0), Vec3::new(1.0, 2.0, z + 1.0)];
            animator.hold_pose(locals.into(), bounds, Duration::from_secs(1) / 60)
        };
        rig.world.edit_animator(id, edit).unwrap();
    };
    hold(&mut rig, 8.0);
    rig.still(&camera, Output::Motion);
    hold(&mut rig, 7.95);
    rig.step(&camera);
    let drawn = rig.picture(&camera).towards([1000.0, 1.2, 1007.95]).xy().as_dvec2();
    let expected = DVec2::X * 0.05 / 1.85 * 72.0 / 30f64.to_radians().tan();
    assert!(drawn.distance(expected) < 0.15 * expected.x, "{drawn} {expected}");
}

#[test]
fn a_streamed_runner_and_its_shadow_move_alike_from_a_file_and_from_its_pack() {
    let files = Files::new();
    let text = format!(
        "format = 1\nsky.sun = {{ elevation = 35, azimuth = 90 }}
        objects = [{{ model = 'builtin:person', position = [50, 0, 50], animation = 'run', morphs.stout = 1 }}]
        [terrain]\nsize = 100{GREY}"
    );
    std::fs::write(files.path("world.toml"), text).unwrap();
    OpenOptions::new().pack(files.path("world.toml"), files.path("world.pack")).unwrap();
    let camera = above(48.8, 50.0, 4.0);
    let [file, pack] = ["world.toml", "world.pack"].map(|name| {
        let mut rig =
            Rig::new(options(&["render.shadows.resolution=512"]).open(files.path(name)).unwrap());
        let first = rig.still(&camera, Output::Shadow);
        (0..10).for_each(|_| _ = rig.step(&camera));
        let kept = rig.picture(&camera);
        assert!(first.share(|pixel| pixel.x < 0.5) > 0.02 && kept.count_unlike(&first, 0.5) > 200);
        assert!(kept.count_unlike(&rig.afresh(&camera), 0.5) < 20);
        assert!(rig.frame(&camera).characters.morph_bytes > 0);
        kept
    });
    assert!(file.count_unlike(&pack, 0.5) < 20);
}

#[test]
fn a_streamed_dandy_wears_its_tattoo_and_a_cloak_that_stays_awake_only_while_it_is_drawn() {
    let files = Files::new();
    let text = format!(
        "format = 1
        [[objects]]\nname = 'dandy'\nmodel = 'builtin:person'\nposition = [50, 0, 50]\nanimation = 'walk'
        garments = 'builtin:cloak'
        tattoos = [{{ image = 'builtin:band', part = 'left-leg', position = [0.5, 1.6], size = [1, 1], tint = '#00ff00' }}]
        [terrain]\nsize = 100{GREY}"
    );
    std::fs::write(files.path("world.toml"), text).unwrap();
    OpenOptions::new().pack(files.path("world.toml"), files.path("world.pack")).unwrap();
    let camera = looking([51.6, 0.9, 49.6], [50.0, 0.9, 50.0]);
    let [file, pack] = ["world.toml", "world.pack"].map(|name| {
        let mut rig =
            Rig::new(options(&["render.shadows.cascades=0"]).open(files.path(name)).unwrap());
        rig.world.wait_for_cloth();
        let tick = |rig: &mut Rig| {
            rig.world.advance(Duration::from_millis(100), &[camera.position]).unwrap();
            rig.world.animate();
            let mut shape = Vec::new();
            let cloths = CharacterView::of(&rig.world).cloths(ThingId::named("objects", "dandy"));
            cloths[0].drawn(&[], 1.0, &mut shape);
            shape
        };
        tick(&mut rig);
        let picture = rig.albedo(&camera);
        let away = looking([50.0, 2.0, 500.0], [50.0, 2.0, 600.0]);
        for (camera, stirs) in [(camera, true), (away, false), (camera, true)] {
            let shapes = Vec::from_iter((0..8).map(|_| {
                rig.frame(&camera);
                [(); 3].map(|()| tick(&mut rig))
            }));
            assert_eq!(shapes[7][1] != shapes[7][2], stirs);
        }
        picture
    });
    let [ink, cloak] = [1, 0].map(|main| file.share(|at| at[main] > 1.6 * at[1 - main]));
    assert!(ink > 0.0005 && cloak > 0.01, "{ink} {cloak}");
    assert!(file.count_unlike(&pack, 20.0) < 20);
}

#[test]
fn a_far_crowd_shares_its_poses_and_what_nothing_sees_is_not_posed() {
    let (mut rig, walker) = (plain_with(&[]), person("walk"));
    for number in 0..900 {
        let mut own = walker.clone();
        own.advance(Duration::from_millis(37 * number));
        add(&mut rig, own, [(number % 30) as f64 - 15.0, -((number / 30) as f64)]);
    }
    let towards = looking([1000.0, 9.0, 1030.0], [1000.0, 0.0, 985.0]);
    rig.settle(&towards);
    let stats = (0..3).map(|_| rig.step(&towards)).last().unwrap();
    assert!(
        stats.characters.drawn == 900 && stats.characters.posed < 30 && stats.object_draws < 20,
        "{stats:?}"
    );
    assert!(stats.object_triangles < 900 * walker.model().triangles() / 20, "{stats:?}");
    let away = looking([1000.0, 2.0, 1900.0], [1000.0, 2.0, 2000.0]);
    let stats = (0..2).map(|_| rig.step(&away)).last().unwrap().characters;
    assert_eq!((stats.drawn, stats.posed), (0, 0));
}

#[test]
fn morph_targets_come_and_go_with_their_mesh_level() {
    // The built-in four, and 46 more that each move a third of the body by a centimetre or two.
    let source = Model::built_in("person").unwrap();
    let Rigging::AtRest { rig: plain, .. } = &source.data().rigging else { panic!() };
    let mut plain = (**plain).clone().unwrap();
    plain.clips.clear();
    for morph in plain.skeleton.morphs.len() as u32..50 {
        plain.skeleton.morphs.push(Morph { name: morph.to_string(), weight: 0.1 });
        for mesh in &mut plain.meshes {
            let swell = |(vertex, at): (u32, &rainshadow_asset::model::Vertex)| {
                let height = (4.0 * at.position.y + morph as f32).sin() - 0.5;
                (height > 0.0).then_some(MorphDelta {
                    vertex,
                    morph,
                    position: at.normal * 0.04 * height,
                    normal: Vec3::ZERO,
                })
            };
            mesh.deltas.extend((0..).zip(&mesh.vertices).filter_map(swell));
        }
    }
    let whole = 16 * plain.meshes.iter().map(|mesh| mesh.deltas.len() as u64).sum::<u64>();
    let (mut rig, animator) =
        (plain_with(&[]), Animator::new(&Model::from_rig(plain).unwrap()).unwrap());
    (0..200).for_each(|number| {
        _ = add(
            &mut rig,
            animator.clone(),
            [f64::from(number % 20) - 10.0, -f64::from(number / 20)],
        )
    });
    rig.view.set_output(Output::Albedo);
    let afar = looking([1000.0, 5.0, 1020.0], [1000.0, 0.0, 995.0]);
    let far = rig.settle(&afar).characters;
    let near = rig.settle(&facing()).characters;
    println!("of {whole} bytes, {} from afar and {} from near", far.morph_bytes, near.morph_bytes);
    assert!(far.drawn == 200 && far.morph_bytes < whole / 100 && near.morph_bytes > whole / 10);
    let later = (0..125).map(|_| rig.frame(&afar)).last().unwrap().characters;
    assert!(later.morph_bytes < whole / 100 + (48 << 10), "{later:?}");
}

#[test]
fn tattoos_lie_where_they_are_put_and_all_eighteen_show() {
    let (mut rig, camera) =
        (Rig::on(crate::rig::device(), crate::rig::flat(2000.0), [256; 2]), facing());
    let id = add(&mut rig, Animator::new(&Model::built_in("person").unwrap()).unwrap(), [0.0; 2]);
    let bare = rig.albedo(&camera);
    let mut inked = |tattoos: &[Tattoo]| {
        rig.world.set_object_tattoos(id, tattoos).unwrap();
        rig.albedo(&camera)
    };
    let centroid = |picture: &Picture, channel: usize| {
        let is_ink = |pixel: &Vec3| pixel[channel] > 200.0 && pixel.element_sum() < 300.0;
        let all = Vec::from_iter(
            (0..)
                .zip(&picture.pixels)
                .filter(|(_, pixel)| is_ink(pixel))
                .map(|(at, _): (u32, _)| DVec2::new((at % 256).into(), (at / 256).into())),
        );
        assert!(all.len() > 5, "{}", all.len());
        all.iter().sum::<DVec2>() / all.len() as f64
    };
    // Green on its left, and blue on its right.
    let halves = Texture::from_rgba(
        [8, 1],
        &[[0, 255, 0, 255].repeat(4), [0, 0, 255, 255].repeat(4)].concat(),
    )
    .unwrap();
    let belly = Tattoo::new(halves, BodyPart::Torso).at(0.5, 0.42).size(0.2, 0.2);
    let across = |picture: Picture| (centroid(&picture, 2) - centroid(&picture, 1)).normalize();
    assert!(across(inked(std::slice::from_ref(&belly))).x > 0.95);
    assert!(across(inked(&[belly.clone().rotation(90.0)])).y > 0.9);
    assert!(across(inked(&[belly.clone().size(-0.2, 0.2)])).x < -0.95);

    let sleeve = |part| {
        Tattoo::new(Texture::colour([255; 3]), part).at(0.5, 0.0).size(1.0, 9.0).tint(Vec3::Y)
    };
    let [left, right] =
        [BodyPart::LeftArm, BodyPart::RightLeg].map(|part| centroid(&inked(&[sleeve(part)]), 1));
    assert!(
        left.x > 145.0 && left.y < 140.0 && right.x < 128.0 && right.y > 150.0,
        "{left} {right}"
    );
    let veils = BodyPart::ALL
        .iter()
        .flat_map(|(_, part)| vec![sleeve(*part).opacity(0.3); part.capacity()]);
    let veils = Vec::from_iter(veils);
    let all = inked(&veils);
    assert!(
        veils.len() == 18
            && [0, 6, 17].into_iter().all(|gone| inked(
                &[&veils[..gone], &veils[gone + 1..]].concat()
            )
            .count_unlike(&all, 3.0)
                > 20)
    );
    assert_eq!(inked(&[]).count_unlike(&bare, 0.5), 0);
}

#[test]
fn a_flag_hangs_in_a_calm_and_flies_in_a_wind_with_no_pipeline_left_to_compile() {
    let camera = looking([50.0, 3.0, 55.0], [50.0, 3.0, 50.0]);
    let [calm, windy] = [0, 12].map(|speed| {
        let files = Files::new();
        std::fs::write(
            files.path("breeze.toml"),
            format!("format = 1\n[day]\nwind_speed = {speed}\nwind_direction = 270"),
        )
        .unwrap();
        let flag = "[[objects]]\ncloth = 'builtin:flag'\nposition = [50, 4, 50]";
        let mut world: World =
            files.world(&format!("size = 100{GREY}{flag}"), &["render.clouds=false"]);
        world
            .load_weather(files.path("breeze.toml"))
            .and_then(|name| world.set_weather(&name, Duration::ZERO))
            .unwrap();
        world.wait_for_cloth();
        (0..240).for_each(|_| {
            _ = world.advance(Duration::from_secs(1) / 60, &[camera.position]).unwrap()
        });
        let mut rig = Rig::new(world);
        rig.view.set_output(Output::Depth);
        rig.renderer.warm_up(&rig.world, &rig.view).unwrap().wait(|_| ());
        assert_eq!(rig.step(&camera).pipelines_compiled, 0);
        let picture = rig.still(&camera, Output::Depth);
        let on_flag =
            picture.rays().filter(|((_, direction), depth)| depth.x < 7.0 && direction.y > -0.25);
        on_flag
            .map(|((_, direction), depth)| direction.x / -direction.z * f64::from(depth.x))
            .fold(0.0, f64::max)
    });
    assert!(calm < 0.9 && windy > 1.2, "{calm} {windy}");
}
