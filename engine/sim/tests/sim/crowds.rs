//! Many agents in each other's way.

use glam::DVec3;

use crate::stage::Stage;

/// Two radii, less 30% of one.
const LEAST_GAP: f64 = 1.2 - 0.18;

/// Returns the seconds that they took.
fn all_arrive_apart(stage: &mut Stage, most: f64) -> f64 {
    let mut least = f64::INFINITY;
    let seconds = stage.run_to_arrival(most, |stage| {
        if stage.simulation.ticks().is_multiple_of(10) {
            least = least.min(stage.least_gap());
        }
    });
    let reported = stage.simulation.agents().stats().overlap_max;
    println!("{seconds:.1} s, with {reported:.3} m of overlap");
    assert!(
        least >= LEAST_GAP && (1.2 - least - 1e-3..=0.18).contains(&reported),
        "{least} {reported}"
    );
    seconds
}

#[test]
fn two_hundred_cross_through_two_hundred() {
    for spread in [10, 16] {
        let mut stage = Stage::new(&format!(
            "agents = [
                {{ position = [100, 0, 100], goal = [160, 0, 100], count = 200, spread = {spread}, model = 'block' }},
                {{ position = [160, 0, 100], goal = [100, 0, 100], count = 200, spread = {spread}, model = 'block' }}]"
        ));
        // Alone, the last would take 43 s.
        all_arrive_apart(&mut stage, 120.0);
    }
}

const DOOR: &str = "objects = [
    { model = 'block', position = [130, 0, 49], scale = [0.5, 3, 100] },
    { model = 'block', position = [130, 0, 151], scale = [0.5, 3, 100] }]";

#[test]
fn two_hundred_queue_through_a_2_m_door_and_then_stand_still() {
    let mut stage = Stage::new(&format!(
        "{DOOR}\nagents = [{{ position = [112, 0, 103], goal = [150, 0, 96], count = 200, spread = 12, model = 'block' }}]"
    ));
    // In single file, with no gaps, they would take 190 s.
    all_arrive_apart(&mut stage, 300.0);
    stage.run(40.0);
    assert!(stage.everyone().all(|agent| agent.velocity.length() < 0.05));
    assert!(
        stage.everyone().all(|agent| agent.position.distance(DVec3::new(150.0, 0.0, 96.0)) < 12.7)
    );
}

#[test]
fn two_groups_pass_one_door_in_opposite_directions() {
    let mut stage = Stage::new(&format!(
        "{DOOR}\nagents = [
            {{ position = [115, 0, 100], goal = [150, 0, 100], count = 30, spread = 6, model = 'block' }},
            {{ position = [145, 0, 100], goal = [110, 0, 100], count = 30, spread = 6, model = 'block' }}]"
    ));
    all_arrive_apart(&mut stage, 180.0);
}

#[test]
fn two_groups_take_turns_at_a_ladder() {
    for (count, goal) in [(6, 115), (8, 105)] {
        let mut stage = Stage::new(&format!(
            "objects = [{{ model = 'block', position = [115, 0, 100], scale = [30, 3, 30] }}]
            links = [{{ kind = 'ladder', from = [99.2, 0, 100], to = [100.8, 3, 100] }}]
            agents = [
                {{ position = [90, 0, 100], goal = [{goal}, 3, 100], count = {count}, spread = 3, model = 'block' }},
                {{ position = [106, 3, 100], goal = [85, 0, 100], count = {count}, spread = 3, model = 'block' }}]"
        ));
        stage.run_to_arrival(200.0, |stage| {
            let climbing =
                stage.everyone().filter(|agent| (0.01..2.99).contains(&agent.position.y));
            assert!(climbing.count() <= 1 && stage.least_gap() >= LEAST_GAP);
        });
    }
}

#[test]
fn any_number_of_threads_gives_the_same_result() {
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut stage = Stage::new(&format!(
                "{DOOR}\nagents = [
                    {{ position = [120, 0, 100], goal = [150, 0, 100], count = 100, model = 'block' }},
                    {{ position = [130, 0, 100], count = 300, spread = 40, model = 'block' }}]"
            ));
            let events = format!("{:?}", stage.run(15.0));
            (events, Vec::from_iter(stage.everyone().map(|agent| (agent.position, agent.velocity))))
        })
    };
    let one = run(1);
    assert!(one.1.iter().filter(|(_, velocity)| velocity.length() > 0.5).count() > 100);
    assert!(one == run(4));
}

#[test]
fn those_who_arrive_just_behind_a_door_do_not_plug_it() {
    let mut stage = Stage::new(&format!(
        "{DOOR}\nagents = [{{ position = [110, 0, 100], goal = [138, 0, 100], count = 200, spread = 12, model = 'block' }}]"
    ));
    all_arrive_apart(&mut stage, 330.0);
}

#[test]
fn of_those_who_meet_in_a_narrow_passage_some_back_out() {
    for count in [1, 3, 10] {
        let mut stage = Stage::new(&format!(
            "{}\nagents = [
                {{ position = [110, 0, 100], goal = [155, 0, 100], count = {count}, spread = 4, model = 'block' }},
                {{ position = [150, 0, 100], goal = [105, 0, 100], count = {count}, spread = 4, model = 'block' }}]",
            DOOR.replace("[0.5,", "[20,")
        ));
        all_arrive_apart(&mut stage, 180.0);
    }
}

#[test]
fn agents_that_are_each_sent_to_one_point_take_turns_there_and_come_to_rest() {
    let one = |at: u32| {
        format!("{{ position = [{}, 0, 90], goal = [100, 0, 100], model = 'block' }}", 90 + 3 * at)
    };
    let mut stage =
        Stage::new(&format!("agents = [{}]", Vec::from_iter((0..8).map(one)).join(", ")));
    all_arrive_apart(&mut stage, 60.0);
    stage.run(30.0);
    assert!(stage.everyone().all(|agent| agent.velocity.length() < 0.05
        && agent.position.distance(DVec3::new(100.0, 0.0, 100.0)) < 4.0));
}

#[test]
fn nobody_sticks_in_a_forest_alone_or_in_a_crowd() {
    for (species, density) in [("oak", 0.01), ("spruce", 0.05), ("spruce", 0.12)] {
        let one = |at: u32| {
            format!(
                "{{ position = [{0}, 0, 100], goal = [{0}, 0, 160], model = 'block' }}",
                100 + 8 * at
            )
        };
        let mut stage = Stage::new(&format!(
            "foliage = [{{ name = 'wood', model = 'builtin:{species}', density = {density} }}]
            agents = [{}, {{ position = [100, 0, 200], goal = [160, 0, 200], count = 50, spread = 10, model = 'block' }}]",
            Vec::from_iter((0..24).map(one)).join(", ")
        ));
        all_arrive_apart(&mut stage, 150.0);
    }
}
