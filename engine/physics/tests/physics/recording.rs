//! The recorder and its reader. The sample is frozen: add one for a new format, and never make it again.

use std::path::PathBuf;

use glam::DVec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rainshadow_physics::recording::{
    BodyStatus, QueryKind, RecordedShapeKind, RecordedStep, Recording, ReplayedBody, ReplayedWorld,
};
use rainshadow_physics::{Blast, Body, Cast, EventFilter};
use rainshadow_world::{Error, ThingId};
use tempfile::TempDir;

use crate::stage::{GRAVITY, STEP, Stage, assert_close, assert_refused};

/// Twelve ticks of `SCENE` with a blast in the third, and `casts` before the sixth.
const SAMPLE: &[u8] = include_bytes!("../samples/recording-1.bin");
const SCENE: &str = "objects = [
    { name = 'crate', model = 'box', position = [8, 0.5, 8], body = { shape = 'box', density = 300, friction = 0.25 } },
    { name = 'ball', model = 'box', position = [11, 4, 8], body = { shape = 'sphere' } },
    { name = 'post', model = 'box', position = [8, 2, 12], scale = [0.5, 4, 0.5], fracture = { pieces = 6 } },
]";
const FILE_HEADER: usize = 16;
const BLOCK_HEADER: usize = 40;

fn config() -> Config {
    Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(21),
        failure_persistence: None,
        ..Config::default()
    }
}

struct Studio {
    stage: Stage,
    path: PathBuf,
    _folder: TempDir,
}

impl Studio {
    fn new(mut stage: Stage) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("run.rec");
        stage.physics.record(&path).unwrap();
        Self { stage, path, _folder: folder }
    }

    fn finish(&mut self) -> Recording {
        self.stage.physics.finish_recording().unwrap();
        Recording::open(&self.path).unwrap()
    }
}

fn blast(stage: &mut Stage) {
    stage.physics.blast(Blast::new(DVec3::new(8.0, 0.5, 12.0), 0.5)).unwrap();
}

/// A ray down on to the crate, and a ball that is swept through the air.
fn casts(stage: &mut Stage) {
    stage.ray([8.0, 5.0, 8.0], [8.0, -1.0, 8.0]).unwrap();
    let sweep = Cast::sphere(DVec3::new(3.0, 9.0, 3.0), DVec3::new(5.0, 9.0, 3.0), 0.25);
    assert_eq!(stage.physics.cast(&stage.world, &sweep).unwrap(), None);
}

fn named<'a>(recording: &'a Recording, name: &str) -> &'a ReplayedBody {
    recording.world().bodies().find(|it| it.body.name == name).unwrap()
}

fn open(bytes: &[u8]) -> Result<Recording, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Recording::open(&file)
}

fn moment(recording: &mut Recording, tick: usize) -> Result<(ReplayedWorld, RecordedStep), Error> {
    recording.seek(tick).map(|()| (recording.world().clone(), recording.step().clone()))
}

/// The kind and the span of each block, read as the manual describes them.
fn blocks(bytes: &[u8]) -> Vec<(&[u8], std::ops::Range<usize>)> {
    let (mut all, mut start) = (Vec::new(), FILE_HEADER);
    while start < bytes.len() {
        let length = u32::from_le_bytes(bytes[start + 4..start + 8].try_into().unwrap());
        all.push((&bytes[start..start + 4], start..start + BLOCK_HEADER + length as usize));
        start += BLOCK_HEADER + length as usize;
    }
    all
}

#[test]
fn every_tick_is_read_back_as_it_was_run_in_any_order() {
    let mut studio = Studio::new(Stage::flat(SCENE));
    let (stage, mut truth, mut added) = (&mut studio.stage, Vec::new(), None);
    for tick in 0..300 {
        // Each added body takes the place in the solver of the one before.
        if tick % 40 == 10 {
            added.take().into_iter().for_each(|old| stage.world.remove_object(old).unwrap());
            let object = *added.insert(stage.add_box([20.0, 2.0, 8.0], [1.0; 3]));
            stage.physics.set_body(&mut stage.world, object, Some(Body::dynamic())).unwrap();
        }
        if tick == 60 {
            blast(stage);
        }
        stage.tick();
        let places = [Some(stage.object("ball")), added].into_iter().flatten();
        let places = Vec::from_iter(places.map(|object| (ThingId::from(object), stage.at(object))));
        truth.push((places, stage.physics.stats().bodies));
    }
    let mut recording = studio.finish();
    assert_eq!((recording.tick_count(), recording.shortfall()), (300, None));
    let bytes = std::fs::read(&studio.path).unwrap();
    assert!(blocks(&bytes).iter().filter(|(kind, _)| kind == b"KEYT").count() > 2);

    let forwards = Vec::from_iter((0..300).map(|tick| moment(&mut recording, tick).unwrap()));
    for (tick, ((world, step), (places, bodies))) in forwards.iter().zip(truth).enumerate() {
        for (thing, place) in places {
            let own = world.bodies().find(|it| it.body.thing == Some(thing)).unwrap();
            assert_eq!(own.after.pose.position, place);
        }
        // Pieces come loose after the step, so the next tick is the first to have them.
        let movers = world.bodies().filter(|it| it.after.status() != BodyStatus::Fixed);
        let has_broken = step.events.iter().any(|event| event.kind == "break");
        assert!(has_broken || movers.count() == bodies, "at tick {tick}");
        assert_eq!(recording.tick_at((tick as f64 + 1.3) / 60.0), tick);
    }
    for tick in (0..300).map(|step| step * 131 % 300) {
        assert!(moment(&mut recording, tick).unwrap() == forwards[tick], "at tick {tick}");
    }
    assert_refused(recording.seek(300), &["run.rec", "no tick 300"]);
}

#[test]
fn a_resting_box_has_its_weight_as_its_impulse_at_its_corners_however_far_out() {
    let text = "terrain = { size = 64000, layers = [{}] }
        objects = [{ name = 'crate', model = 'box', position = [60008, 0.5, 60008], body = { density = 300 } }]";
    let mut studio = Studio::new(Stage::new(text));
    studio.stage.run(3.0);
    let mut recording = studio.finish();
    recording.seek(20).unwrap();
    let (world, step, mut sum) = (recording.world(), recording.step(), 0.0);
    for (contact, points) in step.manifolds() {
        let sides = step.pairs[contact.pair as usize].map(|slot| world.collider(slot).unwrap());
        let (body, collider) = sides[0];
        assert_close(
            contact.normal.y.into(),
            if body.body.name == "ground" { 1.0 } else { -1.0 },
            1e-3,
        );
        for point in points.iter().filter(|point| point.impulse > 0.0) {
            let frame = body.before.pose.transform() * collider.pose.transform();
            let offset =
                frame.transform_point3(point.position.into()) - DVec3::new(60008.0, 0.0, 60008.0);
            assert!(offset.abs().cmple(DVec3::new(0.51, 0.01, 0.51)).all(), "{offset}");
            sum += f64::from(point.impulse);
        }
    }
    assert_close(sum, 300.0 * GRAVITY * STEP.as_secs_f64(), 0.5);

    // Once it sleeps, it costs a tick nothing.
    recording.seek(179).unwrap();
    assert_eq!(named(&recording, "crate").after.status(), BodyStatus::Asleep);
    let bytes = std::fs::read(&studio.path).unwrap();
    let last = blocks(&bytes).into_iter().rfind(|(kind, _)| kind == b"TICK").unwrap();
    assert!(recording.step().pairs.is_empty() && last.1.len() < 128);
}

#[test]
fn recording_changes_nothing_and_keeps_events_that_the_host_filters_out() {
    let run = |stage: &mut Stage| {
        stage.physics.set_event_filter(EventFilter::none());
        blast(stage);
        assert_eq!(stage.run(2.0), []);
        casts(stage);
        stage.physics.save(&stage.world).unwrap()
    };
    let mut studio = Studio::new(Stage::flat(SCENE));
    assert!(run(&mut studio.stage) == run(&mut Stage::flat(SCENE)));
    let mut recording = studio.finish();
    let events = (0..120).flat_map(|tick| moment(&mut recording, tick).unwrap().1.events);
    let breaks = events.filter(|event| event.kind == "break").count() as u64;
    assert!(breaks > 0 && breaks == studio.stage.physics.stats().breaks);
    // The casts came after the last tick.
    assert_eq!((recording.tick_count(), recording.summary(120).queries), (121, 2));
}

#[test]
fn its_time_goes_on_through_a_restore_and_its_queries_are_bounded() {
    let mut studio = Studio::new(Stage::flat(SCENE));
    let stage = &mut studio.stage;
    let saved = stage.physics.save(&stage.world).unwrap();
    stage.run(0.5);
    stage.physics.restore(&mut stage.world, &saved).unwrap();
    (0..4100).for_each(|_| _ = stage.ray([8.0, 9.0, 8.0], [8.0, 8.0, 8.0]));
    stage.tick();
    let mut recording = studio.finish();
    assert_close(recording.summary(30).seconds, 31.0 / 60.0, 1e-6);
    let step = moment(&mut recording, 30).unwrap().1;
    assert_eq!((step.queries.len(), step.queries_left_out), (4096, 4));
}

fn record_scene() -> Vec<u8> {
    let mut studio = Studio::new(Stage::flat(SCENE));
    for tick in 0..12 {
        match tick {
            2 => blast(&mut studio.stage),
            5 => casts(&mut studio.stage),
            _ => {}
        }
        studio.stage.tick();
    }
    studio.finish();
    std::fs::read(&studio.path).unwrap()
}

#[test]
fn the_sample_of_format_1_holds_what_a_new_recording_does() {
    for bytes in [SAMPLE, &record_scene()] {
        let mut recording = open(bytes).unwrap();
        assert_eq!((recording.tick_count(), recording.shortfall()), (12, None));
        let kinds = moment(&mut recording, 2).unwrap().1.events.into_iter().map(|event| event.kind);
        assert!(Vec::from_iter(kinds).ends_with(&["break".into()]));

        recording.seek(5).unwrap();
        let (ball, chest) = (named(&recording, "ball").clone(), named(&recording, "crate").clone());
        assert_close((ball.after.velocity - ball.before.velocity).y.into(), -GRAVITY / 60.0, 2e-3);
        assert_eq!(chest.body.thing, Some(ThingId::named("objects", "crate")));
        assert_eq!((chest.body.colliders[0].friction, chest.after.mass), (0.25, 300.0));
        assert!(
            recording.world().bodies().any(|it| it.body.name == "post" && it.body.part.is_some())
        );

        let [ray, sweep] = &recording.step().queries.clone()[..] else { panic!("two were made") };
        let hit = ray.hit.unwrap();
        assert!(
            ray.kind == QueryKind::Ray
                && hit.body == chest.body.key
                && ray.tested.contains(&hit.body)
        );
        assert_close(hit.distance, 4.0, 0.01);
        assert_eq!((sweep.kind, sweep.hit, sweep.end.x), (QueryKind::Sweep, None, 5.0));
        let probe = recording.shape(sweep.parts[0].shape).unwrap();
        assert_eq!(probe.kind, RecordedShapeKind::Sphere);
        assert!(probe.vertices.iter().all(|vertex| (vertex.length() - 0.25).abs() < 1e-6));
    }
}

#[test]
fn equal_shapes_are_stored_once() {
    let shapes = |count: u32| {
        let mut studio = Studio::new(Stage::flat(""));
        let stage = &mut studio.stage;
        for number in 0..count {
            let object = stage.add_box([8.0, 1.0 + 2.0 * f64::from(number), 8.0], [1.0; 3]);
            stage.physics.set_body(&mut stage.world, object, Some(Body::dynamic())).unwrap();
            casts(stage);
            stage.tick();
        }
        studio.finish();
        blocks(&std::fs::read(&studio.path).unwrap()).iter().filter(|it| it.0 == b"SHAP").count()
    };
    assert_eq!(shapes(20), shapes(1));
}

#[test]
fn what_is_no_recording_or_a_later_one_is_refused() {
    assert_refused(open(b"format = 1\n[terrain]\n").map(drop), &["not a recording"]);
    assert_refused(open(&[&SAMPLE[..12], &[2, 0, 0, 0]].concat()).map(drop), &["has format 2"]);
    assert_refused(Recording::open(std::env::temp_dir()).map(drop), &["not a file"]);
}

#[cfg(unix)]
#[test]
fn a_failed_write_is_an_error_and_the_run_goes_on() {
    let mut stage = Stage::flat(SCENE);
    assert_refused(stage.physics.record("/no/such/folder/run.rec"), &["run.rec", "cannot write"]);
    let (reader, writer) = std::io::pipe().unwrap();
    let path = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&writer));
    stage.physics.record(&path).unwrap();
    assert_refused(stage.physics.record(&path), &["already"]);
    drop(reader);
    stage.run(2.0);
    assert_close(stage.position("ball").y, 0.5, 0.05);
    assert_refused(stage.physics.finish_recording(), &[&path, "cannot write the recording"]);
    stage.physics.finish_recording().unwrap();
}

/// Changes a byte of a section as it is before compression, and mends the block's checksums.
fn forged(block: std::ops::Range<usize>, place: usize, byte: u8) -> Vec<u8> {
    let (header, mut rest) = SAMPLE[block.clone()].split_at(BLOCK_HEADER);
    let mut payload = Vec::new();
    while let Some((length, after)) = rest.split_first_chunk() {
        let (section, later) = after.split_at(u32::from_le_bytes(*length) as usize);
        let mut plain = zstd::decode_all(section).unwrap();
        if later.is_empty() == place.is_multiple_of(2) {
            let place = place / 2 % plain.len();
            plain[place] = byte;
        }
        let section = zstd::encode_all(&*plain, 1).unwrap();
        payload.extend((section.len() as u32).to_le_bytes().into_iter().chain(section));
        rest = later;
    }
    let mut header = header.to_vec();
    header[4..8].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    header[32..36].copy_from_slice(&crc32fast::hash(&payload).to_le_bytes());
    let checksum = crc32fast::hash(&header[..36]);
    header[36..].copy_from_slice(&checksum.to_le_bytes());
    [&SAMPLE[..block.start], &header, &payload, &SAMPLE[block.end..]].concat()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_file_that_is_cut_anywhere_has_all_its_whole_ticks(length in FILE_HEADER..SAMPLE.len()) {
        let (mut cut, mut whole) = (open(&SAMPLE[..length]).unwrap(), open(SAMPLE).unwrap());
        let is_tick = |kind: &[u8]| kind == b"TICK" || kind == b"KEYT";
        let count = blocks(SAMPLE).iter().filter(|it| is_tick(it.0) && it.1.end <= length).count();
        prop_assert!(cut.tick_count() == count && cut.shortfall().unwrap().contains("cut short"));
        for tick in 0..count {
            prop_assert!(moment(&mut cut, tick).unwrap() == moment(&mut whole, tick).unwrap());
        }
    }

    #[test]
    fn damage_is_told_and_is_never_misread(place in 0..SAMPLE.len(), flip in 1..=255u8) {
        let mut bytes = SAMPLE.to_vec();
        bytes[place] ^= flip;
        let Ok(mut damaged) = open(&bytes) else {
            prop_assert!(place < FILE_HEADER);
            return Ok(());
        };
        let (mut whole, mut is_told) = (open(SAMPLE).unwrap(), damaged.shortfall().is_some());
        for tick in 0..damaged.tick_count() {
            match moment(&mut damaged, tick) {
                Ok(read) => prop_assert!(read == moment(&mut whole, tick).unwrap()),
                Err(error) => is_told |= error.to_string().contains("the block at byte"),
            }
        }
        for shape in 0..blocks(SAMPLE).iter().filter(|it| it.0 == b"SHAP").count() as u64 {
            match damaged.shape(shape) {
                Ok(read) => prop_assert!(read == whole.shape(shape).unwrap()),
                Err(_) => is_told = true,
            }
        }
        prop_assert!(is_told);
    }

    #[test]
    fn damage_with_mended_checksums_is_no_panic(block: prop::sample::Index, place in 0..4000usize, byte: u8) {
        let mut recording = open(&forged(block.get(&blocks(SAMPLE)).1.clone(), place, byte)).unwrap();
        prop_assert_eq!(recording.tick_count(), 12);
        for (world, step) in (0..12).filter_map(|tick| moment(&mut recording, tick).ok()) {
            prop_assert_eq!(step.manifolds().count(), step.contacts.len());
            prop_assert!(world.bodies().all(|body| BodyStatus::ALL.contains(&body.after.status())));
        }
        for shape in (0..20).filter_map(|shape| recording.shape(shape).ok()) {
            prop_assert!(shape.indices.iter().all(|index| (*index as usize) < shape.vertices.len()));
        }
    }
}
