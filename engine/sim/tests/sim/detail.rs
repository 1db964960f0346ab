//! Levels of detail, storing, behaviours and the budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;
use rainshadow_sim::{AgentEvent, AgentState, Detail, GroupId, Order};

use crate::stage::{Stage, agent_events};

const LEVELS: [Detail; 5] =
    [Detail::Full, Detail::Reduced, Detail::Unavoiding, Detail::Coasting, Detail::Stored];

#[test]
fn with_distance_an_agent_thinks_less_and_still_keeps_its_pace() {
    let mut stage = Stage::new(
        "agents = [{ name = 'walker', position = [500, 0, 500], goal = [600, 0, 500], model = 'block' }]",
    );
    let counts = Arc::new([0; 5].map(AtomicU32::new));
    for (place, level) in LEVELS.into_iter().enumerate() {
        let counts = counts.clone();
        let count = move |_: &mut rainshadow_sim::Thought<'_>| {
            _ = counts[place].fetch_add(1, Ordering::Relaxed)
        };
        stage
            .simulation
            .agents_mut()
            .set_behaviour(GroupId::named("walker"), level, count)
            .unwrap();
    }
    stage.run(2.0);
    counts[0].store(0, Ordering::Relaxed);
    for (distance, level) in [20.0, 80.0, 130.0, 220.0, 400.0].into_iter().zip(LEVELS) {
        stage.viewers =
            vec![DVec3::new(510.0, 2.0, 500.0 + distance), DVec3::new(1500.0, 2.0, 500.0)];
        let before = stage.agent("walker").position;
        stage.run(2.0);
        let (now, is_stored) = (stage.agent("walker"), level == Detail::Stored);
        assert_eq!((now.detail, now.object.is_none()), (level, is_stored));
        assert!(
            (now.position.distance(before) - if is_stored { 0.0 } else { 2.8 }).abs() < 0.05,
            "{now:?}"
        );
    }
    assert_eq!(counts.each_ref().map(|count| count.load(Ordering::Relaxed)), [20, 6, 4, 2, 1]);
}

#[test]
fn stored_agents_come_back_as_they_were() {
    let mut stage = Stage::new(
        "agents = [{ name = 'band', position = [500, 0, 500], goal = [560, 0, 500], count = 20, spread = 8 }]",
    );
    let near = DVec3::new(500.0, 2.0, 520.0);
    stage.viewers = vec![near];
    let first = GroupId::named("band").member(0);
    [Order::Damage(30.0), Order::Remember(7)]
        .into_iter()
        .for_each(|order| stage.simulation.agents_mut().order(first, order).unwrap());
    stage.run(8.0);
    let before = Vec::from_iter(stage.everyone());
    stage.viewers = vec![DVec3::splat(1500.0)];
    stage.run(30.0);
    assert!(before.iter().all(|agent| stage.world.object_pose(agent.object.unwrap()).is_err()));
    assert_eq!(stage.simulation.agents().stats().awake, 0);
    stage.simulation.place_agents(&mut stage.world, &[near]).unwrap();
    let lasting = |at: AgentState| {
        (at.id, at.position, at.velocity, at.goal, at.health, at.memory, at.object.is_some())
    };
    assert!(stage.everyone().map(lasting).eq(before.iter().copied().map(lasting)));
    assert_eq!((before[0].health, before[0].memory), (70.0, 7));
    stage.viewers = vec![near];
    stage.run_to_arrival(45.0, |_| {});
}

#[test]
fn an_agent_waits_at_the_edge_of_the_loaded_cells_until_a_viewer_comes() {
    let mut stage = Stage::new(
        "streaming.radius = 100
        agents = [{ name = 'runner', position = [100, 0, 100], goal = [400, 0, 100], speed = 8, model = 'block' }]",
    );
    stage.viewers = vec![DVec3::new(100.0, 2.0, 90.0)];
    assert_eq!(agent_events(&stage.run(30.0)), []);
    let waiting = stage.agent("runner");
    assert!(
        (200.0..=230.4).contains(&waiting.position.x) && waiting.velocity.length() == 0.0,
        "{waiting:?}"
    );
    stage.viewers = vec![DVec3::new(310.0, 2.0, 90.0)];
    stage.run_to_arrival(30.0, |_| {});
}

#[test]
fn what_behaviours_ask_for_is_done_after_all_have_moved() {
    let mut stage = Stage::new(
        "objects = [{ name = 'crate', model = 'block', position = [120, 0, 120], body = { density = 100 } }]
        agents = [
            { name = 'wolf', position = [100, 0, 100], goal = [110, 0, 100], model = 'block' },
            { name = 'sheep', position = [111, 0, 100], goal = [111, 0, 100], health = 25, model = 'block' }]",
    );
    let object = crate::named(&stage.world, "crate");
    let bite = move |thought: &mut rainshadow_sim::Thought<'_>| {
        for (victim, _) in thought.neighbours() {
            let wolf = thought.agent();
            thought.order(*victim, Order::Damage(10.0));
            thought.order(wolf.id, Order::Remember(wolf.memory + 1));
            thought.signal(wolf.memory);
            thought.push(object, DVec3::X * 200.0);
        }
    };
    stage
        .simulation
        .agents_mut()
        .set_behaviour(GroupId::named("wolf"), Detail::Full, bite)
        .unwrap();
    let mut events = agent_events(&stage.run(10.0));
    events.retain(|event| *event != AgentEvent::Arrived);
    assert_eq!(
        events,
        [AgentEvent::Signal(0), AgentEvent::Signal(1), AgentEvent::Signal(2), AgentEvent::Died]
    );
    assert!(crate::position(&stage.world, "crate").x > 120.5);
}

#[test]
fn a_viewer_who_crosses_a_peopled_land_keeps_within_a_small_budget() {
    let mut stage = Stage::new(
        "streaming.radius = 80
        navigation.budget_mib = 1
        agents = [{ position = [1000, 0, 1000], count = 4000, spread = 1000, model = 'block' }]",
    );
    let start = Vec::from_iter(stage.everyone().map(|agent| agent.position));
    for tick in 0..1800 {
        stage.viewers = vec![DVec3::new(100.0 + 1.0 * f64::from(tick), 2.0, 1000.0)];
        stage.tick();
        assert!(stage.simulation.agents().stats().awake < 120);
    }
    let stats = stage.simulation.navigation().stats();
    assert!(
        stats.bytes_peak <= stats.bytes_budget && stats.tiles as u64 + 10 < stats.tiles_built,
        "{stats:?}"
    );
    let moved = stage
        .everyone()
        .zip(&start)
        .filter(|(agent, start)| agent.position.distance(**start) > 2.0);
    assert!((80..400).contains(&moved.count()) && stage.everyone().count() == 4000);
}
