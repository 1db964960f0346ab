//! Draped imagery, from a pack.

use std::sync::atomic::{AtomicUsize, Ordering};

use rainshadow::{OpenOptions, World};

use crate::rig::{Files, Rig, above, assert_near, rgb};

const IMAGE: [u32; 2] = [1100, 700];

fn fields(x: u32, y: u32) -> [u8; 4] {
    let furrows = if (x / 2).is_multiple_of(2) { 30 } else { 0 };
    [
        (x * 200 / IMAGE[0] + furrows) as u8,
        (y * 200 / IMAGE[1] + furrows) as u8,
        (60 + (x / 64 + y / 64) % 2 * 90 + furrows) as u8,
        255,
    ]
}

fn packed() -> Files {
    let files = Files::new().image("fields.png", IMAGE, fields);
    let text = "format = 1\n[terrain]\nsize = [1100, 700]\nimagery = 'fields.png'\n[render]\nshadows.cascades = 0\nvt.compression = 'none'";
    std::fs::write(files.path("world.toml"), text).unwrap();
    OpenOptions::new().pack(files.path("world.toml"), files.path("world.pack")).unwrap();
    std::fs::remove_file(files.path("fields.png")).unwrap();
    files
}

#[test]
fn a_pack_shows_its_image_at_every_scale() {
    let mut rig = Rig::new(World::open(packed().path("world.pack")).unwrap());
    for (x, z) in [(128.0, 72.0), (496.0, 248.0), (972.0, 628.0)] {
        let picture = rig.albedo(&above(x, z, 256.0));
        let psnr = picture.psnr(&picture.expected(|at| rgb(fields(at.x as u32, at.y as u32))));
        assert!(psnr > 38.0, "{psnr} dB at {x}, {z}");
    }
    let whole = rig.albedo(&above(550.0, 350.0, 1100.0));
    for (x, z) in [(32, 96), (544, 352), (1056, 608)] {
        assert_near(
            whole.at(x.into(), z.into()),
            rgb(fields(x, z)).midpoint(rgb(fields(x + 2, z))),
            6.0,
        );
    }
}

struct DamageCounter(AtomicUsize);

impl log::Log for DamageCounter {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.fetch_add(
            record.args().to_string().contains("`imagery/0/0/0` is damaged").into(),
            Ordering::Relaxed,
        );
    }

    fn flush(&self) {}
}

#[test]
fn a_damaged_page_falls_to_its_parent_and_is_reported_once() {
    static REPORTS: DamageCounter = DamageCounter(AtomicUsize::new(0));
    log::set_logger(&REPORTS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let files = packed();
    let mut bytes = std::fs::read(files.path("world.pack")).unwrap();
    // The first page follows the world file.
    bytes[5000] ^= 1;
    std::fs::write(files.path("world.pack"), bytes).unwrap();

    let mut rig = Rig::new(World::open(files.path("world.pack")).unwrap());
    for _ in 0..2 {
        let picture = rig.albedo(&above(128.0, 72.0, 256.0));
        let source = picture.expected(|at| rgb(fields(at.x as u32, at.y as u32)));
        assert!(picture.psnr(&source) < 36.0 && picture.shrunk(8).psnr(&source.shrunk(8)) > 38.0);
        rig.renderer.flush_pages();
    }
    assert_eq!(REPORTS.0.load(Ordering::Relaxed), 1);
}
