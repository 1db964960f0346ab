//! Writing and reading packs.

use std::path::Path;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use rainshadow_world::views::terrain::{Imagery, ImageryLoader, ImageryPage, TerrainView};
use rainshadow_world::{FileInfo, OpenOptions, World};

use crate::{assert_refused, sample, sample_copy};

pub fn load(world: &World, mip: u32, x: u32, y: u32) -> Vec<u8> {
    let loader = ImageryLoader::new(TerrainView::of(world).imagery().cloned().unwrap());
    loader.request(ImageryPage { mip, x, y });
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        if let Some((_, texels)) = loader.take() {
            return texels.unwrap();
        }
        assert!(Instant::now() < deadline, "the page never came");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Checks each texel of a page, border and all, against what lies at its place in its mip.
fn assert_page(
    texels: &[u8],
    [x, y]: [u32; 2],
    size: [u32; 2],
    expected: impl Fn(u32, u32) -> [u32; 3],
) {
    let place = |page: u32, texel: u32, side: u32| {
        (page * Imagery::PAYLOAD + texel).saturating_sub(Imagery::BORDER).min(side - 1)
    };
    for (index, texel) in (0..).zip(texels.chunks(4)) {
        let expected = expected(place(x, index % 256, size[0]), place(y, index / 256, size[1]));
        assert!(
            texel.iter().zip(expected).all(|(a, b)| u32::from(*a).abs_diff(b) <= 14),
            "{texel:?} is not {expected:?} at {index}"
        );
    }
}

#[test]
fn the_stored_pack_still_has_its_imagery() {
    assert_page(
        &load(&World::open(sample("world.pack")).unwrap(), 0, 0, 0),
        [0, 0],
        [40, 20],
        |x, y| [x * 6, y * 12, 50],
    );
}

#[test]
fn pages_of_every_mip_come_from_their_place_in_a_png_or_tiff() {
    let colour = |x: u32, y: u32| [x / 3, y / 2, x / 64 % 2 * 200];
    for name in ["image.png", "image.tif"] {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let image = RgbImage::from_fn(601, 497, |x, y| Rgb(colour(x, y).map(|value| value as u8)));
        image.save(path("image.png")).unwrap();
        let mut tiff =
            tiff::encoder::TiffEncoder::new(std::fs::File::create(path("image.tif")).unwrap())
                .unwrap();
        tiff.write_image::<tiff::encoder::colortype::RGB8>(601, 497, &image).unwrap();
        std::fs::write(path("world.toml"), format!("format = 1\nterrain.imagery = '{name}'"))
            .unwrap();
        OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
        let world = World::open(path("world.pack")).unwrap();
        for (mip, x, y) in [(0, 0, 0), (0, 1, 1), (0, 2, 2), (1, 1, 1), (2, 0, 0)] {
            let size = [601u32, 497].map(|side| side.div_ceil(1 << mip));
            assert_page(&load(&world, mip, x, y), [x, y], size, |x, y| colour(x << mip, y << mip));
        }
    }
}

#[test]
fn a_pack_that_fails_or_is_interrupted_leaves_the_earlier_one() {
    let folder = sample_copy();
    let (world, pack) = (folder.path().join("world.toml"), folder.path().join("world.pack"));
    let contents = |folder: &Path| {
        (folder.read_dir().unwrap().count(), std::fs::read(folder.join("world.pack")).unwrap())
    };
    let before = contents(folder.path());

    let interrupt = OpenOptions::new()
        .progress(|task, done| assert!(task != "Packing imagery" || done < 0.5, "interrupted"));
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| interrupt.pack(&world, &pack)))
            .is_err()
    );
    assert!(contents(folder.path()) == before);

    assert_refused(
        OpenOptions::new().pack(&world, folder.path().join("heights.png")),
        &["would replace"],
    );
    std::fs::write(folder.path().join("imagery.png"), "not an image").unwrap();
    assert_refused(OpenOptions::new().pack(&world, &pack), &["imagery.png"]);
    assert!(contents(folder.path()) == before);
}

#[test]
fn a_newer_or_damaged_pack_is_refused_with_the_reason() {
    let (folder, bytes) = (sample_copy(), std::fs::read(sample("world.pack")).unwrap());
    for (place, words) in [
        (8, "format version 5"),
        (40, "`world.toml` is damaged"),
        (bytes.len() - 3, "index is damaged"),
    ] {
        let mut damaged = bytes.clone();
        damaged[place] ^= if place == 8 { 4 } else { 2 };
        std::fs::write(folder.path().join("world.pack"), damaged).unwrap();
        assert_refused(World::open(folder.path().join("world.pack")), &["world.pack", words]);
    }
}

#[test]
fn packing_reads_objects_and_names_their_faults_as_opening_does() {
    let folder = sample_copy();
    let path = |name| folder.path().join(name);
    let object = |at: u32| {
        format!(
            "[[objects]] # {at}\nmodel = 'wedge.gltf'\nposition = [\n{at}, 0, 9]\nscale = 2\n\n"
        )
    };
    let many = |range: std::ops::Range<u32>| String::from_iter(range.map(object));
    let write = |last: &str| {
        let main = format!(
            "format = 1\ninclude = 'more.toml'\n{}[terrain]\nlayers = [{{}}]\n{}",
            many(0..700),
            many(700..1500)
        );
        std::fs::write(path("world.toml"), main).unwrap();
        std::fs::write(path("more.toml"), format!("{}{last}", many(1500..1503))).unwrap();
        OpenOptions::new().pack(path("world.toml"), path("world.pack"))
    };
    write("name = 'last'").unwrap();
    let boxes = |name| {
        let FileInfo::World { objects, .. } = OpenOptions::new().inspect(path(name), None).unwrap()
        else {
            panic!()
        };
        (objects, World::open(path(name)).unwrap().bounds())
    };
    assert_eq!((boxes("world.pack"), boxes("world.pack").0), (boxes("world.toml"), 1503));
    for fault in [
        "rotation = 'far'",
        "tilt = 3",
        "scale = 3",
        "[sky]\nlatitude = 99",
        "[[objects]]\nscale = 1",
    ] {
        let message = write(fault).unwrap_err().to_string();
        assert_eq!(message, World::open(path("world.toml")).unwrap_err().to_string());
    }
}
