//! How layers are placed and tiled.

use rainshadow::Output;
use rainshadow::glam::{DVec2, Vec3};

use crate::rig::{Files, GREY, Picture, Rig, above, assert_near, encode, looking, soil};

const PRIMARIES: &str = "
[[terrain.layers]]\nname = 'red'\nalbedo = '#ff0000'
[[terrain.layers]]\nname = 'green'\nalbedo = '#00ff00'
[[terrain.layers]]\nname = 'blue'\nalbedo = '#0000ff'\n";

#[test]
fn rules_place_layers_by_slope_altitude_and_mask() {
    // Level, then a 45° ramp from X = 40 to 80, then level again.
    let files = Files::new().heights([121, 3], |x, _| (x.clamp(40, 80) - 40) as f32 / 40.0).image(
        "north.png",
        [1, 8],
        |_, y| [if y < 2 { 255 } else { 0 }; 4],
    );
    let terrain = format!(
        "heightmap = 'heights.png'\nsize = [120, 60]\nheight_range = [0, 40]{PRIMARIES}[[terrain.layers]]\nalbedo = '#ffffff'\nmask = 'north.png'"
    );
    let world = files.world(
        &terrain,
        &["terrain.layers.green.slope=[30, 90]", "terrain.layers.blue.altitude=[32, 99]"],
    );
    let picture = Rig::new(world).albedo(&above(60.0, 30.0, 120.0));
    assert_near(picture.at(20.0, 40.0), [255.0, 0.0, 0.0], 1.0);
    assert_near(picture.at(55.0, 40.0), [0.0, 255.0, 0.0], 1.0);
    assert_near(picture.at(100.0, 40.0), [0.0, 0.0, 255.0], 1.0);
    assert_near(picture.at(55.0, 5.0), [255.0; 3], 1.0);
}

/// Fine pages work out the covers only at the corners of a grid, unless a rule has a hard edge.
#[test]
fn fine_pages_have_the_covers_that_every_pixel_would() {
    let files = Files::new().heights([33, 33], |x, _| x as f32 / 32.0);
    let terrain =
        format!("heightmap = 'heights.png'\nsize = 64\nheight_range = [0, 16]{PRIMARIES}");
    let soft = [
        "terrain.layers.green.patches={ size = 16, cover = 0.5 }",
        "terrain.layers.blue.altitude=[8, 99]",
    ];
    let hard = [soft[0], soft[1], "terrain.layers.blue.altitude_blend=0"];
    for (rules, most_unlike) in [(&soft[..], 0), (&hard[..], 400)] {
        let [mut paged, mut direct] = ["render.vt.enabled=true", "render.vt.enabled=false"]
            .map(|pages| Rig::new(files.world(&terrain, &[rules, &[pages]].concat())));
        let mut contrast = 0.0f32;
        for z in [13.0, 27.0, 41.0] {
            let [baked, exact] = [&mut paged, &mut direct]
                .map(|rig| rig.still(&above(32.0, z, 1.0), Output::Albedo));
            let unlike = baked.count_unlike(&exact, 0.03);
            assert!(unlike <= most_unlike, "{unlike} pixels differ at Z = {z}, with {rules:?}");
            contrast = contrast.max(exact.at(31.6, z).distance(exact.at(32.4, z)));
        }
        assert!(contrast > 0.05, "no edge is in view");

        // Only pages that take their covers from the grid are spoilt by this.
        let _edit =
            paged.edit_shader("terrain_material/bake.wgsl", "= found.covers[0]", "= vec4f(1.0)");
        let [spoilt, exact] =
            [&mut paged, &mut direct].map(|rig| rig.still(&above(20.0, 27.0, 1.0), Output::Albedo));
        assert_eq!(spoilt.count_unlike(&exact, 0.03) > 400, rules == soft);
    }
}

#[test]
fn where_two_layers_meet_the_higher_one_shows() {
    let files = Files::new().image("half.png", [1, 1], |_, _| [128, 128, 128, 255]).image(
        "ridges.png",
        [64, 1],
        |x, _| [if x < 32 { 255 } else { 0 }; 4],
    );
    let terrain = format!(
        "size = 8{GREY}[[terrain.layers]]\nalbedo = '#ff0000'\nheight = 'ridges.png'\nmask = 'half.png'\nanti_tiling = false"
    );
    let picture = Rig::new(files.world(&terrain, &[])).albedo(&above(2.0, 2.0, 4.0));
    assert_near(picture.at(1.0, 2.0), [255.0, 0.0, 0.0], 1.0);
    assert_near(picture.at(3.0, 2.0), [128.0; 3], 1.0);
}

#[test]
fn splat_weights_are_shares_whether_packed_or_one_to_a_file() {
    let weights =
        |x: u32, _| [[255, 0, 0, 255], [0, 0, 255, 255], [50, 50, 100, 255]][x as usize / 4];
    let single = |channel: usize| move |x, y| [weights(x, y)[channel], 0, 0, 255];
    let files = Files::new()
        .image("splat.png", [12, 1], weights)
        .image("0.png", [12, 1], single(0))
        .image("1.png", [12, 1], single(1))
        .image("2.png", [12, 1], single(2));
    let separate = [
        "terrain.layers.0.weight=0.png",
        "terrain.layers.1.weight=1.png",
        "terrain.layers.2.weight=2.png",
    ];
    for overrides in [&["terrain.splat=splat.png"][..], &separate] {
        let picture = Rig::new(files.world(&format!("size = 120{PRIMARIES}"), overrides))
            .still(&above(60.0, 60.0, 120.0), Output::Albedo);
        assert_near(picture.at(20.0, 60.0), Vec3::X, 0.01);
        assert_near(picture.at(40.0, 60.0), [0.5, 0.0, 0.5], 0.04);
        assert_near(picture.at(100.0, 60.0), [0.25, 0.25, 0.5], 0.01);
    }
}

#[test]
fn paint_overrides_rules_and_a_flush_changes_nothing() {
    let world = Files::new()
        .world(&format!("size = 100{PRIMARIES}"), &["terrain.layers.green.slope=[60, 90]"]);
    let (mut rig, camera) = (Rig::new(world), above(50.0, 50.0, 100.0));
    rig.albedo(&camera);
    for (layer, x, opacity) in [("green", 30.0, 1.0), ("red", 70.0, 1.0), ("green", 70.0, 0.5)] {
        rig.world.paint_layer(layer, DVec2::new(x, 50.0), 10.0, opacity).unwrap();
        rig.frame(&camera);
    }
    let painted = rig.albedo(&camera);
    assert_near(painted.at(30.0, 50.0), [0.0, 255.0, 0.0], 1.0);
    assert_near(painted.at(50.0, 50.0), [0.0, 0.0, 255.0], 1.0);
    assert_near(painted.at(70.0, 50.0), [encode(0.5), encode(0.5), 0.0], 2.0);
    rig.renderer.flush_pages();
    assert_eq!(rig.albedo(&camera).largest_difference(&painted), 0.0);
}

fn correlation(a: &Picture, b: &Picture) -> f32 {
    let (mean_a, mean_b) = (a.mean().x, b.mean().x);
    let product = |a: &Picture, mean_a, b: &Picture, mean_b| {
        a.pixels.iter().zip(&b.pixels).map(|(a, b)| (a.x - mean_a) * (b.x - mean_b)).sum::<f32>()
    };
    product(a, mean_a, b, mean_b)
        / (product(a, mean_a, a, mean_a) * product(b, mean_b, b, mean_b)).sqrt()
}

#[test]
fn anti_tiling_leaves_no_repeat_from_any_height() {
    let files = Files::new().image("soil.png", [256, 256], soil);
    let mut rigs = ["false", "true"].map(|on| Rig::new(files.world(&format!("size = 8192\n[[terrain.layers]]\nalbedo = 'soil.png'\nrepeat = 1\nanti_tiling = {on}"), &[])));
    let repeat = |rig: &mut Rig, width: f64, shift: f64| {
        correlation(
            &rig.albedo(&above(3000.0, 3000.0, width)),
            &rig.albedo(&above(3000.0 + shift, 3000.0, width)),
        )
    };
    assert!(repeat(&mut rigs[0], 4.0, 4.0) > 0.99);
    for width in [4.0, 64.0, 2048.0] {
        assert!(repeat(&mut rigs[1], width, width).abs() < 0.25, "at {width} m");
    }
}

#[test]
fn hex_tiles_turn_their_normals_with_them() {
    // The albedo brightens in the direction in which the normals lean.
    let wave = |x: u32| x as f32 / 32.0 * std::f32::consts::TAU;
    let files = Files::new()
        .image("albedo.png", [256, 256], |x, _| [(128.0 + 100.0 * wave(x).sin()) as u8; 4])
        .image("normal.png", [256, 256], |x, _| {
            [(128.0 + 60.0 * wave(x).cos()) as u8, 128, 230, 255]
        });
    let mut rig = Rig::new(files.world("size = 64\n[[terrain.layers]]\nalbedo = 'albedo.png'\nnormal = 'normal.png'\nrepeat = 1\nvariation = 0", &[]));
    let camera = above(20.0, 20.0, 2.0);
    let (albedo, normals) = (rig.albedo(&camera).pixels, rig.normals(&camera).pixels);
    let (mut agreement, mut turned) = (Vec::new(), 0);
    for index in
        (256..albedo.len() - 256).filter(|index| normals[*index].with_y(0.0).length() > 0.3)
    {
        let brightening = Vec3::new(
            albedo[index + 1].x - albedo[index - 1].x,
            0.0,
            albedo[index + 256].x - albedo[index - 256].x,
        );
        agreement.push(brightening.normalize_or_zero().dot(normals[index].with_y(0.0).normalize()));
        turned += usize::from(normals[index].z.abs() > 0.2);
    }
    assert!(
        agreement.iter().sum::<f32>() / agreement.len() as f32 > 0.9
            && turned > agreement.len() / 4
    );
}

#[test]
fn a_cliff_shows_its_texture_unstretched() {
    let chequer = |x: u32, y: u32| [if (x / 32 + y / 32).is_multiple_of(2) { 230 } else { 30 }; 4];
    // Slopes of 56°, which come from pages, and of 87°, which are blended by the pixel.
    for rise in [30.0, 400.0] {
        let files = Files::new().heights([21, 21], |_, y| 1.0 - y as f32 / 20.0).image(
            "chequer.png",
            [64, 64],
            chequer,
        );
        let terrain = format!(
            "heightmap = 'heights.png'\nsize = 20\nheight_range = [0, {rise}]\n[[terrain.layers]]\nalbedo = 'chequer.png'\nrepeat = 2\nanti_tiling = false"
        );
        let mut rig = Rig::new(files.world(&terrain, &[]));
        let picture = rig.albedo(&looking([10.0, rise / 2.0, 14.0], [10.0, rise / 2.0, 10.0]));
        let wrong = picture.rays().filter(|((origin, direction), pixel)| {
            let at = rig.world.terrain().raycast(*origin, *direction).unwrap().position;
            ((at.x.floor() + (-at.y).floor()).rem_euclid(2.0) == 0.0) != (pixel.x > 170.0)
        });
        assert!(wrong.count() < picture.pixels.len() / 30, "with a rise of {rise} m");
    }
}
