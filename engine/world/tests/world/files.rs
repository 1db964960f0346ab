//! World files: the stored sample, overrides, and mistakes.

use proptest::prelude::*;
use rainshadow_core::geometry::Area;
use rainshadow_world::glam::{DVec2, DVec3};
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{Camera, Compression, OpenOptions, Quality, World};

use crate::{PLAIN, assert_refused, parse, sample, sample_copy, seeded};

#[test]
fn the_samples_of_format_1_open_whole() {
    for name in ["world.toml", "world.pack"] {
        let mut world = World::open(sample(name)).unwrap();
        let terrain = world.terrain();
        assert_eq!(terrain.size(), DVec2::new(160.0, 80.0));
        assert!((terrain.height_at(30.0, 10.0) - 200.01).abs() < 1e-3);
        assert!(
            (terrain.height_at(50.0, 60.0) - terrain.height_at(50.0, 63.0)).abs() < 0.5,
            "the road is level"
        );
        assert!(terrain.is_hole(150.0, 75.0) && !terrain.is_hole(10.0, 10.0));
        let layers = &TerrainView::of(&world).data().layers;
        assert_eq!(
            Vec::from_iter(layers.iter().map(|layer| (layer.name.as_str(), layer.repeat))),
            [("soil", 2.5), ("moss", 4.0)]
        );
        assert_eq!(TerrainView::of(&world).imagery().unwrap().size, [40, 20]);

        let (_view, shown) =
            crate::streaming::look(&world, &Camera::top_down(DVec3::new(80.0, 900.0, 40.0), 200.0));
        let decals = |x, z| {
            let area = Area::around(DVec2::new(x, z), DVec2::splat(8.0));
            DecalView::of(&world).draws_in(area, 0.01, |pieces| pieces.len())
        };
        assert_eq!((decals(25.0, 20.0), decals(80.0, 20.0)), (2, 0));
        assert!(decals(50.0, 60.0) >= 2 && (100..160).contains(&decals(145.0, 71.0)));

        let wedge = &shown[0].content.objects[0];
        assert_eq!((wedge.centre.y, wedge.half_size.y, wedge.ground_blend), (223.0, 1.0, 0.25));
        assert!(wedge.flags.contains(rainshadow_world::Flags::DRY) && !wedge.casts_shadow);

        let settings = world.settings();
        assert_eq!(
            (settings.anisotropy, settings.shadows.cascades, settings.shadows.distance),
            (8, 2, Some(300.0))
        );
        assert_eq!((settings.vt.cache_mib, settings.vt.compression), (32, Compression::None));
        assert_eq!((world.sun().elevation, world.time().hours()), (30.0, 10.0));
        assert_eq!(world.apply_shot("start").unwrap().position.y, 102.0);
        assert_eq!(world.time().hours(), 18.5);
    }
}

#[test]
fn overrides_beat_the_file_and_the_file_beats_the_preset() {
    let text = format!("format = 1\n[render]\nanisotropy = 3\nvt.cache_mib = 20{PLAIN}name = 'a'");
    let options = OpenOptions::new()
        .quality(Quality::High)
        .set("render.vt.cache_mib=8")
        .set("sky.time=07:30")
        .set("terrain.layers.a.repeat = 9");
    let world = options.parse(&text, ".").unwrap();
    let settings = world.settings();
    assert_eq!(
        (settings.anisotropy, settings.vt.cache_mib, settings.shadows.resolution),
        (3, 8, 4096)
    );
    assert_eq!((world.time().hours(), TerrainView::of(&world).data().layers[0].repeat), (7.5, 9.0));
    assert_refused(
        OpenOptions::new().set("render.vt.cache_mb=8").parse(&text, "."),
        &["render.vt.cache_mb=8", "`cache_mib`"],
    );
    assert_refused(
        OpenOptions::new().set("terrain.layers.4.repeat=1").parse(&text, "."),
        &["no `4`"],
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = format!(
        "\u{feff}format = 1\n[sky]\ndate = 2026-03-01\ntime = 09:15:00\n[terrain]\nheightmap = '.\\heights.png'\nsize = 16{PLAIN}"
    );
    let world = parse(&text.replace('\n', "\r\n")).unwrap();
    assert_eq!((world.time().hours(), world.terrain().height_at(1.0, 0.0)), (9.25, 3000.0));
}

#[test]
fn mistakes_name_their_line_key_and_cause() {
    let cases: &[(&str, &[&str])] = &[
        ("[terain]", &[":2:", "`terain`", "did you mean `terrain`"]),
        (
            "[[terrain.layers]]\nroughnes = 1",
            &[":3:", "terrain.layers[0]", "did you mean `roughness`"],
        ),
        ("[terrain]\nsize = [nan, 5]", &[":3:", "terrain.size[0]", "not a finite number"]),
        ("[terrain]\nsize = [1e12, 5]", &["terrain.size[0]", "out of range"]),
        ("[terrain]\nsize = 'big'", &["expected a list of 2 numbers"]),
        ("[terrain]\nheightmap = 'absent.png'", &[":3:", "terrain.heightmap", "absent.png"]),
        ("[terrain]\nheightmap = 'wedge.bin'", &["wedge.bin", "not a GeoTIFF"]),
        ("[[terrain.layers]]\nalbedo = '#12345'", &["#12345", "not a colour"]),
        ("[[terrain.layers]]\nslope = [40, 10]", &["40 is greater than 10"]),
        ("[[terrain.layers]]\nmaterial = 'builtin:gras'", &["did you mean `grass`"]),
        (
            "[terrain]\nsplat = 'colour.png'\n[[terrain.layers]]",
            &["terrain.splat", "more channels"],
        ),
        ("[sky]\ndate = '2026-02-30'", &["sky.date", "not a date"]),
        ("[sky]\nweather = 'cleer'", &["did you mean `clear`"]),
        ("[render.vt]\ncache_mib = 1e9", &["cache_mib", "out of range (1 to 4096)"]),
        ("[render.vt]\ncompression = 'astc'", &["auto, bc, none"]),
        ("[streaming]\nbudget_mib = 0", &["streaming.budget_mib", "out of range"]),
        (
            "[[terrain.layers]]\n[[splines]]\npoints = [[1, 1], [1, 1]]",
            &[":3:", "splines[0]", "two different points"],
        ),
        (
            "[[terrain.layers]]\n[[scatter]]\ndensity = 900\nsize = 5",
            &["scatter[0]", "ground layer instead"],
        ),
        ("terrain.heightmap = \"maps\\north.png\"", &["terrain.heightmap", "single quotes"]),
        ("terrain.heightmap = \"maps\\dem.png\"", &[":2:", "single quotes"]),
        ("seed = = 1", &[":2:", "seed = = 1"]),
    ];
    for (text, words) in cases {
        assert_refused(parse(&format!("format = 1\n{text}")), words);
    }
    assert_refused(parse("seed = 1"), &["`format` is missing"]);
    assert_refused(parse("format = 2\nnovelty = 1"), &["up to 1, not 2"]);
    assert_refused(parse(&format!("format = 1{}", PLAIN.repeat(17))), &["at most 16 layers"]);
}

#[test]
fn any_file_cut_short_is_refused_by_name() {
    for name in
        ["heights.png", "colour.png", "imagery.png", "wedge.gltf", "wedge.bin", "world.pack"]
    {
        let (folder, bytes) = (sample_copy(), std::fs::read(sample(name)).unwrap());
        let world = folder.path().join(if name == "world.pack" { name } else { "world.toml" });
        for length in [0, 9, bytes.len() / 2, bytes.len() - 1] {
            std::fs::write(folder.path().join(name), &bytes[..length]).unwrap();
            let outcome = OpenOptions::new().pack(&world, folder.path().join("out.pack"));
            assert_refused(outcome, &[name.trim_end_matches(".bin")]);
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_opens_or_names_itself(
        name in prop::sample::select(&["world.toml", "heights.png", "wedge.gltf", "wedge.bin", "world.pack"]),
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"0019-.e[]\" \n\xff\x00")), 1..4),
    ) {
        let (folder, mut bytes) = (sample_copy(), std::fs::read(sample(name)).unwrap());
        damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let outcome = match name {
            "world.pack" => World::open(folder.path().join(name)).map(drop),
            _ => OpenOptions::new().pack(folder.path().join("world.toml"), folder.path().join("out.pack")),
        };
        prop_assert!(outcome.is_ok() || outcome.is_err_and(|error| error.to_string().contains(folder.path().to_str().unwrap())));
    }
}
