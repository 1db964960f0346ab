//! The heap during a long flight. It counts every allocation, so it is a program to itself.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rainshadow_world::glam::DVec3;
use rainshadow_world::views::cells::{CellView, StreamingCamera};
use rainshadow_world::{Camera, OpenOptions, World};

static HEAP: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[expect(unsafe_code, reason = "an allocator has no safe interface")]
// SAFETY: each call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.fetch_add(layout.size(), Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size(), Ordering::Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn an_hour_of_flight_leaves_memory_flat_and_within_the_budget() {
    const BUDGET: usize = 4 << 20;
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/format-1/wedge.gltf");
    let mut text =
        "format = 1\nterrain = { size = 8192, layers = [{}] }\nstreaming.budget_mib = 4\n"
            .to_owned();
    for index in (0..60_000).map(f64::from) {
        let [x, z] = [0.754_877_666_2, 0.569_840_291].map(|step| (index * step).fract() * 8192.0);
        match index % 6.0 {
            0.0 => writeln!(text, "[[decals]]\nalbedo = '#804020'\nposition = [{x}, {z}]"),
            1.0 => {
                writeln!(text, "[[items]]\nkind = 'chest'\nposition = [{x}, 0, {z}]\ndata.gold = 5")
            }
            _ => writeln!(
                text,
                "[[objects]]\nmodel = '{model}'\nposition = [{x}, 0, {z}]\nscale = 3"
            ),
        }
        .unwrap();
    }
    std::fs::write(path("world.toml"), text).unwrap();
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();

    let (mut world, view) = (World::open(path("world.pack")).unwrap(), Arc::new(()));
    let start = HEAP.load(Ordering::Relaxed);
    // The least of each ten minutes. Freeing is done on another thread, so single readings run high.
    let mut floors = [usize::MAX; 6];
    for step in 0..14_400 {
        // About 100 m/s, on a curve that wanders over the whole world.
        let seconds = f64::from(step) / 4.0;
        let [x, z] = [0.031, 0.0237].map(|rate| 4096.0 + 3400.0 * (seconds * rate).sin());
        let camera = Camera::look_at(DVec3::new(x, 30.0, z), DVec3::ZERO);
        CellView::lock(&world)
            .look(&view, StreamingCamera::new(&camera, [1280, 720], world.terrain()));
        world.advance(Duration::from_millis(250), &[camera.position]).unwrap();
        world.wait_for_cells();
        let floor = &mut floors[step as usize / 2400];
        if world.streaming().bytes as usize > BUDGET * 9 / 10 {
            *floor = HEAP.load(Ordering::Relaxed).saturating_sub(start).min(*floor);
        }
    }
    let stats = world.streaming();
    println!("heap by ten minutes: {floors:?}; {stats:?}");
    assert!(stats.reads > 10_000 && stats.bytes_peak as usize <= BUDGET);
    assert!(floors.iter().all(|floor| floor.abs_diff(floors[0]) < BUDGET / 20 && *floor < BUDGET));
}
