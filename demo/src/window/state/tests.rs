//! The window's state, with no window.

use rainshadow_physics::recording::Recording;
use winit::keyboard::KeyCode;

use super::*;

#[test]
fn a_path_is_flown_until_the_user_turns_the_camera() {
    let paths =
        "paths=[{ name = 'east', keys = [{ camera = [0, 9, 0] }, { camera = [100, 9, 0] }] }]";
    let folder = tempfile::tempdir().unwrap();
    let world = folder.path().join("world.toml");
    std::fs::write(&world, "format = 1\nterrain = { size = 100, layers = [{}] }").unwrap();
    let (world, set, path) = (Some(world), vec![paths.into()], Some("east".into()));
    let mut state = State::new(SceneArguments { world, set, path, ..Default::default() }).unwrap();
    state.advance(2.5);
    assert_eq!(state.flight.camera.position.x, 50.0);
    state.flight.drag([9.0, 0.0].into());
    state.advance(1.0);
    assert_eq!(state.flight.camera.position.x, 50.0);
}

/// Frames of 10 ms, so that most fall between ticks. It gives the camera's place at each.
fn frames(state: &mut State, count: usize) -> Vec<DVec3> {
    let frame = |_| {
        state.advance(0.01);
        state.start_ticks(0.01);
        state.ticker.finish(&mut state.world).unwrap();
        state.flight.camera.position
    };
    (0..count).map(frame).collect()
}

fn yard(folder: &Path, more: &str) -> State {
    let text = format!("format = 1\nterrain = {{ size = 100, layers = [{{}}] }}\n{more}");
    std::fs::write(folder.join("world.toml"), text).unwrap();
    let (camera, look_at) = (Some([50.0, 20.0, 50.0].into()), Some([50.0, 0.0, 45.0].into()));
    let (world, record) = (Some(folder.join("world.toml")), Some(folder.join("run.rec")));
    State::new(SceneArguments { world, camera, look_at, record, ..Default::default() }).unwrap()
}

#[test]
fn it_lands_walks_evenly_between_ticks_jumps_and_flies_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut state = yard(folder.path(), "");
    state.walking.is_wanted = true;
    state.flight.held.insert(KeyCode::KeyW);
    let places = frames(&mut state, 150);
    assert!(places[100..].iter().all(|place| (place.y - 1.65).abs() < 0.03));
    let strides = places[100..].windows(2).map(|pair| pair[1] - pair[0]);
    strides.for_each(|stride| assert!(stride.distance(DVec3::NEG_Z * 0.02) < 1e-3, "{stride}"));

    state.walking.wants_to_jump = true;
    let highest = frames(&mut state, 150).iter().fold(0.0, |most, place| place.y.max(most));
    assert!((highest - 1.65 - 0.9).abs() < 0.1, "{highest}");
    state.walking.is_wanted = false;
    state.flight.held = [KeyCode::KeyE].into();
    assert!(frames(&mut state, 100)[99].y > 6.0);

    state.close_world().unwrap();
    let recording = Recording::open(folder.path().join("run.rec")).unwrap();
    assert!(recording.shortfall().is_none() && recording.summary(60).queries > 0);
}

#[test]
fn over_deep_water_it_swims_with_its_eyes_above_the_surface() {
    let folder = tempfile::tempdir().unwrap();
    let mut state = yard(folder.path(), "water = [{ level = 8 }]");
    state.walking.is_wanted = true;
    let eyes = frames(&mut state, 300)[299].y;
    assert!((8.0..8.8).contains(&eyes), "{eyes}");
}

#[test]
fn a_blast_breaks_what_the_ray_meets() {
    let folder = tempfile::tempdir().unwrap();
    let rock = "objects = [{ name = 'it', model = 'builtin:rock', position = [50, 0, 45], fracture = { pieces = 8 } }]";
    let mut state = yard(folder.path(), rock);
    state.blast(state.flight.camera.position, state.flight.camera.forward());
    let deadline = Instant::now() + Duration::from_secs(600);
    while state.ticker.simulation().unwrap().physics().stats().breaks == 0 {
        assert!(Instant::now() < deadline, "nothing broke");
        frames(&mut state, 1);
    }
}

#[test]
fn a_dropped_file_opens_and_a_bad_one_leaves_the_world() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let world = |side: u32| format!("format = 1\nterrain = {{ size = {side}, layers = [{{}}] }}");
    let first = Some(file("first.toml", &world(100)));
    let mut state = State::new(SceneArguments { world: first, ..Default::default() }).unwrap();
    let mut drop_on_window = |path: PathBuf| {
        state.open(&path).unwrap();
        while state.opening.is_some() {
            state.advance(0.0);
        }
        (state.world.terrain().size().x, state.world.weather().name, state.notice.take().unwrap().1)
    };
    let haze = file("haze.toml", "format = 1\n[day]\nfog_density = 1");
    assert_eq!(drop_on_window(haze), (100.0, "haze".into(), false));
    assert_eq!(drop_on_window(file("notes.txt", "hello")), (100.0, "haze".into(), true));
    assert_eq!(drop_on_window(file("second.toml", &world(300))), (300.0, "clear".into(), false));
}
