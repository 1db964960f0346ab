//! The air's force on cloth: pressure along the normal and friction along the surface, both as the
//! square of the airspeed, in eddies that drift with the wind (Taylor's frozen turbulence).

use glam::{Affine3A, DVec3, Mat3A, Vec3A};

/// In kg/m³.
const AIR_DENSITY: f32 = 1.2;
const PRESSURE_COEFFICIENT: f32 = 1.3;
const FRICTION_COEFFICIENT: f32 = 0.03;
/// Even slow cloth stirs the air, as if at this speed, in m/s. So it comes to rest.
const LEAST_AIRSPEED: f32 = 0.4;

/// The eddies repeat over this many metres, which keeps them exact anywhere in the world.
const PERIOD: f64 = 100.0;
/// For each size of eddy: its share of the airspeed, and for each axis of the world the wave vector,
/// in cycles a period, of its flow along that axis.
const EDDIES: [(f32, [[f32; 3]; 3]); 2] = [
    (0.22, [[9.0, 7.0, -13.0], [17.0, 5.0, 11.0], [-14.0, 8.0, 6.0]]),
    (0.2, [[31.0, 43.0, -59.0], [61.0, 19.0, 37.0], [-67.0, 41.0, 23.0]]),
];

/// The air round one cloth, in the model's space.
pub struct Air {
    /// In the model's units a second, past its origin.
    flow: Vec3A,
    /// Each takes a position to three phases, and three waves to a velocity.
    eddies: [(Affine3A, Mat3A); 2],
    metres: f32,
    /// The air's mass in a metre's depth, over the cloth's.
    mass_ratio: f32,
}

/// What the air does to one particle in each substep. It loses a share of its speed past the air,
/// and a further share along its normal.
pub struct AirDrag {
    pub flow: Vec3A,
    pub friction: f32,
    /// Its length squared is that further share.
    pub normal: Vec3A,
}

impl Air {
    /// `airspeed` is in m/s and in the world's axes. `place` is the model's origin, less the way
    /// that the wind has come. `density` is in kg/m².
    pub fn new(world_from_model: Mat3A, airspeed: Vec3A, place: DVec3, density: f32) -> Self {
        let model_from_world = world_from_model.inverse();
        let place = (place / PERIOD).fract_gl().as_vec3a();
        let eddies = EDDIES.map(|(share, waves)| {
            let waves = Mat3A::from_cols_array_2d(&waves).transpose();
            let matrix3 = waves * world_from_model / PERIOD as f32;
            let phases = Affine3A { matrix3, translation: (waves * place).fract_gl() };
            (phases, model_from_world * (share * airspeed.length()))
        });
        let metres = world_from_model.determinant().abs().cbrt();
        Self {
            flow: model_from_world * airspeed,
            eddies,
            metres,
            mass_ratio: AIR_DENSITY / density,
        }
    }

    #[inline]
    pub fn drag(&self, position: Vec3A, velocity: Vec3A, normal: Vec3A, substep: f32) -> AirDrag {
        let flow = self.eddies.iter().fold(self.flow, |flow, (phases, velocity)| {
            flow + *velocity * wave(phases.transform_point3a(position))
        });
        let speed = (flow - velocity).length() * self.metres + LEAST_AIRSPEED;
        let loss = 0.5 * self.mass_ratio * speed * substep;
        // Implicit in time, so no wind can make the cloth overshoot it.
        let share = loss / (1.0 + (PRESSURE_COEFFICIENT + FRICTION_COEFFICIENT) * loss);
        let normal = normal * (PRESSURE_COEFFICIENT * share).sqrt();
        AirDrag { flow, normal, friction: FRICTION_COEFFICIENT * share }
    }
}

/// Two parabolas that stand in for the sine of so many cycles.
#[inline]
fn wave(cycles: Vec3A) -> Vec3A {
    // Adding this leaves no bits for a fraction, so it rounds, which SSE2 has no instruction for.
    const WHOLE: f32 = (3 << 22) as f32;
    let phase = cycles - ((cycles + WHOLE) - WHOLE);
    phase * (8.0 - 16.0 * phase.abs())
}
