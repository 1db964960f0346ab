//! Debris, as the renderer would find it.

use glam::{DVec2, DVec3, Vec3};
use rainshadow_core::geometry::Bounds;
use rainshadow_physics::{Blast, Body, Cast};
use rainshadow_world::effects::{Emitter, EmitterKind};
use rainshadow_world::views::effects::EffectView;
use rainshadow_world::views::objects::{MOST_CHIPS, ObjectInstance, ObjectView};
use rainshadow_world::views::region::RegionView;
use rainshadow_world::{Model, ThingId, Transform};

use crate::solids::cuboid;
use crate::stage::{FLAT, Stage, options};

fn wall(pieces: u32, density: u32) -> String {
    format!(
        "[[objects]]\nmodel = 'box'\nposition = [50, 2, 50]\nscale = [4, 4, 0.5]\ntint = [0.5, 1, 2]
        fracture = {{ pieces = {pieces}, density = {density} }}
        [[blasts]]\nat = 0.1\nposition = [50, 2, 50]\nradius = 4\nstrength = 1\n"
    )
}

impl Stage {
    fn with_debris(mut self) -> Self {
        self.physics.set_debris(&mut self.world, true).unwrap();
        self
    }

    fn chips(&self) -> Vec<&ObjectInstance> {
        let drawn = ObjectView::of(&self.world).drawn();
        (0..drawn.slots() as u32)
            .filter(|slot| drawn.is_debris(*slot))
            .filter_map(|slot| drawn.at(slot))
            .collect()
    }

    fn plumes(&self) -> usize {
        let mut count = 0;
        EffectView::of(&self.world).for_each_plume(|plume| count += plume.len());
        count
    }
}

#[test]
fn a_run_is_the_same_with_it_and_without() {
    let [plain, with] = [false, true].map(|has_debris| {
        let mut stage = Stage::flat(&wall(60, 500));
        stage.physics.set_debris(&mut stage.world, has_debris).unwrap();
        let mut events = stage.run(1.0);
        let late = stage.add_box([50.0, 3.0, 50.0], [1.0; 3]);
        stage.physics.set_body(&mut stage.world, late, Some(Body::dynamic())).unwrap();
        events.extend(stage.run(2.0));
        assert_eq!((stage.chips().is_empty(), stage.plumes() == 0), (!has_debris, !has_debris));
        let emitter =
            stage.world.add_emitter(Emitter::new(EmitterKind::Fire, DVec3::ZERO)).unwrap();
        let region =
            RegionView::of(&stage.world, Bounds::around(DVec3::ZERO, DVec3::splat(1e3))).unwrap();
        let objects =
            Vec::from_iter(region.objects().unwrap().into_iter().map(|it| (it.id, it.transform)));
        let set = ObjectView::of(&stage.world).added();
        let key = format!("{emitter:?}").split("key").last().map(str::to_owned);
        (
            objects,
            ThingId::from(late),
            key,
            set.revision(),
            set.slots(),
            stage.physics.stats(),
            format!("{events:?}"),
            stage.world.bounds(),
        )
    });
    assert!(plain == with);
}

#[test]
fn chips_have_the_colour_of_what_broke_come_to_rest_keep_to_their_cap_and_fade() {
    let corners = cuboid([-0.5; 3], [0.5; 3]).concat();
    let magenta = Model::from_triangles(&corners, &Vec::from_iter(0..36), [255, 0, 255]).unwrap();
    let text = format!("format = 1\n{FLAT}\nphysics.breaks_per_step = 200\n{}", wall(300, 2000));
    let mut stage =
        Stage::of(options().model("box", magenta).parse(&text, "").unwrap()).with_debris();
    stage.run(0.3);
    assert_eq!(stage.chips().len(), MOST_CHIPS as usize);
    let colour = Vec3::new(0.5, 0.0, 2.0);
    assert!(stage.chips().iter().all(|chip| chip.tint.abs_diff_eq(colour, 1e-3)));
    stage.run(6.0);
    let chips = stage.chips();
    assert!(
        chips.len() > 700
            && chips.iter().all(|chip| (0.0..1.5).contains(&chip.transform.position.y))
    );
    stage.run(8.0);
    assert_eq!(stage.chips().len(), 0);
}

#[test]
fn a_blast_and_a_moving_wall_push_them_and_a_roof_holds_them() {
    let mut stage = Stage::flat(
        &wall(4, 2000)
            .replace("strength = 1", "strength = 0.02")
            .replace("density", "toughness = 0.01, density"),
    )
    .with_debris();
    stage.add_box([50.0, 0.1, 50.0], [30.0, 0.2, 30.0]);
    stage.run(2.5);
    let mean = |stage: &Stage| {
        stage.chips().iter().map(|chip| chip.transform.position).sum::<DVec3>()
            / stage.chips().len() as f64
    };
    assert!(
        stage.chips().iter().filter(|chip| chip.transform.position.y > 0.2).count()
            > stage.chips().len() / 2
    );
    let (plough, before) = (stage.add_box([50.0, 0.5, 42.0], [30.0, 2.0, 1.0]), mean(&stage));
    let mut z = 42.0;
    stage.run_with(2.0, |stage| {
        z += 0.1;
        stage
            .world
            .move_object(plough, Transform::at(50.0, 0.5, z).with_scale(DVec3::new(30.0, 2.0, 1.0)))
            .unwrap();
    });
    assert!(mean(&stage).z > before.z + 3.0, "{} from {before}", mean(&stage));
    stage.run(0.5);
    let before = mean(&stage);
    stage.physics.blast(Blast::new(before - DVec3::X * 6.0, 12.0)).unwrap();
    stage.run(0.5);
    assert!(mean(&stage).x > before.x + 1.5, "{} from {before}", mean(&stage));
}

#[test]
fn wood_floats_at_its_draught_and_drifts_and_stone_sinks() {
    let river =
        "[[rivers]]\npoints = [[0, 50], [128, 50]]\nwidth = 90\ndepth = 1\nflow = 1.2\nwaves = 0\n";
    for density in [400, 2500] {
        let mut stage =
            Stage::sloping(|x| -x / 1000.0, &format!("{river}{}", wall(6, density))).with_debris();
        stage.run(4.5);
        let places =
            |stage: &Stage| Vec::from_iter(stage.chips().iter().map(|chip| chip.transform));
        let before = places(&stage);
        stage.run(0.5);
        // Some have come down on a piece, or against one.
        let mut clear = Vec::from_iter(before.into_iter().zip(places(&stage)));
        clear.retain(|(_, now)| {
            let cast = Cast::sphere(now.position + DVec3::Y * 5.0, now.position, 0.3);
            stage.physics.cast(&stage.world, &cast).unwrap().is_none_or(|hit| hit.thing.is_none())
        });
        let is_as_it_should_be = |(then, now): &(Transform, Transform)| {
            let water = stage.world.water_at(now.position.x, now.position.z).unwrap();
            let under = 0.5 + (water.height - now.position.y) / now.scale.y;
            let drift =
                DVec2::new(now.position.x - then.position.x, now.position.z - then.position.z)
                    / 0.5;
            if density < 1000 {
                (under - 0.4).abs() < 0.02 && drift.distance(water.flow) < 0.05
            } else {
                under > 1.0
            }
        };
        let share = clear.iter().filter(|pair| is_as_it_should_be(pair)).count() as f64
            / clear.len() as f64;
        assert!(clear.len() >= 10 && share > 0.9, "{share} of {}", clear.len());
    }
}

#[test]
fn a_hard_landing_raises_dust_and_a_splash_spray_and_a_soft_landing_nothing() {
    for (height, water, has_plume) in
        [(0.6, "", false), (5.0, "", true), (13.0, "[[water]]\nlevel = 10", true)]
    {
        let mut stage = Stage::flat(&format!(
            "[[objects]]\nmodel = 'box'\nposition = [50, {height}, 50]\nbody = {{}}\n{water}"
        ))
        .with_debris();
        stage.run(1.2);
        assert_eq!(stage.plumes() > 0, has_plume, "from {height} m");
    }
}
