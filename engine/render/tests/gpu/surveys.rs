//! Real places: heights that stream, fine relief, the horizon, and imagery that has its own place.

use rainshadow::Output;
use rainshadow::glam::Vec3;

use crate::rig::{Files, GREY, Rig, above, assert_near, hills, looking};

#[test]
fn streamed_heights_draw_as_those_in_memory_do() {
    // It is too large for the GPU to keep whole, so it is read through windows.
    let (files, count) = (Files::new(), [2561, 2200]);
    let height = |at: u32| {
        let [x, z] = [at % count[0], at / count[0]].map(|index| index as f32);
        (200.0 + 90.0 * (x / 130.0).sin() * (z / 170.0).cos() + 4.0 * ((x + z) / 5.0).sin()).round()
    };
    let bytes = Vec::from_iter((0..count[0] * count[1]).flat_map(|at| height(at).to_le_bytes()));
    let text = format!(
        "format = 1\n[terrain]\nheightmap = 'drawn.r32'\nraw.size = {count:?}\nsize = [5120, 4398]{GREY}"
    );
    let options = crate::rig::options(&[]).file("drawn.r32", bytes);
    let [mut streamed, mut whole] = ["terrain.budget_mib=4", "terrain.budget_mib=99"]
        .map(|budget| Rig::new(options.clone().set(budget).parse(&text, files.path("")).unwrap()));
    for camera in
        [looking([4000.0, 330.0, 3600.0], [3000.0, 100.0, 2500.0]), above(900.0, 700.0, 600.0)]
    {
        let [one, other] = [&mut streamed, &mut whole].map(|rig| rig.normals(&camera));
        assert!(one.rms_difference(&other) < 0.01, "{}", one.rms_difference(&other));
    }
}

#[test]
fn relief_is_shaded_as_the_world_knows_it() {
    let (files, _) = hills();
    let terrain = format!(
        "heightmap = 'heights.png'\nsize = [3000, 2000]\nheight_range = [0, 300]\nrelief = 1{GREY}"
    );
    let [mut rig, smooth] =
        [&[][..], &["terrain.relief=0"]].map(|set| Rig::new(files.world(&terrain, set)));
    let picture = rig.normals(&above(1500.0, 900.0, 100.0));
    let error = |rig: &Rig| {
        picture.rms_difference(
            &picture.expected(|at| rig.world.terrain().normal_at(at.x, at.y).as_vec3()),
        )
    };
    assert!(error(&rig) < 0.25 * error(&smooth), "{} against {}", error(&rig), error(&smooth));
}

#[test]
fn land_carries_on_beyond_the_edges_with_no_gap_but_not_on_a_map() {
    let (files, terrain) = hills();
    let mut rig = Rig::new(files.world(&format!("{terrain}horizon = true{GREY}"), &[]));
    let is_ground = |albedo: Vec3| albedo.x > 60.0;
    for at in [[300.0, 0.0, 200.0], [0.0, 0.0, 100.0], [-200.0, 0.0, -150.0]] {
        assert_eq!(rig.albedo(&looking([150.0, 400.0, 100.0], at)).share(is_ground), 1.0, "{at:?}");
    }
    let map = rig.still(&above(300.0, 100.0, 100.0), Output::Albedo).encoded();
    assert!((map.share(is_ground) - 0.5).abs() < 0.02);
}

#[test]
fn imagery_shows_only_where_it_lies() {
    let files = Files::new()
        .heights([33, 33], |_, _| 0.0)
        .image("red.png", [20, 20], |_, _| [200, 40, 40, 255]);
    std::fs::write(files.path("heights.pgw"), "10 0 0 -10 1000 5000").unwrap();
    std::fs::write(files.path("red.pgw"), "4 0 0 -4 1102 4898").unwrap();
    let terrain =
        "heightmap = 'heights.png'\nimagery = 'red.png'\nlayers = [{ albedo = '#808080' }]";
    let picture = Rig::new(files.world(terrain, &[])).albedo(&above(140.0, 140.0, 256.0));
    for (x, z, is_red) in
        [(104.0, 104.0, true), (176.0, 176.0, true), (96.0, 140.0, false), (140.0, 184.0, false)]
    {
        assert_near(picture.at(x, z), if is_red { [200.0, 40.0, 40.0] } else { [128.0; 3] }, 5.0);
    }
}
