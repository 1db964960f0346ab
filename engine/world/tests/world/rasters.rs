//! Rasters that are placed by their georeferencing: tiles of heights, masks, imagery and land cover.

use std::io::Cursor;

use rainshadow_world::glam::DVec2;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{Error, OpenOptions, World};
use tiff::encoder::colortype::{ColorType, Gray8, Gray32Float, RGB8, RGB16};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::{PLAIN, assert_refused, samples};

const UTM_32: u16 = 32_632;
/// The outer corner of [`ground`], whose 41² samples are 10 m apart.
const CORNER: DVec2 = DVec2::new(499_995.0, 5_000_005.0);

/// A system's EPSG code, an outer corner, and the side of a pixel.
type Place = (u16, DVec2, f64);

fn geotiff<C: ColorType, const BANDS: usize>(
    [width, height]: [u32; 2],
    (code, corner, cell): Place,
    pixel: impl Fn(u32, u32) -> [C::Inner; BANDS],
) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<C>(width, height).unwrap();
    let [model, key] = if code == 4326 { [2, 2048] } else { [1, 3072] };
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[cell, cell, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..]).unwrap();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 2, 1024, 0, 1, model, key, 0, 1, code][..])
        .unwrap();
    image.rows_per_strip(5).unwrap();
    image
        .write_data(&Vec::from_iter(
            (0..width * height).flat_map(|at| pixel(at % width, at / width)),
        ))
        .unwrap();
    file.into_inner()
}

fn hill(x: u32, y: u32) -> f32 {
    100.25 + ((x * x + 7 * y * x + 3 * y) % 23) as f32
}

/// A part of the hills, from column `left`.
fn tile(left: u32, width: u32) -> Vec<u8> {
    let corner = CORNER + DVec2::X * 10.0 * f64::from(left);
    geotiff::<Gray32Float, 1>([width, 41], (UTM_32, corner, 10.0), |x, y| [hill(x + left, y)])
}

fn ground() -> (&'static str, Vec<u8>) {
    ("ground.tif", tile(0, 41))
}

/// Opens a world from its folder and from a pack of it.
fn open(files: &[(&str, Vec<u8>)], terrain: &str) -> Result<[World; 2], Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    files.iter().for_each(|(name, bytes)| std::fs::write(path(name), bytes).unwrap());
    std::fs::write(path("world.toml"), format!("format = 1\n[terrain]\n{terrain}")).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack"))?;
    Ok([World::open(path("world.toml"))?, World::open(path("world.pack"))?])
}

fn vrt(sources: &[(&str, u32, u32)]) -> Vec<u8> {
    let source = |(name, left, width): &(&str, u32, u32)| {
        format!(
            "<SimpleSource><SourceFilename relativeToVRT=\"1\">{name}</SourceFilename>\n<SourceBand>1</SourceBand>
            <SrcRect xOff=\"0\" yOff=\"0\" xSize=\"{width}\" ySize=\"41\"/>
            <DstRect xOff=\"{left}\" yOff=\"0\" xSize=\"{width}\" ySize=\"41\"/></SimpleSource>"
        )
    };
    let (DVec2 { x, y }, sources) = (CORNER, String::from_iter(sources.iter().map(source)));
    format!(
        "\u{feff}<VRTDataset rasterXSize=\"41\" rasterYSize=\"41\">\r\n<SRS>EPSG:32632</SRS>
        <GeoTransform> {x}, 1.0e+01, 0, {y}, 0, -10</GeoTransform>
        <VRTRasterBand dataType=\"Float32\" band=\"1\">{sources}</VRTRasterBand></VRTDataset>"
    )
    .into_bytes()
}

#[test]
fn tiles_give_the_very_samples_of_the_whole_however_they_are_named() {
    let expected = Vec::from_iter((0..41 * 41).map(|at| hill(at % 41, at / 41)));
    let files = [
        ("west.tif", tile(0, 17)),
        ("middle.tif", tile(16, 10)),
        ("east & more.tif", tile(26, 15)),
        (
            "all.vrt",
            vrt(&[("west.tif", 0, 17), ("middle.tif", 16, 10), ("east &amp; more.tif", 26, 15)]),
        ),
    ];
    for names in ["['east & more.tif', 'west.tif', 'middle.tif']", "'*.tif'", "'all.vrt'"] {
        for world in open(&files, &format!("heightmap = {names}{PLAIN}")).unwrap() {
            assert_eq!(
                (samples(&world), world.terrain().size()),
                (expected.clone(), DVec2::splat(400.0))
            );
            let origin = world.terrain().georeference().unwrap().to_grid(DVec2::ZERO);
            assert_eq!(origin, DVec2::new(500_000.0, 5_000_000.0), "{names}");
        }
    }
}

#[test]
fn tiles_of_two_resolutions_meet_with_no_step() {
    let ramp = |east: f64| [(0.2 * (east - CORNER.x)) as f32];
    let part = |left: f64, cell: f64| {
        let (corner, size) = (CORNER + DVec2::X * left, [(200.0 / cell) as u32; 2]);
        geotiff::<Gray32Float, 1>(size, (UTM_32, corner, cell), |x, _| {
            ramp(corner.x + (f64::from(x) + 0.5) * cell)
        })
    };
    let files = [("coarse.tif", part(0.0, 20.0)), ("fine.tif", part(200.0, 5.0))];
    let [world, _] = open(&files, &format!("heightmap = '*.tif'{PLAIN}")).unwrap();
    assert_eq!(world.terrain().size(), DVec2::new(395.0, 195.0));
    for x in (20..395).map(f64::from) {
        let error = world.terrain().height_at(x, 100.0) - 0.2 * (x + 2.5);
        assert!(error.abs() < if (x - 200.0).abs() < 20.0 { 1.6 } else { 1e-3 }, "{error} at {x}");
    }
}

#[test]
fn tiles_that_cannot_be_joined_are_refused_with_the_reason() {
    let far = geotiff::<Gray32Float, 1>([9, 9], (UTM_32, CORNER + 3e5, 10.0), |_, _| [1.0]);
    let looped = vrt(&[("loop.vrt", 0, 41)]);
    let files = [
        ground(),
        ("far.tif", far),
        ("a.r16", vec![1; 8]),
        ("loop.vrt", looped),
        ("lost.vrt", vrt(&[("no.tif", 0, 9)])),
    ];
    for (names, words) in [
        ("['ground.tif', 'far.tif']", &["far.tif", "lie together"][..]),
        ("['ground.tif', 'a.r16']", &["a.r16", "where it lies"]),
        ("'*.hgt'", &["no file matches"]),
        ("[]", &["0 files"]),
        ("'loop.vrt'", &["nested"]),
        ("'lost.vrt'", &["lost.vrt", "line 4", "no.tif"]),
        ("'ground.tif'\nband = 2", &["no band 2"]),
    ] {
        assert_refused(open(&files, &format!("heightmap = {names}{PLAIN}")), words);
    }
}

#[test]
fn nodata_exaggeration_and_a_system_can_be_given() {
    let grid =
        b"ncols 3\nnrows 3\nxllcenter 400000\nyllcenter 100000\ncellsize 10\n5 5 5 5 77 5 5 5 9";
    let keys =
        format!("heightmap = 'a.asc'\nnodata = 77\nexaggeration = 2\ncrs = 'EPSG:27700'{PLAIN}");
    for world in open(&[("a.asc", grid.into())], &keys).unwrap() {
        assert_eq!(world.terrain().height_range(), [10.0, 18.0]);
        // The British grid's central meridian, less the shift of its datum.
        let place = world.terrain().georeference().unwrap().to_lonlat(DVec2::ZERO).unwrap();
        assert!(place.abs_diff_eq(DVec2::new(-2.0014, 50.8), 1e-3), "{place}");
    }
}

/// The mask of the last layer, at a place.
fn mask_at(world: &World, x: f64, z: f64) -> f32 {
    let layer = TerrainView::of(world).data().layers.last().unwrap();
    let mask = layer.mask.as_ref().or(layer.weight.as_ref()).unwrap();
    mask.sample(DVec2::new(x, z) / world.terrain().size())
}

/// Class 7 lies east of longitude 9.002 and north of latitude 45.1515, within a map in degrees that
/// ends short of the terrain's east edge. By GDAL, that corner is at X 157.2 and Z 219.6.
fn classes() -> (&'static str, Vec<u8>) {
    let class = |x, y| [if x >= 120 && y < 85 { 7 } else { 3 }];
    ("cover.tif", geotiff::<Gray8, 1>([140, 200], (4326, DVec2::new(8.99, 45.16), 1e-4), class))
}

#[test]
fn a_class_of_a_raster_in_another_system_lands_where_it_says() {
    let names = "<PAMDataset><PAMRasterBand band=\"1\"><CategoryNames>".to_owned()
        + &"<Category />".repeat(7)
        + "<Category>Mixed Forest</Category></CategoryNames></PAMRasterBand></PAMDataset>";
    let files = [ground(), classes(), ("cover.tif.aux.xml", names.into_bytes())];
    let layer = |rule| format!("layers = [{{}}, {{ mask = {{ file = 'cover.tif', {rule} }} }}]");
    for keys in
        [layer("classes = [7, 9]"), layer("classes = 'mixed forest'"), layer("range = [3, 7]")]
    {
        for world in open(&files, &format!("heightmap = 'ground.tif'\n{keys}")).unwrap() {
            let at = |x, z| mask_at(&world, x, z);
            assert_eq!(
                [at(170.0, 205.0), at(145.0, 205.0), at(170.0, 235.0), at(330.0, 100.0)],
                [1.0, 0.0, 0.0, 0.0]
            );
            assert!((at(157.2, 100.0) - 0.5).abs() < 0.15 && (at(250.0, 219.6) - 0.5).abs() < 0.15);
        }
    }
    assert_refused(
        open(&files, &format!("heightmap = 'ground.tif'\n{}", layer("classes = 'mixed forrest'"))),
        &["did you mean"],
    );

    for cover in ["'cover.tif'", "{ file = 'cover.tif', forest = 7 }"] {
        let [world, _] =
            open(&files, &format!("heightmap = 'ground.tif'\nland_cover = {cover}")).unwrap();
        let plants = world.plants(DVec2::ZERO, DVec2::new(400.0, 60.0)).unwrap();
        let trees = Vec::from_iter(plants.filter(|plant| &*plant.species == "landscape/beech"));
        assert!(
            trees.len() > 3 && trees.iter().all(|tree| (150.0..325.0).contains(&tree.position.x))
        );
    }
}

#[test]
fn a_picture_is_placed_by_its_world_file_and_one_outside_is_left_out() {
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(10, 10, image::Rgb([255, 255, 0]))
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let placed = |east: u32| {
        [
            ground(),
            ("a.png", png.get_ref().clone()),
            ("a.pgw", format!("10\n0\n0\n-10\n{east}\n4999895").into()),
        ]
    };
    for keys in ["layers = [{}, { mask = 'a.png' }]", "splat = 'a.png'\nlayers = [{}, {}]"] {
        for world in open(&placed(500_205), &format!("heightmap = 'ground.tif'\n{keys}")).unwrap() {
            assert!(mask_at(&world, 250.0, 150.0) > 0.49 && mask_at(&world, 150.0, 150.0) == 0.0);
        }
    }
    for (mask, share) in [("'a.png'", 0.0), ("{ file = 'a.png', georeferenced = false }", 1.0)] {
        let keys = format!("heightmap = 'ground.tif'\nlayers = [{{}}, {{ mask = {mask} }}]");
        assert_eq!(mask_at(&open(&placed(900_000), &keys).unwrap()[0], 250.0, 150.0), share);
    }
}

/// The texel of the imagery at a place, which must be in its first page.
fn imagery_at(world: &World, x: f64, z: f64) -> [u8; 4] {
    let imagery = TerrainView::of(world).imagery().unwrap();
    let share = (DVec2::new(x, z) / world.terrain().size() - imagery.area.min)
        / (imagery.area.max - imagery.area.min);
    let [x, y] = [0, 1].map(|axis| (share[axis] * f64::from(imagery.size[axis])) as usize + 4);
    crate::packs::load(world, 0, 0, 0).as_chunks().0[y * 256 + x]
}

#[test]
fn imagery_keeps_its_own_pixels_and_is_clear_between_its_files() {
    let photo = |east: f64, colour| {
        geotiff::<RGB8, 3>(
            [50, 40],
            (UTM_32, CORNER + DVec2::new(east, -105.0), 2.0),
            move |_, _| colour,
        )
    };
    let files =
        [ground(), ("a.tif", photo(55.0, [200, 40, 40])), ("b.tif", photo(255.0, [40, 40, 200]))];
    for world in open(&files, "heightmap = 'ground.tif'\nimagery = ['a.tif', 'b.tif']").unwrap() {
        let imagery = TerrainView::of(&world).imagery().unwrap();
        assert_eq!(imagery.size, [150, 40]);
        assert!((imagery.area.min * 400.0).abs_diff_eq(DVec2::new(50.0, 100.0), 1e-6));
        let [west, gap, east] = [100.0, 200.0, 300.0].map(|x| imagery_at(&world, x, 140.0));
        assert!(
            west[0] > 195 && west[3] == 255 && gap[3] == 0 && east[2] > 195,
            "{west:?} {gap:?} {east:?}"
        );
    }
}

#[test]
fn measurements_are_stretched_and_their_bands_can_be_chosen() {
    let scene = geotiff::<RGB16, 3>([41, 41], (UTM_32, CORNER, 10.0), |x, _| {
        if x < 20 { [300, 1000, 3000] } else { [3000; 3] }
    });
    let files = [ground(), ("scene.tif", scene)];
    for (keys, expected) in [
        ("", [24, 72, 208]),
        (", bands = [3, 2, 1]", [208, 72, 24]),
        (", bands = 2, stretch = [0, 2000]", [128; 3]),
        (", stretch = 'none'", [1, 4, 12]),
    ] {
        let [world, _] = open(
            &files,
            &format!("heightmap = 'ground.tif'\nimagery = {{ file = 'scene.tif'{keys} }}"),
        )
        .unwrap();
        let texel = imagery_at(&world, 50.0, 50.0);
        assert!(
            texel.iter().zip(expected).all(|(got, wanted)| got.abs_diff(wanted) < 4),
            "{keys}: {texel:?}"
        );
    }
}

#[test]
fn a_damaged_vrt_never_panics() {
    let (folder, sound) = (tempfile::tempdir().unwrap(), vrt(&[("ground.tif", 0, 41)]));
    std::fs::write(folder.path().join("ground.tif"), ground().1).unwrap();
    for (place, byte) in (0..sound.len()).zip(b"9-e.<\0".iter().cycle()) {
        let mut damaged = sound.clone();
        damaged[place] = *byte;
        let path = folder.path().join("a.vrt");
        std::fs::write(&path, damaged).unwrap();
        let outcome = OpenOptions::new().inspect(&path, None);
        assert!(
            outcome
                .err()
                .is_none_or(|error| error.to_string().contains(folder.path().to_str().unwrap()))
        );
    }
}
