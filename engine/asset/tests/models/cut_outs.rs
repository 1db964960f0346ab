//! The coverage of cut-outs, under the GPU's compression, filtering and alpha test.

use rainshadow_asset::mips::{TexelKind, mip_chain, reduce};
use rainshadow_asset::texture::Texture;
use rainshadow_core::math::Random;

struct Sampler {
    size: [u32; 2],
    alphas: Vec<Vec<f32>>,
    cutoff: f32,
}

impl Sampler {
    fn new(texture: &Texture, cutoff: f32, is_compressed: bool) -> Self {
        let size = texture.size();
        let mips = mip_chain(texture, size, TexelKind::CutOut((cutoff * 255.0).ceil() as u8));
        let alphas = |(mip, texels): (usize, &Vec<[u8; 4]>)| {
            let alphas = Vec::from_iter(texels.iter().map(|texel| f32::from(texel[3]) / 255.0));
            if is_compressed {
                compressed(&alphas, (size[0] as usize >> mip).max(1))
            } else {
                alphas
            }
        };
        Self { size, alphas: mips.iter().enumerate().map(alphas).collect(), cutoff }
    }

    fn bilinear(&self, mip: usize, uv: [f32; 2]) -> f32 {
        let [width, height] = self.size.map(|side| (side as i32 >> mip).max(1));
        let (x, y) = (uv[0] * width as f32 - 0.5, uv[1] * height as f32 - 0.5);
        let at = |right: i32, down: i32| {
            let column = (x.floor() as i32 + right).rem_euclid(width);
            self.alphas[mip]
                [((y.floor() as i32 + down).rem_euclid(height) * width + column) as usize]
        };
        let row = |down| at(0, down) + (at(1, down) - at(0, down)) * (x - x.floor());
        row(0) + (row(1) - row(0)) * (y - y.floor())
    }

    fn shows(&self, level: f32, uv: [f32; 2]) -> bool {
        let [finer, coarser] =
            [level.floor(), level.ceil()].map(|mip| self.bilinear(mip as usize, uv));
        finer + (coarser - finer) * level.fract() >= self.cutoff
    }

    fn coverage(&self, level: f32) -> f32 {
        let mut random = Random::new(7);
        (0..20_000).filter(|_| self.shows(level, [random.unit(), random.unit()])).count() as f32
            / 2e4
    }
}

/// As BC3 keeps it: eight steps between each block's least and greatest.
fn compressed(alphas: &[f32], width: usize) -> Vec<f32> {
    let stepped = |(at, alpha): (usize, &f32)| {
        let (left, top) = ((at % width) & !3, (at / width) & !3);
        let block =
            alphas.chunks(width).skip(top).take(4).flat_map(|row| row[left..].iter().take(4));
        let (low, high) =
            block.fold((1.0f32, 0.0f32), |(low, high), a| (low.min(*a), high.max(*a)));
        let step = (high - low).max(1e-6) / 7.0;
        low + ((alpha - low) / step).round() * step
    };
    alphas.iter().enumerate().map(stepped).collect()
}

fn card(size: [u32; 2], mut alpha: impl FnMut(u32, u32) -> f32) -> Texture {
    let texel = |at| [40, 200, 40, (255.0 * alpha(at % size[0], at / size[0])) as u8];
    Texture::new(size, (0..size[0] * size[1]).map(texel).collect())
}

/// Discs whose edges fade over `blur` texels.
fn leaves(count: usize, radius: f32, blur: f32) -> Texture {
    let (mut random, mut alphas) = (Random::new(3), vec![0.0f32; 256 * 256]);
    let reach = (radius + blur) as i32 + 1;
    for _ in 0..count {
        let [x, y] = [(); 2].map(|()| random.between(0.0, 256.0) as i32);
        for (dx, dy) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| (dx, dy))) {
            let alpha = &mut alphas[(((y + dy) & 255) * 256 + ((x + dx) & 255)) as usize];
            *alpha = alpha.max((radius - (dx as f32).hypot(dy as f32)) / blur + 0.5).min(1.0);
        }
    }
    card([256; 2], |x, y| alphas[(y * 256 + x) as usize])
}

fn netting(size: [u32; 2], period: u32, thread: u32) -> Texture {
    card(size, |x, y| f32::from(x % period < thread || y % period < thread))
}

#[test]
fn a_cut_out_covers_the_same_share_at_every_distance() {
    let mut random = Random::new(5);
    let mut strays = Vec::new();
    for (name, texture, cutoff) in [
        ("sparse leaves", leaves(300, 2.0, 0.01), 0.5),
        ("very sparse leaves", leaves(60, 2.0, 0.01), 0.5),
        ("dense leaves", leaves(500, 6.0, 1.0), 0.5),
        ("soft leaves, cut low", leaves(200, 3.0, 3.0), 0.15),
        ("soft leaves, cut high", leaves(300, 4.0, 3.0), 0.85),
        ("specks", card([128; 2], |_, _| f32::from(random.unit() < 0.2)), 0.5),
        ("netting", netting([256; 2], 16, 2), 0.5),
        ("fine netting", netting([256; 2], 4, 1), 0.5),
        ("uneven netting", netting([300, 200], 13, 1), 0.5),
        ("pierced sheet", netting([256; 2], 8, 5), 0.5),
        ("bars", card([256; 2], |x, _| f32::from(x % 8 == 0)), 0.5),
        ("halved netting", reduce(&netting([256; 2], 8, 1), 3, TexelKind::CutOut(128)), 0.5),
    ] {
        for is_compressed in [false, true] {
            let sampler = Sampler::new(&texture, cutoff, is_compressed);
            let near = sampler.coverage(0.0);
            // Down to eight texels a side.
            let levels = (1..=4 * (texture.size()[1].ilog2() - 3)).map(|step| step as f32 / 4.0);
            let ratios = Vec::from_iter(levels.map(|level| sampler.coverage(level) / near));
            let errors = || ratios.iter().map(|ratio| (ratio - 1.0).abs());
            if errors().any(|error| error > 0.45)
                || errors().sum::<f32>() > 0.15 * ratios.len() as f32
            {
                strays.push(format!("{name}: {ratios:.2?}"));
            }
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn a_cut_out_keeps_its_colour_and_its_solid_and_clear_parts() {
    let half = card([64; 2], |x, _| f32::from(x < 32));
    let half = half.map_pixels(|texel| if texel[3] == 0 { [0; 4] } else { texel });
    let mips = mip_chain(&half, [64; 2], TexelKind::CutOut(128));
    for mip in &mips[..5] {
        let width = mip.len().isqrt();
        assert!(mip[0] == [40, 200, 40, 255] && mip[width - 1][3] < 16);
    }
    assert_eq!(mips[6], [[40, 200, 40, 128]]);
}
