//! A world with agents, for tests.

use glam::{DVec3, Vec3, Vec3Swizzles};
use rainshadow_sim::{AgentEvent, AgentState, GroupId, SimEvent, Simulation};
use rainshadow_world::{Error, Model, Object, ObjectId, OpenOptions, Transform, World};

/// A metre each way, with its origin in the middle of its bottom.
pub fn block() -> Model {
    let corner = |bits: u32| {
        Vec3::new((bits & 1) as f32 - 0.5, (bits >> 1 & 1) as f32, (bits >> 2) as f32 - 0.5)
    };
    let triangles = [
        0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1,
        4, 5, 7, 4, 7, 6,
    ];
    Model::from_triangles(&Vec::from_iter((0..8).map(corner)), &triangles, [150; 3]).unwrap()
}

pub fn options() -> OpenOptions {
    OpenOptions::new().register(rainshadow_sim::registry()).model("block", block())
}

/// Flat ground at a height of 0. The text starts on its third line.
pub fn flat(text: &str) -> String {
    format!("format = 1\nterrain = {{ size = 2000, layers = [{{}}] }}\n{text}")
}

pub fn parse(text: &str) -> Result<World, Error> {
    options().parse(&flat(text), "")
}

pub struct Stage {
    pub world: World,
    pub simulation: Simulation,
    pub viewers: Vec<DVec3>,
}

impl Stage {
    pub fn of(mut world: World) -> Self {
        Self { simulation: Simulation::new(&mut world).unwrap(), world, viewers: Vec::new() }
    }

    pub fn new(text: &str) -> Self {
        Self::of(parse(text).unwrap())
    }

    pub fn tick(&mut self) -> Vec<SimEvent> {
        self.simulation.tick(&mut self.world, &self.viewers).unwrap()
    }

    pub fn run(&mut self, seconds: f64) -> Vec<SimEvent> {
        (0..(seconds * 60.0).round() as u32).flat_map(|_| self.tick()).collect()
    }

    /// Runs until every agent has arrived, showing `watch` each tick. Returns the seconds that it took.
    #[track_caller]
    pub fn run_to_arrival(&mut self, most: f64, mut watch: impl FnMut(&Self)) -> f64 {
        for tick in 0..(most * 60.0) as u32 {
            self.tick();
            watch(self);
            if tick % 6 == 0 && self.everyone().all(|agent| agent.has_arrived) {
                return f64::from(tick) / 60.0;
            }
        }
        let late = Vec::from_iter(
            self.everyone().filter(|agent| !agent.has_arrived).map(|agent| agent.position),
        );
        panic!("{} have not arrived: {:.1?}", late.len(), &late[..late.len().min(8)]);
    }

    pub fn everyone(&self) -> impl Iterator<Item = AgentState> {
        let agents = self.simulation.agents();
        agents.groups().flat_map(|(group, _)| agents.members(group))
    }

    /// The first of a group.
    pub fn agent(&self, group: &str) -> AgentState {
        self.simulation.agents().state(GroupId::named(group).member(0)).unwrap()
    }

    /// The least distance between two agents on one floor, by trying every pair.
    pub fn least_gap(&self) -> f64 {
        let all = Vec::from_iter(
            self.everyone().filter(|agent| agent.object.is_some()).map(|agent| agent.position),
        );
        let pairs = (0..all.len()).flat_map(|first| (0..first).map(move |second| [first, second]));
        let pairs = pairs.map(|[a, b]| all[a] - all[b]).filter(|offset| offset.y.abs() < 1.5);
        pairs.map(|offset| offset.xz().length()).fold(f64::INFINITY, f64::min)
    }

    pub fn add_block(&mut self, [x, y, z]: [f64; 3], size: [f64; 3]) -> ObjectId {
        self.world
            .add_object(Object::new(block(), Transform::at(x, y, z).with_scale(size.into())))
            .unwrap()
    }
}

pub fn agent_events(events: &[SimEvent]) -> Vec<AgentEvent> {
    let of_agent = |event: &SimEvent| {
        if let SimEvent::Agent { event, .. } = event { Some(*event) } else { None }
    };
    events.iter().filter_map(of_agent).collect()
}
