//! PNG and GeoTIFF heightmaps.

use std::path::Path;

use rainshadow_world::glam::DVec2;
use rainshadow_world::{Error, OpenOptions, World};
use tiff::encoder::{TiffEncoder, colortype::Gray32Float};
use tiff::tags::Tag;

use crate::{assert_refused, sample};

fn open(path: &Path) -> Result<World, Error> {
    OpenOptions::new().set("terrain.layers=[{}]").open(path)
}

/// A 5 × 3 ramp with pixels of 2 × 3 units, whose corner is at 10 east, 63 north.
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
        .write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 10.0, 63.0, 0.0][..])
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
    // At 60° north a degree of longitude is half of one of latitude.
    assert!(
        geotiff(&[[1024, 2]], 0.0)
            .unwrap()
            .terrain()
            .size()
            .abs_diff_eq(DVec2::new(4.0, 6.0) * 111_195.0, 1.0)
    );
    assert_refused(geotiff(&[[3076, 9036]], 0.0), &["EPSG 9036"]);
}

#[test]
fn voids_are_filled_from_their_neighbours() {
    for void in [-9999.0, -32_768.0, f32::NAN] {
        assert!(
            (geotiff(&[], void).unwrap().terrain().height_at(4.0, 3.0) - 1007.25).abs() < 2.0,
            "{void}"
        );
    }
    assert_refused(geotiff(&[], 3e30), &["row 1, column 2", "out of range"]);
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
    assert_refused(open(file.path()), &["900000×900000", "16385"]);
}
