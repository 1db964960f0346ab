//! Building in the background, and levels of detail.

use std::time::{Duration, Instant};

use glam::Vec3;
use rainshadow_animation::{Cloth, ClothInputs, Garment};

use crate::rack::{STILL, Shape, flag, hung, recipe, run, sheet};

#[test]
fn many_are_built_at_once_and_each_fades_in_from_its_skinned_shape() {
    let mut cloths = Vec::from_iter((0..6).map(|_| Cloth::new(&flag())));
    let flat = Shape::hung(&cloths[0]);
    assert_eq!(flat.designed, flat.drawn);
    let deadline = Instant::now() + Duration::from_secs(120);
    for cloth in &mut cloths {
        while !cloth.is_active() {
            assert!(Instant::now() < deadline);
            cloth.step(STILL);
            std::thread::sleep(Duration::from_millis(1));
        }
        assert!(cloth.garment().is_ready() && Shape::hung(cloth).distance(&flat) < 1e-4);
    }
}

#[test]
fn leaving_and_coming_back_makes_no_pop() {
    let mut cloth = hung(&flag());
    run(&mut cloth, 8.0, STILL);
    let (mut before, mut was_skinned) = (Shape::hung(&cloth), false);
    for metres in (0..140).chain((0..140).rev()) {
        let distance = metres as f32;
        cloth.step(ClothInputs { distance, ..STILL });
        let now = Shape::hung(&cloth);
        // The fade takes the free edge through 2 m in half a second.
        let limit = if metres < 80 && !was_skinned { 0.035 } else { 0.12 };
        assert!(now.distance(&before) < limit, "{} m at {metres} m", now.distance(&before));
        assert!(cloth.is_active() || !Cloth::is_simulated_at(distance));
        (before, was_skinned) = (now, was_skinned || !cloth.is_active());
    }
    assert!(was_skinned && cloth.is_active());
}

#[test]
fn remeshing_gives_the_spacing_asked_for_from_a_coarse_mesh_or_a_fine_one() {
    let steps =
        "{ do = 'remesh', spacing = [0.05, 0.1, 0.25] }, { do = 'max_distance', value = 0.1 }";
    for side in [2, 90] {
        let mesh = sheet([side; 2], |u, v| Vec3::new(2.0 * u, -v, 0.0));
        let garment = Garment::new(&mesh, &recipe(steps), None).unwrap();
        garment.wait();
        assert_eq!(garment.particles().len(), 3);
        for (count, spacing) in garment.particles().into_iter().zip([0.05f32, 0.1, 0.25]) {
            // Pick's theorem, for equilateral triangles.
            let ideal = 2.0 / (0.866 * spacing * spacing) + 3.0 / spacing + 1.0;
            assert!((0.75..1.3).contains(&(count as f32 / ideal)), "{count} for {ideal}");
        }
    }
}
