//! One agent, or a few, in a world that changes.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_sim::navigation::PathOutcome;
use rainshadow_sim::physics::{Blast, Body};
use rainshadow_sim::{AgentEvent, AgentGroup, GroupId, Order};
use rainshadow_world::{Model, ThingId};

use crate::assert_refused;
use crate::stage::{Stage, agent_events, flat, options, parse};

#[test]
fn an_agent_walks_upstairs_in_a_house_that_was_built_a_second_before() {
    let mut stage =
        Stage::new("agents = [{ name = 'smith', position = [90, 0, 100], model = 'block' }]");
    stage.run(1.0);
    let walls = [
        ([94.0, 103.0], [0.3, 4.0]),
        ([94.0, 96.5], [0.3, 3.0]),
        ([106.0, 100.0], [0.3, 10.0]),
        ([100.0, 95.0], [12.0, 0.3]),
        ([100.0, 105.0], [12.0, 0.3]),
    ];
    let mut parts = Vec::from_iter(
        walls.map(|([x, z], [wide, deep])| stage.add_block([x, 0.0, z], [wide, 3.0, deep])),
    );
    parts.push(stage.add_block([100.0, 3.0, 98.5], [12.0, 0.2, 7.0]));
    parts.push(stage.add_block([104.5, 3.0, 103.5], [3.0, 0.2, 3.0]));
    let stair = |step: u32| {
        ([96.5 + 0.42 * f64::from(step), 0.0, 103.5], [0.42, 0.2 * f64::from(step + 1), 2.8])
    };
    parts.extend((0..16).map(stair).map(|(at, size)| stage.add_block(at, size)));
    for part in parts {
        stage.simulation.physics_mut().add_part(&mut stage.world, part, Body::dynamic()).unwrap();
    }
    stage.run(1.0);
    let (smith, goal) = (stage.agent("smith").id, DVec3::new(97.0, 3.2, 98.0));
    stage.simulation.agents_mut().order(smith, Order::GoTo(goal)).unwrap();
    let mut last = stage.agent("smith").position;
    stage.run_to_arrival(40.0, |stage| {
        let now = stage.agent("smith").position;
        assert!(now.distance(last) < 0.1, "it jumps from {last} to {now}");
        last = now;
    });
    stage.run(2.0);
    assert!(stage.agent("smith").position.distance(goal) < 0.2, "{:?}", stage.agent("smith"));
}

#[test]
fn agents_that_are_walled_in_take_the_breach_once_it_is_blown() {
    // The wall's size and pieces, and the blast's X and radius.
    for (size, pieces, x, radius) in [
        ([0.6, 3.0, 20.0], 60, 109.5, 3.0),
        ([0.5, 3.0, 20.0], 50, 110.0, 2.0),
        ([1.0, 3.0, 20.0], 100, 110.0, 3.0),
        ([1.0, 3.0, 20.0], 100, 109.0, 3.0),
        ([0.5, 6.0, 20.0], 100, 110.0, 3.0),
        ([0.5, 3.0, 20.0], 20, 110.0, 6.0),
    ] {
        let mut stage = Stage::new(&format!(
            "objects = [
                {{ model = 'block', position = [110, 0, 100], scale = {size:?}, fracture = {{ pieces = {pieces} }} }},
                {{ model = 'block', position = [90, 0, 100], scale = [0.6, 3, 20] }},
                {{ model = 'block', position = [100, 0, 89.7], scale = [21, 3, 0.6] }},
                {{ model = 'block', position = [100, 0, 110.3], scale = [21, 3, 0.6] }}]
            agents = [{{ position = [103, 0, 100], goal = [130, 0, 98], count = 8, spread = 4, model = 'block' }}]"
        ));
        assert_eq!(
            agent_events(&stage.run(10.0)),
            [AgentEvent::Blocked(PathOutcome::Unreachable); 8]
        );
        assert!(stage.everyone().all(|agent| (104.0..110.0).contains(&agent.position.x)));
        stage
            .simulation
            .physics_mut()
            .blast(Blast::new(DVec3::new(x, 1.0, 101.0), radius))
            .unwrap();
        let seconds = stage.run_to_arrival(50.0, |_| {});
        let overlap = stage.simulation.agents().stats().overlap_max;
        println!("{seconds} s, with {overlap} m of overlap");
        assert!(overlap < 0.18);
    }
}

#[test]
fn a_path_mends_round_a_new_wall_and_a_new_pit_and_shortens_when_they_go() {
    let world = options().heightmap("flat", [201; 2], vec![0.0; 201 * 201]).parse(
        "format = 1
        terrain = { heightmap = 'flat', size = 200, layers = [{}] }
        agents = [{ name = 'walker', position = [20, 0, 100], goal = [120, 0, 100], speed = 4, model = 'block' }]",
        "",
    );
    let mut stage = Stage::of(world.unwrap());
    stage.run(1.0);
    let wall = stage.add_block([50.0, 0.0, 100.0], [1.0, 3.0, 100.0]);
    stage.world.edit_heights(DVec2::new(90.0, 100.0), 12.0, |_, _| -6.0).unwrap();
    stage.run(3.0);
    assert!(stage.agent("walker").velocity.y.abs() > 3.0);
    stage.world.remove_object(wall).unwrap();
    stage.run_to_arrival(28.0, |stage| assert!(stage.agent("walker").position.y > -0.7));
}

#[test]
fn an_agent_keeps_clear_of_a_cart_and_of_someone_who_stands_in_its_way() {
    let mut stage = Stage::new(
        "objects = [
            { name = 'cart', model = 'block', scale = [2, 2, 4], route = { points = [[160, 100], [0, 100]], speed = 3 } },
            { model = 'builtin:person', position = [135, 0, 100], animation = 'idle', route = { points = [[135, 100], [136, 100]], speed = 0 } }]
        agents = [{ name = 'walker', position = [100, 0, 100], goal = [150, 0, 100], model = 'block' }]",
    );
    stage.run_to_arrival(45.0, |stage| {
        let (at, cart) = (stage.agent("walker").position, crate::position(&stage.world, "cart"));
        let gap = ((at - cart).xz().abs() - DVec2::new(2.0, 1.0)).max(DVec2::ZERO).length();
        assert!(gap > 0.3 && at.distance(DVec3::new(135.0, 0.0, 100.0)) > 0.6, "{at} {cart}");
    });
}

#[test]
fn a_planted_foot_stays_where_it_is_at_any_speed() {
    for speed in [0.7, 1.4, 2.5, 4.0] {
        let mut stage = Stage::new(&format!(
            "agents = [{{ name = 'walker', position = [100, 0, 100], goal = [130, 0, 140], speed = {speed} }}]"
        ));
        stage.run(3.0);
        let mut foot = || {
            stage.tick();
            let object = stage.agent("walker").object.unwrap();
            let joint = stage.world.skeleton_pose(object).unwrap().joint("toe_l").unwrap();
            let pose = stage.world.object_pose(object).unwrap();
            pose.position + pose.rotation * joint.as_daffine3().translation
        };
        let track = Vec::from_iter((0..180).map(|_| foot()));
        let mut speeds =
            Vec::from_iter(track.windows(2).map(|pair| 60.0 * pair[0].xz().distance(pair[1].xz())));
        speeds.sort_by(f64::total_cmp);
        // Even at a run, a foot is down for a fifth of the time.
        assert!(speeds[speeds.len() / 8] < 0.08 * speed, "{} at {speed}", speeds[speeds.len() / 8]);
        assert!((stage.agent("walker").velocity.length() / speed - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_long_way_is_walked_a_leg_at_a_time_without_a_halt() {
    let mut stage = Stage::new(
        "agents = [{ name = 'runner', position = [50, 0, 50], goal = [900, 0, 650], speed = 8, model = 'block' }]",
    );
    stage.run(2.0);
    assert!(stage.simulation.navigation().stats().tiles_built < 8);
    assert!(stage.run_to_arrival(200.0, |_| {}) < 850f64.hypot(600.0) / 8.0 + 1.0);
}

#[test]
fn nobody_starts_in_a_house_or_on_another_and_a_group_with_no_ground_is_reported() {
    let mut stage = Stage::new(
        "objects = [{ model = 'block', position = [106, 0, 100], scale = [8, 30, 8] }]
        agents = [
            { position = [100, 0, 100], count = 60, spread = 10, model = 'block' },
            { position = [98, 0, 100], count = 40, spread = 10, model = 'block' },
            { position = [-500, 0, 100], count = 2, model = 'block' }]",
    );
    stage.simulation.place_agents(&mut stage.world, &[]).unwrap();
    assert!(stage.everyone().count() == 100 && stage.least_gap() >= 1.2);
    let is_outside =
        |at: DVec3| (at - DVec3::new(106.0, 0.0, 100.0)).abs().max_element() > 4.0 && at.y == 0.0;
    assert!(stage.everyone().all(|agent| is_outside(agent.position) && agent.object.is_some()));
    assert_eq!(agent_events(&stage.tick()), [AgentEvent::OffMesh; 2]);
}

#[test]
fn a_host_adds_orders_and_removes_agents() {
    let Stage { mut world, mut simulation, .. } = Stage::new(
        "triggers = [{ name = 'gate', position = [110, 0, 100], radius = 2, by = 'objects' }]",
    );
    let deer = AgentGroup::new(DVec3::new(100.0, 0.0, 100.0), 3)
        .health(10.0)
        .model(Model::built_in("deer").unwrap(), None);
    let group = simulation.add_agents(&world, deer.unwrap()).unwrap();
    assert_refused(
        simulation.add_agents(&world, AgentGroup::new(DVec3::ZERO, 1).speed(f64::NAN)),
        &["speed"],
    );
    assert_refused(
        simulation.agents_mut().order(group.member(0), Order::GoTo(DVec3::NAN)),
        &["place"],
    );
    assert!(simulation.agents_mut().order(group.member(3), Order::Stand).is_err());
    for (number, order) in [
        (0, Order::GoTo(DVec3::new(120.0, 0.0, 100.0))),
        (0, Order::Speed(6.0)),
        (1, Order::Teleport(DVec3::new(500.0, 0.0, 500.0))),
        (1, Order::Stand),
        (2, Order::Damage(10.0)),
    ] {
        simulation.agents_mut().order(group.member(number), order).unwrap();
    }
    let events = crate::run(&mut simulation, &mut world, 6);
    assert_eq!(agent_events(&events), [AgentEvent::Died, AgentEvent::Arrived]);
    assert!(
        format!("{events:?}").contains(&format!("Object({:?})", ThingId::from(group.member(0))))
    );
    let left = Vec::from_iter(simulation.agents().members(group));
    assert_eq!((left.len(), left[1].position), (2, DVec3::new(500.0, 0.0, 500.0)));
    simulation.remove_agents(&mut world, group).unwrap();
    assert!(
        world.object_pose(left[0].object.unwrap()).is_err()
            && simulation.agents().stats().agents == 0
    );
}

#[test]
fn live_editing_restarts_only_the_group_that_changed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("world.toml");
    let text = |count: u32, radius: f64| {
        flat(&format!(
            "navigation.radius = {radius}
            agents = [
                {{ name = 'kept', position = [100, 0, 100], goal = [130, 0, 100] }},
                {{ name = 'changed', position = [100, 0, 120], count = {count} }}]"
        ))
    };
    std::fs::write(&file, text(2, 0.6)).unwrap();
    let mut stage = Stage::of(options().open(&file).unwrap());
    stage.run(5.0);
    let before = stage.agent("kept");
    std::fs::write(&file, text(12, 0.35)).unwrap();
    let deadline = Instant::now() + Duration::from_secs(300);
    while !stage.world.reload().unwrap() {
        assert!(Instant::now() < deadline, "the world was not reloaded");
    }
    stage.run(2.0);
    assert_eq!(stage.simulation.agents().members(GroupId::named("changed")).count(), 12);
    let after = stage.agent("kept");
    assert!(
        after.object == before.object && after.position.x > before.position.x + 1.5,
        "{before:?} {after:?}"
    );
}

#[test]
fn bad_keys_are_refused_by_their_line() {
    for (text, words) in [
        ("agents = [{ count = 3 }]", &["position"][..]),
        ("agents = [{ position = [1, 0, 1], count = 2.5 }]", &["count"]),
        (
            "agents = [{ position = [1, 0, 1], count = 600000 }, { position = [1, 0, 1], count = 600000 }]",
            &["1000000"],
        ),
        ("agents = [{ position = [1, 0, 1], goal = [1, 2] }]", &["goal"]),
        ("agents = [{ position = [1, 0, 1], model = [] }]", &["model"]),
        ("agents = [{ position = [1, 0, 1], speed = 0 }]", &["speed"]),
        (
            "agents = [{ name = 'a', position = [1, 0, 1] }, { name = 'a', position = [2, 0, 1] }]",
            &["also named `a`"],
        ),
        (
            "agents = [{ position = [1, 0, 1], model = 'builtin:person', gait = { trot = 2 } }]",
            &["gait", "trot", "walk"],
        ),
        ("crowd.detail = [50, 20, 100]", &["detail", "less than"]),
        ("markers = [{ tags = 'road' }]", &["position"]),
        ("encounters = [{ name = 'a' }]", &["group"]),
        ("encounters = [{ name = 'a', weather = 'fogg', group = {} }]", &["fogg", "fog"]),
        ("encounters = [{ name = 'a', layers = 'war', group = {} }]", &["layer", "war"]),
        ("encounters = [{ name = 'a', time = ['20:00'], group = {} }]", &["two times"]),
        ("encounters = [{ name = 'a', group = { count = [5, 2] } }]", &["count"]),
    ] {
        assert_refused(parse(text), &[words, &["3"]].concat());
    }
}

#[test]
fn the_stored_sample_plays_out_alike_from_its_file_and_from_a_pack() {
    let (file, folder) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/agents-1.toml"),
        tempfile::tempdir().unwrap(),
    );
    // It is packed by a program that knows nothing of agents.
    let pack = folder.path().join("world.pack");
    rainshadow_world::OpenOptions::new().pack(file, &pack).unwrap();
    let [plain, packed] = [file.as_ref(), pack.as_path()].map(|path| {
        let mut stage = Stage::of(options().open(path).unwrap());
        stage.world.set_layer("war", true).unwrap();
        stage.viewers = vec![DVec3::new(60.0, 1.7, 70.0)];
        stage.simulation.set_facings(&[DVec3::NEG_Z]).unwrap();
        stage.run(16.0);
        assert!(stage.agent("villagers").has_arrived && stage.agent("villagers").health == 50.0);
        Vec::from_iter(stage.everyone().map(|agent| agent.position))
    });
    assert!(plain.len() == 6 && plain == packed);
}

#[test]
fn the_tables_of_the_manual_open() {
    let pages = [
        include_str!("../../../../docs/agents.md"),
        include_str!("../../../../docs/navigation.md"),
    ];
    let tables = Vec::from_iter(pages.iter().flat_map(|page| page.split("```toml").skip(1)));
    assert_eq!(tables.len(), 5);
    tables.iter().for_each(|table| _ = parse(table.split("```").next().unwrap()).unwrap());
}

#[test]
fn one_with_errands_visits_them_all_but_waits_out_the_rain_in_the_nearest_shelter() {
    let mut stage = Stage::new(
        "agents = [{ name = 'maid', position = [100, 0, 100], model = 'block', speed = 4, \
         errands = [[92, 100], [108, 100]], shelters = [[100, 140], [100, 110]] }]",
    );
    let is_at = |stage: &Stage, place: [f64; 2]| {
        stage.agent("maid").position.xz().distance(place.into()) < 2.0
    };
    let reaches = |stage: &mut Stage, place| {
        (0..400).any(|_| {
            stage.run(1.0);
            is_at(stage, place)
        })
    };
    assert!(reaches(&mut stage, [92.0, 100.0]) && reaches(&mut stage, [108.0, 100.0]));
    stage.world.set_weather("heavy-rain", Duration::ZERO).unwrap();
    stage.run(8.0);
    for _ in 0..10 {
        assert!(is_at(&stage, [100.0, 110.0]));
        stage.run(6.0);
    }
    stage.world.set_weather("clear", Duration::ZERO).unwrap();
    assert!(reaches(&mut stage, [92.0, 100.0]));
}

#[test]
fn each_built_in_house_with_a_room_can_be_walked_into() {
    for model in ["thatched-house", "townhouse", "inn"] {
        let mut stage = Stage::new(&format!(
            "objects = [{{ model = 'builtin:{model}', position = [100, 0.1, 100], rotation = 25 }}]
            navigation = {{ radius = 0.3, height = 1.8, cell = [0.15, 0.1] }}
            agents = [{{ name = 'guest', position = [100, 0, 112], goal = [100, 0.2, 100.5], model = 'block' }}]"
        ));
        stage.run(20.0);
        let guest = stage.agent("guest");
        assert!(guest.has_arrived && guest.position.y < 0.5, "{model}: {guest:?}");
    }
}
