//! Objects that break, in a world.

use glam::{DVec2, DVec3};
use rainshadow_physics::{Blast, PhysicsEvent};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{QueryFilter, World};

use crate::bodies::crate_at;
use crate::solids::assert_near;
use crate::stage::{FLAT, Stage, assert_close, assert_refused, options, parse};

pub const TOWER: &str = "[[objects]]\nname = 'tower'\nmodel = 'box'\nposition = [50, 10, 50]\nscale = [2, 20, 2]\nfracture = { pieces = 100 }\n";

pub fn blast_at(height: f64) -> String {
    format!("[[blasts]]\nat = 1\nposition = [50, {height}, 50]\nradius = 3\n")
}

fn breaks(events: &[PhysicsEvent]) -> usize {
    events.iter().filter(|event| matches!(event, PhysicsEvent::Break { .. })).count()
}

fn resident_count(world: &World) -> usize {
    ObjectView::of(world).added().within(|_| true).count()
}

#[test]
fn a_tower_stands_until_its_foot_is_blown_away() {
    let mut stage = Stage::flat(&(blast_at(1.0) + TOWER));
    stage.run(0.9);
    let whole = stage.damage("tower");
    assert_eq!(
        (whole.clusters, whole.top, stage.physics.stats().bodies, resident_count(&stage.world)),
        (1, 20.0, 0, 0)
    );
    let events = stage.run(20.0);
    let fallen = stage.damage("tower");
    assert!(
        fallen.clusters > 15 && fallen.top < 17.0 && fallen.loose > 0.99 && !fallen.is_awake,
        "{fallen:?}"
    );
    assert!(breaks(&events) >= 15);

    let tower = stage.object("tower");
    stage.physics.mend(&mut stage.world, tower).unwrap();
    assert_eq!(
        (stage.damage("tower"), stage.physics.stats().bodies, resident_count(&stage.world)),
        (whole, 0, 1)
    );
    assert_close(stage.ray([50.0, 30.0, 50.0], [50.0, 0.0, 50.0]).unwrap().position.y, 20.0, 1e-6);
}

#[test]
fn what_is_above_a_breach_falls_as_one_and_what_is_below_stands() {
    let mut stage = Stage::flat(&format!("physics.impacts = false\n{}{TOWER}", blast_at(10.0)));
    let freed = breaks(&stage.run(1.25));
    let damage = stage.damage("tower");
    assert!((freed + 2..freed + 5).contains(&damage.clusters), "{damage:?} after {freed} breaks");
    assert!((0.6..0.8).contains(&damage.loose), "{damage:?}");
    stage.run(10.0);
    assert_close(
        stage.ray([40.0, 4.0, 50.0], [60.0, 4.0, 50.0]).map_or(0.0, |hit| hit.position.x.max(49.0)),
        49.0,
        0.005,
    );
}

#[test]
fn breaks_keep_to_their_budget_and_the_late_ones_need_a_new_blow() {
    let mut stage = Stage::flat(&format!(
        "physics = {{ breaks_per_step = 3, break_patience = 4, impacts = false }}\n{TOWER}"
    ));
    for _ in 0..2 {
        stage.physics.blast(Blast::new([50.0, 10.0, 50.0].into(), 30.0)).unwrap();
        assert_eq!(Vec::from_iter((0..7).map(|_| breaks(&stage.tick()))), [3, 3, 3, 3, 3, 0, 0]);
    }
    assert_eq!(stage.physics.stats().breaks_per_step_max, 3);
}

#[test]
fn the_pieces_weigh_what_the_whole_did_and_float() {
    let block = "[[objects]]\nname = 'block'\nmodel = 'box'\nposition = [50, 11, 50]\nscale = 2\nfracture = { pieces = 12, density = 400 }\n";
    let mut stage =
        Stage::flat(&format!("[[water]]\ncentre = [50, 50]\nradius = 40\nlevel = 8\n{block}"));
    stage.physics.blast(Blast::new([50.0, 11.0, 50.0].into(), 3.0)).unwrap();
    stage.run(15.0);
    let pieces = Vec::from_iter(
        ObjectView::of(&stage.world).added().within(|_| true).map(|(_, at)| (at.id, at.centre)),
    );
    assert_eq!(pieces.len(), 12);
    assert_near(
        pieces.iter().map(|(id, _)| stage.physics.mass(*id).unwrap()).sum(),
        8.0 * 400.0,
        1e-4,
    );
    assert!(pieces.iter().all(|(_, centre)| (centre.y - 8.0).abs() < 0.5), "{pieces:?}");
}

pub const WALL: &str = "[[objects]]\nname = 'wall'\nmodel = 'box'\nposition = [50, 4, 50]\nscale = [0.5, 8, 12]\nfracture = 'builtin:bricks'\n";

#[test]
fn a_heavy_ball_goes_through_a_wall_and_a_light_one_leaves_it_whole() {
    for (density, goes_through) in [(8000.0, true), (5.0, false)] {
        let ball = crate_at(
            [40.0, 4.0, 50.0],
            &format!("shape = 'sphere', density = {density}, velocity = [25, 1, 0]"),
        );
        let mut stage = Stage::flat(&(ball + WALL));
        stage.run(2.0);
        assert_eq!(stage.position("crate").x > 55.0, goes_through, "{}", stage.position("crate"));
        assert_eq!(stage.damage("wall").clusters > 1, goes_through);
        assert_eq!(stage.ray([45.0, 3.7, 50.0], [52.0, 3.7, 50.0]).is_none(), goes_through);
        let filter = QueryFilter::new().read_cells(true);
        let seen =
            stage.world.cast_ray([45.0, 3.7, 50.0].into(), DVec3::X, 7.0, &filter).unwrap().hit;
        assert_eq!(seen.is_none(), goes_through);
        assert!(stage.ray([45.0, 7.0, 45.0], [52.0, 7.0, 45.0]).is_some());
    }
}

#[test]
fn a_ray_goes_through_a_gap_that_a_merged_hull_covers() {
    let mut stage = Stage::flat(&format!(
        "physics = {{ gravity = 0, impacts = false }}\n{}",
        WALL.replace("[50, 4, 50]", "[50, 20, 50]")
    ));
    stage.physics.blast(Blast::new([49.0, 20.0, 50.0].into(), 1.2)).unwrap();
    stage.run(1.0);
    let damage = stage.damage("wall");
    assert!(damage.loose == 1.0 && damage.clusters < 30, "{damage:?}");
    assert_eq!(stage.ray([49.5, 20.0, 50.0], [51.8, 20.0, 50.0]), None);
    assert!(stage.ray([45.0, 22.0, 53.0], [55.0, 22.0, 53.0]).is_some());
}

#[test]
fn a_dynamic_body_shatters_as_it_lands() {
    let mut stage = Stage::flat(&(crate_at([50.0, 15.0, 50.0], "") + "fracture = { pieces = 10 }"));
    stage.run(1.5);
    assert_eq!(stage.damage("crate").clusters, 1);
    stage.run(6.0);
    let damage = stage.damage("crate");
    assert!(damage.clusters > 4 && damage.top < 1.1 && !damage.is_awake, "{damage:?}");
}

#[test]
fn what_loses_the_ground_or_the_object_under_it_falls() {
    let text = format!(
        "format = 1\nterrain = {{ heightmap = 'flat', size = 100, layers = [{{}}] }}\n{TOWER}"
    );
    let mut stage = Stage::of(
        options().heightmap("flat", [101; 2], vec![0.0; 101 * 101]).parse(&text, "").unwrap(),
    );
    stage.world.edit_heights(DVec2::new(56.0, 50.0), 3.0, |_, _| -2.0).unwrap();
    stage.run(1.0);
    assert_eq!(resident_count(&stage.world), 0);
    stage.world.edit_heights(DVec2::splat(50.0), 6.0, |_, _| -0.2).unwrap();
    stage.run(2.0);
    assert_close(stage.damage("tower").top, 19.8, 0.02);

    let plinth = "[[objects]]\nname = 'plinth'\nmodel = 'box'\nposition = [50, 0.1, 50]\nscale = [4, 0.2, 4]\n";
    let mut stage = Stage::flat(&(TOWER.replace("10, 50]", "10.2, 50]") + plinth));
    stage.physics.blast(Blast::new([52.0, 20.0, 50.0].into(), 1.2)).unwrap();
    stage.run(1.0);
    assert!(stage.damage("tower").loose < 0.1);
    let plinth = stage.object("plinth");
    stage.world.remove_object(plinth).unwrap();
    stage.run(1.0);
    assert_eq!(stage.damage("tower").loose, 1.0);
}

fn outcome(mut stage: Stage) -> Vec<DVec3> {
    stage.run(4.0);
    let mut all = Vec::from_iter(ObjectView::of(&stage.world).added().within(|_| true));
    all.sort_by_key(|(_, object)| object.id);
    assert!(all.len() > 20);
    all.into_iter().map(|(_, object)| object.centre).collect()
}

#[test]
fn a_collapse_is_the_same_with_any_number_of_threads() {
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| outcome(Stage::flat(&(blast_at(1.0) + &TOWER.replace("100", "600")))))
    };
    assert!(with(1) == with(4));
}

#[test]
fn an_object_in_a_pack_breaks_beside_decals_and_lights_and_its_damage_outlasts_its_cell() {
    let folder = tempfile::tempdir().unwrap();
    let (file, pack) = (folder.path().join("world.toml"), folder.path().join("world.pack"));
    let others = "[[decals]]\nposition = [50, 50]\nsize = 4\nalbedo = '#404040'\nroughness = 0.5\n[[lights]]\nposition = [52, 2, 50]\n";
    let barn = "[[objects]]\nname = 'barn'\nmodel = 'builtin:barn'\nposition = [50, 0, 50]\nfracture = 'builtin:planks'\n";
    std::fs::write(
        &file,
        format!(
            "format = 1\n{FLAT}\n{others}{barn}[[blasts]]\nposition = [50, 4, 52]\nradius = 2.5"
        ),
    )
    .unwrap();
    rainshadow_world::OpenOptions::new()
        .register(rainshadow_physics::registry())
        .pack(&file, &pack)
        .unwrap();
    let mut stage = Stage::of(options().open(&pack).unwrap());
    stage.viewers = vec![DVec3::new(40.0, 2.0, 40.0)];
    stage.run(10.0);
    let damage = stage.damage("barn");
    assert!(damage.clusters > 5 && damage.loose < 0.5, "{damage:?}");
    for x in [990.0, 40.0] {
        stage.viewers = vec![DVec3::new(x, 2.0, x)];
        stage.run(10.0);
    }
    assert_eq!(stage.damage("barn").clusters, damage.clusters);
    let roof = stage.world.raycast([50.0, 9.0, 51.5].into(), DVec3::NEG_Y);
    assert!(roof.unwrap().position.y < 3.5);
}

#[test]
fn wrong_fractures_and_blasts_are_named() {
    let tower =
        |fracture: &str| parse(&format!("{FLAT}\n{}", TOWER.replace("{ pieces = 100 }", fracture)));
    assert_refused(tower("{ pieces = 0 }"), &[":8", "fracture.pieces"]);
    assert_refused(tower("'builtin:plank'"), &[":8", "planks"]);
    assert_refused(tower("'absent.toml'"), &["absent.toml"]);
    assert_refused(tower("{ recipe = 'builtin:planks', pieces = 3 }"), &["pieces", "`recipe`"]);
    assert_refused(parse(&format!("{FLAT}\n[[blasts]]\nradius = 3")), &["blasts[0]", "position"]);
    assert_refused(Stage::flat("").physics.blast(Blast::new(DVec3::NAN, 1.0)), &["blast position"]);
}

#[test]
fn a_blast_that_frees_too_many_pieces_shatters_the_nearest() {
    let mut stage =
        Stage::flat(&format!("physics = {{ busy_bodies = 16, impacts = false }}\n{TOWER}"));
    stage.physics.blast(Blast::new([50.0, 10.0, 50.0].into(), 30.0)).unwrap();
    let freed = breaks(&stage.run(0.1));
    assert!(freed >= 99 && stage.damage("tower").loose == 1.0);
    assert!(
        (16..=17).contains(&resident_count(&stage.world)) && stage.physics.stats().bodies <= 17
    );
    assert_eq!(stage.ray([40.0, 10.0, 50.0], [60.0, 10.0, 50.0]), None);
    let saved = stage.physics.save(&stage.world).unwrap();
    stage.physics.restore(&mut stage.world, &saved).unwrap();
    assert!((16..=17).contains(&resident_count(&stage.world)));
}
