//! The head: its form, the colours of its skin, and the eyes and brows that are laid over it.

use glam::{Vec3, vec3};

use super::body;
use crate::builtin::characters::sculpt::field::{
    Blend, ellipsoid, limb, mirror, noise, ramp, spot,
};
use crate::builtin::characters::sculpt::{Finish, Layer};

#[derive(Clone, Copy)]
pub struct Face {
    pub skin: Vec3,
    pub hair: Vec3,
    pub iris: Vec3,
    /// From 0 for a soft jaw, brow and nose to 1 for heavy ones.
    pub ruggedness: f32,
    pub stubble: f32,
}

/// To the head's frame, whose origin is at the height of the eyes.
pub fn to_head(p: Vec3) -> Vec3 {
    p - vec3(0.0, 1.63, -0.002)
}

/// In the head's frame, as are the functions below.
pub fn cranium(h: Vec3) -> f32 {
    ellipsoid(h, [0.0, 0.025, -0.003], [0.072, 0.082, 0.093])
}

impl Face {
    /// The large forms, without features.
    pub fn skull(&self, h: Vec3) -> f32 {
        let (h, rugged) = (mirror(h), self.ruggedness);
        let cheeks = ellipsoid(h, [0.0, -0.032, 0.026], [0.062, 0.066, 0.062]);
        let angle = [0.039 + 0.008 * rugged, -0.056 - 0.01 * rugged, 0.008, 0.012];
        let chin = [0.005 + 0.004 * rugged, -0.091 - 0.005 * rugged, 0.068, 0.017];
        let cheekbone = ellipsoid(h, [0.038, -0.027, 0.052], [0.02, 0.022, 0.024]);
        let muzzle = ellipsoid(h, [0.0, -0.06, 0.066], [0.028, 0.027, 0.026]);
        (cranium(h).join(cheeks, 0.015).join(limb(h, [angle, chin]), 0.02))
            .join(cheekbone, 0.012)
            .join(muzzle, 0.012)
    }

    fn form(&self, h: Vec3) -> f32 {
        let (h, rugged) = (mirror(h), self.ruggedness);
        let ridge = 0.005 + 0.004 * rugged;
        let brow = limb(h, [[0.008, 0.017, 0.079, ridge], [0.044, 0.019, 0.065, ridge]]);
        let socket = ellipsoid(h, [0.031, 0.001, 0.091], [0.021, 0.011, 0.016]);
        let lids = ellipsoid(h, [0.031, -0.001, 0.065], [0.018, 0.014, 0.014]);
        let tip = [0.0, -0.031, 0.099 + 0.005 * rugged, 0.008 + 0.001 * rugged];
        let nostril = ellipsoid(h, [0.0105, -0.036, 0.092], [0.0075, 0.0065, 0.009]);
        let nose = limb(h, [[0.0, 0.003, 0.082, 0.0055], tip]).join(nostril, 0.005);
        let upper_lip = ellipsoid(h, [0.0, -0.0585, 0.086], [0.022, 0.005, 0.0095]);
        let lower_lip = ellipsoid(h, [0.0, -0.068, 0.084], [0.019, 0.0055, 0.0095]);
        let splayed = h - vec3(0.07 - 0.3 * h.z + 0.1 * h.y, -0.012, -0.006 - 0.15 * h.y);
        let ear = ellipsoid(splayed, [0.0; 3], [0.007, 0.028, 0.017])
            .carve(ellipsoid(splayed, [0.01, -0.001, 0.003], [0.006, 0.016, 0.009]), 0.004);
        (self.skull(h).join(brow, 0.012).carve(socket, 0.01).join(lids, 0.004))
            .join(nose, 0.008)
            .join(upper_lip.min(lower_lip), 0.003)
            .join(ear, 0.004)
    }

    /// Skin is never one colour. This is in the model's frame.
    pub fn flesh(&self, p: Vec3) -> Vec3 {
        self.skin * (1.0 + vec3(0.03, 0.06, 0.07) * noise(p, [14.0; 3]))
    }

    fn complexion(&self, p: Vec3) -> Vec3 {
        let h = mirror(to_head(p));
        let flush = 0.6 * spot(h, [0.044, -0.032, 0.07], [0.04, 0.036, 0.045])
            + 0.6 * spot(h, [0.0, -0.03, 0.105], [0.022, 0.022, 0.025])
            + 0.8 * spot(h, [0.082, -0.01, -0.008], [0.018, 0.04, 0.03]);
        let lips = (2.2 * spot(h, [0.0, -0.0635, 0.09], [0.028, 0.0125, 0.025])).min(1.0);
        let hollow = spot(h, [0.029, 0.002, 0.078], [0.026, 0.018, 0.03]);
        // Coarse mesh levels lose the eyes and brows that lie over the skin, and leave these.
        let eye = spot(h, [0.031, 0.0, 0.076], [0.018, 0.009, 0.02]);
        let brow = spot(h, [0.029, 0.018, 0.078], [0.028, 0.008, 0.025]);
        let shaved = self.stubble * ramp(0.004, -0.012, beard_line(h)) * (1.0 - lips);
        let tints = [
            (vec3(1.04, 0.76, 0.74), flush),
            (vec3(0.86, 0.52, 0.54), lips),
            (vec3(0.6, 0.53, 0.55), hollow),
            (Vec3::splat(0.4), eye.max(brow)),
            (vec3(0.5, 0.56, 0.62), shaved),
        ];
        tints
            .into_iter()
            .fold(self.flesh(p), |all, (tint, share)| all * Vec3::ONE.lerp(tint, share))
    }

    pub fn layers(self) -> Vec<Layer> {
        let shape = move |p| self.form(to_head(p)).join(body::neck(p), 0.012);
        // Marks with sharp edges are thin patches that stand just proud of the skin.
        let mark = |proud: f32, triangles, colour: Vec3, outline: fn(Vec3) -> f32| {
            Layer::new(Finish::Skin, 0.0014, triangles, move |p| shape(p) - proud)
                .cut_to(move |p| outline(mirror(to_head(p)).with_z(0.0)).max(0.05 - p.z))
                .painted(move |_| colour)
        };
        vec![
            Layer::new(Finish::Skin, 0.0033, 1550, shape)
                .cut_to(|p| NECKLINE - 0.008 - p.y - 0.35 * p.z)
                .painted(move |p| self.complexion(p)),
            mark(0.0008, 36, self.hair * 0.4, |h| almond(h - vec3(0.0008, 0.002, 0.0), 0.0162)),
            mark(0.0013, 28, vec3(0.46, 0.41, 0.37), |h| almond(h, 0.0132)),
            mark(0.0019, 24, self.iris, |h| {
                (h.distance(vec3(0.0305, 0.0, 0.0)) - 0.0064).max(almond(h, 0.0138))
            }),
            mark(0.0014, 40, self.hair.lerp(self.skin * 0.5, 0.15), |h| {
                limb(
                    h,
                    [
                        [0.013, 0.016, 0.0, 0.0028],
                        [0.035, 0.019, 0.0, 0.0028],
                        [0.052, 0.0135, 0.0, 0.0012],
                    ],
                )
            }),
            mark(0.0012, 24, self.skin * vec3(0.36, 0.2, 0.2), |h| {
                limb(h, [[0.0, -0.0635, 0.0, 0.0013], [0.024, -0.0615, 0.0, 0.001]])
            }),
        ]
    }
}

/// The height at which the head's mesh meets the body's, at the side of the neck.
pub const NECKLINE: f32 = 1.51;

/// An eye's opening: where two discs overlap.
fn almond(h: Vec3, half_width: f32) -> f32 {
    let offset = (h - vec3(0.0315, -0.001, 0.0)).abs();
    offset.with_y(offset.y + 1.35 * half_width).length() - 1.68 * half_width
}

/// Negative where a beard grows.
pub fn beard_line(h: Vec3) -> f32 {
    let top = -0.045 + 0.05 * ramp(0.042, 0.08, h.x.abs());
    (h.y - top).within(0.008 - h.z, 0.01).within(-0.085 - 0.6 * h.z - h.y, 0.01)
}
