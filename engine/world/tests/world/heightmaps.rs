//! Heightmaps in every format.

use std::path::Path;

use rainshadow_world::glam::DVec2;
use rainshadow_world::{Error, FileInfo, FileKind, OpenOptions, World};
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};
use tiff::tags::Tag;

use crate::{assert_refused, assert_survives_damage, inspect, sample};

fn open(path: &Path) -> Result<World, Error> {
    OpenOptions::new().set("terrain.layers=[{}]").open(path)
}

/// A 5 × 3 ramp with pixels of 2 × 3 units, whose corner is at 10 east, 64.5 north.
fn geotiff(keys: &[[u16; 2]], middle: f32) -> Result<World, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut encoder = TiffEncoder::new(file.as_file()).unwrap();
    let mut image = encoder.new_image::<Gray32Float>(5, 3).unwrap();
    let directory = [[1, 1, 0, keys.len() as u16]]
        .into_iter()
        .chain(keys.iter().map(|[key, value]| [*key, 0, 1, *value]));
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &[2.0, 3.0, 0.0][..]).unwrap();
    image
        .encoder()
        .write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 10.0, 64.5, 0.0][..])
        .unwrap();
    image
        .encoder()
        .write_tag(Tag::GeoKeyDirectoryTag, &Vec::from_iter(directory.flatten())[..])
        .unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "-9999").unwrap();
    image
        .write_data(&Vec::from_iter(
            (0..15).map(|index| if index == 7 { middle } else { 1000.25 + index as f32 }),
        ))
        .unwrap();
    open(file.path())
}

#[test]
fn a_geotiff_gives_its_scale_in_metres_feet_or_degrees() {
    let world = geotiff(&[[1024, 1], [3076, 9001]], 1007.25).unwrap();
    assert_eq!(world.terrain().size(), DVec2::new(8.0, 6.0));
    assert_eq!(
        [(0.0, 0.0), (8.0, 0.0), (0.0, 6.0)].map(|(x, z)| world.terrain().height_at(x, z)),
        [1000.25, 1004.25, 1010.25]
    );
    assert!(
        geotiff(&[[3076, 9002]], 0.0)
            .unwrap()
            .terrain()
            .size()
            .abs_diff_eq(DVec2::new(8.0, 6.0) * 0.3048, 1e-9)
    );
    // The lengths of a degree at 60° north, on WGS 84.
    assert!(
        geotiff(&[[1024, 2]], 0.0)
            .unwrap()
            .terrain()
            .size()
            .abs_diff_eq(DVec2::new(8.0 * 55_800.0, 6.0 * 111_412.0), 50.0)
    );
    assert_eq!(geotiff(&[[3076, 9036]], 0.0).unwrap().terrain().size(), DVec2::new(8000.0, 6000.0));
    assert_refused(geotiff(&[[3076, 9014]], 0.0), &["EPSG 9014", "gdalwarp"]);
}

#[test]
fn voids_are_filled_from_their_neighbours() {
    for void in [-9999.0, -32_768.0, 3e30, f32::NAN] {
        assert!(
            (geotiff(&[], void).unwrap().terrain().height_at(4.0, 3.0) - 1007.25).abs() < 2.0,
            "{void}"
        );
    }
    assert_refused(geotiff(&[], 3e8), &["row 1, column 2", "out of range"]);
}

#[test]
fn a_png_keeps_all_sixteen_bits() {
    let options = OpenOptions::new()
        .set("terrain.layers=[{}]")
        .set("terrain.size=[16, 8]")
        .set("terrain.height_range=[0, 65535]");
    let world = options.open(sample("heights.png")).unwrap();
    assert_eq!(
        [(0.0, 1.0), (16.0, 7.0)].map(|(x, z)| world.terrain().height_at(x, z)),
        [1001.0, 55_007.0]
    );
}

#[test]
fn a_header_that_claims_a_huge_size_is_refused() {
    let mut bytes = std::fs::read(sample("heights.png")).unwrap();
    bytes[16..24].copy_from_slice([900_000u32.to_be_bytes(); 2].as_flattened());
    let checksum = crc32fast::hash(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.to_be_bytes());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    assert_refused(open(file.path()), &["900000×900000", "262144"]);
}

fn world_of(name: &str, bytes: &[u8], keys: &str) -> Result<World, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    OpenOptions::new().parse(
        &format!("format = 1\n[terrain]\nheightmap = '{name}'\n{keys}{}", crate::PLAIN),
        folder.path(),
    )
}

fn corners(world: &World) -> [f64; 3] {
    let size = world.terrain().size();
    [(0.0, 0.0), (size.x, 0.0), (0.0, size.y)].map(|(x, z)| world.terrain().height_at(x, z))
}

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\nNODATA_value -9999\n1.5 2 3\n4 -9999 6\n";

#[test]
fn an_ascii_grid_reads_the_same_however_it_was_saved() {
    let wide = Vec::from_iter(format!("\u{feff}{GRID}").encode_utf16().flat_map(u16::to_le_bytes));
    let saved = [
        GRID.to_uppercase(),
        format!("\u{feff}{}", GRID.replace('\n', "\r\n")),
        GRID.replace('\n', "\r"),
        GRID.replace(' ', "\t "),
        GRID.replace("3\n4", "3 4"),
        GRID.replace("cellsize 10", "dx 10\n\ndy 1e1"),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([wide]) {
        let world = world_of("GRID.ASC", &bytes, "").unwrap();
        assert_eq!(
            (world.terrain().size(), corners(&world)),
            (DVec2::new(20.0, 10.0), [1.5, 3.0, 4.0])
        );
        assert!((1.5..6.0).contains(&world.terrain().height_at(10.0, 10.0)));
    }
    assert_refused(
        world_of("grid.asc", GRID.replace("1.5", "1,5").as_bytes(), ""),
        &["line 7", "`1,5`", "point"],
    );
    assert_refused(
        world_of("grid.asc", GRID.replace("ncols 3", "ncols 2").as_bytes(), ""),
        &["line 8", "more than"],
    );
    assert_refused(
        world_of("grid.asc", GRID.replace("ncols 3", "ncols 3000000").as_bytes(), ""),
        &["out of range"],
    );
    let in_degrees = GRID
        .replace("500000", "10")
        .replace("4000000", "60")
        .replace("cellsize 10", "cellsize 0.001");
    assert!(
        world_of("grid.asc", in_degrees.as_bytes(), "")
            .unwrap()
            .terrain()
            .size()
            .abs_diff_eq(DVec2::new(111.6, 111.4), 0.1)
    );
}

#[test]
fn raw_files_take_their_size_type_and_byte_order_from_the_world_file() {
    let words = [100u16, 200, 300, 400];
    let (little, big) = (words.map(u16::to_le_bytes), words.map(u16::to_be_bytes));
    let floats = [100f32, 200.0, 300.0, 400.0].map(f32::to_le_bytes);
    let cases = [
        ("a.r16", little.as_flattened(), ""),
        ("a.RAW", big.as_flattened(), "raw.byte_order = 'big'"),
        ("a.r32", floats.as_flattened(), ""),
        ("a.raw", floats.as_flattened(), "raw = { type = 'f32', size = [2, 2] }"),
        ("S34E151.hgt", big.as_flattened(), ""),
    ];
    for (name, bytes, keys) in cases {
        assert_eq!(corners(&world_of(name, bytes, keys).unwrap()), [100.0, 200.0, 300.0], "{name}");
    }
    assert_refused(world_of("a.r16", &[0; 12], ""), &["a.r16", "terrain.raw.size"]);
    let FileInfo::Heightmap { location, .. } =
        inspect("S34E151.hgt", big.as_flattened(), FileKind::Heightmap).unwrap()
    else {
        panic!()
    };
    assert_eq!(location, Some([-33.5, 151.5]));
}

#[test]
fn an_exr_of_luminance_alone_keeps_its_floats() {
    use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
    let channels = SpecificChannels::build()
        .with_channel("Y")
        .with_pixel_fn(|Vec2(x, y)| (1000.125 + (x + 10 * y) as f32,));
    let mut file = std::io::Cursor::new(Vec::new());
    Image::from_channels((3, 2), channels).write().to_buffered(&mut file).unwrap();
    assert_eq!(
        corners(&world_of("a.exr", file.get_ref(), "size = 2").unwrap()),
        [1000.125, 1002.125, 1010.125]
    );
    assert_survives_damage("a.exr", file.get_ref(), FileKind::Heightmap, 200);
}

#[test]
fn damaged_grids_never_panic() {
    assert_survives_damage("grid.asc", GRID.as_bytes(), FileKind::Heightmap, 500);
    assert_survives_damage("N10E010.hgt", &[1; 200], FileKind::Heightmap, 50);
    assert_survives_damage("grid.r32", &[1; 400], FileKind::Heightmap, 50);
}

#[test]
fn the_strips_that_a_sparse_geotiff_leaves_out_are_voids() {
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<Gray32Float>(5, 3).unwrap();
    image.rows_per_strip(1).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "-9999").unwrap();
    image.write_data(&[7.0; 15]).unwrap();
    let (mut bytes, lengths) = (file.into_inner(), [20u32; 3].map(u32::to_ne_bytes));
    let at = bytes.windows(12).position(|window| window == lengths.as_flattened()).unwrap();
    bytes[at + 4..at + 8].fill(0);
    let FileInfo::Heightmap { range, voids, .. } =
        inspect("a.tif", &bytes, FileKind::Heightmap).unwrap()
    else {
        panic!()
    };
    assert_eq!((range, voids), ([7.0; 2], 5));
}

#[test]
fn a_large_void_in_a_slope_is_filled_with_that_slope() {
    let is_void =
        |index: u32| (index % 200).abs_diff(93).pow(2) + (index / 200).abs_diff(104).pow(2) < 3600;
    let bytes = Vec::from_iter((0..40_000).flat_map(|index| {
        if is_void(index) { f32::NAN } else { (index % 200) as f32 }.to_le_bytes()
    }));
    let world = world_of("a.r32", &bytes, "size = 199").unwrap();
    assert!((0..200).map(f64::from).all(|x| (world.terrain().height_at(x, 104.0) - x).abs() < 1.0));
}

#[test]
fn a_prj_file_gives_an_ascii_grid_its_unit() {
    let folder = tempfile::tempdir().unwrap();
    let wkt = r#"PROJCS["P",GEOGCS["G",UNIT["Degree",0.01745]],PROJECTION["Transverse_Mercator"],UNIT["Foot",0.3048]]"#;
    std::fs::write(folder.path().join("a.prj"), wkt).unwrap();
    std::fs::write(folder.path().join("a.asc"), GRID).unwrap();
    assert_eq!(
        open(&folder.path().join("a.asc")).unwrap().terrain().size(),
        DVec2::new(20.0, 10.0) * 0.3048
    );
}

fn png(picture: impl Into<image::DynamicImage>) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn heights_that_are_coded_as_colours_are_decoded_and_tinted_ones_are_not() {
    let ramp = |x: u32| 400.0 + 2.5 * f64::from(x);
    for (name, offset, steps) in [("mapbox", 10_000.0, 10.0), ("terrarium", 32_768.0, 256.0)] {
        let code = |x, _| {
            let [_, red, green, blue] = (((ramp(x) + offset) * steps) as u32).to_be_bytes();
            image::Rgb([red, green, blue])
        };
        let bytes = png(image::RgbImage::from_fn(201, 2, code));
        for keys in ["size = 200".into(), format!("size = 200\nencoding = '{name}'")] {
            assert_eq!(corners(&world_of("a.png", &bytes, &keys).unwrap()), [400.0, 900.0, 400.0]);
        }
    }
    let tinted =
        png(image::RgbImage::from_fn(41, 2, |x, _| image::Rgb([100 + x as u8, 90 + x as u8, 7])));
    assert_eq!(corners(&world_of("a.png", &tinted, "size = 40").unwrap()), [100.0, 140.0, 100.0]);
}

#[test]
fn clear_samples_and_a_rounded_nodata_value_are_voids() {
    let clear = png(image::ImageBuffer::from_fn(3, 2, |x, y| {
        image::LumaA([500 * x as u16, if x + y == 0 { 0 } else { 9 }])
    }));
    let grid =
        b"ncols 3\nnrows 2\ncellsize 9\nNODATA_value -1.234567890123e+20\n0 -1.2346e+20 1000 7 8 9";
    for (name, bytes) in [("a.png", &clear[..]), ("a.asc", grid)] {
        let FileInfo::Heightmap { voids, range, .. } =
            inspect(name, bytes, FileKind::Heightmap).unwrap()
        else {
            panic!()
        };
        assert_eq!((voids, range), (1, [0.0, 1000.0]));
    }
}

#[test]
fn a_size_that_a_file_cannot_have_is_refused_before_it_is_read() {
    let mut bytes = png(image::ImageBuffer::from_pixel(2, 2, image::Rgba([0u16; 4])));
    bytes[16..24].copy_from_slice([32_769u32.to_be_bytes(); 2].as_flattened());
    let checksum = crc32fast::hash(&bytes[12..29]);
    bytes[29..33].copy_from_slice(&checksum.to_be_bytes());
    assert_refused(inspect("a.png", &bytes, FileKind::Heightmap), &["a.png", "cut short"]);

    // It is sparse, and larger than any file that is read whole.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.r16");
    std::fs::File::create(&path).unwrap().set_len(2 * 140_000 * 140_000).unwrap();
    assert_refused(open(&path), &["a.r16", "140000×140000 is out of range"]);
}
