//! `rainshadow serve` and `bench-server` as real processes.

use std::fs::File;
use std::process::Command;
use std::time::Duration;

use rainshadow::glam::DVec3;
use rainshadow::{OpenOptions, ThingId, World};
use rainshadow_core::math::Random;
use rainshadow_net::game::{Client, Invite};
use rainshadow_server::wish::Wish;
use serde_json::Value;

use crate::command_line::{Folder, assert_fails};
use crate::process::{Process, poll, run};

pub const WORLD: &str = "format = 1
terrain = { size = 400, layers = [{ albedo = '#5a7d32' }] }
shots = [{ name = 'start', camera = [200, 2, 210], look_at = [200, 1, 200] }]
render = { clouds = false, shadows.resolution = 256, vt.compression = 'none' }
objects = [
    { name = 'rock', model = 'builtin:rock', position = [200, 0, 200], scale = 4, fracture = { pieces = 12 } },
    { name = 'cart', model = 'builtin:fence', route = { points = [[10, 10], [390, 10]], speed = 1 } },
]
";

pub struct GameServer {
    pub process: Process,
    pub invite: String,
}

impl GameServer {
    /// Its messages go to `log` in the folder.
    pub fn start(folder: &Folder, options: &str) -> Self {
        let [out, log] = ["invite", "log"].map(|name| folder.0.path().join(name));
        let mut command = folder.command(format!("serve world.toml {options}").trim());
        let mut process = Process::start(
            command.stdout(File::create(&out).unwrap()).stderr(File::create(&log).unwrap()),
        );
        let line = poll(|| {
            assert!(process.0.try_wait().unwrap().is_none(), "{:?}", std::fs::read_to_string(&log));
            std::fs::read_to_string(&out).ok().filter(|line| line.ends_with('\n'))
        });
        Self { process, invite: line.unwrap().trim().into() }
    }

    fn join(&self, folder: &Folder) -> (Client, World) {
        let options = OpenOptions::new().register(rainshadow_sim::registry());
        let mut world = options.open(folder.0.path().join("world.toml")).unwrap();
        (Client::join(&self.invite.parse::<Invite>().unwrap(), &mut world).unwrap(), world)
    }
}

pub fn site() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("world.toml"), WORLD).unwrap();
    folder
}

fn play_until((client, world): &mut (Client, World), is_done: impl Fn(&Client, &World) -> bool) {
    poll(|| {
        client
            .update(world, Duration::from_millis(20))
            .map(|_| is_done(client, world).then_some(()))
            .unwrap()
    })
    .unwrap();
}

#[test]
fn a_player_blasts_and_the_ruin_and_an_edit_outlast_an_interrupt() {
    let folder = site();
    let mut server = GameServer::start(&folder, "");
    let mut player = server.join(&folder);
    player.0.send(&Wish::Weather("fog".into())).unwrap();
    player.0.send(&Wish::Blast(DVec3::new(0.0, -0.1, -1.0).into())).unwrap();
    play_until(&mut player, |client, world| {
        client.stats().breaks > 0 && world.weather().name == "fog"
    });

    let path = folder.0.path().join("world.toml");
    std::fs::write(&path, WORLD.replace("[[10, 10], [390, 10]]", "[[10, 50], [390, 50]]")).unwrap();
    let cart = |world: &World| {
        world
            .object_pose(world.object_id(ThingId::named("objects", "cart")).unwrap())
            .unwrap()
            .position
    };
    play_until(&mut player, |_, world| (cart(world).z - 50.0).abs() < 0.01);

    run(Command::new("sh").args(["-c", &format!("kill -INT {}", server.process.0.id())]));
    assert!(server.process.wait().success());
    let again = GameServer::start(&folder, "");
    assert_eq!(again.invite, server.invite);
    play_until(&mut again.join(&folder), |client, world| {
        client.physics().stats().bodies > 0 && world.weather().name == "fog"
    });
}

#[test]
fn a_server_that_is_killed_at_any_moment_leaves_a_save_that_opens() {
    let (folder, mut random, mut times) = (site(), Random::new(1), Vec::new());
    for _ in 0..8 {
        // It is always writing a save.
        let server = GameServer::start(&folder, "--save-every 0");
        times.push(server.join(&folder).1.clock());
        let saved = || std::fs::read(folder.0.path().join("world.save")).ok();
        let first = poll(saved);
        poll(|| (saved() != first).then_some(())).unwrap();
        std::thread::sleep(Duration::from_micros(random.bits() % 40_000));
    }
    assert!(times.is_sorted() && times[7] > times[0], "{times:?}");
    std::fs::write(folder.0.path().join("world.save"), "format = 1, and so on").unwrap();
    assert_fails(&mut folder.command("serve world.toml"), 1, "world.save: it is no save");
    assert_fails(&mut folder.command("serve world.toml --save world.toml"), 1, "world.toml");
    assert_fails(&mut folder.command("serve world.toml --listen nowhere:x"), 2, "--listen");
}

#[test]
fn the_benchmark_reports_its_figures_and_records_both_ends() {
    let (folder, blast) = (site(), "--set blasts=[{at=0.2,position=[200,1,200],radius=3}]");
    folder.succeed(&format!("bench-server world.toml --clients 3 --seconds 1.5 --rtt 80 --loss 0.02 {blast} --record a.rec --report a.json"));
    let report: Value =
        serde_json::from_slice(&std::fs::read(folder.0.path().join("a.json")).unwrap()).unwrap();
    let network = &report["network"];
    assert!(
        network["clients"] == 3
            && network["disagreements"] == 0
            && report["physics"]["breaks"].as_u64() > Some(0)
    );
    for figure in [
        "/tick_ms/p99",
        "/stages_ms/replication",
        "/network/replicate_ms",
        "/network/kbit_per_client",
        "/network/error_m/p99",
    ] {
        assert!(report.pointer(figure).and_then(Value::as_f64) > Some(0.0), "{figure}");
    }
    folder.succeed("replay a.rec a-client.rec --at 1 --size 64x64 -o both.png");
    assert_fails(
        &mut folder.command("bench-server --clients 1 --seconds 1 --loss 5"),
        2,
        "from 0 to 0.5",
    );
}
