//! ETC2, EAC and ASTC in KTX2, on blocks that are put together bit by bit.

use rainshadow_asset::import::{self, DecodedTexture};
use rainshadow_core::math::Random;

use crate::damage::assert_survives;
use crate::{assert_refused, with_warnings};

const DATA_AT: usize = 132;

fn ktx2(format: u32, [width, height]: [u32; 2], data: &[u8]) -> Vec<u8> {
    let header = [format, 1, width, height, 0, 0, 1, 1, 0, 104, 28, 0, 0, 0, 0, 0, 0];
    let level = [DATA_AT, data.len(), data.len()].map(|value| value as u64);
    let descriptor = [28u32, 0, 24 << 16 | 2, 2 << 16, 0, 0, 0];
    let parts: [&[u8]; 5] = [
        b"\xABKTX 20\xBB\r\n\x1A\n",
        bytemuck::cast_slice(&header),
        bytemuck::cast_slice(&level),
        bytemuck::cast_slice(&descriptor),
        data,
    ];
    parts.concat()
}

fn read(file: &[u8]) -> Result<DecodedTexture, String> {
    import::decode_texture(file, "made.ktx2".as_ref())
}

fn etc(format: u32, halves: &[u64]) -> Vec<[u8; 4]> {
    let data = Vec::from_iter(halves.iter().flat_map(|half| half.to_be_bytes()));
    read(&ktx2(format, [4, 4], &data)).unwrap().texture.texels().to_vec()
}

/// The texels of the top row choose 0, 1, 2 and 3.
const CHOICES: u64 = 0x1100_1010;

fn opaque(colours: [[u8; 3]; 4]) -> [[u8; 4]; 4] {
    colours.map(|[red, green, blue]| [red, green, blue, 255])
}

#[test]
fn each_mode_of_etc2_is_decoded() {
    let top = |fields: u64| etc(147, &[fields << 32 | CHOICES])[..4].to_vec();
    // Individual: 0x884422 ± (2, 8) on the left, and 0x336699 ± (5, 17) on the right.
    assert_eq!(
        top(0x8346_2904),
        opaque([[138, 70, 36], [144, 76, 42], [46, 97, 148], [34, 85, 136]])
    );
    // Differential: (16, 8, 4) of 31, and then (+1, −1, 0).
    assert_eq!(
        top(0x8147_2002),
        opaque([[134, 68, 35], [140, 74, 41], [138, 55, 31], [132, 49, 25]])
    );
    // T: 0xFF1122, and 0x445566 ± 11.
    assert_eq!(
        top(0xFB12_4566),
        opaque([[255, 17, 34], [79, 96, 113], [68, 85, 102], [57, 74, 91]])
    );
    // H: 0x880000 and 0x445566, each ± 6.
    assert_eq!(top(0x4004_22B2), opaque([[142, 6, 6], [130, 0, 0], [74, 91, 108], [62, 79, 96]]));
    // Planar: black, growing red to the right and blue downwards.
    let plane = etc(147, &[0x0000_047F_0000_003F]);
    assert_eq!([plane[2], plane[12]], [[128, 0, 0, 255], [0, 0, 191, 255]]);
    // With holes, which take the place of the small steps.
    let holed = etc(149, &[0x8147_2000 << 32 | CHOICES]);
    assert_eq!(holed[..3], [[132, 66, 33, 255], [140, 74, 41, 255], [0; 4]]);
}

#[test]
fn eac_is_decoded_as_alpha_and_as_one_or_two_channels() {
    // From 100 by twice the first table: down the first column +14, −15 and −3.
    let block = 0x6420 << 48 | 7 << 45 | 3 << 42;
    let column = |texels: Vec<[u8; 4]>, channel: usize| [0, 4, 8].map(|at| texels[at][channel]);
    assert_eq!(column(etc(151, &[block, 0]), 3), [128, 70, 94]);
    assert_eq!(column(etc(153, &[block]), 0), [128, 70, 94]);
    assert_eq!(column(etc(155, &[0, block]), 1), [128, 70, 94]);
    assert_eq!(column(etc(154, &[block]), 0), [255, 197, 221]);
}

/// A block of one colour.
fn void_extent(mode: u128, colour: [u16; 4]) -> [u8; 16] {
    (u128::from(bytemuck::cast::<_, u64>(colour)) << 64 | 0xFFFF_FFFF_FFFF_FC00 | mode)
        .to_le_bytes()
}

#[test]
fn astc_blocks_of_every_size_tile_a_picture_of_any_size() {
    let sizes = [
        [4, 4],
        [5, 4],
        [5, 5],
        [6, 5],
        [6, 6],
        [8, 5],
        [8, 6],
        [8, 8],
        [10, 5],
        [10, 6],
        [10, 8],
        [10, 10],
        [12, 10],
        [12, 12],
    ];
    let blocks = [0, 1, 2, 3].map(|index| void_extent(0x1FC, [index * 257, 0, 0, u16::MAX]));
    for (format, [wide, tall]) in
        (157..185).map(|format| (format, sizes[(format as usize - 157) / 2]))
    {
        let decoded = read(&ktx2(format, [wide + 1, tall + 2], blocks.as_flattened())).unwrap();
        assert_eq!(decoded.encoding, format!("ASTC {wide}x{tall}"));
        for (at, texel) in (0..).zip(decoded.texture.texels()) {
            let block = at % (wide + 1) / wide + 2 * (at / (wide + 1) / tall);
            assert_eq!(*texel, [block as u8, 0, 0, 255]);
        }
    }
}

#[test]
fn astc_s_weights_and_high_range_are_decoded() {
    // Greys from 0 to 255, by 4 × 4 weights of two bits, which run from the top bit down.
    let ramp = 0x42 | 255 << 25 | 0b1110_0100u128.reverse_bits();
    let texture = read(&ktx2(157, [4, 4], &ramp.to_le_bytes())).unwrap().texture;
    assert_eq!([0, 1, 2, 3].map(|x| texture.texels()[x][0]), [0, 84, 171, 255]);

    // As halves: 0.5, 2, 0 and 1.
    let bright = void_extent(0x3FC, [0x3800, 0x4000, 0, 0x3C00]);
    let texture = read(&ktx2(1_000_066_004, [6, 6], &bright)).unwrap().texture;
    assert_eq!(texture.texels()[35], [128, 255, 0, 255]);

    let file = ktx2(157, [8, 4], [bright, [0; 16]].as_flattened());
    assert_refused(read(&file), &["(4, 0)", "not valid ASTC 4x4"]);
}

#[test]
fn the_other_images_of_an_array_get_a_warning() {
    let mut file = ktx2(147, [4, 4], &[0; 16]);
    file[32] = 2;
    let warnings = with_warnings(|| read(&file).unwrap()).1;
    assert_eq!(warnings, ["made.ktx2: only the first of its 2 images is used"]);
}

#[test]
fn no_block_or_header_makes_a_decoder_panic() {
    let mut random = Random::new(1);
    for format in (147..185).chain([1_000_066_000, 1_000_066_013]) {
        let mut block = || bytemuck::cast::<_, [u8; 16]>([random.bits(), random.bits()]);
        let read =
            |file: &[u8]| assert!(!read(file).is_err_and(|cause| cause.contains("did not expect")));
        (0..200).for_each(|_| read(&ktx2(format, [3, 3], &block())));
        assert_survives(&ktx2(format, [3, 3], &block()), 0, 40, read);
    }
}
