//! How the texels of a KTX2 file are stored, where they are not Basis.

use basisu::astc::{decode, unpack};

use super::etc::{self, EacChannel};

/// In the order of their Vulkan formats.
const ASTC_BLOCKS: [[u32; 2]; 14] = [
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
const FIRST_HDR_ASTC: u32 = 1_000_066_000;

#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// One byte a channel, and whether blue comes first.
    Bytes(usize, bool),
    Words(usize),
    Halves(usize),
    Floats(usize),
    /// BC1 to BC7, and whether it has alpha.
    Blocks(u8, bool),
    /// With 0, 1 or 8 bits of alpha.
    Etc2(u8),
    /// One or two channels.
    Eac(usize, EacChannel),
    /// The size of a block, and whether it is sRGB.
    Astc([u32; 2], bool),
}

impl Layout {
    /// By the number of the Vulkan format.
    pub fn of(format: ktx2::Format) -> Option<Self> {
        Some(match format.value() {
            9 | 15 => Self::Bytes(1, false),
            16 | 22 => Self::Bytes(2, false),
            23 | 29 => Self::Bytes(3, false),
            30 | 36 => Self::Bytes(3, true),
            37 | 43 => Self::Bytes(4, false),
            44 | 50 => Self::Bytes(4, true),
            value @ (70 | 77 | 84 | 91) => Self::Words((value as usize - 63) / 7),
            value @ (76 | 83 | 90 | 97) => Self::Halves((value as usize - 69) / 7),
            value @ (100 | 103 | 106 | 109) => Self::Floats((value as usize - 97) / 3),
            131 | 132 => Self::Blocks(1, false),
            133 | 134 => Self::Blocks(1, true),
            135 | 136 => Self::Blocks(2, true),
            137 | 138 => Self::Blocks(3, true),
            139 => Self::Blocks(4, false),
            141 => Self::Blocks(5, false),
            143 => Self::Blocks(6, false),
            145 | 146 => Self::Blocks(7, true),
            147 | 148 => Self::Etc2(0),
            149 | 150 => Self::Etc2(1),
            151 | 152 => Self::Etc2(8),
            153 => Self::Eac(1, EacChannel::Unsigned),
            154 => Self::Eac(1, EacChannel::Signed),
            155 => Self::Eac(2, EacChannel::Unsigned),
            156 => Self::Eac(2, EacChannel::Signed),
            value @ 157..=184 => {
                Self::Astc(ASTC_BLOCKS[(value as usize - 157) / 2], value % 2 == 0)
            }
            value @ FIRST_HDR_ASTC.. => {
                Self::Astc(*ASTC_BLOCKS.get((value - FIRST_HDR_ASTC) as usize)?, false)
            }
            _ => return None,
        })
    }

    pub fn channels(self) -> usize {
        match self {
            Self::Bytes(channels, _)
            | Self::Words(channels)
            | Self::Halves(channels)
            | Self::Floats(channels)
            | Self::Eac(channels, _) => channels,
            Self::Etc2(0) => 3,
            Self::Etc2(_) | Self::Astc(..) => 4,
            Self::Blocks(4, _) => 1,
            Self::Blocks(5, _) => 2,
            Self::Blocks(_, has_alpha) => 3 + usize::from(has_alpha),
        }
    }

    /// The bytes of a texel or a block, and its width and height.
    pub fn unit(self) -> (usize, [u32; 2]) {
        match self {
            Self::Bytes(channels, _) => (channels, [1, 1]),
            Self::Words(channels) | Self::Halves(channels) => (2 * channels, [1, 1]),
            Self::Floats(channels) => (4 * channels, [1, 1]),
            Self::Blocks(1 | 4, _) | Self::Etc2(0 | 1) | Self::Eac(1, _) => (8, [4, 4]),
            Self::Blocks(..) | Self::Etc2(_) | Self::Eac(..) => (16, [4, 4]),
            Self::Astc(size, _) => (16, size),
        }
    }

    pub fn name(self) -> String {
        let channels = &"RGBA"[..self.channels()];
        match self {
            Self::Bytes(..) => format!("{channels}8"),
            Self::Words(_) => format!("{channels}16"),
            Self::Halves(_) => format!("{channels}16F"),
            Self::Floats(_) => format!("{channels}32F"),
            Self::Blocks(6, _) => "BC6H".into(),
            Self::Blocks(number, _) => format!("BC{number}"),
            Self::Etc2(_) => "ETC2".into(),
            Self::Eac(..) => "EAC".into(),
            Self::Astc([width, height], _) => format!("ASTC {width}x{height}"),
        }
    }

    /// Appends the channels of a texel, or of a block's texels row by row, from 0 to 1. `None`
    /// if it is not a valid block.
    pub fn decode(self, unit: &[u8], values: &mut Vec<f32>) -> Option<()> {
        let share = |byte: &u8| f32::from(*byte) / 255.0;
        let words = unit.as_chunks().0.iter().map(|word| u16::from_le_bytes(*word));
        let mut block = [0; 64];
        match self {
            Self::Bytes(_, false) => values.extend(unit.iter().map(share)),
            Self::Bytes(_, true) => {
                values.extend(unit[..3].iter().rev().chain(&unit[3..]).map(share))
            }
            Self::Words(_) => values.extend(words.map(|word| f32::from(word) / 65_535.0)),
            Self::Halves(_) => values.extend(words.map(|word| half::f16::from_bits(word).to_f32())),
            Self::Floats(_) => {
                values.extend(unit.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float)))
            }
            Self::Blocks(6, _) => {
                let mut floats = [0.0; 48];
                bcdec_rs::bc6h_float(unit, &mut floats, 12, false);
                values.extend(floats);
            }
            Self::Blocks(number @ (4 | 5), _) => {
                [bcdec_rs::bc4, bcdec_rs::bc5][usize::from(number - 4)](
                    unit,
                    &mut block,
                    4 * self.channels(),
                    false,
                );
                values.extend(block[..16 * self.channels()].iter().map(share));
            }
            Self::Blocks(number, _) => {
                [bcdec_rs::bc1, bcdec_rs::bc2, bcdec_rs::bc3, bcdec_rs::bc7]
                    [usize::from(number.min(4) - 1)](unit, &mut block, 16);
                values
                    .extend(block.chunks(4).flat_map(|texel| &texel[..self.channels()]).map(share));
            }
            Self::Etc2(alpha_bits) => {
                let halves = unit.as_chunks().0;
                let colours = etc::colours(*halves.last()?, alpha_bits == 1);
                values
                    .extend(colours.iter().flat_map(|texel| &texel[..self.channels()]).map(share));
                if alpha_bits == 8 {
                    let texels = values.rchunks_mut(4).take(16).rev();
                    texels
                        .zip(etc::channel(halves[0], EacChannel::Alpha))
                        .for_each(|(texel, alpha)| texel[3] = alpha);
                }
            }
            Self::Eac(channels, kind) => {
                let halves = unit.as_chunks().0;
                let planes = [halves[0], halves[channels - 1]].map(|half| etc::channel(half, kind));
                values.extend((0..16 * channels).map(|at| planes[at % channels][at / channels]));
            }
            Self::Astc(size, is_srgb) => astc(unit, size, is_srgb, values)?,
        }
        Some(())
    }
}

/// A block of high dynamic range may turn up in any ASTC format.
fn astc(
    unit: &[u8],
    [width, height]: [u32; 2],
    is_srgb: bool,
    values: &mut Vec<f32>,
) -> Option<()> {
    let block = unpack::unpack_block(unit.try_into().ok()?, width, height)?;
    let count = (width * height) as usize;
    let mut bytes = [[0; 4]; 144];
    if decode::decode_block_ldr8(&block, width, height, is_srgb, &mut bytes).is_some() {
        values.extend(bytes[..count].as_flattened().iter().map(|byte| f32::from(*byte) / 255.0));
    } else {
        let mut halves = [[0; 4]; 144];
        decode::decode_block_hdr16(&block, width, height, &mut halves)?;
        values.extend(
            halves[..count].as_flattened().iter().map(|half| half::f16::from_bits(*half).to_f32()),
        );
    }
    Some(())
}
