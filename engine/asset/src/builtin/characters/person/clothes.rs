//! Garments: the body's field, eased outwards, folded, and cut to an outline.

use glam::{Vec3, vec3};

use super::body::{self, ELBOW, to_arm, to_leg};
use crate::builtin::characters::sculpt::field::{
    Blend, between, ellipsoid, limb, loft, mirror, noise, pleats, ramp, rounded_box, spot, wrinkles,
};
use crate::builtin::characters::sculpt::{Finish, Layer};

/// The height at which a belt is worn.
pub const WAIST: f32 = 1.045;

/// A colour that is faded in patches, and muddy near the ground.
pub fn worn(colour: Vec3) -> impl Fn(Vec3) -> Vec3 + Copy {
    move |p| {
        let mud = ramp(0.55, 0.0, p.y + 0.12 * noise(p, [16.0; 3]));
        let fading = 0.13 * noise(p, [11.0, 7.0, 11.0]) + 0.07 * noise(p, [37.0, 23.0, 37.0]);
        colour.lerp(vec3(0.1, 0.075, 0.05), 0.35 * mud) * (1.0 + fading)
    }
}

/// The trunk under cloth that spans its hollows.
pub fn draped(p: Vec3) -> f32 {
    let sections = [
        (WAIST, vec3(0.13, 0.098, 0.088)),
        (1.14, vec3(0.146, 0.108, 0.098)),
        (1.3, vec3(0.15, 0.108, 0.106)),
    ];
    body::torso(p).join(loft(p, &sections).within(between(p.y, 0.95, 1.36), 0.06), 0.012)
}

/// From the waist up. `cuff` is the height of the sleeves' ends in the arm's frame, and `puff` is
/// how loose they are.
pub fn shirt(colour: Vec3, cuff: f32, puff: f32, neckline: f32) -> Layer {
    let shape = move |p: Vec3| {
        let a = to_arm(p);
        let bloused = ramp(WAIST + 0.01, WAIST + 0.07, p.y) * ramp(1.4, 1.14, p.y);
        let trunk = draped(p) - 0.006 - bloused * (0.005 + 0.005 * pleats(p, 15.0));
        let tube =
            limb(a, [[0.0, -0.03, 0.0, 0.048], [0.0, ELBOW, 0.0, 0.044], [0.0, -0.55, 0.0, 0.028]]);
        let bunched = ramp(-0.08, -0.26, a.y);
        let creases =
            0.004 * (wrinkles(a, 0.07) * bunched + pleats(a, 6.0) * (1.0 - 0.6 * bunched));
        let loose = tube - (puff + creases) * ramp(0.0, -0.2, a.y);
        let tight = body::arm(p) - 0.004;
        let sleeve = tight + (loose.min(tight) - tight) * ramp(cuff + 0.02, cuff + 0.07, a.y);
        trunk.join(sleeve, 0.004 + 0.022 * ramp(1.3, 1.42, p.y))
    };
    let outline = move |p: Vec3| {
        let opening = limb(p, [[0.0, 1.53, -0.015, 0.078], [0.0, neckline, 0.1, 0.012]]);
        let end = if p.x.abs() > 0.24 { cuff - to_arm(p).y } else { WAIST - p.y };
        end.max(-opening)
    };
    Layer::new(Finish::Cloth, 0.009, 1650, shape)
        .cut_to(outline)
        .hemmed(0.007)
        .painted(worn(colour))
}

/// Negative within a sleeveless garment from `hem` up. It is open down the front by `gap` each way,
/// and more widely above `vee`.
fn sleeveless(p: Vec3, hem: f32, gap: f32, vee: f32) -> f32 {
    let m = mirror(p);
    let opening = (m.x - gap - 0.36 * (p.y - vee).max(0.0)).max(-p.z);
    let armhole = ellipsoid(m, [0.2, 1.39, -0.012], [0.066, 0.13, 0.125]);
    let neck = (p.with_y(0.0).length() - 0.082).max(1.445 - p.y);
    (hem - p.y).carve(opening, 0.02).max(-armhole).max(-neck)
}

pub fn jerkin(colour: Vec3, edging: Vec3, gap: f32, vee: f32) -> Layer {
    let outline = move |p| sleeveless(p, WAIST, gap, vee);
    leather(colour, 0.018, outline).dyed(move |p| -outline(p) - 0.011, worn(edging))
}

/// Cropped and open at the back, to leave as much skin as it decently can.
pub fn vest(colour: Vec3) -> Layer {
    leather(colour, 0.008, |p| {
        let back = rounded_box(p, [0.0, 1.43, -0.14], [0.108, 0.195, 0.125], 0.07);
        sleeveless(p, 1.195, 0.02, 1.29).max(-back)
    })
}

/// `ease` is over [`draped`].
fn leather(
    colour: Vec3,
    ease: f32,
    outline: impl Fn(Vec3) -> f32 + Send + Sync + 'static,
) -> Layer {
    let shape = move |p: Vec3| {
        draped(p) - ease - 0.003 * ramp(1.38, 1.44, p.y) - 0.0015 * wrinkles(p, 0.09)
    };
    Layer::new(Finish::Leather, 0.008, 620, shape)
        .cut_to(outline)
        .hemmed(0.009)
        .painted(worn(colour))
}

/// Stiff stays round the ribs.
pub fn bodice(colour: Vec3) -> Layer {
    let outline = |p: Vec3| {
        let neck = limb(p.with_z(0.0), [[-0.03, 1.395, 0.0, 0.06], [0.03, 1.395, 0.0, 0.06]]);
        let armhole = ellipsoid(mirror(p), [0.19, 1.39, -0.012], [0.065, 0.13, 0.15]);
        let point = 0.03 * spot(p, [0.0, WAIST, 0.11], [0.1, 0.2, 0.1]);
        (WAIST - 0.015 - point - p.y)
            .max(-neck.min((p.x.abs() - 0.09).max(1.395 - p.y)))
            .max(-armhole)
    };
    Layer::new(Finish::Cloth, 0.008, 520, |p| draped(p) - 0.015)
        .cut_to(outline)
        .hemmed(0.012)
        .painted(worn(colour))
}

/// Gathered into a band at `hem`. `bag` is how loose they are.
pub fn breeches(colour: Vec3, hem: f32, bag: f32) -> Layer {
    let shape = move |p: Vec3| {
        let l = to_leg(p);
        let tube = limb(
            l,
            [[-0.008, 0.85, -0.002, 0.074], [0.0, 0.52, 0.005, 0.056], [0.0, 0.2, -0.015, 0.042]],
        );
        let slung = ramp(0.7, 0.5, p.y);
        let creases = 0.005
            * (pleats(l + Vec3::Y * p.x, 8.0) * (1.0 - 0.5 * slung)
                + 0.7 * wrinkles(l, 0.09) * slung);
        let seat = loft(
            p,
            &[
                (0.84, vec3(0.15, 0.07, 0.1)),
                (0.93, vec3(0.15, 0.092, 0.112)),
                (WAIST, vec3(0.13, 0.1, 0.085)),
            ],
        );
        let seat = seat.within(between(p.y, 0.8, WAIST), 0.07);
        let tight = body::torso(p).join(body::leg(p), 0.02) - 0.006;
        let loose = (tube - bag).join(seat, 0.025).min(tight) - creases * ramp(1.0, 0.86, p.y);
        let inseam = (p.x.abs() - 0.015).within(p.y - 0.79, 0.02);
        (tight + (loose - tight) * ramp(hem + 0.025, hem + 0.06, p.y)).carve(inseam, 0.015)
    };
    Layer::new(Finish::Cloth, 0.01, 1300, shape)
        .cut_to(move |p| between(p.y, hem, WAIST))
        .hemmed(0.007)
        .painted(worn(colour))
        .dyed(move |p| p.y - hem - 0.028, worn(colour * 0.6))
}

pub fn stockings(colour: Vec3, top: f32) -> Layer {
    Layer::new(Finish::Cloth, 0.01, 260, |p| body::leg(p) - 0.001)
        .cut_to(move |p| between(p.y, 0.08, top))
        .painted(worn(colour))
}

/// A bell that hangs from the waist in pleats. `flare` is about 1 for a full skirt.
fn bell(p: Vec3, flare: f32) -> f32 {
    let sections = [
        (0.2, vec3(0.235, 0.18, 0.19) + vec3(0.04, 0.04, 0.05) * flare),
        (0.7, vec3(0.212, 0.162, 0.165) + vec3(0.012, 0.005, 0.015) * flare),
        (0.93, vec3(0.183, 0.128, 0.14) + vec3(0.0, 0.0, 0.008) * flare),
        (WAIST + 0.02, vec3(0.14, 0.11, 0.098)),
    ];
    let depth = ramp(WAIST, 0.95, p.y) * (0.005 + 0.018 * (WAIST - p.y));
    0.7 * (loft(p, &sections) - depth * pleats(p, 14.0))
}

/// The legs go on under it for only a little way, so they cannot show through it.
pub fn skirt(colour: Vec3, border: Vec3, hem: f32, flare: f32) -> Layer {
    let triangles = ((WAIST - hem) * 2300.0) as usize - 100;
    Layer::new(Finish::Cloth, 0.011, triangles, move |p| bell(p, flare))
        .cut_to(move |p| between(p.y, hem, WAIST + 0.01))
        .overlapping(0.07)
        .hemmed(0.008)
        .painted(worn(colour))
        .dyed(move |p| p.y - hem - 0.03, worn(border))
}

/// An apron is dyed into its skirt, as two layers would cross where they stretch.
pub fn with_apron(skirt: Layer, colour: Vec3) -> Layer {
    let outline =
        |p: Vec3| (p.x.abs() - 0.1 - 0.14 * (WAIST - p.y)).within(0.42 - p.y, 0.06).max(-p.z);
    skirt.dyed(outline, worn(colour))
}

/// A short cape over the shoulders, with its hood thrown back.
pub fn mantle(colour: Vec3, edging: Vec3) -> Layer {
    let shape = |p: Vec3| {
        let cape = draped(p).join(body::arm(p) + 0.008, 0.04)
            - 0.026
            - 0.004 * (1.0 + pleats(p, 13.0)) * ramp(1.47, 1.38, p.y);
        let cowl = [
            [0.0, 1.445, 0.092, 0.016],
            [0.078, 1.485, 0.04, 0.024],
            [0.082, 1.512, -0.05, 0.028],
            [0.0, 1.5, -0.105, 0.032],
        ];
        let hood = limb(mirror(p), [[0.035, 1.46, -0.115, 0.04], [0.0, 1.34, -0.14, 0.018]]);
        cape.join(limb(mirror(p), cowl).join(hood, 0.02) - 0.002 * wrinkles(p, 0.04), 0.008)
    };
    let hem = |p: Vec3| 1.29 + 0.36 * p.x.abs() - p.y;
    Layer::new(Finish::Cloth, 0.008, 700, shape)
        .cut_to(hem)
        .overlapping(0.03)
        .hemmed(0.014)
        .painted(worn(colour))
        .dyed(move |p| -hem(p) - 0.016, worn(edging))
}
