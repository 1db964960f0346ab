//! The streamer under random paths, teleports and layer switches, with reads that are slow, fail
//! and finish out of order.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::error::Error;
use rainshadow_core::math::Random;

use super::index::{UnitId, UnitKind};
use super::loader::{Arrival, Job, Loader};
use super::store::Payload;
use super::{CellEvent, CellId, HlodCut, Streamer, StreamingCamera};
use crate::world::World;
use crate::{Camera, OpenOptions};

const SIDE: f32 = 3000.0;
const LAYERS: [&str; 3] = ["a", "b", "quest"];

struct Disk {
    jobs: Vec<Job>,
    started: Vec<UnitId>,
    random: Random,
    /// The chances that nothing more arrives in an update, and that a read fails.
    slowness: f32,
    failures: f32,
}

#[derive(Clone)]
struct SharedDisk(Arc<Mutex<Disk>>);

impl Loader for SharedDisk {
    fn start(&mut self, job: Job) {
        let mut disk = self.0.lock().unwrap();
        disk.started.push(job.unit);
        disk.jobs.push(job);
    }

    fn take(&mut self, waits: bool) -> Option<Arrival> {
        let disk = &mut *self.0.lock().unwrap();
        if disk.jobs.is_empty() || !waits && disk.random.unit() < disk.slowness {
            return None;
        }
        let job = disk.jobs.swap_remove(disk.random.bits() as usize % disk.jobs.len());
        let fails = disk.random.unit() < disk.failures;
        Some(if fails { (job.unit, Err(Error::file("disk", "it failed"))) } else { job.run(None) })
    }

    fn free(&mut self, _: Vec<Payload>) {}
}

/// Each object's name lists its layers, or says that the quest hides it.
fn town(rules: &str, seed: u64) -> (World, SharedDisk) {
    let (mut random, mut text) = (
        Random::new(seed),
        format!(
            "format = 1\nterrain = {{ size = {SIDE}, layers = [{{}}] }}\nstreaming = {{ {rules} }}\n"
        ),
    );
    text += "layers = [{ name = 'a' }, { name = 'b', on = false }, { name = 'quest', on = false, hides = 'ruin' }]\n";
    let tags = [
        ("base", "[]"),
        ("base", "[]"),
        ("ruin", "[]"),
        ("a", "'a'"),
        ("a b", "['a', 'b']"),
        ("quest", "'quest'"),
    ];
    for (name, layers) in tags.iter().cycle().take(1500) {
        let [x, z, scale] = [SIDE, SIDE, 20.0].map(|most| random.between(1.0, most));
        writeln!(text, "[[objects]]\nname = '{name}'\nlayers = {layers}\nmodel = 'wedge.gltf'\nposition = [{x}, 0, {z}]\nscale = {scale}").unwrap();
    }
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/format-1");
    let world = OpenOptions::new().parse(&text, folder).unwrap();
    let disk = Disk { jobs: Vec::new(), started: Vec::new(), random, slowness: 0.0, failures: 0.0 };
    let disk = SharedDisk(Arc::new(Mutex::new(disk)));
    world.streamer().loader = Box::new(disk.clone());
    (world, disk)
}

fn shows(name: &str, streamer: &Streamer) -> bool {
    let is_on = |name: &str| streamer.layers.iter().any(|layer| layer.name == name && layer.is_on);
    name == "base" || name == "ruin" && !is_on("quest") || name.split(' ').any(is_on)
}

fn assert_accounts(streamer: &Streamer) {
    let units = || streamer.slots.keys().map(|id| streamer.store.index.unit(*id));
    let held =
        (units().map(|unit| unit.bytes).sum(), units().map(|unit| u64::from(unit.objects)).sum());
    assert_eq!(held, (streamer.stats.bytes, streamer.stats.objects_resident));
    assert!(
        streamer.stats.bytes_peak <= streamer.rules.budget && held.1 <= streamer.rules.max_objects
    );
    assert!(units().flat_map(|unit| &unit.needs).all(|need| streamer.asset(*need).is_some()));
}

/// The distance to each cell whose layers are on, with whether it is wanted and in memory.
fn cells(streamer: &Streamer, position: DVec3) -> Vec<(f64, bool)> {
    let nodes =
        streamer.store.index.nodes.iter().filter(|node| streamer.active_trees[node.tree as usize]);
    Vec::from_iter(nodes.filter_map(|node| {
        let is_here =
            streamer.content(node.cell?).is_some() && streamer.plan.wanted.contains(&node.cell?);
        Some((node.bounds.area().distance_to(position.xz()), is_here))
    }))
}

fn wander(rules: &str, seed: u64, is_drawn: bool) {
    let ((mut world, disk), mut random) = (town(rules, seed), Random::new(!seed));
    let set_disk = |slowness, failures| {
        let mut disk = disk.0.lock().unwrap();
        (disk.slowness, disk.failures) = (slowness, failures);
    };
    set_disk(random.between(0.1, 0.6), random.between(0.0, 0.2));
    let (view, mut cut, mut told, mut seen) =
        (Arc::new(()), HlodCut::default(), BTreeSet::<CellId>::new(), Vec::new());
    let (mut position, mut velocity) = (DVec3::Y * 20.0, DVec3::ZERO);
    let camera = |world: &World, position: DVec3| {
        StreamingCamera::new(
            &Camera::look_at(position, position + DVec3::X),
            [320, 180],
            world.terrain(),
        )
    };
    for _ in 0..300 {
        let mut spot = |low, high| {
            DVec3::new(random.between(low, high).into(), 0.0, random.between(low, high).into())
        };
        let (turn, jump) = (spot(-300.0, 300.0), spot(0.0, SIDE).with_y(20.0));
        match random.bits() % 30 {
            0 => position = jump,
            1 | 2 => velocity = turn,
            choice @ 3..6 => {
                world.set_layer(LAYERS[choice as usize - 3], random.unit() < 0.6).unwrap()
            }
            _ => position += velocity * 0.1,
        }
        if is_drawn {
            let mut streamer = world.streamer();
            streamer.look(&view, camera(&world, position));
            streamer.update(world.terrain());
        }
        world.advance(Duration::from_millis(100), &[position]).unwrap();
        let events = world.cell_events();
        let streamer = world.streamer();
        assert_accounts(&streamer);
        for event in events {
            match event {
                CellEvent::Loaded(cell) => {
                    assert!(
                        told.insert(cell.id())
                            && cell.content.names.iter().all(|name| shows(name, &streamer))
                    );
                    seen.push(Arc::downgrade(&cell.content));
                }
                CellEvent::Unloaded(id) => assert!(told.remove(&id)),
                CellEvent::Failed { message } => assert!(message.starts_with("disk: it failed")),
            }
        }
        let shown = streamer.cut(&mut cut, camera(&world, position), 0.3, |_| true);
        assert!(
            shown.iter().flat_map(|shown| &shown.content.names).all(|name| shows(name, &streamer))
        );
    }

    // With the disk mended, the nearest win.
    set_disk(0.0, 0.0);
    world.wait_for_cells();
    world.advance(Duration::from_secs(100), &[position]).unwrap();
    if is_drawn {
        world.streamer().look(&view, camera(&world, position));
    }
    world.advance(Duration::ZERO, &[position]).unwrap();
    world.wait_for_cells();
    {
        let streamer = world.streamer();
        let (cells, rules) = (cells(&streamer, position), &streamer.rules);
        let furthest = cells.iter().filter(|cell| cell.1).map(|cell| cell.0).fold(0.0, f64::max);
        let nearest_missing =
            cells.iter().filter(|cell| !cell.1).map(|cell| cell.0).fold(f64::MAX, f64::min);
        let shown = streamer.cut(&mut cut, camera(&world, position), 1.0, |_| true);
        assert!(
            !is_drawn
                || furthest == 0.0
                || shown.iter().any(|shown| !shown.content.objects.is_empty())
        );
        assert!(
            nearest_missing + rules.margin >= furthest.min(rules.radius),
            "{nearest_missing} < {furthest}"
        );
        assert!(
            rules.budget < 1 << 20 || rules.max_objects < 1000 || nearest_missing > rules.radius
        );
    }

    // With nobody there, nothing stays.
    drop(view);
    for _ in 0..3 {
        world.advance(Duration::from_secs(10), &[]).unwrap();
    }
    let stats = world.streaming();
    assert_eq!(
        [stats.bytes, stats.cells_resident, stats.proxies_resident, stats.objects_resident],
        [0; 4]
    );
    assert_eq!(world.cell_events().len(), told.len());
    assert!(!seen.is_empty());
    assert!(seen.iter().all(|cell| cell.strong_count() == 0));
}

#[test]
fn the_budget_holds_the_nearest_win_nothing_stale_shows_and_nothing_leaks() {
    let rules = [
        "radius = 400",
        "radius = 900, budget_mib = 0.2",
        "radius = 700, max_objects = 60, cell_shape = 'hexagon'",
    ];
    for seed in 0..24 {
        wander(rules[seed as usize % 3], seed, seed % 2 == 0);
    }
}

#[test]
fn nearer_cells_are_asked_for_first() {
    for seed in 0..8 {
        let (mut world, disk) = town("radius = 1000", seed);
        let position = DVec3::new(300.0 * seed as f64, 0.0, 1500.0);
        world.advance(Duration::ZERO, &[position]).unwrap();
        world.wait_for_cells();
        let (streamer, disk) = (world.streamer(), disk.0.lock().unwrap());
        let index = &streamer.store.index;
        let cells = disk
            .started
            .iter()
            .map(|id| index.unit(*id))
            .filter(|unit| unit.kind == UnitKind::Cell);
        let gap = |node| index.node(node).bounds.area().distance_to(position.xz());
        let gaps = Vec::from_iter(cells.filter_map(|unit| unit.node).map(gap));
        assert!(gaps.len() > 40 && gaps.is_sorted_by(|a, b| *a <= b + 0.02), "{gaps:?}");
    }
}

#[test]
fn pacing_along_a_border_loads_nothing_twice() {
    // The margin covers short steps at any pace, and the delay long ones that soon turn back.
    for (rules, stride, pause) in [
        ("delay = 0, look_ahead = 0", 14.0, 60),
        ("margin = 0, look_ahead = 0", 200.0, 2),
        ("max_objects = 30, look_ahead = 0", 7.0, 60),
    ] {
        let (mut world, disk) = town(rules, 1);
        for step in 0..40 {
            let position = DVec3::new(1024.0 + stride * f64::from(step % 2 * 2 - 1), 0.0, 1500.0);
            world.advance(Duration::from_secs(pause), &[position]).unwrap();
            world.wait_for_cells();
        }
        let started = &disk.0.lock().unwrap().started;
        assert!(
            started.len() > 4 && started.len() == BTreeSet::from_iter(started).len(),
            "{rules}"
        );
    }
}

#[test]
fn every_place_is_drawn_exactly_once_while_proxies_fade() {
    let (world, disk) = town("radius = 50", 5);
    disk.0.lock().unwrap().slowness = 0.3;
    let (view, mut cut, mut streamer, mut fades) =
        (Arc::new(()), HlodCut::default(), world.streamer(), 0);
    for step in 0..200 {
        let position = DVec3::new(f64::from(step) * 15.0, 20.0, 1500.0);
        let camera = StreamingCamera::new(
            &Camera::look_at(position, position + DVec3::X),
            [160, 90],
            world.terrain(),
        );
        streamer.look(&view, camera);
        if step == 0 {
            streamer.wait(world.terrain())
        } else {
            streamer.update(world.terrain())
        }
        let shown = streamer.cut(&mut cut, camera, 0.15, |_| true);
        let share = |unit| {
            let own = shown.iter().find(|shown| {
                Some(shown.content.serial) == streamer.content(unit).map(|content| content.serial)
            });
            own.map_or(0.0, |shown| shown.dither[1] - shown.dither[0])
        };
        let index = &streamer.store.index;
        let mut stack = Vec::from_iter(index.trees[0].roots.clone().map(|root| (root, 0.0)));
        while let Some((node, above)) = stack.pop() {
            let (node, sum) = (index.node(node), above + share(index.node(node).hlod));
            assert!(node.cell.is_none_or(|cell| (sum + share(cell) - 1.0f32).abs() < 1e-5));
            stack.extend(node.children.clone().map(|child| (child, sum)));
        }
        fades += shown.iter().filter(|shown| shown.dither != [0.0, 1.0]).count();
    }
    assert!(fades > 100);
}

#[test]
fn no_damage_to_an_index_or_a_cell_causes_a_panic() {
    use rainshadow_core::codec::{Reader, Writer, decompress};
    let world =
        World::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/cells-1/world.toml"))
            .unwrap();
    let (store, mut random) = (world.streamer().store.clone(), Random::new(2));
    let mut damaged = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        let place = random.bits() as usize % bytes.len();
        bytes[place] = [0, 1, 0x7F, 0xFF, random.bits() as u8][random.bits() as usize % 5];
        bytes
    };
    let (mut index, mut refused) = (Writer::default(), 0);
    store.index.write(&mut index);
    for _ in 0..2000 {
        let Ok(index) = super::index::CellIndex::read(&mut Reader(&damaged(&index.0)), 2) else {
            refused += 1;
            continue;
        };
        index.trees.iter().for_each(|tree| index.walk(tree.roots.clone(), &mut |_| true));
    }
    let (mut assets, registry) = (Vec::new(), OpenOptions::new().registry);
    for (id, unit) in (0..).zip(&store.index.units) {
        let needs = Vec::from_iter(
            unit.needs.iter().map(|need| super::assets::Asset::clone(&assets[*need as usize])),
        );
        if let Payload::Asset(asset) = store.load((id, None), &needs, &registry).unwrap() {
            let mut bytes = Writer::default();
            asset.write(&mut bytes);
            let read = |_: &_| {
                super::assets::Asset::read(
                    &mut Reader(&damaged(&bytes.0)),
                    unit.kind,
                    store.morph_entries(id),
                )
                .is_err()
            };
            refused += (0..200).filter(read).count();
            assets.push(asset);
        } else {
            let bytes = decompress(&store.read(id).unwrap(), u64::MAX).unwrap();
            let read = |_: &_| {
                super::CellContent::read(
                    &mut Reader(&damaged(&bytes)),
                    (&store, id),
                    &needs,
                    &registry,
                )
                .is_err()
            };
            refused += (0..400).filter(read).count();
        }
    }
    assert!(refused > 1000);
}

#[test]
fn cells_that_are_merged_block_by_block_make_one_quadtree() {
    let mut text = String::from(
        "format = 1\nterrain = { size = 2000, layers = [{}] }\nstreaming.cell_size = 50\n",
    );
    let places = Vec::from_iter((-3..37).flat_map(|x| (10..20).map(move |z| [x, z])));
    for [x, z] in places.iter().map(|place| place.map(|at| 50 * at + 25)) {
        writeln!(text, "[[objects]]\nmodel = 'wedge.gltf'\nposition = [{x}, 0, {z}]").unwrap();
    }
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/format-1");
    let world = OpenOptions::new().parse(&text, folder).unwrap();
    let store = world.streamer().store.clone();
    let (index, mut found) = (&store.index, Vec::new());
    let mut stack = Vec::from_iter(index.trees[0].roots.clone());
    // Those to either side of the origin never share a parent.
    assert_eq!(stack.len(), 2);
    while let Some(node) = stack.pop().map(|node| index.node(node)) {
        found.extend(node.cell.map(|_| node.place.to_array()));
        for child in node.children.clone().map(|child| index.node(child)) {
            assert_eq!((child.place >> 1i32, child.level + 1), (node.place, node.level));
        }
        stack.extend(node.children.clone());
    }
    found.sort_unstable();
    assert_eq!(found, places);
}
