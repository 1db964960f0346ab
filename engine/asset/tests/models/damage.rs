//! Feeding a reader damaged files.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rainshadow_core::math::Random;

use crate::gltf::Gltf;

thread_local! {
    static LARGEST: Cell<usize> = const { Cell::new(0) };
}

/// Notes each thread's largest allocation.
struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every call goes on to the system's allocator as it came.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[track_caller]
pub fn assert_frugal<T>(work: impl FnOnce() -> T) -> T {
    LARGEST.set(0);
    let outcome = work();
    assert!(LARGEST.get() < 64 << 20, "it allocated {} bytes at once", LARGEST.get());
    outcome
}

/// Gives `read` the file cut short, and with bytes changed from `start` on.
pub fn assert_survives(file: &[u8], start: usize, rounds: u64, read: impl Fn(&[u8])) {
    for round in 0..rounds {
        let (mut random, mut file) = (Random::new(round), file.to_vec());
        let length = file.len();
        let place = |random: &mut Random| start + random.bits() as usize % (length - start);
        for _ in 0..=round % 3 {
            let (at, bits) = (place(&mut random), random.bits() as u8);
            file[at] =
                [bits, file[at] ^ 1 << (bits % 8), b'0' + bits % 10, 255][round as usize % 4];
        }
        if round % 10 == 0 {
            file.truncate(place(&mut random));
        }
        assert_frugal(|| read(&file));
    }
}

/// Damages the JSON, and then each file that it reads.
pub fn assert_gltf_survives(gltf: &Gltf, rounds: u64) {
    gltf.fetched.take();
    gltf.open().unwrap();
    let names = gltf.fetched.take();
    assert_survives(gltf.json.to_string().as_bytes(), 0, rounds, |json| drop(gltf.open_as(json)));
    for name in names {
        assert_survives(&gltf.files[&name], 0, rounds, |file| {
            let mut gltf = gltf.clone();
            gltf.files.insert(name.clone(), file.to_vec());
            drop(gltf.open());
        });
    }
}
