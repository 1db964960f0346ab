//! What a frame does goes on while the server says nothing. A wait would hang these until they fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rainshadow_net::web::without_waiting;
use rainshadow_world::glam::{DVec2, DVec3};
use rainshadow_world::views::foliage::{FoliageCell, FoliageView, PlacementQueue};
use rainshadow_world::views::packs::CollisionPrefetch;
use rainshadow_world::{OpenOptions, Target};

use crate::scripted::Scripted;
use crate::servers::until;
use crate::{TOWN, client, open, packed, town_text};

/// The server answers nothing more until this is dropped.
struct Silence(Arc<AtomicBool>);

impl Silence {
    fn of(server: &Scripted) -> Self {
        let is_over = Arc::new(AtomicBool::new(false));
        let own = is_over.clone();
        server.script(move |_| until("the end of the silence", || own.load(Relaxed)));
        Self(is_over)
    }
}

impl Drop for Silence {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[test]
fn streaming_and_picking_do_not_wait() {
    let server = Scripted::new(&TOWN);
    let mut world = open(&client(), &server.address);
    let above = DVec3::new(32.0, 50.0, 32.0);
    world.advance(Duration::ZERO, &[above]).unwrap();
    world.wait_for_cells();
    let silence = Silence::of(&server);
    let coarse = world.raycast(above, DVec3::NEG_Y).unwrap();
    assert!(matches!(coarse.target, Target::Streamed { .. }));
    let far = world.prefetch_area(DVec2::splat(2000.0), DVec2::splat(4000.0)).unwrap();
    for _ in 0..100 {
        world.advance(Duration::from_millis(16), &[above]).unwrap();
    }
    assert!(!far.is_ready());

    drop(silence);
    world.wait_for_cells();
    let local = OpenOptions::new().parse(&town_text(""), "").map(|mut local| {
        local.advance(Duration::ZERO, &[above]).unwrap();
        local.viewer(0).unwrap().raycast(above, DVec3::NEG_Y, 99.0).unwrap().unwrap().distance
    });
    let exact = local.unwrap();
    until("the full mesh", || world.raycast(above, DVec3::NEG_Y).unwrap().distance == exact);
    assert!(far.is_ready() && world.streaming().failed == 0);
}

#[test]
fn heights_are_coarse_until_they_arrive_and_after_an_outage_are_read_again() {
    let height = |x: u32, z: u32| ((x * 7 + z * 13) % 10) as f32;
    let samples =
        Vec::from_iter((0..1025 * 1025).flat_map(|at| height(at % 1025, at / 1025).to_le_bytes()));
    let text = "format = 1\n[terrain]\nheightmap = 'web.r32'\nraw.size = [1025, 1025]\nsize = 1024\nbudget_mib = 1\nlayers = [{}]";
    let server = Scripted::new(&packed(text, &[("web.r32", &samples)]));
    let world = open(&client(), &server.address);
    let is_exact = |at: u32| world.terrain().height_at(at.into(), 1.0) == f64::from(height(at, 1));

    let silence = Silence::of(&server);
    assert!(!without_waiting(|| is_exact(302)));
    drop(silence);
    assert!(is_exact(302) && without_waiting(|| is_exact(302)));

    server.script(|reply| reply.refuse(503));
    assert!(!is_exact(902));
    assert!(server.warnings().iter().any(|text| text.contains("coarser ground")));
    server.script(|_| ());
    until("the true height", || is_exact(902));
}

#[test]
fn placing_plants_holds_no_thread_and_keeps_them_off_objects() {
    let text =
        town_text("[[foliage]]\nname = 'a'\nmodel = 'builtin:rock'\ndensity = 0.5\nclearance = 5");
    let server = Scripted::new(&packed(&text, &[]));
    let (world, queue) = (open(&client(), &server.address), PlacementQueue::default());
    let (placer, silence) = (FoliageView::of(&world).placer(), Silence::of(&server));
    let cell = |index| FoliageCell { species: 0, place: [4 * index, 0], side: 64 };
    let (count, opening) = (rayon::current_num_threads().min(15) + 1, server.asked().len());
    (0..count).for_each(|index| queue.request(&placer, cell(index as i32)));
    until("a request", || server.asked().len() > opening);
    rayon::broadcast(|_| ());
    assert!(queue.take().is_empty());

    drop(silence);
    let (local, mut placed) = (OpenOptions::new().parse(&text, "").unwrap(), Vec::new());
    until("the plants", || {
        placed.extend(queue.take());
        placed.len() == count
    });
    for (cell, plants) in placed {
        assert!(plants == FoliageView::of(&local).placer().place(0, cell.area()));
    }
}

#[test]
fn ticks_are_held_back_until_what_a_body_may_touch_is_here() {
    // A family is always in memory, as a body is.
    let more = "[[objects]]\nmodel = 'builtin:rock'\nposition = [2080, 9, 2080]\nname = 'a'\n\
        [[objects]]\nmodel = 'builtin:rock'\nposition = [0, 9, 0]\nparent = 'a'";
    let server = Scripted::new(&packed(&town_text(more), &[]));
    let (world, mut prefetch) = (open(&client(), &server.address), CollisionPrefetch::default());
    let [near, far] = [2100.0, 100.0].map(|at| [DVec3::new(at, 2.0, at)]);

    server.script(|reply| reply.refuse(503));
    assert!(prefetch.is_ready(&world, &far));
    until("the outage", || {
        assert!(!prefetch.is_ready(&world, &near));
        !server.warnings().is_empty()
    });
    (0..50).for_each(|_| assert!(!prefetch.is_ready(&world, &near)));
    server.script(|_| ());
    until("the surroundings", || prefetch.is_ready(&world, &near));

    let _silence = Silence::of(&server);
    let filter = rainshadow_world::QueryFilter::new().read_cells(true);
    let hit =
        world.cast_ray(DVec3::new(2080.0, 5.0, 2080.0), DVec3::NEG_Y, 9.0, &filter).unwrap().hit;
    assert!(matches!(hit.unwrap().target, Target::Stored { .. }));
}

/// A pack with a body that is near enough to the next cell to need that too.
#[cfg(feature = "game")]
fn falling_rock(options: &OpenOptions) -> (tempfile::TempDir, std::path::PathBuf) {
    let text = town_text(
        "[[objects]]\nname = 'a'\nmodel = 'builtin:rock'\nposition = [227, 4, 96]\nbody = {}",
    );
    let folder = tempfile::tempdir().unwrap();
    let [source, pack] = ["town.toml", "town.pack"].map(|name| folder.path().join(name));
    std::fs::write(&source, text).unwrap();
    options.pack(source, &pack).unwrap();
    (folder, pack)
}

#[test]
#[cfg(feature = "game")]
fn a_game_server_goes_on_ticking_and_moves_nothing_until_the_ground_is_here() {
    let options = OpenOptions::new().register(rainshadow_sim::registry());
    let (_folder, pack) = falling_rock(&options);
    let web = Scripted::new(&std::fs::read(&pack).unwrap());
    let mut world = client().open(&web.address, &options).unwrap();
    let serving = rainshadow_net::game::ServerOptions::new().spawn(DVec3::new(220.0, 2.0, 90.0));
    let mut server = serving.start(&mut world).unwrap();
    let mut tick = || server.tick(&mut world).map(|_| server.simulation().ticks()).unwrap();
    let silence = Silence::of(&web);
    (0..20).for_each(|_| assert_eq!(tick(), 0));
    drop(silence);
    until("the fall", || tick() >= 90);
    assert!(world.object_pose(world.named_objects().unwrap()[0].1).unwrap().position.y < 3.9);
}

#[test]
#[cfg(feature = "game")]
fn a_shared_simulation_stands_still_and_then_does_as_a_local_one() {
    use rainshadow_sim::{Simulation, registry};

    let options = OpenOptions::new().register(registry());
    let (_folder, pack) = falling_rock(&options);
    let server = Scripted::new(&std::fs::read(&pack).unwrap());
    let fall = |mut world: rainshadow_world::World, is_remote: bool| {
        let (mut simulation, world) =
            (Simulation::new(&mut world).unwrap(), std::sync::Mutex::new(world));
        let mut update = || {
            let (step, viewer) = (Duration::from_millis(100), DVec3::new(220.0, 2.0, 90.0));
            simulation.update_shared(|| world.lock().unwrap(), step, &[viewer]).unwrap();
            simulation.ticks()
        };
        if is_remote {
            let _silence = Silence::of(&server);
            (0..20).for_each(|_| assert_eq!(update(), 0));
        }
        until("the fall", || update() >= 90);
        let world = world.into_inner().unwrap();
        world.object_pose(world.named_objects().unwrap()[0].1).unwrap().position
    };
    let local = fall(options.open(pack).unwrap(), false);
    assert!(local.y < 3.9);
    assert_eq!(fall(client().open(&server.address, &options).unwrap(), true), local);
}
