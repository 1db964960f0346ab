//! Objects, against their geometry and the glTF specification.

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{Camera, Flags, Model, Object, Output, Transform};

use crate::rig::{Files, GREY, Rig, above, assert_near, flat, looking, real_data, rgb, soil};

/// A 2 m square of `side`² quads that faces up, with its image's top to the north, bulging by `bulge`.
pub fn sheet(files: &Files, side: u16, bulge: f32, material: &str) -> Model {
    let places = Vec::from_iter(
        (0..=side)
            .flat_map(|z| (0..=side).map(move |x| [x, z].map(|n| f32::from(n) / f32::from(side)))),
    );
    let positions =
        Vec::from_iter(places.iter().map(|[u, v]| {
            [2.0 * u - 1.0, bulge * (u * 3.0).sin() * (v * 3.0).sin(), 2.0 * v - 1.0]
        }));
    let corners = (0..side).flat_map(|z| (0..side).map(move |x| z * (side + 1) + x));
    let indices = Vec::from_iter(
        corners.flat_map(|i| [i, i + side + 1, i + 1, i + 1, i + side + 1, i + side + 2]),
    );
    let data: Vec<u8> = [
        bytemuck::cast_slice(&positions),
        bytemuck::cast_slice(&places),
        bytemuck::cast_slice(&indices),
    ]
    .concat();
    std::fs::write(files.path("sheet.bin"), &data).unwrap();
    let (count, bytes, index_count) = (places.len(), data.len(), indices.len());
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}], "materials": [{{{material}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "TEXCOORD_0": 1}}, "indices": 2, "material": 0}}]}}],
        "buffers": [{{"uri": "sheet.bin", "byteLength": {bytes}}}], "bufferViews": [{{"buffer": 0, "byteLength": {bytes}}}],
        "textures": [{{"source": 0}}], "images": [{{"uri": "map.png"}}], "accessors": [
        {{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {count}}},
        {{"bufferView": 0, "componentType": 5126, "type": "VEC2", "count": {count}, "byteOffset": {}}},
        {{"bufferView": 0, "componentType": 5123, "type": "SCALAR", "count": {index_count}, "byteOffset": {}}}]}}"#,
        12 * count,
        20 * count,
    );
    std::fs::write(files.path("sheet.gltf"), json).unwrap();
    Model::open(files.path("sheet.gltf")).unwrap()
}

pub fn plain(colour: [f32; 4], more: &str) -> Model {
    sheet(
        &Files::new(),
        1,
        0.0,
        &format!(
            r#""pbrMetallicRoughness": {{"baseColorFactor": {colour:?}, "metallicFactor": 0}}{more}"#
        ),
    )
}

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

#[test]
fn leaves_with_their_crowns_normals_face_outwards_whichever_way_they_are_wound() {
    let hedge = "[[objects]]\nmodel = 'builtin:hedge'\nposition = [32, 0, 32]\nflags = ['foliage']";
    let mut rig = Rig::new(Files::new().world(&format!("size = 64{GREY}{hedge}"), &[]));
    let camera = above(32.0, 32.0, 8.0);
    let [height, normals] =
        [Output::Height, Output::Normal].map(|output| rig.still(&camera, output));
    let along = (0..60).map(|step| 29.0 + 0.1 * f64::from(step));
    let on_top = Vec::from_iter(along.filter(|x| height.at(*x, 32.0).x > 0.8));
    assert!(on_top.len() > 30, "{}", on_top.len());
    for x in on_top {
        assert!(normals.at(x, 32.0).y > 0.0, "{} at {x}", normals.at(x, 32.0));
    }
}

#[test]
fn a_roof_from_the_world_file_has_its_place_flags_and_shadow() {
    let files = Files::new();
    sheet(&files, 1, 0.0, "");
    let roof = "[[objects]]\nmodel = 'sheet.gltf'\nposition = [60000, 3, 60000]\nscale = [4, 1, 1]\nrotation = 90\nflags = ['moving', 'host-b']";
    let mut rig = Rig::new(files.world(
        &format!("size = 65536{GREY}{roof}"),
        &["sky.sun={ elevation = 45, azimuth = 90 }"],
    ));
    let camera = above(60_000.0, 60_000.0, 20.0);
    let [height, flags, shadow] =
        [Output::Height, Output::Flags, Output::Shadow].map(|output| rig.still(&camera, output));
    for (x, z, expected_height, expected_flags, light) in [
        (0.0, 3.5, 3.0, Flags::MOVING | Flags::HOST_B, 1.0),
        (-3.0, 0.0, 0.0, Flags::TERRAIN, 0.0),
        (3.0, 0.0, 0.0, Flags::TERRAIN, 1.0),
    ] {
        let (x, z) = (60_000.0 + x, 60_000.0 + z);
        assert_near(height.at(x, z), [expected_height; 3], 0.01);
        assert_near(shadow.at(x, z), [light; 3], 0.02);
        assert_eq!(Flags::from_byte((flags.at(x, z).x * 255.0).round() as u8), expected_flags);
    }
}

#[test]
fn moving_and_removing_show_at_once_with_motion_vectors() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 16.0));
    let empty = rig.still(&camera, Output::Lit);
    let id =
        rig.world.add_object(Object::new(plain(RED, ""), Transform::at(30.0, 1.0, 30.0))).unwrap();
    assert_near(rig.still(&camera, Output::Motion).at(30.0, 30.0), Vec3::ZERO, 0.01);

    // 16 pixels to a metre.
    rig.world.move_object(id, Transform::at(30.5, 1.0, 29.75)).unwrap();
    let panned = above(30.25, 30.0, 16.0);
    rig.frame(&panned);
    assert_near(rig.picture(&panned).at(30.5, 29.75), [4.0, -4.0, 0.0], 0.02);
    assert_near(rig.picture(&panned).at(25.0, 30.0), [-4.0, 0.0, 0.0], 0.02);

    rig.world.remove_object(id).unwrap();
    assert_eq!(rig.still(&camera, Output::Lit).largest_difference(&empty), 0.0);
    assert!(rig.world.move_object(id, Transform::at(0.0, 0.0, 0.0)).is_err());
}

#[test]
fn objects_are_instanced_culled_and_simplified_with_distance() {
    let (mut rig, dome) = (Rig::new(flat(4096.0)), sheet(&Files::new(), 40, 1.0, ""));
    for index in 0..400 {
        rig.world
            .add_object(Object::new(
                dome.clone(),
                Transform::at(
                    2000.0 + f64::from(index % 20) * 3.0,
                    0.0,
                    2000.0 + f64::from(index / 20) * 3.0,
                ),
            ))
            .unwrap();
    }
    let [near, far, away] =
        [above(2000.0, 2000.0, 0.5), above(2030.0, 2030.0, 120.0), above(100.0, 100.0, 120.0)]
            .map(|camera| rig.frame(&camera));
    assert_eq!([near.object_draws, far.object_draws, away.object_draws], [1, 1, 0]);
    assert!(
        (1000..=3200).contains(&near.object_triangles)
            && (400..400 * 100).contains(&far.object_triangles),
        "{near:?} {far:?}"
    );
    let heights = rig.still(&above(2000.0, 2000.0, 12.0), Output::Height);
    assert_near(heights.at(2000.0, 2000.0), [1.0; 3], 0.06);
}

#[test]
fn backs_show_only_if_double_sided_and_mirroring_keeps_the_front() {
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(15.0, 10.0, 16.0));
    let upside_down = DQuat::from_rotation_z(std::f64::consts::PI);
    let cases = [
        ("", Transform::at(10.0, 1.0, 10.0).with_rotation(upside_down), false),
        (
            r#", "doubleSided": true"#,
            Transform::at(13.0, 1.0, 10.0).with_rotation(upside_down),
            true,
        ),
        ("", Transform::at(16.0, 1.0, 10.0).with_scale(DVec3::new(-1.0, 1.0, 1.0)), true),
        ("", Transform::at(19.0, 1.0, 10.0).with_scale(DVec3::new(1.0, -1.0, 1.0)), false),
    ];
    for (more, transform, _) in cases {
        rig.world.add_object(Object::new(plain(RED, more), transform)).unwrap();
    }
    let (albedo, normals) = (rig.albedo(&camera), rig.normals(&camera));
    for (_, transform, shows) in cases {
        assert_eq!(albedo.at(transform.position.x, 10.0).x > 250.0, shows, "{transform:?}");
        assert_near(normals.at(transform.position.x, 10.0), Vec3::Y, 0.01);
    }
}

#[test]
fn textures_are_the_right_way_up_and_survive_compression() {
    let files = Files::new().image("map.png", [254, 254], soil);
    let model =
        sheet(&files, 1, 0.0, r#""pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}"#);
    for (compression, least) in [("none", 45.0), ("bc", 30.0)] {
        let mut rig = Rig::new(files.world(
            &format!("size = 64{GREY}"),
            &[&format!("render.vt.compression={compression}")],
        ));
        rig.world.add_object(Object::new(model.clone(), Transform::at(10.0, 1.0, 10.0))).unwrap();
        let picture = rig.albedo(&above(10.0, 10.0, 2.0 * 256.0 / 254.0));
        let expected = picture
            .expected(|at| rgb(soil(((at.x - 9.0) * 127.0) as u32, ((at.y - 9.0) * 127.0) as u32)));
        let inner = |picture: crate::rig::Picture| crate::rig::Picture {
            pixels: picture.pixels.chunks(256).flat_map(|row| row[2..254].to_vec()).collect(),
            ..picture
        };
        let psnr = inner(picture).psnr(&inner(expected));
        assert!(psnr > least, "{psnr} dB with {compression}");
        // At 8 × 8 pixels it comes from a coarse mip, which must keep the texture's mean.
        let small = rig.albedo(&above(10.0, 10.0, 64.0));
        let on_it = small.places().filter(|(at, _)| (at - 10.0).abs().max_element() < 1.0);
        let texels = (0..254 * 254).map(|index| rgb(soil(index % 254, index / 254)));
        assert_near(
            on_it.map(|(_, pixel)| pixel).sum::<Vec3>() / 64.0,
            texels.sum::<Vec3>() / (254.0 * 254.0),
            4.0,
        );
    }
}

#[test]
fn a_normal_map_needs_no_tangents() {
    let files = Files::new().image("map.png", [2, 2], |_, _| [160, 191, 233, 255]);
    let (mut rig, model) =
        (Rig::new(flat(64.0)), sheet(&files, 1, 0.0, r#""normalTexture": {"index": 0}"#));
    for (x, mirror) in [(10.0, 1.0), (13.0, -1.0)] {
        rig.world
            .add_object(Object::new(
                model.clone(),
                Transform::at(x, 1.0, 10.0).with_scale(DVec3::new(mirror, 1.0, 1.0)),
            ))
            .unwrap();
        assert_near(
            rig.normals(&above(x, 10.0, 1.0)).mean(),
            [0.252 * mirror as f32, 0.831, -0.496],
            0.01,
        );
    }
}

#[test]
fn alpha_cuts_out_or_blends_from_far_to_near_and_emission_glows() {
    let mut rig = Rig::new(Files::new().world(
        "size = 64\n[[terrain.layers]]\nalbedo = '#000000'",
        &["sky.sun={ elevation = -30 }"],
    ));
    let glowing = |alpha: f32, mode: &str, light: [f32; 3]| {
        plain(
            [0.0, 0.0, 0.0, alpha],
            &format!(r#", "alphaMode": "{mode}", "emissiveFactor": {light:?}"#),
        )
    };
    let objects = [
        (glowing(0.4, "MASK", [1.0; 3]), 10.0, 1.0),
        (glowing(0.6, "MASK", [0.0, 1.0, 0.0]), 13.0, 1.0),
        (glowing(0.5, "BLEND", [1.0, 0.0, 0.0]), 16.0, 2.0),
        (glowing(0.5, "BLEND", [0.0, 0.0, 1.0]), 16.0, 1.0),
    ];
    for (model, x, y) in objects {
        rig.world.add_object(Object::new(model, Transform::at(x, y, 10.0))).unwrap();
    }
    let picture = rig.still(&above(13.0, 10.0, 10.0), Output::Radiance);
    let full = picture.at(13.0, 10.0).y;
    assert_near(picture.at(10.0, 10.0) / full, Vec3::ZERO, 0.01);
    assert_near(picture.at(16.0, 10.0) / full, [0.5, 0.0, 0.25], 0.01);
}

#[test]
fn netting_covers_the_same_share_when_a_tile_is_under_a_pixel_and_from_the_side() {
    let wire = |x: u32, y: u32| [255, 0, 0, if x % 16 < 2 || y % 16 < 2 { 255 } else { 0 }];
    let files = Files::new().image("map.png", [64, 64], wire);
    let mut rig = Rig::new(flat(64.0));
    for tiles in [1.0, 13.7, 1371.3] {
        let material = format!(
            r#""alphaMode": "MASK", "pbrMetallicRoughness": {{"baseColorTexture": {{"index": 0,
            "extensions": {{"KHR_texture_transform": {{"scale": [{tiles}, {tiles}], "rotation": 0.3}}}}}}}}"#
        );
        let net = Transform::at(30.0, 1.0, 30.0).with_scale(DVec3::splat(4.0));
        let id = rig.world.add_object(Object::new(sheet(&files, 1, 0.0, &material), net)).unwrap();
        let aslant = looking([30.0, 11.0, 70.0], [30.0, 1.0, 30.0]).with_fov(2.0);
        for camera in [above(30.0, 30.0, 8.0), aslant] {
            let share = rig.albedo(&camera).share(|pixel| pixel.y < 64.0);
            assert!((share / 0.234 - 1.0).abs() < 0.25, "{share} of {tiles} tiles");
        }
        rig.world.remove_object(id).unwrap();
    }
}

#[test]
fn an_occlusion_map_darkens_ambient_light_alone_in_rain_too() {
    let files =
        Files::new().image("map.png", [8, 1], |x, _| [if x < 4 { 255 } else { 51 }, 9, 9, 255]);
    let mut rig = Rig::new(files.world(&format!("size = 64{GREY}"), &["render.ao=false"]));
    for (z, mode) in [(10.0, "OPAQUE"), (13.0, "BLEND")] {
        let material = format!(
            r#""alphaMode": "{mode}", "pbrMetallicRoughness": {{"metallicFactor": 0}},
            "occlusionTexture": {{"index": 0, "strength": 0.75,
            "extensions": {{"KHR_texture_transform": {{"offset": [0.5, 0]}}}}}}"#
        );
        let object = Object::new(sheet(&files, 1, 0.0, &material), Transform::at(10.0, 1.0, z));
        rig.world.add_object(object.flags(Flags::MOVING)).unwrap();
    }
    let camera = Camera::top_down(DVec3::new(10.0, 3.0, 11.5), 10.0);
    let ratios = |rig: &mut Rig| {
        let picture = rig.still(&camera, Output::Radiance);
        [10.0, 13.0].map(|z| picture.at(9.5, z).y / picture.at(10.5, z).y)
    };
    assert!(ratios(&mut rig).iter().all(|ratio| (0.8..0.98).contains(ratio)), "in sunlight");
    let roof = Transform::at(10.0, 4.0, 11.5).with_scale(DVec3::splat(20.0));
    rig.world.add_object(Object::new(plain(RED, ""), roof).blocks_rain(false)).unwrap();
    for weather in ["clear", "heavy-rain"] {
        rig.world.set_weather(weather, std::time::Duration::ZERO).unwrap();
        let ratios = ratios(&mut rig);
        assert!(ratios.iter().all(|ratio| (ratio - 0.4).abs() < 0.06), "{ratios:?} when {weather}");
    }
}

#[test]
fn a_base_blends_into_the_ground_with_or_without_pages() {
    for enabled in [true, false] {
        let mut rig = Rig::new(Files::new().world(
            "size = 64\n[[terrain.layers]]\nalbedo = '#00ff00'",
            &[&format!("render.vt.enabled={enabled}")],
        ));
        let wall = Transform::at(30.0, 1.0, 30.0)
            .with_rotation(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2));
        rig.world.add_object(Object::new(plain(RED, ""), wall).ground_blend(1.0)).unwrap();
        for (height, colour) in
            [(0.05, [0.0, 1.0, 0.0]), (0.5, [0.5, 0.5, 0.0]), (1.2, [1.0, 0.0, 0.0])]
        {
            let camera: Camera = looking([30.0, height, 33.0], [30.0, height, 30.0]).with_fov(1.0);
            assert_near(rig.still(&camera, Output::Albedo).mean(), colour, 0.03);
        }
    }
}

#[test]
#[ignore = "needs real textures in RAINSHADOW_TEST_DATA"]
fn real_textures_on_the_ground_resemble_their_sources_the_right_way_up() {
    let table = std::fs::read_to_string(real_data("expected-textures.tsv")).unwrap();
    let rows = Vec::from_iter(
        table
            .lines()
            .skip(1)
            .map(|row| Vec::from_iter(row.split('\t')))
            .filter(|row| !row[8].is_empty()),
    );
    let flipped_pair = ["ktx2/orient-up-metadata-u.ktx2", "ktx2/orient-down-metadata-u.ktx2"];
    assert!(rows.len() >= 8);
    for pair in rows.iter().map(|row| [row[0], row[8]]).chain([flipped_pair]) {
        let [encoded, source] = pair.map(|name| {
            let decal = format!(
                "size = 64{GREY}[[decals]]\nalbedo = {:?}\nposition = [30, 30]\nsize = [16, 9]",
                real_data(name)
            );
            Rig::new(Files::new().world(&decal, &[])).albedo(&above(30.0, 30.0, 16.0))
        });
        let upside_down = crate::rig::Picture {
            pixels: source.pixels.rchunks(256).flatten().copied().collect(),
            ..source.clone()
        };
        let [upright, inverted] = [&source, &upside_down].map(|source| encoded.psnr(source));
        println!("{}: {upright:.1} dB, and {inverted:.1} upside down", pair[0]);
        // ETC1S gives little more than this on a small image with hard edges.
        assert!(upright > 22.0 && upright >= inverted - 0.1, "{upright} dB for {pair:?}");
    }
}

#[test]
fn models_of_one_material_share_its_textures() {
    let gpu = crate::rig::own_device();
    let mut rig = Rig::on(&gpu, flat(64.0), [32, 32]);
    let Some(_) = gpu.0.generate_allocator_report() else {
        return eprintln!("this backend does not report its memory, so sharing is not checked");
    };
    let textures = |rig: &mut Rig| {
        (0..3).for_each(|_| _ = rig.albedo(&above(10.0, 10.0, 20.0)));
        let all = gpu.0.generate_allocator_report().unwrap().allocations;
        all.iter().filter(|allocation| allocation.name == "model").count()
    };
    // All three are of planks alone, which have a colour and a normal map.
    for name in ["fence", "barrels", "flagpole"] {
        let model = Model::built_in(name).unwrap();
        rig.world.add_object(Object::new(model, Transform::at(10.0, 0.0, 10.0))).unwrap();
        assert_eq!(textures(&mut rig), 2, "with the {name}");
    }
}
