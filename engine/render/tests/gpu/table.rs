//! Added objects on the GPU: culling there, changes of look, and models that arrive late.

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{Object, Output, Transform};

use crate::objects::{plain, sheet};
use crate::rig::{Files, Rig, above, assert_near, flat, looking, repeat_until};

#[test]
fn the_gpu_culls_and_chooses_levels_as_the_cpu_does() {
    let camera = looking([60_000.0, 4.0, 60_000.0], [60_030.0, 0.0, 59_900.0]);
    // With a model for every ten objects, no batch is large enough for the GPU.
    let [on_gpu, on_cpu] = [1, 30].map(|count| {
        let mut rig = Rig::new(flat(65_536.0));
        let domes = Vec::from_iter((0..count).map(|_| sheet(&Files::new(), 24, 1.0, "")));
        for index in 0..300 {
            let (turn, distance) = (2.4 * index as f64, 3.0 * 1.021f64.powi(index as i32));
            let scale = DVec3::new(1.0, 0.5 + (index % 3) as f64, 0.7);
            let place = Transform::at(
                60_000.0 + distance * turn.cos(),
                0.1,
                60_000.0 + distance * turn.sin(),
            );
            let transform = place.with_rotation(DQuat::from_rotation_y(turn)).with_scale(scale);
            rig.world.add_object(Object::new(domes[index % count].clone(), transform)).unwrap();
        }
        let shadow = rig.still(&camera, Output::Shadow);
        let normals = rig.still(&camera, Output::Normal);
        (shadow, normals, rig.frame(&camera))
    });
    assert_eq!(
        [on_gpu.0.count_unlike(&on_cpu.0, 0.01), on_gpu.1.count_unlike(&on_cpu.1, 0.01)],
        [0; 2]
    );
    assert!(on_gpu.2.object_triangles > 5000 && on_gpu.2.object_draws < on_cpu.2.object_draws / 4);
    assert_eq!(on_gpu.2.object_triangles, on_cpu.2.object_triangles);
}

#[test]
fn tint_emission_visibility_and_model_show_in_the_next_frame() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 8.0));
    let id = rig
        .world
        .add_object(Object::new(plain([0.8, 0.8, 0.8, 1.0], ""), Transform::at(30.0, 1.0, 30.0)))
        .unwrap();
    let ground = rig.still(&camera, Output::Albedo).at(27.0, 30.0);
    let next = |rig: &mut Rig| {
        rig.frame(&camera);
        rig.picture(&camera).at(30.0, 30.0)
    };
    rig.world.set_object_tint(id, Vec3::new(1.0, 0.5, 0.0)).unwrap();
    assert_near(next(&mut rig), [0.8, 0.4, 0.0], 0.01);
    rig.world.set_object_model(id, plain([0.2, 1.0, 1.0, 1.0], "")).unwrap();
    assert_near(next(&mut rig), [0.2, 0.5, 0.0], 0.01);
    rig.world.set_object_visible(id, false).unwrap();
    assert_near(next(&mut rig), ground, 0.01);
    rig.world.set_object_visible(id, true).unwrap();

    let near = looking([30.0, 4.0, 30.1], [30.0, 1.0, 30.0]);
    let radiance = |rig: &mut Rig| rig.still(&near, Output::Radiance).towards([30.0, 1.0, 30.0]);
    let dark = radiance(&mut rig);
    rig.world.set_object_emission(id, Vec3::new(0.0, 0.0, 9000.0)).unwrap();
    assert_near(radiance(&mut rig) - dark, [0.0, 0.0, 9000.0], 90.0);
}

#[test]
fn views_that_draw_at_different_rates_each_get_their_own_motion() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 16.0));
    let id = rig
        .world
        .add_object(Object::new(plain([1.0; 4], ""), Transform::at(29.0, 1.0, 30.0)))
        .unwrap();
    let mut slow = rig.renderer.create_view(rig.view.size(), rig.view.format()).unwrap();
    for view in [&mut slow, &mut rig.view] {
        view.set_output(Output::Motion);
        rig.renderer.render(&rig.world, view, &camera, &rig.target).unwrap();
    }
    for x in [29.5, 30.0] {
        rig.world.move_object(id, Transform::at(x, 1.0, 30.0)).unwrap();
        rig.frame(&camera);
        assert_near(rig.picture(&camera).at(x, 30.0), [8.0, 0.0, 0.0], 0.05);
    }
    rig.renderer.render(&rig.world, &mut slow, &camera, &rig.target).unwrap();
    assert_near(rig.picture(&camera).at(30.0, 30.0), [16.0, 0.0, 0.0], 0.05);
}

#[test]
fn an_object_keeps_its_old_model_until_a_large_one_has_arrived() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 8.0));
    let id = rig
        .world
        .add_object(Object::new(plain([1.0; 4], ""), Transform::at(30.0, 1.0, 30.0)))
        .unwrap();
    rig.still(&camera, Output::Height);
    rig.world.set_object_model(id, sheet(&Files::new(), 150, 1.0, "")).unwrap();
    let mut heights = Vec::new();
    repeat_until("the large model", || {
        let is_settled = rig.frame(&camera).is_settled;
        heights.push(rig.picture(&camera).at(30.0, 30.0).x.round());
        is_settled
    });
    heights.dedup();
    assert_eq!(heights, [1.0, 2.0]);
}
