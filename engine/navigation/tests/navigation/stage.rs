//! A world with its navigation, for tests.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rainshadow_navigation::{Navigation, Path};
use rainshadow_world::{Error, Model, Object, ObjectId, OpenOptions, Transform, World};

pub const FLAT: &str = "terrain = { size = 1000, layers = [{}] }";

/// A metre each way, with its origin in the middle of its bottom.
pub fn block() -> Model {
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |bits: u32| {
        Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0))) - Vec3::new(0.5, 0.0, 0.5)
    };
    let indices = faces.map(|[a, b, c, d]| [a, b, c, a, c, d]);
    Model::from_triangles(&Vec::from_iter((0..8).map(corner)), indices.as_flattened(), [150; 3])
        .unwrap()
}

pub fn options() -> OpenOptions {
    OpenOptions::new().register(rainshadow_navigation::registry()).model("block", block())
}

pub fn parse(text: &str) -> Result<World, Error> {
    options().parse(&format!("format = 1\n{text}"), "")
}

pub struct Stage {
    pub world: World,
    pub navigation: Navigation,
}

impl Stage {
    pub fn of(world: World) -> Self {
        Self { navigation: Navigation::new(&world), world }
    }

    /// On flat ground at a height of 0.
    pub fn flat(text: &str) -> Self {
        Self::of(parse(&format!("{FLAT}\n{text}")).unwrap())
    }

    /// On a square of ground with a sample every `spacing` metres.
    pub fn shaped(size: f64, spacing: f64, height: impl Fn(DVec2) -> f64, text: &str) -> Self {
        let side = (size / spacing) as u32 + 1;
        let samples = (0..side * side)
            .map(|at| height(DVec2::new((at % side).into(), (at / side).into()) * spacing) as f32);
        let head = format!(
            "format = 1\nterrain = {{ heightmap = 'ground', size = {size}, layers = [{{}}] }}"
        );
        let options = options().heightmap("ground", [side; 2], Vec::from_iter(samples));
        Self::of(options.parse(&format!("{head}\n{text}"), "").unwrap())
    }

    pub fn add_block(&mut self, [x, y, z]: [f64; 3], size: [f64; 3]) -> ObjectId {
        self.world
            .add_object(Object::new(block(), Transform::at(x, y, z).with_scale(size.into())))
            .unwrap()
    }

    pub fn path(&mut self, from: [f64; 3], to: [f64; 3]) -> Path {
        self.navigation.find_path(&self.world, from.into(), to.into()).unwrap()
    }

    pub fn on_ground(&self, x: f64, z: f64) -> [f64; 3] {
        [x, self.world.terrain().height_at(x, z), z]
    }

    pub fn tiles_built(&self) -> u64 {
        self.navigation.stats().tiles_built
    }
}

/// Seen from above.
pub fn flat_length(path: &Path) -> f64 {
    Vec::from_iter(path.points()).windows(2).map(|ends| ends[0].xz().distance(ends[1].xz())).sum()
}

/// Points along it, at most 10 cm apart.
pub fn footsteps(path: &Path) -> Vec<DVec3> {
    let along = |ends: &[DVec3]| {
        let ([from, to], steps) =
            ([ends[0], ends[1]], (ends[0].distance(ends[1]) * 10.0).ceil().max(1.0));
        (0..=steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
    };
    Vec::from_iter(path.points()).windows(2).flat_map(along).collect()
}

pub fn end_of(path: &Path) -> DVec3 {
    path.points().last().unwrap()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, margin: f64) {
    assert!((found - expected).abs() <= margin, "{found} is not within {margin} of {expected}");
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
