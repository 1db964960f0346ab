//! A server with its clients, for tests.

use std::time::{Duration, Instant};

use glam::{DVec3, Vec3};
use rainshadow_net::game::bench::{self, MemoryWire, NetworkConditions, Referee};
use rainshadow_net::game::{Client, ClientEvent, JoinOptions, Server, ServerEvent, ServerOptions};
use rainshadow_world::{Model, Object, ObjectId, OpenOptions, ThingId, Transform, World};

pub const STEP: Duration = Duration::from_nanos(16_666_667);
pub const BAD: NetworkConditions =
    NetworkConditions { round_trip: Duration::from_millis(150), loss: 0.05 };
pub const FLAT: &str = "terrain = { size = 400, layers = [{}] }";
/// Only a hang reaches it.
pub const DEADLINE: Duration = Duration::from_secs(300);

/// A metre each way, round its origin.
pub fn unit_box() -> Model {
    let corners = Vec::from_iter(
        (0..8).map(|bits| Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0))) - 0.5),
    );
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Model::from_triangles(
        &corners,
        &faces.map(|[a, b, c, d]| [a, b, c, a, c, d]).concat(),
        [150; 3],
    )
    .unwrap()
}

pub fn options() -> OpenOptions {
    OpenOptions::new().register(rainshadow_sim::registry()).model("box", unit_box())
}

pub fn parse(text: &str) -> World {
    options().parse(&format!("format = 1\n{FLAT}\n{text}"), "").unwrap()
}

pub fn server_options() -> ServerOptions {
    ServerOptions::new().spawn(DVec3::new(30.0, 0.0, 30.0))
}

pub fn named(name: &str) -> ThingId {
    ThingId::named("objects", name)
}

pub fn place_of(world: &World, id: impl Into<ThingId>) -> DVec3 {
    world.object_pose(world.object_id(id.into()).unwrap()).unwrap().position
}

pub fn tick_of(world: &World) -> u32 {
    (world.clock().as_secs_f64() * 60.0).round() as u32
}

pub struct Seat {
    pub client: Client,
    pub world: World,
    pub wire: MemoryWire,
    pub options: JoinOptions,
    pub events: Vec<ClientEvent>,
}

pub struct Stage {
    text: String,
    pub world: World,
    pub server: Server,
    pub events: Vec<ServerEvent>,
    pub seats: Vec<Seat>,
    pub referee: Referee,
}

impl Stage {
    pub fn with(text: &str, options: ServerOptions) -> Self {
        let mut world = parse(text);
        let (server, (events, seats, referee)) =
            (options.start(&mut world).unwrap(), Default::default());
        Self { text: text.into(), world, server, events, seats, referee }
    }

    /// With one client on a bad network, whose clock has settled while the world stood still.
    pub fn new(text: &str) -> Self {
        let mut stage = Self::with(text, server_options());
        bench::set_paused(&mut stage.server, true);
        stage.join(JoinOptions::new());
        stage.run(2.0);
        bench::set_paused(&mut stage.server, false);
        stage
    }

    pub fn join(&mut self, options: JoinOptions) {
        let mut world = parse(&self.text);
        let (client, wire) =
            bench::join_locally((&mut self.server, &mut self.world), options.clone(), &mut world)
                .unwrap();
        wire.set_conditions(BAD);
        self.seats.push(Seat { client, world, wire, options, events: Vec::new() });
    }

    pub fn rejoin(&mut self, seat: usize) {
        let Seat { client, world, wire, options, .. } = &mut self.seats[seat];
        *wire = bench::rejoin_locally((&mut self.server, &mut self.world), options, client, world)
            .unwrap();
        wire.set_conditions(BAD);
    }

    pub fn tick(&mut self) {
        self.seats.iter().for_each(|seat| seat.wire.advance(STEP));
        self.events.extend(self.server.tick(&mut self.world).unwrap());
        self.referee.watch_server(&self.server, &self.world);
        for Seat { client, world, events, .. } in &mut self.seats {
            events.extend(client.update(world, STEP).unwrap());
            self.referee.watch_client(client, world);
        }
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * 60.0).round() as u32).for_each(|_| self.tick());
    }

    /// Models are decoded and pieces are cut on other threads, so those take real time.
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + DEADLINE;
        while !is_done(self) {
            assert!(Instant::now() < deadline);
            self.tick();
        }
    }

    /// Stops the world, lets the messages drain, and checks that every client has it as the server does.
    #[track_caller]
    pub fn assert_agreement(&mut self) {
        bench::set_paused(&mut self.server, true);
        self.tick();
        self.run_until(|own| {
            bench::is_drained(&own.server)
                && own.seats.iter().all(|seat| bench::is_settled(&seat.client))
        });
        bench::set_paused(&mut self.server, false);
        for (number, seat) in self.seats.iter().enumerate() {
            let poses = |id| {
                [&self.world, &seat.world].map(|world| {
                    let object = world.object_id(id).ok()?;
                    let parent = world.object_parent(object).ok()?.map(ThingId::from);
                    Some((
                        world.object_transform(object).ok()?,
                        parent,
                        world.is_object_visible(object).ok()?,
                    ))
                })
            };
            let differing = bench::disagreements(&self.world, &seat.client, &seat.world);
            assert!(
                differing.is_empty(),
                "client {number}: {differing:?}, of which the first is {:?}",
                poses(differing[0])
            );
        }
    }

    /// In metres.
    pub fn error(&mut self, percent: usize) -> f32 {
        let errors = &mut self.referee.errors;
        errors.sort_unstable_by(f32::total_cmp);
        errors[(errors.len() * percent).div_ceil(100) - 1]
    }

    pub fn add(&mut self, model: &Model, [x, y, z]: [f64; 3]) -> ObjectId {
        self.world.add_object(Object::new(model.clone(), Transform::at(x, y, z))).unwrap()
    }
}
