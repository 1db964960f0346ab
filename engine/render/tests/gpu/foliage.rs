//! Drawing plants.

use rainshadow::glam::{DVec2, DVec3, Vec3};
use rainshadow::{Camera, Flags, Output, World};

use crate::rig::{Files, GREY, Picture, Rig, above, device, hills, looking, luminance};

fn planted(size: u32, species: &str, overrides: &[&str]) -> World {
    Files::new().world(&format!("size = {size}{GREY}[[foliage]]\n{species}"), overrides)
}

/// One tree on ground so small that it has room for no more.
fn lone(model: &str, overrides: &[&str]) -> (Rig, DVec3) {
    let species =
        format!("model = 'builtin:{model}'\ndensity = 0.01\nspacing = 10\nscale = 1\nsway = 0");
    let world = planted(
        10,
        &species,
        &[
            &[
                "render.clouds=false",
                "render.exposure=14",
                "render.shadows.distance=3000",
                "render.shadows.resolution=2048",
            ],
            overrides,
        ]
        .concat(),
    );
    let plants = Vec::from_iter(world.plants(DVec2::ZERO, DVec2::splat(10.0)).unwrap());
    assert_eq!(plants.len(), 1);
    (Rig::on(device(), world, [192, 192]), plants[0].position)
}

fn is_plant(height: Vec3) -> bool {
    height.x > 0.05
}

#[test]
fn an_impostor_resembles_its_mesh_where_they_change_over_in_any_light() {
    for model in ["oak", "spruce"] {
        for azimuth in [180, 90, 0] {
            let sun = format!("sky.sun={{ elevation = 35, azimuth = {azimuth} }}");
            let [(mesh, mesh_light), (impostor, impostor_light)] =
                ["render.foliage_detail=1.5", "render.foliage_detail=0.5"].map(|detail| {
                    let (mut rig, foot) = lone(model, &[&sun, detail]);
                    // From here, the tree is as many pixels tall as it is at the change.
                    let camera =
                        Camera::look_at(foot + DVec3::new(20.0, 5.0, 95.0), foot + DVec3::Y * 9.0)
                            .with_fov(15.0);
                    let outline = rig
                        .still(&camera, Output::Height)
                        .map(|height| Vec3::splat(is_plant(height).into()));
                    let light = rig.still(&camera, Output::Radiance);
                    // Pixels well inside the outline have no sky in them.
                    let inside = (192..191 * 192).filter(|at| {
                        [*at, at - 1, at + 1, at - 192, at + 192]
                            .iter()
                            .all(|at| outline.pixels[*at].x == 1.0)
                    });
                    let inside = Vec::from_iter(inside.map(|at| luminance(light.pixels[at])));
                    (outline.shrunk(4), inside.iter().sum::<f32>() / inside.len() as f32)
                });
            let sum = |pick: fn(f32, f32) -> f32| {
                mesh.pixels.iter().zip(&impostor.pixels).map(|(a, b)| pick(a.x, b.x)).sum::<f32>()
            };
            let (overlap, brightness) =
                (sum(f32::min) / sum(f32::max), impostor_light / mesh_light);
            println!(
                "{model}, sun from {azimuth}°: overlap {overlap:.3}, area {:.2}, brightness {brightness:.3}",
                impostor.mean().x / mesh.mean().x
            );
            assert!(mesh.largest_difference(&impostor) > 0.0);
            assert!(overlap > 0.68 && (0.89..1.22).contains(&brightness));
        }
    }
}

#[test]
fn an_impostor_with_depth_has_the_shape_and_the_shadows_of_its_mesh() {
    let (mut rig, foot) =
        lone("oak", &["sky.sun={ elevation = 30, azimuth = 100 }", "render.taa=false"]);
    // From just where one of its views was baked.
    let plant =
        Vec::from_iter(rig.world.plants(DVec2::ZERO, DVec2::splat(10.0)).unwrap()).remove(0);
    let (middle, (sine, cosine)) = (foot + DVec3::Y * 7.0, plant.yaw.to_radians().sin_cos());
    let camera =
        Camera::look_at(middle + 97.0 * DVec3::new(-sine, 0.0, cosine), middle).with_fov(15.0);
    let [mesh, deep, flat] = [(1.8, true), (0.6, true), (0.6, false)].map(|choice| {
        let mut settings = rig.renderer.settings().clone();
        (settings.foliage_detail, settings.impostor_depth) = choice;
        rig.renderer.set_settings(settings).unwrap();
        [Output::Height, Output::Depth, Output::Shadow].map(|output| rig.still(&camera, output))
    });
    // The means over blocks that the crown fills in both.
    let error = |impostor: &[Picture; 3], output: usize| {
        let [covers, values] = [0, output].map(|output| {
            [&mesh, impostor].map(|pictures| {
                let picture = pictures[output].clone();
                picture
                    .map(
                        |pixel| {
                            if output == 0 { Vec3::splat((pixel.x > 3.0).into()) } else { pixel }
                        },
                    )
                    .shrunk(4)
                    .pixels
            })
        });
        let full = (0..covers[0].len()).filter(|at| covers.iter().all(|cover| cover[*at].x == 1.0));
        let errors = Vec::from_iter(full.map(|at| (values[0][at].x - values[1][at].x).abs()));
        errors.iter().sum::<f32>() / errors.len() as f32
    };
    let [depths, shadows] =
        [1, 2].map(|output| [&deep, &flat].map(|impostor| error(impostor, output)));
    println!("errors with depth and without: {depths:.2?} m, and {shadows:.2?} of the sun");
    assert!(depths[0] < 0.5 * depths[1] && shadows[0] < 0.85 * shadows[1]);
}

#[test]
fn a_crown_keeps_off_some_of_the_rain_until_it_is_felled() {
    let (mut rig, foot) = lone("spruce", &["sky.weather='drizzle'", "render.taa=false"]);
    let camera = Camera::look_at(foot + DVec3::new(0.0, 1.5, 6.0), foot);
    let driest = |rig: &mut Rig| {
        let [flags, exposure] =
            [Output::Flags, Output::RainExposure].map(|output| rig.still(&camera, output));
        let is_ground =
            |flags: Vec3| Flags::from_byte((flags.x * 255.0).round() as u8) == Flags::TERRAIN;
        let ground =
            flags.pixels.into_iter().zip(exposure.pixels).filter(|(flags, _)| is_ground(*flags));
        ground.fold([1.0f32, 0.0], |[low, high], (_, open)| [low.min(open.x), high.max(open.x)])
    };
    let [under, beside] = driest(&mut rig);
    assert!((under - 0.35).abs() < 0.02 && beside > 0.99, "{under} and {beside}");
    rig.world.erase_plants(None, DVec2::splat(5.0), 30.0, 1.0).unwrap();
    assert!(driest(&mut rig)[0] > 0.99);
}

#[test]
fn a_compressed_impostor_looks_the_same_in_less_memory() {
    let [(plain, more), (compressed, less)] = ["none", "bc"].map(|compression| {
        let compression = format!("render.vt.compression={compression}");
        let (mut rig, foot) = lone("oak", &[&compression, "render.foliage_detail=0.5"]);
        let camera = Camera::look_at(foot + DVec3::new(20.0, 5.0, 95.0), foot + DVec3::Y * 9.0)
            .with_fov(15.0);
        (rig.lit(&camera), rig.frame(&camera).foliage_bytes)
    });
    let psnr = plain.psnr(&compressed);
    assert!(psnr > 34.0 && 2 * less < more, "{psnr} dB in {less} bytes of {more}");
}

#[test]
fn a_high_sun_lights_the_front_of_a_far_tree_down_to_its_skirts() {
    let (mut rig, foot) =
        lone("spruce", &["sky.sun={ elevation = 60, azimuth = 180 }", "render.foliage_detail=0.2"]);
    let camera =
        Camera::look_at(foot + DVec3::new(0.0, 9.0, 300.0), foot + DVec3::Y * 9.0).with_fov(5.0);
    let [height, shadow] =
        [Output::Height, Output::Shadow].map(|output| rig.still(&camera, output));
    let skirts = height
        .pixels
        .iter()
        .zip(&shadow.pixels)
        .filter(|(height, _)| (3.0..7.0).contains(&height.x));
    let light = Vec::from_iter(skirts.map(|(_, light)| light.x));
    assert!(light.len() > 200 && light.iter().sum::<f32>() > 0.6 * light.len() as f32);
}

#[test]
fn a_crown_does_not_thin_out_with_distance() {
    for model in ["oak", "spruce"] {
        let covers = [
            ("render.foliage_detail=16", 15.0),
            ("render.foliage_detail=1.5", 15.0),
            ("render.foliage_detail=1", 30.0),
            ("render.foliage_detail=1", 90.0),
        ]
        .map(|(detail, fov): (_, f64)| {
            let (mut rig, foot) = lone(model, &[detail]);
            let camera = Camera::look_at(foot + DVec3::new(0.0, 9.0, 100.0), foot + DVec3::Y * 9.0)
                .with_fov(fov);
            rig.still(&camera, Output::Height).share(is_plant)
                * (fov / 2.0).to_radians().tan().powi(2)
        });
        println!("{model}: {:?}", covers.map(|cover| cover / covers[0]));
        assert!(covers.iter().all(|cover| (0.85..1.3).contains(&(cover / covers[0]))));
    }
}

#[test]
fn plants_stand_where_the_world_says_and_follow_the_brush() {
    let mut rig = Rig::new(planted(
        200,
        "name = 'rock'\nmodel = 'builtin:rock'\ndensity = 0.02\nspacing = 4\ndistance = 2000",
        &["render.foliage_detail=16"],
    ));
    let camera = above(100.0, 100.0, 50.0);
    for _ in 0..2 {
        let rocks =
            Vec::from_iter(rig.world.plants(DVec2::splat(60.0), DVec2::splat(140.0)).unwrap());
        let heights = rig.still(&camera, Output::Height);
        assert!(heights.share(is_plant) > 0.005);
        for (place, height) in heights.places() {
            let gap = rocks
                .iter()
                .map(|rock| place.distance(DVec2::new(rock.position.x, rock.position.z)))
                .fold(9.0, f64::min);
            assert!(if is_plant(height) { gap < 1.5 } else { gap > 0.2 }, "{height} at {place}");
        }
        rig.world.erase_plants(None, DVec2::new(90.0, 100.0), 14.0, 1.0).unwrap();
    }
}

#[test]
fn grass_takes_the_colour_of_the_ground_and_its_decals() {
    let mut rig = Rig::new(planted(60, "model = 'builtin:grass'\ndensity = 10", &[]));
    rig.world
        .add_decal(
            rainshadow::Decal::new(rainshadow::Texture::colour([200, 30, 30]))
                .at(15.0, 30.0)
                .size(30.0, 60.0),
        )
        .unwrap();
    let camera = looking([30.0, 1.5, 40.0], [30.0, 0.0, 35.0]);
    let (albedo, flags) = (rig.still(&camera, Output::Albedo), rig.still(&camera, Output::Flags));
    let redness = |columns: std::ops::Range<usize>| {
        let is_grass = |at: &usize| {
            columns.contains(&(at % 256))
                && Flags::from_byte((flags.pixels[*at].x * 255.0).round() as u8) == Flags::FOLIAGE
        };
        let sum: Vec3 = (0..albedo.pixels.len()).filter(is_grass).map(|at| albedo.pixels[at]).sum();
        sum.x / sum.y
    };
    assert!(
        redness(0..100) > 10.0 && (redness(156..256) - 1.0).abs() < 0.1,
        "{} and {}",
        redness(0..100),
        redness(156..256)
    );
}

#[test]
fn leaves_sway_in_the_wind_cast_shadows_let_light_through_and_get_wet() {
    let mut rig = Rig::new(planted(
        60,
        "model = 'builtin:oak'\ndensity = 0.004",
        &["sky.sun={ elevation = 40, azimuth = 0 }", "render.clouds=false"],
    ));
    let camera = looking([30.0, 2.0, 75.0], [30.0, 6.0, 30.0]);
    let moved = |rig: &mut Rig, weather: &str| {
        rig.world.set_weather(weather, Default::default()).unwrap();
        rig.still(&camera, Output::Motion);
        rig.step(&camera);
        rig.picture(&camera).map(Vec3::abs).mean().x
    };
    assert!(moved(&mut rig, "windy") > 3.0 * moved(&mut rig, "clear"));
    assert!(
        rig.still(&above(30.0, 30.0, 60.0), Output::Shadow).share(|shadow| shadow.x < 0.1) > 0.15
    );

    let of_leaves = |rig: &mut Rig, output| {
        let (flags, picture) = (rig.still(&camera, Output::Flags), rig.still(&camera, output));
        flags
            .pixels
            .iter()
            .zip(picture.pixels)
            .filter(|(flags, _)| (flags.x * 255.0).round() == 34.0)
            .map(|(_, pixel)| pixel.y)
            .sum::<f32>()
    };
    let (glowing, dry) =
        (of_leaves(&mut rig, Output::Radiance), of_leaves(&mut rig, Output::Albedo));
    let _files = rig.edit_shader(
        "lighting/brdf.wgsl",
        "return surface.albedo * LEAF_TRANSMITS",
        "return 0.0 * LEAF_TRANSMITS",
    );
    assert!(glowing > 1.03 * of_leaves(&mut rig, Output::Radiance));
    rig.world.set_weather("drizzle", Default::default()).unwrap();
    assert!(of_leaves(&mut rig, Output::Albedo) < 0.9 * dry);
}

#[test]
fn a_species_too_dense_for_its_distance_is_drawn_less_far() {
    let mut rig =
        Rig::new(planted(8000, "model = 'builtin:grass'\ndensity = 1000\ndistance = 20000", &[]));
    let resident =
        rig.settle(&looking([4000.0, 2.0, 4000.0], [4000.0, 900.0, 4001.0])).plants_resident;
    assert!((1_500_000..4_000_000).contains(&resident), "{resident}");
}

#[test]
fn memory_and_work_follow_the_view_and_not_the_world() {
    let [small, large] = [400, 40_000].map(|size| {
        // With nothing to average, each still takes one frame.
        let plain = ["render.taa=false", "render.clouds=false"];
        let mut rig = Rig::new(planted(size, "model = 'builtin:grass'\ndensity = 2", &plain));
        let stats = rig.settle(&looking([200.0, 2.0, 200.0], [0.0; 3]));
        for step in 0..12 {
            let x = 200.0 + f64::from(step * (size - 400) / 20);
            rig.settle(&looking([x, 2.0, x], [0.0; 3]));
        }
        (stats, (0..40).fold(stats, |_, _| rig.settle(&looking([200.0, 2.0, 200.0], [0.0; 3]))))
    });
    assert_eq!(
        (small.0.plants_resident, small.0.plants_considered),
        (large.0.plants_resident, large.0.plants_considered)
    );
    assert!(
        3 * large.0.plants_considered < large.0.plants_resident && large.0.plants_considered > 1000
    );
    assert_eq!(large.1.plants_resident, large.0.plants_resident);
}

#[test]
fn the_pool_of_plants_shrinks_when_they_are_left_behind_and_the_rest_stay_in_place() {
    let species = "model = 'builtin:dock'\ndensity = 0.5\n\
        [[foliage]]\nmodel = 'builtin:grass'\ndensity = 200\narea = [0, 0, 200, 200]";
    let mut rig = Rig::new(planted(2000, species, &["render.taa=false", "render.clouds=false"]));
    let pool = |rig: &Rig| rig.renderer.memory_blocks(&rig.world).last().unwrap().bytes;
    let afar = looking([1500.0, 2.0, 1500.0], [1500.0, 0.0, 1495.0]);
    let before = rig.albedo(&afar);
    rig.settle(&looking([100.0, 2.0, 100.0], [100.0, 900.0, 101.0]));
    let full = pool(&rig);
    (0..60).for_each(|_| _ = rig.settle(&afar));
    assert!(2 * pool(&rig) <= full, "{} of {full}", pool(&rig));
    assert_eq!(rig.albedo(&afar).largest_difference(&before), 0.0);
}

#[test]
fn the_depth_pyramid_culls_impostors_behind_hills_and_none_that_show() {
    let cameras = [
        looking([5.0, 14.0, 5.0], [300.0, 5.0, 200.0]).with_fov(100.0),
        looking([290.0, 17.0, 100.0], [0.0, 0.0, 80.0]),
        above(150.0, 100.0, 250.0),
    ];
    // With `scale`, every impostor is drawn that much nearer than it was tested, and as large on screen.
    let heights = |test: &str, scale: f32| {
        let (files, terrain) = hills();
        let forest = "[[foliage]]\nmodel = 'builtin:spruce'\ndensity = 0.02\nscale = [0.1, 0.3]";
        // Its sides are no multiples of a tile.
        let mut rig =
            Rig::on(device(), files.world(&format!("{terrain}{forest}"), &[]), [203, 117]);
        let nearer = format!("projection * vec4f({scale:?} * position, 1.0),");
        let _kept = rig.edit_shaders(&[
            ["foliage/cull.wgsl", "!is_impostor_hidden(plant, sway)", test],
            ["foliage/impostor.wgsl", "projection * vec4f(position, 1.0),", &nearer],
        ]);
        // The sky has no height.
        cameras.map(|camera| {
            rig.still(&camera, Output::Height).map(|height| height.max(Vec3::NEG_ONE))
        })
    };
    let culled = heights("!is_impostor_hidden(plant, sway)", 1.0);
    let lost =
        culled.iter().zip(heights("true", 1.0)).map(|(own, all)| own.count_unlike(&all, 1e-3));
    assert_eq!(Vec::from_iter(lost), [0; 3]);
    let ([bare, ..], [hidden, ..]) =
        (heights("false", 1.0), heights("is_impostor_hidden(plant, sway)", 0.05));
    let counts = [&culled[0], &hidden].map(|picture| picture.count_unlike(&bare, 1e-3));
    assert!(counts.iter().all(|count| *count > 100), "{counts:?}");
}
