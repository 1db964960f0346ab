//! A red deer stag's form and coat. Only its left is described.

use glam::{Vec3, vec3};

use crate::builtin::characters::sculpt::field::{
    Blend, ellipsoid, limb, mirror, noise, ramp, spot,
};
use crate::builtin::characters::sculpt::{Finish, Layer};

pub const NECK_BASE: Vec3 = vec3(0.0, 0.92, 0.42);
pub const POLL: Vec3 = vec3(0.0, 1.39, 0.72);

pub fn trunk(p: Vec3) -> f32 {
    let ribs = ellipsoid(p, [0.0, 0.86, 0.2], [0.165, 0.235, 0.32]);
    let belly = ellipsoid(p, [0.0, 0.865, -0.08], [0.185, 0.2, 0.34]);
    let rump = ellipsoid(p, [0.0, 0.95, -0.4], [0.135, 0.135, 0.21]);
    let back =
        limb(p, [[0.0, 1.06, 0.27, 0.05], [0.0, 1.01, -0.05, 0.055], [0.0, 1.03, -0.38, 0.055]]);
    let tail = limb(
        p,
        [[0.0, 1.02, -0.57, 0.028], [0.0, 0.96, -0.635, 0.028], [0.0, 0.88, -0.645, 0.014]],
    );
    // The neck is deeper than it is wide.
    let neck = [[0.0, 0.92, 0.38, 0.165], [0.0, 1.13, 0.585, 0.132], [0.0, 1.34, 0.7, 0.09]];
    let neck = 0.9 * limb(p.with_x(1.22 * p.x), neck) - 0.009 * mane(p) * shag(p);
    let flank = 0.018 * spot(mirror(p), [0.15, 0.95, -0.22], [0.12, 0.13, 0.11]);
    flank
        + ribs
            .join(belly, 0.05)
            .join(rump, 0.06)
            .join(back, 0.06)
            .join(neck, 0.05)
            .join(tail, 0.015)
}

/// The legs are flattened from the sides, and lean in to the hooves.
fn to_leg(p: Vec3) -> Vec3 {
    p.with_x(1.2 * (p.x.abs() - 0.095 - 0.025 * ramp(0.35, 0.7, p.y)))
}

/// The cannon, pastern and hoof below a joint at this height and this far forward.
fn shank(l: Vec3, [y, z]: [f32; 2], fetlock: f32) -> f32 {
    let cannon = limb(
        l,
        [
            [0.0, y, z, 0.036],
            [0.0, y - 0.07, z, 0.026],
            [0.0, 0.15, fetlock, 0.022],
            [0.0, 0.11, fetlock, 0.029],
        ],
    );
    let hoof = limb(
        l,
        [
            [0.0, 0.1, fetlock, 0.021],
            [0.0, 0.06, fetlock + 0.017, 0.023],
            [0.0, 0.0, fetlock + 0.036, 0.037],
        ],
    );
    cannon.join(hoof, 0.008).max(-l.y)
}

pub fn foreleg(p: Vec3) -> f32 {
    let l = to_leg(p);
    let shoulder = ellipsoid(l, [-0.01, 0.86, 0.35], [0.075, 0.19, 0.115]);
    let forearm =
        limb(l, [[0.0, 0.69, 0.31, 0.068], [0.0, 0.56, 0.32, 0.048], [0.0, 0.42, 0.32, 0.029]]);
    0.9 * shoulder.join(forearm, 0.04).join(shank(l, [0.38, 0.322], 0.315), 0.012)
}

pub fn hind_leg(p: Vec3) -> f32 {
    let l = to_leg(p);
    let haunch =
        ellipsoid(l.with_z(l.z + 0.15 * (l.y - 0.85)), [-0.02, 0.85, -0.415], [0.095, 0.21, 0.165]);
    let gaskin = limb(
        l,
        [[0.0, 0.72, -0.39, 0.095], [0.0, 0.58, -0.455, 0.056], [0.0, 0.46, -0.515, 0.032]],
    );
    let tendon = limb(l, [[0.0, 0.68, -0.495, 0.024], [0.0, 0.48, -0.558, 0.016]]);
    0.9 * haunch.join(gaskin, 0.04).join(tendon, 0.02).join(shank(l, [0.44, -0.522], -0.5), 0.015)
}

fn head(p: Vec3) -> f32 {
    let h = mirror(p) - POLL;
    let skull = ellipsoid(h, [0.0, 0.01, 0.045], [0.07, 0.07, 0.1]);
    let muzzle =
        limb(h, [[0.0, 0.005, 0.1, 0.052], [0.0, -0.04, 0.21, 0.038], [0.0, -0.06, 0.27, 0.034]]);
    let jaw = limb(h, [[0.018, -0.05, 0.05, 0.046], [0.0, -0.09, 0.255, 0.018]]);
    let ear = to_ear(p);
    let leaf = ellipsoid(ear, [0.0; 3], [0.095, 0.04, 0.022]);
    let leaf = leaf.carve(ellipsoid(ear, [0.01, 0.0, 0.02], [0.07, 0.026, 0.02]), 0.008);
    skull.join(muzzle, 0.025).join(jaw, 0.02).join(leaf, 0.015)
}

/// To a frame with +X along the ear, from its middle.
fn to_ear(p: Vec3) -> Vec3 {
    let e = mirror(p) - POLL - vec3(0.125, 0.085, -0.025);
    vec3(0.8 * e.x + 0.6 * e.y, 0.8 * e.y - 0.6 * e.x, e.z + 0.25 * e.x)
}

fn antlers(p: Vec3) -> f32 {
    let h = mirror(p) - POLL;
    let [burr, low, middle, crown] = [
        [0.038, 0.065, 0.03, 0.02],
        [0.09, 0.15, -0.005, 0.016],
        [0.2, 0.3, -0.1, 0.014],
        [0.235, 0.47, -0.12, 0.013],
    ];
    let tine = |from: [f32; 4], [x, y, z]: [f32; 3]| {
        let at = |out: f32, up: f32, radius| {
            [from[0] + x * out, from[1] + y * up, from[2] + z * out, radius]
        };
        limb(h, [at(0.0, 0.0, 0.012), at(0.6, 0.35, 0.01), at(1.0, 1.0, 0.006)])
    };
    let tines = [
        tine([0.055, 0.095, 0.02, 0.0], [0.02, 0.09, 0.16]),
        tine(middle, [0.04, 0.09, 0.14]),
        tine(crown, [-0.03, 0.12, 0.09]),
        tine(crown, [-0.06, 0.15, -0.05]),
        tine(crown, [0.05, 0.1, -0.05]),
    ];
    tines.into_iter().fold(limb(h, [burr, low, middle, crown]), |all, tine| all.join(tine, 0.008))
}

fn mane(p: Vec3) -> f32 {
    ramp(0.4, 0.55, p.z) * ramp(1.36, 1.24, p.y) * ramp(0.75, 0.9, p.y)
}

fn shag(p: Vec3) -> f32 {
    noise(p, [32.0, 10.0, 32.0])
}

fn coat(p: Vec3) -> Vec3 {
    let (m, pale) = (mirror(p), vec3(0.4, 0.32, 0.21));
    let h = m - POLL;
    let patches = [
        (
            vec3(0.085, 0.047, 0.026),
            ramp(0.08, 0.0, m.x) * ramp(0.98, 1.06, p.y) * ramp(0.6, 0.4, p.z),
        ),
        (vec3(0.07, 0.046, 0.03) * (1.0 + 0.5 * shag(p)), 0.9 * mane(p)),
        (vec3(0.13, 0.088, 0.055), ramp(1.27, 1.36, p.y)),
        (vec3(0.19, 0.135, 0.08), spot(m, [0.17, 0.74, -0.05], [0.2, 0.17, 0.4])),
        (pale, 1.3 * spot(m, [0.0, 0.64, -0.1], [0.24, 0.17, 0.48])),
        (vec3(0.085, 0.06, 0.04), ramp(0.66, 0.35, p.y)),
        (pale, 2.5 * spot(m, [0.0, 0.88, -0.62], [0.18, 0.24, 0.17])),
        (pale, 1.5 * spot(h, [0.0, -0.105, 0.23], [0.06, 0.045, 0.12])),
        (pale, spot(h, [0.06, 0.02, 0.1], [0.04, 0.034, 0.045])),
        (pale, 1.5 * spot(to_ear(p), [0.01, 0.0, 0.01], [0.08, 0.032, 0.02])),
        (Vec3::splat(0.03), 4.0 * spot(h, [0.0, -0.055, 0.305], [0.036, 0.03, 0.036])),
        (Vec3::splat(0.03), ramp(0.065, 0.05, p.y)),
    ];
    let red = vec3(0.155, 0.078, 0.038)
        * (1.0 + 0.16 * noise(p, [12.0, 14.0, 7.0]) + 0.1 * noise(p, [30.0, 36.0, 14.0]));
    patches.into_iter().fold(red, |all, (colour, share)| all.lerp(colour, share.min(1.0)))
}

pub fn layers() -> [Layer; 3] {
    let whole = |p| trunk(p).join(foreleg(p).min(hind_leg(p)), 0.035).join(head(p), 0.025);
    let eyes = |p| ellipsoid(mirror(p) - POLL, [0.053, 0.02, 0.105], [0.014, 0.013, 0.018]);
    [
        Layer::new(Finish::Cloth, 0.01, 4100, whole).painted(coat),
        Layer::new(Finish::Leather, 0.006, 700, antlers).painted(|p| {
            vec3(0.11, 0.075, 0.045).lerp(vec3(0.36, 0.3, 0.21), ramp(1.55, 2.05, p.y))
        }),
        Layer::new(Finish::Leather, 0.004, 60, eyes).painted(|_| vec3(0.02, 0.014, 0.01)),
    ]
}
