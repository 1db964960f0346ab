//! Timber-framed houses with rooms to walk into. Their ridges run along X, and their fronts face +Z.

use glam::{Quat, Vec3, vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_core::progress::Progress;

use super::super::canvas::rgb;
use super::buildings::{FOOTING, curtains, lamplight};
use super::furniture::{Furniture, flames};
use super::kit::{Surface, any_direction, assemble, map};
use super::props::barrel_at;
use crate::model::{Model, WrapMode};

/// Between two posts, in metres. A door fills a bay.
const BAY: f32 = 1.7;
const STOREY: f32 = 2.7;
const WALL: f32 = 0.24;
const FLOOR: f32 = 0.14;
const PLINTH: f32 = 0.6;
/// The heights of a window's sill and head and of a door's head, above their storey.
const SILL: f32 = 1.05;
const HEAD: f32 = 2.05;
const LINTEL: f32 = 2.35;
/// An upper storey juts out this far, at the front and the back.
const JETTY: f32 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// For each storey the front, the right, the back and the left wall, with a letter for each bay: `d` is a
    /// door, `w` a glazed window, `o` an open one, `<` and `>` are braces, and `x` is a cross.
    storeys: &'static [[&'static str; 4]],
    /// Its material, its rise for each metre across, and its thickness.
    roof: (&'static str, f32, f32),
    limewash: [f32; 3],
    shutters: [f32; 3],
    is_inn: bool,
}

pub(super) const THATCHED: Plan = Plan {
    storeys: &[["<wdo>", "<o>", "<w.w>", "<w>"]],
    roof: ("thatch", 1.1, 0.42),
    limewash: [1.1, 1.05, 0.95],
    shutters: [0.35, 0.6, 0.75],
    is_inn: false,
};
pub(super) const TOWNHOUSE: Plan = Plan {
    storeys: &[["wdo>", "<w.>", "<ww>", "<.o>"], ["xwwx", "<ww>", "xwwx", "<ww>"]],
    roof: ("tiles", 1.05, 0.14),
    limewash: [1.1, 0.85, 0.55],
    shutters: [0.4, 0.75, 0.4],
    is_inn: false,
};
pub(super) const INN: Plan = Plan {
    storeys: &[["<oodow>", "<ow>", "<w.d.w>", "<oo>"], ["<wxwxw>", "xwwx", "<wxwxw>", "xwwx"]],
    roof: ("tiles", 0.95, 0.14),
    limewash: [1.1, 1.08, 1.0],
    shutters: [1.0, 0.35, 0.25],
    is_inn: true,
};

struct FramedHouse {
    stone: Surface,
    plaster: Surface,
    frame: Surface,
    boards: Surface,
    shutters: Surface,
    roof: Surface,
    glass: Surface,
    wares: Surface,
    flames: Surface,
    random: Random,
}

/// A wall's own axes: along it from its left end as seen from outside, up, and out of its face.
#[derive(Clone, Copy)]
struct Wall {
    turn: Quat,
    start: Vec3,
}

impl Wall {
    fn block(self, surface: &mut Surface, min: [f32; 3], max: [f32; 3]) {
        surface.placed(self.turn, self.start, |own| own.upright(min, max));
    }

    /// A timber that shows on both faces.
    fn timber(self, frame: &mut Surface, [from, to]: [[f32; 2]; 2], width: f32) {
        let (from, to) =
            (vec3(from[0], from[1], -WALL - 0.2 * width), vec3(to[0], to[1], -WALL - 0.2 * width));
        let side = (to - from).normalize().cross(Vec3::Z) * width;
        let edges = [side, to - from, Vec3::Z * (WALL + 0.4 * width)];
        frame.placed(self.turn, self.start, |own| own.block(from - side / 2.0, edges));
    }
}

impl FramedHouse {
    /// Plaster between two heights of a bay, no two panels of which have weathered alike.
    fn infill(&mut self, wall: Wall, [left, right]: [f32; 2], [low, high]: [f32; 2]) {
        let age = self.random.between(0.8, 1.0);
        self.plaster.painted(vec3(age, age, age * age), |own| {
            wall.block(own, [left, low, -WALL], [right, high, 0.0])
        });
    }

    fn window(&mut self, wall: Wall, middle: f32, is_glazed: bool) {
        let [left, right] = [middle - 0.45, middle + 0.45];
        for x in [left, right] {
            wall.timber(&mut self.frame, [[x, SILL], [x, HEAD]], 0.09);
        }
        wall.block(
            &mut self.frame,
            [left - 0.12, SILL - 0.04, 0.0],
            [right + 0.12, SILL + 0.05, 0.14],
        );
        wall.block(&mut self.frame, [middle - 0.02, SILL, -0.1], [middle + 0.02, HEAD, -0.04]);
        wall.block(&mut self.frame, [left, SILL + 0.6, -0.09], [right, SILL + 0.64, -0.05]);
        // A pane has one face, so that from inside it is clear.
        let pane = [[left, SILL], [right, SILL], [left, HEAD], [right, HEAD]]
            .map(|[x, y]| vec3(x, y, -0.08));
        if is_glazed {
            self.glass.placed(wall.turn, wall.start, |own| own.face(pane));
        }
        if is_glazed && self.random.unit() < 0.5 {
            self.window_box(wall, middle);
        }
        for (hinge, side) in [(left, -1.0), (right, 1.0)] {
            let turn = wall.turn * Quat::from_rotation_y(-side * self.random.between(0.05, 0.45));
            let leaf = Wall { turn, start: wall.start + wall.turn * vec3(hinge, 0.0, 0.05) };
            leaf.block(
                &mut self.shutters,
                [0.2 * side - 0.2, SILL + 0.06, 0.0],
                [0.2 * side + 0.2, HEAD - 0.04, 0.035],
            );
        }
    }

    fn window_box(&mut self, wall: Wall, middle: f32) {
        wall.block(&mut self.frame, [middle - 0.45, SILL - 0.2, 0.1], [middle + 0.45, SILL, 0.3]);
        let bloom = [0xc02820, 0xd87898, 0xe0b830][(3.0 * self.random.unit()) as usize];
        for tuft in 0..22 {
            let (colour, rise, size) =
                if tuft < 10 { (0x385c24, 0.0, 0.11) } else { (bloom, 0.1, 0.05) };
            let place = vec3(middle + self.random.between(-0.42, 0.42), SILL + rise, 0.26)
                + 0.08 * any_direction(&mut self.random);
            self.wares.painted(rgb(colour), |own| {
                let outline = [(-size, 0.0), (0.0, size), (size, 0.0)];
                own.placed(wall.turn, wall.start, |own| own.turned(place, &outline, 4))
            });
        }
    }

    fn wall(&mut self, wall: Wall, length: f32, bays: &str, foot: f32) {
        let width = length / bays.len() as f32;
        for (number, bay) in bays.chars().enumerate() {
            let (left, right) = (number as f32 * width, (number + 1) as f32 * width);
            let (middle, top) = (left.midpoint(right), STOREY - 0.1);
            let post = left.max(0.07);
            wall.timber(&mut self.frame, [[post, 0.0], [post, STOREY]], 0.2);
            let mut timber = |ends, width| wall.timber(&mut self.frame, ends, width);
            match bay {
                // It reaches the wall plate, since a sliver of plaster between them would shimmer.
                'd' => timber([[left, LINTEL + 0.04], [right, LINTEL + 0.04]], 0.26),
                'w' | 'o' => {
                    [SILL, HEAD].into_iter().for_each(|y| timber([[left, y], [right, y]], 0.12))
                }
                _ => timber([[left, 1.45], [right, 1.45]], 0.11),
            }
            if "<x".contains(bay) {
                timber([[left + 0.15, foot], [right - 0.15, top]], 0.14);
            }
            if ">x".contains(bay) {
                timber([[right - 0.15, foot], [left + 0.15, top]], 0.13);
            }
            if bay == 'd' {
                self.infill(wall, [left, right], [LINTEL, STOREY]);
                wall.block(&mut self.stone, [left - 0.1, -FOOTING, 0.0], [right + 0.1, 0.06, 0.7]);
                wall.block(
                    &mut self.shutters,
                    [left - 1.2, FLOOR, -WALL - 0.11],
                    [left + 0.05, LINTEL - 0.1, -WALL - 0.06],
                );
                continue;
            }
            wall.timber(&mut self.frame, [[left, foot + 0.06], [right, foot + 0.06]], 0.17);
            if foot > 0.0 {
                wall.block(&mut self.stone, [left, 0.0, -WALL - 0.05], [right, foot, 0.05]);
            }
            if "wo".contains(bay) {
                self.infill(wall, [left, right], [foot, SILL]);
                self.infill(wall, [left, right], [HEAD, STOREY]);
                self.infill(wall, [left, middle - 0.45], [SILL, HEAD]);
                self.infill(wall, [middle + 0.45, right], [SILL, HEAD]);
                self.window(wall, middle, bay == 'w');
            } else {
                self.infill(wall, [left, right], [foot, STOREY]);
            }
        }
        wall.timber(&mut self.frame, [[0.0, STOREY - 0.1], [length, STOREY - 0.1]], 0.19);
    }

    /// Both slopes, which sag a little between their gables, and the gables themselves.
    fn cover(&mut self, [x, z]: [f32; 2], eaves: f32, (pitch, thickness): (f32, f32)) {
        const STRIPS: u32 = 6;
        let (ridge, end) = (eaves + z * pitch, x + 0.55);
        let point = |strip: u32| {
            let along = 2.0 * strip as f32 / STRIPS as f32 - 1.0;
            vec3(along * end, ridge + 0.04 + 0.14 * along * along, 0.0)
        };
        let down = vec3(0.0, -pitch, 1.0) * (z + 0.6);
        for turn in [Quat::IDENTITY, Quat::from_rotation_y(std::f32::consts::PI)] {
            for strip in 0..STRIPS {
                let (from, to) = (point(strip), point(strip + 1));
                self.roof.placed(turn, Vec3::ZERO, |own| {
                    own.block(from, [to - from, Vec3::Y * thickness * 1.4, down])
                });
            }
            for rafter in 0..=2 * STRIPS {
                let top = point(rafter / 2).midpoint(point(rafter.div_ceil(2)))
                    * vec3(0.985, 1.0, 1.0)
                    - Vec3::Y * 0.08;
                self.frame.placed(turn, Vec3::ZERO, |own| own.beam(top, top + down * 0.98, 0.12));
            }
            let gable = Wall {
                turn: turn * Quat::from_rotation_y(std::f32::consts::FRAC_PI_2),
                start: turn * vec3(x, eaves, 0.0),
            };
            let rise = z * pitch + 0.15;
            for (facing, depth) in [(1.0, 0.0), (-1.0, -WALL)] {
                let corners = [
                    [-facing * (z + 0.1), 0.0],
                    [facing * (z + 0.1), 0.0],
                    [0.0, rise],
                    [0.0, rise],
                ];
                self.plaster.placed(gable.turn, gable.start, |own| {
                    own.face(corners.map(|[x, y]| vec3(x, y, depth)))
                });
            }
            for share in [-0.5f32, 0.0, 0.5] {
                gable.timber(
                    &mut self.frame,
                    [[share * z, 0.0], [share * z, rise * (1.0 - share.abs()) - 0.15]],
                    0.15,
                );
            }
            gable.timber(
                &mut self.frame,
                [[-0.53 * z, 0.42 * rise], [0.53 * z, 0.42 * rise]],
                0.13,
            );
        }
        let crest = Vec::from_iter(
            (0..=STRIPS).map(|strip| (point(strip) + Vec3::Y * thickness, 0.1 + 0.5 * thickness)),
        );
        self.roof.tube(&crest, 6, 0.0, |_| Vec3::splat(0.7));
    }

    /// A hearth at the left gable with its chimney, and what a room needs.
    fn furnish(&mut self, [x, z]: [f32; 2], top: f32, is_inn: bool) {
        let (back, side) = (WALL - z, 0.8 - x);
        for jamb in [-0.9, 0.65] {
            self.stone
                .upright([side, FLOOR, back + 1.3 + jamb], [side + 0.9, 1.4, back + 1.55 + jamb]);
        }
        self.stone.upright([WALL - x, FLOOR, back + 0.4], [side, STOREY, back + 2.2]);
        self.stone.upright([side, 1.4, back + 0.4], [side + 0.9, STOREY - 0.01, back + 2.2]);
        self.frame.upright([side, 1.32, back + 0.3], [side + 1.02, 1.5, back + 2.3]);
        self.stone.upright([side, STOREY, -1.3], [side + 0.8, top, -0.5]);
        self.stone.upright([side - 0.08, top - 0.3, -1.38], [side + 0.88, top - 0.12, -0.42]);
        for [across, along] in [[0.7, 0.75], [1.45, 0.7]] {
            barrel_at([&mut self.boards, &mut self.frame], vec3(across - x, FLOOR, z - along));
        }
        let Self { boards, frame, wares, flames, random, .. } = self;
        let mut room = Furniture { boards, frame, wares, flames, random };
        room.laid_table(vec3(x - 1.7, FLOOR, back + 1.3), is_inn);
        room.shelf(vec3(x - 2.0, 2.2, back + 0.16), 1.6);
        room.larder(vec3(side + 1.3, STOREY - 0.18, back + 0.3));
        room.stool(vec3(side + 1.5, FLOOR, back + 2.3));
        if is_inn {
            room.laid_table(vec3(-2.3, FLOOR, back + 1.15), true);
            room.laid_table(vec3(2.6, FLOOR, z - 1.25), true);
            room.counter(vec3(-4.0, FLOOR, z - 1.45), 2.5);
            room.shelf(vec3(-4.2, 2.2, z - WALL - 0.16), 2.0);
            room.stool(vec3(-2.0, FLOOR, z - 2.1));
            room.chandelier(vec3(0.0, STOREY, 0.0));
            room.rug(vec3(0.4, FLOOR, -0.1), [1.8, 1.0]);
            // Its sign, a sun, hangs over the door.
            let arm = vec3(1.1, STOREY + 0.5, z + JETTY);
            self.frame.beam(arm, arm + Vec3::Z * 1.4, 0.08);
            self.shutters.placed(Quat::IDENTITY, arm, |own| {
                own.upright([-0.03, -0.85, 0.45], [0.03, -0.1, 1.3])
            });
            self.wares.painted(rgb(0xd8a830), |own| {
                let outline = [(-0.05, 0.0), (-0.04, 0.26), (0.04, 0.26), (0.05, 0.0)];
                let turn = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
                own.placed(turn, arm + vec3(0.0, -0.48, 0.88), |own| {
                    own.turned(Vec3::ZERO, &outline, 10)
                })
            });
        }
    }
}

pub(super) fn house(plan: Plan, progress: &Progress) -> Result<Model> {
    let ((roof, pitch, thickness), of) = (plan.roof, |name| Surface::of(name, progress));
    let planks = of("planks")?;
    let mut glass = lamplight(1.4);
    glass.material.emission_map = map(Some(curtains()), WrapMode::Repeat);
    let mut house = FramedHouse {
        stone: of("masonry")?,
        plaster: of("plaster")?.tinted(plan.limewash),
        frame: planks.alike().tinted([0.5, 0.42, 0.36]),
        boards: planks.alike().tinted([1.7, 1.45, 1.1]),
        shutters: planks.alike().tinted(plan.shutters.map(|part| 1.6 * part)),
        roof: of(roof)?,
        glass,
        wares: Surface::new(Default::default()),
        flames: flames(),
        random: Random::new(plan.storeys[0][0].len() as u64),
    };
    let [x, z] = [0, 1].map(|side| plan.storeys[0][side].len() as f32 * BAY / 2.0);
    house.stone.upright([-x - 0.05, -FOOTING, -z - 0.05], [x + 0.05, FLOOR - 0.04, z + 0.05]);
    house.boards.upright([WALL - x, 0.0, WALL - z], [x - WALL, FLOOR, z - WALL]);
    let depth = |storey: usize| z + JETTY * storey as f32;
    for (storey, walls) in plan.storeys.iter().enumerate() {
        let (base, z) = (storey as f32 * STOREY, depth(storey));
        for (side, bays) in walls.iter().enumerate() {
            let turn = Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2);
            let [along, out] = if side % 2 == 0 { [x, z] } else { [z, x] };
            let foot = if storey == 0 { PLINTH } else { 0.0 };
            house.wall(
                Wall { turn, start: turn * vec3(-along, base, out) },
                2.0 * along,
                bays,
                foot,
            );
        }
        let (ceiling, reach) = (base + STOREY, depth((storey + 1).min(plan.storeys.len() - 1)));
        house.boards.upright(
            [0.05 - x, ceiling - 0.02, 0.05 - reach],
            [x - 0.05, ceiling + 0.16, reach - 0.05],
        );
        for joist in 1..2 * walls[0].len() {
            let foot = vec3(joist as f32 * BAY / 2.0 - x, ceiling - 0.1, reach + 0.08);
            house.frame.beam(foot, foot.with_z(-foot.z), 0.16);
        }
    }
    let (eaves, reach) = (plan.storeys.len() as f32 * STOREY, depth(plan.storeys.len() - 1));
    house.cover([x, reach], eaves, (pitch, thickness));
    house.furnish([x, z], eaves + reach * pitch + 1.2, plan.is_inn);
    // Rain splashes the foot of a wall, and soot darkens the top of a chimney.
    house.plaster.shade(|place| (0.62 + 0.2 * place.y).min(1.0));
    house.stone.shade(|place| if place.y > eaves + 1.0 { 0.6 } else { 1.0 });
    // Damp gathers towards the eaves, and unevenly along them.
    house.roof.shade(|place| {
        let damp = (place.z.abs() / reach).min(1.0) * (0.3 + 0.14 * (1.9 * place.x + z).sin());
        0.93 + 0.07 * (2.3 * place.x).cos() - damp
    });
    let FramedHouse { stone, plaster, frame, boards, shutters, roof, glass, wares, flames, .. } =
        house;
    assemble([stone, plaster, frame, boards, shutters, roof, glass, wares, flames])
}
