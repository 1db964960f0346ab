//! Textures, as layers see them.

use image::{Rgba, RgbaImage};
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{FileKind, OpenOptions, World};

use crate::assert_survives_damage;

/// The first layer's albedo with opacity, and its normal with roughness and height.
fn packed(world: &World) -> [Vec<[u8; 4]>; 2] {
    let maps = TerrainView::of(world).data().layers[0].material.maps();
    maps.pack(maps.size(), false)
}

fn albedo(name: &str, bytes: &[u8]) -> Vec<[u8; 4]> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    packed(
        &OpenOptions::new()
            .parse(&format!("format = 1\n[[terrain.layers]]\nalbedo = '{name}'"), folder.path())
            .unwrap(),
    )[0]
    .clone()
}

/// A KTX2 file of one level. `transfer` is 1 for linear and 2 for sRGB; `scheme` is 2 for zstd.
fn ktx2(
    format: u32,
    size: [u32; 2],
    transfer: u32,
    scheme: u32,
    orientation: &str,
    data: &[u8],
) -> Vec<u8> {
    let stored = if scheme == 2 { zstd::encode_all(data, 1).unwrap() } else { data.to_vec() };
    let header = [format, 1, size[0], size[1], 0, 0, 1, 1, scheme, 104, 28, 132, 24, 0, 0, 0, 0];
    let level = [156, 0, stored.len() as u32, 0, data.len() as u32, 0];
    let descriptor = [28, 0, 24 << 16 | 2, transfer << 16 | 1 << 8 | 1, 0, 0, 0];
    let words = Vec::from_iter(
        [&header[..], &level, &descriptor, &[18]].concat().into_iter().flat_map(u32::to_le_bytes),
    );
    [
        b"\xABKTX 20\xBB\r\n\x1A\n",
        &words[..],
        format!("KTXorientation\0{orientation}\0\0\0").as_bytes(),
        &stored,
    ]
    .concat()
}

#[test]
fn ktx2_honours_orientation_colour_space_and_odd_sizes() {
    let rows = [10, 20, 30, 128, 128, 128];
    assert_eq!(
        albedo("a.ktx2", &ktx2(29, [1, 2], 2, 2, "rd", &rows)),
        [[10, 20, 30, 255], [128, 128, 128, 255]]
    );
    assert_eq!(albedo("a.ktx2", &ktx2(23, [1, 2], 1, 0, "ru", &rows))[0], [188, 188, 188, 255]);
    // Two BC1 blocks, red then blue, for five columns.
    let blocks =
        ktx2(132, [5, 3], 2, 0, "rd", &[0, 0xF8, 0, 0, 0, 0, 0, 0, 0x1F, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(albedo("a.ktx2", &blocks)[8..10], [[255, 0, 0, 255], [0, 0, 255, 255]]);
    assert_survives_damage("a.ktx2", &blocks, FileKind::Texture, 1500);
}

#[test]
fn tga_and_exr_give_the_same_colour() {
    let mut tga = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(1, 2, |_, y| Rgba([[188, 0, 0, 255], [0, 3, 0, 255]][y as usize]))
        .write_to(&mut tga, image::ImageFormat::Tga)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    exr::prelude::write_rgb_file(folder.path().join("a.exr"), 1, 2, |_, y| {
        [(0.5f32, 0.0f32, 0.0f32), (0.0, 0.0009, 0.0)][y]
    })
    .unwrap();
    assert_eq!(albedo("a.TGA", tga.get_ref()), [[188, 0, 0, 255], [0, 3, 0, 255]]);
    assert_eq!(
        albedo("a.exr", &std::fs::read(folder.path().join("a.exr")).unwrap()),
        albedo("a.tga", tga.get_ref())
    );
}

#[test]
fn a_folder_and_packed_channels_find_their_maps_in_a_pack_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("rock")).unwrap();
    for (name, size, texel) in [
        ("diff", 4, [1, 2, 3, 255]),
        ("nor_dx", 2, [100, 200, 255, 255]),
        ("arm", 2, [9, 70, 9, 255]),
        ("ao", 2, [0; 4]),
        ("packed", 2, [0, 0, 0, 55]),
    ] {
        RgbaImage::from_pixel(size, size, Rgba(texel))
            .save(path(&format!("rock/stone_{name}_1k.png")))
            .unwrap();
    }
    let text = "format = 1\n[[terrain.layers]]\nmaterial = 'rock'\nheight = { file = 'rock\\stone_packed_1k.png', channel = 'a', invert = true }";
    std::fs::write(path("world.toml"), text).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    for name in ["world.toml", "world.pack"] {
        assert_eq!(
            packed(&World::open(path(name)).unwrap()),
            [vec![[1, 2, 3, 255]; 16], vec![[100, 55, 70, 200]; 16]]
        );
    }
}

#[test]
fn an_alpha_that_holds_height_is_no_opacity() {
    let folder = tempfile::tempdir().unwrap();
    RgbaImage::from_pixel(2, 1, Rgba([1, 2, 3, 90]))
        .save(folder.path().join("rock_alb_ht.png"))
        .unwrap();
    let world = OpenOptions::new()
        .parse("format = 1\n[[terrain.layers]]\nmaterial = '.'", folder.path())
        .unwrap();
    assert_eq!(packed(&world).map(|image| image[0][3]), [255, 90]);
}
