//! Who wears what, from the inside out. Colours are linear albedos, of natural dyes.

use glam::{Vec3, vec3};

use super::accessories::{
    baldric, belt, boots, buttons, cuffs, lacing, neckerchief, purse, quiver,
};
use super::body::{WRIST, to_arm};
use super::clothes::{
    WAIST, bodice, breeches, jerkin, mantle, shirt, skirt, stockings, vest, with_apron,
};
use super::hair::{beard, bun, coif, cropped, hat};
use super::head::Face;
use super::{Attachment, Outfit};
use crate::builtin::characters::sculpt::Finish::{Cloth, Leather};
use crate::builtin::characters::sculpt::field::between;

const LINEN: Vec3 = vec3(0.46, 0.43, 0.36);
const FLAX: Vec3 = vec3(0.33, 0.28, 0.19);
const MADDER: Vec3 = vec3(0.2, 0.045, 0.03);
const WOAD: Vec3 = vec3(0.055, 0.085, 0.13);
const TAN: Vec3 = vec3(0.14, 0.072, 0.035);
const DARK_HIDE: Vec3 = vec3(0.055, 0.036, 0.028);
const SOOT: Vec3 = vec3(0.032, 0.03, 0.032);

/// Negative at the throat, and on the arms up to `cuff` above the wrist.
fn throat_and_forearms(p: Vec3, cuff: f32) -> f32 {
    let forearm = (to_arm(p).y - WRIST - cuff).max(0.26 - p.x.abs());
    (1.34 - p.y).max(p.x.abs() - 0.09).min(forearm)
}

/// Mostly bare, to show tattoos.
pub fn person() -> Outfit {
    let face = Face {
        skin: vec3(0.44, 0.25, 0.165),
        hair: vec3(0.055, 0.034, 0.022),
        iris: vec3(0.04, 0.03, 0.02),
        ruggedness: 0.4,
        stubble: 0.0,
    };
    Outfit::new(face, [0.0; 4], 2700, |p| -between(p.y, 0.44, WAIST).max(p.x.abs() - 0.25))
        .wearing([
            cropped(face, 0.013),
            breeches(vec3(0.075, 0.085, 0.085), 0.42, 0.012),
            boots(DARK_HIDE, 0.14),
            vest(TAN * 0.8),
            lacing(FLAX, [1.21, 1.29], 0.013),
            cuffs(Leather, DARK_HIDE, [0.01, 0.045], 0.004),
        ])
        .wearing(belt(DARK_HIDE, 0.012))
        .with(Attachment::Bun, [bun(face)])
}

pub fn farmer() -> Outfit {
    let face = Face {
        skin: vec3(0.42, 0.22, 0.14),
        hair: vec3(0.12, 0.065, 0.03),
        iris: vec3(0.05, 0.07, 0.07),
        ruggedness: 1.0,
        stubble: 0.7,
    };
    Outfit::new(face, [0.0; 4], 420, |p| throat_and_forearms(p, 0.2))
        .wearing([
            cropped(face, 0.005),
            hat(vec3(0.36, 0.26, 0.115), TAN, 0.085, 0.19, 0.22),
            breeches(vec3(0.1, 0.07, 0.045), 0.24, 0.012),
            boots(DARK_HIDE, 0.26),
            shirt(FLAX, WRIST + 0.2, 0.012, 1.4),
            cuffs(Cloth, FLAX * 1.15, [0.18, 0.23], 0.013),
            jerkin(WOAD, WOAD * 0.6, 0.04, 1.25),
            neckerchief(MADDER, 0.06),
        ])
        .with(Attachment::Skirt, [skirt(FLAX, FLAX * 0.8, 0.8, 0.1)])
        .wearing(belt(TAN, 0.024))
}

pub fn merchant() -> Outfit {
    let face = Face {
        skin: vec3(0.48, 0.28, 0.2),
        hair: vec3(0.2, 0.185, 0.16),
        iris: vec3(0.05, 0.08, 0.11),
        ruggedness: 0.7,
        stubble: 0.2,
    };
    let (coat, braid) = (vec3(0.115, 0.03, 0.035), vec3(0.3, 0.2, 0.07));
    Outfit::new(face, [0.5, 0.0, 0.0, 0.0], 140, |p| throat_and_forearms(p, 0.05))
        .wearing([
            cropped(face, 0.006),
            beard(face, 0.03),
            hat(SOOT, braid, 0.13, 0.155, -0.15),
            stockings(LINEN * 0.8, 0.45),
            breeches(SOOT, 0.42, 0.014),
            boots(SOOT, 0.115),
            shirt(coat, WRIST + 0.04, 0.012, 1.46),
            cuffs(Cloth, LINEN, [0.01, 0.075], 0.011),
            buttons(0.012),
            neckerchief(LINEN, 0.08),
        ])
        .with(Attachment::Skirt, [skirt(coat, braid, 0.7, 0.4), purse(TAN)])
        .wearing(belt(SOOT, 0.018))
}

pub fn maid() -> Outfit {
    let face = Face {
        skin: vec3(0.5, 0.3, 0.215),
        hair: vec3(0.15, 0.06, 0.025),
        iris: vec3(0.05, 0.08, 0.045),
        ruggedness: -0.3,
        stubble: 0.0,
    };
    Outfit::new(face, [0.0, 0.0, 0.0, 0.85], 460, |p| throat_and_forearms(p, 0.18))
        .wearing([
            cropped(face, 0.007),
            coif(LINEN),
            stockings(FLAX * 0.6, 0.45),
            boots(DARK_HIDE, 0.14),
            shirt(LINEN, WRIST + 0.16, 0.018, 1.41),
        ])
        .with(Attachment::Skirt, [with_apron(skirt(WOAD, MADDER, 0.27, 1.0), LINEN * 0.9)])
        .wearing([bodice(MADDER * 0.75), lacing(LINEN, [1.08, 1.32], 0.021)])
}

pub fn hunter() -> Outfit {
    let face = Face {
        skin: vec3(0.2, 0.105, 0.062),
        hair: vec3(0.03, 0.026, 0.024),
        iris: vec3(0.03, 0.02, 0.015),
        ruggedness: 0.8,
        stubble: 0.4,
    };
    let (green, moss) = (vec3(0.045, 0.07, 0.035), vec3(0.11, 0.105, 0.05));
    Outfit::new(face, [0.0, 0.0, 0.25, 0.0], 100, |p| throat_and_forearms(p, 0.05))
        .wearing([
            cropped(face, 0.006),
            beard(face, 0.0),
            breeches(vec3(0.06, 0.052, 0.045), 0.38, 0.005),
            boots(TAN * 0.7, 0.42),
            shirt(moss, WRIST + 0.12, 0.006, 1.46),
            cuffs(Leather, TAN * 0.7, [0.01, 0.15], 0.008),
            jerkin(TAN, DARK_HIDE, 0.014, 1.4),
            baldric(DARK_HIDE, 0.024),
            mantle(green, green * 0.6),
        ])
        .with(Attachment::Skirt, [skirt(moss, green, 0.76, 0.15), purse(DARK_HIDE)])
        .with(Attachment::Slung, [quiver(TAN * 0.8)])
        .wearing(belt(DARK_HIDE, 0.023))
}
