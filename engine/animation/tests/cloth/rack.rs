//! Sheets of cloth, and a place to hang them.

use glam::{Affine3A, DAffine3, Vec3};
use rainshadow_animation::{Cloth, ClothInputs, Garment, GarmentRecipe, Model};

pub const TICK: f32 = 1.0 / 60.0;
pub const STILL: ClothInputs<'static> = ClothInputs {
    seconds: TICK,
    palette: &[],
    morph_weights: &[],
    world_from_model: DAffine3::IDENTITY,
    has_jumped: false,
    wind: Vec3::ZERO,
    rain: 0.0,
    distance: 1.0,
    ground: None,
};

/// So many vertices each way. `place` takes two shares from 0 to 1.
pub fn sheet([across, down]: [u32; 2], place: impl Fn(f32, f32) -> Vec3) -> Model {
    let share = |step: u32, count: u32| step as f32 / (count - 1) as f32;
    let vertex = |at: u32| place(share(at % across, across), share(at / across, down));
    let square = |at: u32| [0, across, across + 1, 0, across + 1, 1].map(|step| at + step);
    let squares = (0..across * (down - 1)).filter(|at| at % across < across - 1);
    let positions = Vec::from_iter((0..across * down).map(vertex));
    Model::from_triangles(&positions, &Vec::from_iter(squares.flat_map(square)), [200; 3]).unwrap()
}

pub fn recipe(steps: &str) -> GarmentRecipe {
    recipe_with("", steps)
}

pub fn recipe_with(key: &str, steps: &str) -> GarmentRecipe {
    let text = format!("format = 1\nmesh = 'sheet.glb'\nsteps = [\n{steps}\n]\n{key}");
    GarmentRecipe::parse(&text, "sheet.toml".as_ref()).unwrap()
}

pub fn flag() -> Garment {
    let mesh = sheet([31, 21], |u, v| Vec3::new(1.5 * u, -v, 0.0));
    Garment::new(&mesh, &GarmentRecipe::built_in("flag").unwrap(), None).unwrap()
}

pub fn hung(garment: &Garment) -> Cloth {
    let mut cloth = Cloth::new(garment);
    cloth.wait(&[]);
    cloth
}

pub fn run(cloth: &mut Cloth, seconds: f32, inputs: ClothInputs<'_>) {
    (0..(seconds / inputs.seconds).round() as u32).for_each(|_| cloth.step(inputs));
}

pub struct Shape {
    pub designed: Vec<Vec3>,
    pub drawn: Vec<Vec3>,
    pub triangles: Vec<[usize; 3]>,
}

impl Shape {
    /// As a renderer would skin it.
    pub fn of(model: &Model, palette: &[Affine3A], morph_weights: &[f32]) -> Self {
        let (mut designed, mut drawn, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let skin = model.skin().unwrap();
        let deltas = skin.morphs.read(&skin.levels[0]).unwrap();
        for (number, submesh) in model.data().submeshes.iter().enumerate() {
            let corners = submesh.indices.as_chunks::<3>().0.iter();
            triangles.extend(corners.map(|corners| corners.map(|at| designed.len() + at as usize)));
            let mut positions = Vec::from_iter(submesh.vertices.iter().map(|at| at.position));
            designed.extend(&positions);
            for delta in &deltas[number] {
                positions[delta.vertex as usize] +=
                    delta.position * morph_weights[delta.morph as usize];
            }
            drawn.extend(positions.iter().zip(&skin.influences[number]).map(|(at, influences)| {
                let parts = influences.iter();
                parts
                    .map(|(bone, weight)| palette[bone].transform_point3(*at) * weight)
                    .sum::<Vec3>()
            }));
        }
        Self { designed, drawn, triangles }
    }

    pub fn worn(cloth: &Cloth, palette: &[Affine3A], morph_weights: &[f32], blend: f32) -> Self {
        let mut particles = Vec::new();
        match cloth.drawn(palette, blend, &mut particles) {
            Some(model) => Self::of(model, &particles, &[]),
            None => Self::of(cloth.garment().skinned(), palette, morph_weights),
        }
    }

    pub fn hung(cloth: &Cloth) -> Self {
        Self::worn(cloth, &[Affine3A::IDENTITY], &[], 1.0)
    }

    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
    }

    /// Of the edge that is most stretched, as a share of its length.
    pub fn stretch(&self) -> f32 {
        let length = |points: &[Vec3], [a, b]: [usize; 2]| points[a].distance(points[b]);
        let growths = self.edges().map(|at| length(&self.drawn, at) / length(&self.designed, at));
        growths.fold(0.0, f32::max) - 1.0
    }

    /// Where the vertex that was designed nearest to a point is drawn.
    pub fn at(&self, designed: Vec3) -> Vec3 {
        let distance = |vertex: &usize| self.designed[*vertex].distance(designed).to_bits();
        self.drawn[(0..self.drawn.len()).min_by_key(distance).unwrap()]
    }

    /// The farthest that a vertex lies from itself in another shape.
    pub fn distance(&self, other: &Self) -> f32 {
        let sorted = |shape: &Self| {
            let mut pairs = Vec::from_iter(shape.designed.iter().copied().zip(shape.drawn.clone()));
            pairs.sort_by_key(|(designed, _)| designed.to_array().map(|at| (at + 0.0).to_bits()));
            pairs.into_iter().map(|(_, drawn)| drawn)
        };
        assert!(self.drawn.iter().chain(&other.drawn).all(|point| point.is_finite()));
        sorted(self).zip(sorted(other)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
    }
}
