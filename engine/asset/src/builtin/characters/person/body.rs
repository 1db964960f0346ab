//! The body from the neck down, as blended masses of bone and muscle. Only its left is described.

use glam::{Vec3, vec3};

use crate::builtin::characters::sculpt::field::{
    Blend, ellipsoid, limb, mirror, ramp, rounded_box, spot,
};

pub const SHOULDER: Vec3 = vec3(0.178, 1.41, -0.018);
/// The way that the arm is bound: 35° out from the side.
pub const UP_ARM: Vec3 = vec3(-0.573_576, 0.819_152, 0.0);
const OUT_OF_ARM: Vec3 = vec3(UP_ARM.y, -UP_ARM.x, 0.0);
/// Heights in the arm's frame.
pub const ELBOW: f32 = -0.285;
pub const WRIST: f32 = -0.54;

pub const HIP: Vec3 = vec3(0.09, 0.92, 0.0);
pub const KNEE: Vec3 = vec3(0.105, 0.5, 0.008);
pub const ANKLE: Vec3 = vec3(0.12, 0.08, -0.02);
pub const BALL: Vec3 = vec3(0.12, 0.0, 0.11);
pub const HEEL: Vec3 = vec3(0.12, 0.0, -0.075);

/// To the frame in which an arm hangs straight down from the origin, with +X outwards.
pub fn to_arm(p: Vec3) -> Vec3 {
    let offset = mirror(p) - SHOULDER;
    vec3(offset.dot(OUT_OF_ARM), offset.dot(UP_ARM), offset.z)
}

pub fn from_arm(a: Vec3) -> Vec3 {
    SHOULDER + OUT_OF_ARM * a.x + UP_ARM * a.y + Vec3::Z * a.z
}

/// To the frame in which a leg stands upright on the Y axis, with +X outwards.
pub fn to_leg(p: Vec3) -> Vec3 {
    p.with_x(p.x.abs() - HIP.x - (HIP.y - p.y) * (ANKLE.x - HIP.x) / (HIP.y - ANKLE.y))
}

pub fn whole(p: Vec3) -> f32 {
    let armpit = 0.006 + 0.022 * ramp(1.3, 1.42, p.y);
    muscled_torso(p).join(neck(p), 0.025).join(leg(p), 0.02).join(arm(p), armpit)
}

/// The trunk's large forms, over which clothes hang.
pub fn torso(p: Vec3) -> f32 {
    let p = mirror(p);
    let ribs = ellipsoid(p, [0.0, 1.275, -0.002], [0.14, 0.18, 0.104]);
    let belly = ellipsoid(p, [0.0, 1.09, 0.01], [0.132, 0.19, 0.093]);
    let pelvis = ellipsoid(p, [0.0, 0.945, -0.003], [0.15, 0.115, 0.095]);
    let buttock = ellipsoid(p, [0.062, 0.905, -0.042], [0.076, 0.095, 0.07]);
    let back = limb(p, [[0.097, 1.35, -0.038, 0.06], [0.05, 1.15, -0.03, 0.045]]);
    let trapezius = limb(p, [[0.0, 1.48, -0.034, 0.042], [0.15, 1.418, -0.018, 0.034]]);
    let yoke = ellipsoid(p, [0.0, 1.405, -0.002], [0.14, 0.055, 0.066]);
    let pectoral = ellipsoid(p, [0.07, 1.345, 0.042], [0.095, 0.078, 0.054]);
    (ribs.join(belly, 0.03).join(pelvis, 0.03).join(buttock, 0.025))
        .join(back, 0.025)
        .join(trapezius.join(yoke, 0.02), 0.025)
        .join(pectoral, 0.018)
}

fn muscled_torso(p: Vec3) -> f32 {
    let p = mirror(p);
    let collarbone = limb(p, [[0.022, 1.442, 0.04, 0.008], [0.14, 1.44, 0.0, 0.008]]);
    let spine = 0.007 * spot(p, [0.0, 1.17, -0.1], [0.03, 0.3, 0.08]);
    let midline = 0.003 * spot(p, [0.0, 1.22, 0.1], [0.02, 0.2, 0.06]);
    let navel = 0.007 * spot(p, [0.0, 1.065, 0.1], [0.014, 0.016, 0.04]);
    let flank = 0.005 * spot(p, [0.075, 1.11, 0.085], [0.03, 0.13, 0.05]);
    torso(p).join(collarbone, 0.012) + spine + midline + navel + flank
}

pub fn neck(p: Vec3) -> f32 {
    let p = mirror(p);
    let tendon = limb(p, [[0.016, 1.45, 0.03, 0.009], [0.042, 1.59, -0.018, 0.012]]);
    limb(p, [[0.0, 1.45, -0.014, 0.055], [0.0, 1.6, -0.01, 0.05]]).join(tendon, 0.014)
}

pub fn arm(p: Vec3) -> f32 {
    let a = to_arm(p);
    let bones =
        limb(a, [[0.0, -0.02, 0.0, 0.04], [0.0, ELBOW, -0.002, 0.033], [0.0, WRIST, 0.0, 0.02]]);
    let deltoid = ellipsoid(a, [0.008, -0.04, 0.0], [0.047, 0.088, 0.055]);
    let biceps = ellipsoid(a, [-0.003, -0.17, 0.016], [0.033, 0.085, 0.035]);
    let triceps = ellipsoid(a, [0.002, -0.135, -0.019], [0.036, 0.095, 0.035]);
    let forearm = ellipsoid(a, [0.002, -0.355, 0.003], [0.035, 0.1, 0.041]);
    let wrist = ellipsoid(a, [0.0, -0.5, 0.0], [0.018, 0.08, 0.027]);
    (bones.join(deltoid, 0.012).join(biceps, 0.008).join(triceps, 0.008))
        .join(forearm, 0.012)
        .join(wrist, 0.008)
}

/// At ease, with its palm to the thigh and its fingers curled.
pub fn hand(p: Vec3) -> f32 {
    let h = to_arm(p) - Vec3::Y * WRIST;
    let finger = |(z, length, curl): (f32, f32, f32)| {
        let joint = |x: f32, y: f32, radius| [x * curl, -0.088 - y * length, z, radius];
        let path = [(0.002, 0.0, 0.0108), (-0.015, 0.45, 0.0098), (-0.047, 0.7, 0.008)];
        limb(h, path.map(|(x, y, radius)| joint(x, y, radius)))
    };
    let fingers =
        [(0.029, 0.085, 0.8), (0.01, 0.092, 1.0), (-0.009, 0.082, 1.1), (-0.027, 0.06, 1.0)];
    let palm = rounded_box(h, [0.0, -0.055, 0.001], [0.013, 0.043, 0.037], 0.013);
    let thumb = [
        [-0.006, -0.025, 0.018, 0.017],
        [-0.018, -0.06, 0.045, 0.012],
        [-0.026, -0.1, 0.052, 0.009],
    ];
    (arm(p).join(palm, 0.016).join(limb(h, thumb), 0.01))
        .join(fingers.map(finger).into_iter().fold(f32::MAX, f32::min), 0.006)
}

pub fn leg(p: Vec3) -> f32 {
    let l = to_leg(p);
    let bones = [[0.0, 0.88, 0.0, 0.076], [0.0, 0.5, 0.006, 0.046], [0.0, 0.1, -0.02, 0.028]];
    let thigh = ellipsoid(l, [0.002, 0.73, 0.012], [0.071, 0.2, 0.078]);
    let kneecap = ellipsoid(l, [0.0, 0.505, 0.04], [0.026, 0.032, 0.02]);
    let calf = ellipsoid(l, [-0.002, 0.355, -0.028], [0.051, 0.115, 0.052]);
    limb(l, bones).join(thigh, 0.015).join(kneecap, 0.012).join(calf, 0.015)
}

/// A shod foot, whose sole is flat on the ground.
pub fn shoe(p: Vec3) -> f32 {
    let l = to_leg(p);
    let heel = ellipsoid(l, [0.0, 0.03, -0.03], [0.037, 0.07, 0.048]);
    let instep = limb(l, [[0.0, 0.06, -0.005, 0.032], [0.0, 0.014, 0.11, 0.026]]);
    let toes = ellipsoid(l, [0.0, 0.012, 0.105], [0.044, 0.029, 0.08]);
    let arch = ellipsoid(l, [0.004, 0.01, 0.03], [0.036, 0.04, 0.08]);
    heel.join(instep, 0.02).join(toes, 0.015).join(arch, 0.015)
}
