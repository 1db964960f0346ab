//! The built-in cloak on the built-in person.

use std::sync::LazyLock;
use std::time::Duration;

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_animation::{Animator, Cloth, ClothInputs, Garment, GarmentRecipe, Model};
use rainshadow_asset::model::CollisionMesh;
use rainshadow_core::geometry::Ray;

use crate::rack::{STILL, Shape, TICK, recipe};

static PERSON: LazyLock<Model> = LazyLock::new(|| Model::built_in("person").unwrap());
static CLOAK: LazyLock<Garment> = LazyLock::new(|| {
    let (mesh, recipe) = (Model::built_in("cloak").unwrap(), GarmentRecipe::built_in("cloak"));
    Garment::new(&mesh, &recipe.unwrap(), Some(&PERSON)).unwrap()
});

struct Runner {
    animator: Animator,
    cloth: Cloth,
    place: DVec3,
}

impl Runner {
    fn new(morph: &str) -> Self {
        let mut animator = Animator::new(&PERSON).unwrap();
        animator.set_morph(morph, 1.0).unwrap();
        animator.play("run").unwrap();
        let mut cloth = Cloth::new(&CLOAK);
        cloth.wait(animator.pose().morph_weights());
        Self { animator, cloth, place: DVec3::ZERO }
    }

    fn step(&mut self, inputs: ClothInputs<'_>) {
        self.animator.advance(Duration::from_secs_f32(inputs.seconds));
        self.place.z += 4.0 * f64::from(inputs.seconds);
        let pose = self.animator.pose();
        self.cloth.step(ClothInputs {
            palette: pose.palette(),
            morph_weights: pose.morph_weights(),
            world_from_model: DAffine3::from_translation(self.place),
            ground: Some(0.0),
            ..inputs
        });
    }

    /// The body and the cloak.
    fn shapes(&self) -> [Shape; 2] {
        let pose = self.animator.pose();
        let (palette, weights) = (pose.palette(), pose.morph_weights());
        [
            Shape::of(self.animator.model(), palette, weights),
            Shape::worn(&self.cloth, palette, weights, 1.0),
        ]
    }
}

/// Where the edges of one shape that pass through triangles of another were designed.
fn crossings(one: &Shape, other: &Shape) -> Vec<Vec3> {
    let indices = other.triangles.iter().flatten().map(|at| *at as u32);
    let mesh = CollisionMesh::new([(other.drawn.iter().copied(), indices)]);
    let crosses = |edge: &[usize; 2]| {
        let [origin, end] = edge.map(|at| one.drawn[at].as_dvec3());
        let ray = Ray { origin, direction: (end - origin).normalize_or(DVec3::Y) };
        mesh.raycast(DAffine3::IDENTITY, ray).is_some_and(|(far, _)| far < origin.distance(end))
    };
    one.edges().filter(|[a, b]| a < b).filter(crosses).map(|[a, _]| one.designed[a]).collect()
}

fn assert_stays_outside(morph: &str) {
    // In a calm, with the wind behind so that it hangs on the legs, and in one from the side.
    for wind in [Vec3::ZERO, Vec3::Z * 6.0, Vec3::new(6.0, 0.0, 2.0)] {
        let mut runner = Runner::new(morph);
        for tick in 0..180 {
            runner.step(ClothInputs { wind, ..STILL });
            if tick % 3 == 0 {
                let [body, cloak] = runner.shapes();
                let crossed = [crossings(&cloak, &body), crossings(&body, &cloak)];
                assert!(
                    crossed.iter().all(Vec::is_empty),
                    "tick {tick}, wind {wind}: {crossed:.2?}"
                );
            }
        }
        assert!(runner.cloth.is_active());
    }
}

#[test]
fn no_cloak_passes_through_the_thinnest_body_as_it_runs() {
    assert_stays_outside("thin");
}

#[test]
fn no_cloak_passes_through_the_stoutest_body_as_it_runs() {
    assert_stays_outside("stout");
}

#[test]
fn the_collar_stays_on_the_body_between_steps_and_as_the_body_changes() {
    let mut runner = Runner::new("thin");
    let vertices = CLOAK.mesh().data().submeshes.iter().flat_map(|submesh| &submesh.vertices);
    let top = vertices.map(|at| at.position).max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    for morph in ["thin", "stout"] {
        runner.animator.set_morph("thin", 0.0).unwrap();
        runner.animator.set_morph(morph, 1.0).unwrap();
        runner.cloth.wait(runner.animator.pose().morph_weights());
        (0..20).for_each(|_| runner.step(STILL));
        runner.animator.advance(Duration::from_secs_f32(0.1));
        let pose = runner.animator.pose();
        let skinned = Shape::of(CLOAK.skinned(), pose.palette(), pose.morph_weights());
        let [_, simulated] = runner.shapes();
        // It lies between pins, so it has a blend of their weights and not quite its own.
        let gap = simulated.at(top).distance(skinned.at(top));
        assert!(gap < 0.004, "{morph}: {gap}");
        assert!(simulated.distance(&skinned) > 0.1);
    }
}

#[test]
fn steps_of_any_length_leave_it_whole_and_within_its_bounds() {
    let mut runner = Runner::new("stout");
    let [min, max] = CLOAK.bounds().map(|corner| corner.as_vec3());
    for seconds in [0.001, 200.0, TICK, 0.37, 0.001, 0.05] {
        (0..6).for_each(|_| runner.step(ClothInputs { seconds, ..STILL }));
        let [_, cloak] = runner.shapes();
        assert!(cloak.drawn.iter().all(|at| at.cmpge(min).all() && at.cmple(max).all()));
    }
    (0..90).for_each(|_| runner.step(STILL));
    let [body, cloak] = runner.shapes();
    assert_eq!(crossings(&cloak, &body), []);
}

#[test]
fn a_garment_knows_its_body() {
    assert!(CLOAK.fits(&PERSON) && CLOAK.fits(Animator::new(&PERSON).unwrap().model()));
    assert!(!CLOAK.fits(CLOAK.mesh()));
    let steps = "{ do = 'transfer', ignore = 'thigh_left' }, { do = 'max_distance', value = 0.1 }";
    let error = Garment::new(CLOAK.mesh(), &recipe(steps), Some(&PERSON)).unwrap_err().to_string();
    assert!(error.starts_with("sheet.toml:4: unknown joint `thigh_left`"), "{error}");
}
