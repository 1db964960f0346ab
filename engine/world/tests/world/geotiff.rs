//! TIFFs in the forms that GIS programs write, put together here byte by byte.

use std::io::Write;

use proptest::prelude::*;
use rainshadow_world::glam::DVec2;
use rainshadow_world::{FileInfo, FileKind, OpenOptions, World};

use crate::{PLAIN, assert_refused, assert_survives_damage, inspect, seeded};

const SIZE: [usize; 2] = [37, 21];

#[derive(Clone)]
enum Values {
    Whole(Vec<u32>),
    Doubles(Vec<f64>),
    /// With no zero byte after it.
    Text(&'static str),
}
use Values::{Doubles, Text, Whole};

#[derive(Clone, Copy, Debug)]
struct Layout {
    /// The sample format, and its bits.
    sample: (u32, usize),
    bands: usize,
    is_planar: bool,
    is_big_endian: bool,
    /// A tile's side, or 0 for strips of 8 rows.
    tile: usize,
    compression: u32,
    predictor: u32,
}

const PLAIN_LAYOUT: Layout = Layout {
    sample: (3, 32),
    bands: 1,
    is_planar: false,
    is_big_endian: false,
    tile: 0,
    compression: 1,
    predictor: 1,
};
const BYTES: Layout = Layout { sample: (1, 8), ..PLAIN_LAYOUT };

type Image = (Vec<(u16, Values)>, Vec<Vec<u8>>);

impl Layout {
    fn ordered(self, value: u64, bytes: usize) -> Vec<u8> {
        let mut all = value.to_le_bytes()[..bytes].to_vec();
        if self.is_big_endian {
            all.reverse();
        }
        all
    }

    fn row(self, values: &[f64], stride: usize) -> Vec<u8> {
        let bits = |value: &f64| match self.sample {
            (3, 32) => (*value as f32).to_bits().into(),
            (3, _) => value.to_bits(),
            _ => *value as i64 as u64,
        };
        let (samples, size) = (Vec::from_iter(values.iter().map(bits)), self.sample.1 / 8);
        let left = |index: usize| index.checked_sub(stride);
        match self.predictor {
            _ if size == 0 => samples
                .chunks(8)
                .map(|bits| (0..).zip(bits).map(|(at, bit)| (*bit as u8) << (7 - at)).sum())
                .collect(),
            3 => {
                let planes = (0..size)
                    .rev()
                    .flat_map(|byte| samples.iter().map(move |bits| bits.to_le_bytes()[byte]));
                let planes = Vec::from_iter(planes);
                (0..planes.len())
                    .map(|at| planes[at].wrapping_sub(left(at).map_or(0, |left| planes[left])))
                    .collect()
            }
            predictor => {
                let before =
                    |at| left(at).filter(|_| predictor == 2).map_or(0, |left| samples[left]);
                (0..samples.len())
                    .flat_map(|at| self.ordered(samples[at].wrapping_sub(before(at)), size))
                    .collect()
            }
        }
    }

    fn compress(self, bytes: &[u8], [width, height]: [usize; 2]) -> Vec<u8> {
        match self.compression {
            5 => {
                let mut codes =
                    weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                        .encode(bytes)
                        .unwrap();
                // GDAL sometimes leaves no whole end code.
                codes.pop();
                codes
            }
            8 => {
                let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
                encoder.write_all(bytes).unwrap();
                encoder.finish().unwrap()
            }
            50_000 => zstd::bulk::compress(bytes, 1).unwrap(),
            32_773 => bytes
                .chunk_by(|a, b| a == b)
                .flat_map(|run| run.chunks(128))
                .flat_map(|run| [(257 - run.len()) as u8, run[0]])
                .collect(),
            34_887 => {
                let floats =
                    Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
                lerc::encode_slice(width as u32, height as u32, &floats, lerc::Precision::Lossless)
                    .unwrap()
            }
            _ => bytes.into(),
        }
    }

    /// `value` is given the column, the row and the band.
    fn image(self, tags: &[(u16, Values)], value: impl Fn(usize, usize, usize) -> f64) -> Image {
        let ([width, height], stride) = (
            if self.tile > 0 { [self.tile; 2] } else { [SIZE[0], 8] },
            if self.is_planar { 1 } else { self.bands },
        );
        let mut chunks = Vec::new();
        for plane in 0..self.bands / stride {
            for (top, left) in (0..SIZE[1])
                .step_by(height)
                .flat_map(|top| (0..SIZE[0]).step_by(width).map(move |left| (top, left)))
            {
                let rows = if self.tile > 0 { height } else { height.min(SIZE[1] - top) };
                let row = |y| {
                    Vec::from_iter(
                        (0..width * stride)
                            .map(|at| value(left + at / stride, y, plane + at % stride)),
                    )
                };
                let bytes =
                    Vec::from_iter((top..top + rows).flat_map(|y| self.row(&row(y), stride)));
                chunks.push(self.compress(&bytes, [width, rows]));
            }
        }
        let whole = [
            (256, SIZE[0]),
            (257, SIZE[1]),
            (258, self.sample.1),
            (259, self.compression as usize),
            (277, self.bands),
            (284, 1 + usize::from(self.is_planar)),
            (317, self.predictor as usize),
            (339, self.sample.0 as usize),
        ];
        let shape =
            if self.tile > 0 { vec![(322, width), (323, height)] } else { vec![(278, height)] };
        let whole =
            whole.into_iter().chain(shape).map(|(tag, value)| (tag, Whole(vec![value as u32])));
        (whole.chain(tags.to_vec()).collect(), chunks)
    }

    fn file(self, images: &[Image]) -> Vec<u8> {
        let mut file = [if self.is_big_endian { *b"MM\0*" } else { *b"II*\0" }, [0; 4]].concat();
        let mut link = 4;
        for (tags, chunks) in images {
            let mut put = |bytes: &[u8]| (file.len() as u32, file.extend(bytes)).0;
            let offsets = Whole(chunks.iter().map(|chunk| put(chunk)).collect());
            let lengths = Whole(chunks.iter().map(|chunk| chunk.len() as u32).collect());
            let places = if self.tile > 0 {
                [(324, offsets), (325, lengths)]
            } else {
                [(273, offsets), (279, lengths)]
            };
            let mut directory = self.ordered(tags.len() as u64 + 2, 2);
            for (tag, values) in tags.iter().chain(&places) {
                let (kind, count, mut bytes) = match values {
                    Whole(all) => (
                        4,
                        all.len(),
                        Vec::from_iter(
                            all.iter().flat_map(|value| self.ordered((*value).into(), 4)),
                        ),
                    ),
                    Doubles(all) => (
                        12,
                        all.len(),
                        Vec::from_iter(
                            all.iter().flat_map(|value| self.ordered(value.to_bits(), 8)),
                        ),
                    ),
                    Text(text) => (2, text.len(), text.as_bytes().to_vec()),
                };
                if bytes.len() > 4 {
                    bytes = self.ordered(put(&bytes).into(), 4);
                }
                bytes.resize(4, 0);
                directory.extend(
                    [
                        self.ordered((*tag).into(), 2),
                        self.ordered(kind, 2),
                        self.ordered(count as u64, 4),
                        bytes,
                    ]
                    .concat(),
                );
            }
            let start = put(&[directory, vec![0; 4]].concat());
            file.splice(link..link + 4, self.ordered(start.into(), 4));
            link = file.len() - 4;
        }
        file
    }
}

fn hill(x: usize, y: usize, band: usize) -> f64 {
    ((x * 7 + y * y + band * 31) % 101 + 10) as f64
}

fn is_corner(x: usize, y: usize) -> bool {
    x < 4 && y < 4
}

fn tagged(tags: &[(u16, Values)]) -> Vec<u8> {
    PLAIN_LAYOUT.file(&[PLAIN_LAYOUT.image(tags, hill)])
}

/// With cells of 10 units, around a middle.
fn placed([east, north]: [f64; 2], keys: &[[u32; 3]], more: &[(u16, Values)]) -> Vec<u8> {
    let keys = keys.iter().flat_map(|[key, place, value]| [*key, *place, 1, *value]);
    let tags = [
        (33_550, Doubles(vec![10.0, 10.0, 0.0])),
        (33_922, Doubles(vec![18.5, 10.5, 0.0, east, north, 0.0])),
        (34_735, Whole([1, 1, 0, 0].into_iter().chain(keys).collect())),
    ];
    tagged(&[&tags, more].concat())
}

fn world(files: &[(&str, &[u8])], keys: &str) -> World {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    OpenOptions::new()
        .parse(&format!("format = 1\n[terrain]\n{keys}{PLAIN}"), folder.path())
        .unwrap()
}

fn voids_and_range(bytes: &[u8]) -> (u64, [f64; 2]) {
    let FileInfo::Heightmap { voids, range, .. } =
        inspect("a.tif", bytes, FileKind::Heightmap).unwrap()
    else {
        panic!()
    };
    (voids, range)
}

#[test]
fn every_layout_gives_the_same_heights() {
    let samples = [(1, 8), (1, 16), (2, 16), (1, 32), (2, 32), (3, 32), (3, 64)];
    let codecs = [(1, 1), (5, 1), (5, 2), (8, 2), (8, 3), (50_000, 3), (32_773, 1)];
    let choices = (
        prop::sample::select(samples.to_vec()),
        prop::sample::select(codecs.to_vec()),
        1..7usize,
        0..3usize,
        any::<[bool; 3]>(),
    );
    let expected =
        Vec::from_iter((0..SIZE[0] * SIZE[1]).map(|at| hill(at % SIZE[0], at / SIZE[0], 0) as f32));
    let heights = |layout: Layout, is_white: bool| {
        let bytes = layout.file(&[layout.image(&[(262, Whole(vec![(!is_white).into()]))], hill)]);
        crate::samples(&world(&[("a.tif", &bytes)], "heightmap = 'a.tif'\nsize = 99"))
    };
    proptest!(seeded(), |((sample, (compression, predictor), bands, tile, [is_planar, is_big_endian, is_white]) in choices)| {
        let layout = Layout { sample, bands, is_planar, is_big_endian, tile: 16 * tile, compression, predictor };
        prop_assert_eq!(&heights(layout, is_white), &expected);
    });
    for (tile, is_big_endian) in [(0, false), (16, false), (16, true)] {
        assert_eq!(
            heights(Layout { compression: 34_887, tile, is_big_endian, ..PLAIN_LAYOUT }, false),
            expected
        );
    }
    for compression in [1, 5, 34_887] {
        let layout = Layout { compression, tile: 16, ..PLAIN_LAYOUT };
        assert_survives_damage(
            "a.tif",
            &layout.file(&[layout.image(&[], hill)]),
            FileKind::Heightmap,
            300,
        );
    }
}

#[test]
fn voids_are_found_however_they_are_marked() {
    let with = |void: f64, tags: &[_]| {
        PLAIN_LAYOUT.file(&[PLAIN_LAYOUT
            .image(tags, |x, y, band| if is_corner(x, y) { void } else { hill(x, y, band) })])
    };
    let mask = Layout { sample: (1, 1), ..PLAIN_LAYOUT }
        .image(&[(254, Whole(vec![4]))], |x, y, _| (!is_corner(x, y)).into());
    let clear = Layout { bands: 2, ..BYTES };
    let clear = clear.file(&[clear.image(&[(338, Whole(vec![2]))], |x, y, band| {
        if is_corner(x, y) { 0.0 } else { hill(x, y, band) }
    })]);
    let undeclared =
        [-999.0, -9999.0, -32_767.0, -99_999.0, -1e20, 9.969_21e36, f32::MIN.into(), 3.4e38]
            .map(|void| with(void, &[]));
    let declared = [
        with(0.0, &[(42_113, Text("0"))]),
        with(-99.0, &[(42_113, Text("-99"))]),
        PLAIN_LAYOUT.file(&[PLAIN_LAYOUT.image(&[], hill), mask]),
        clear,
    ];
    for bytes in undeclared.iter().chain(&declared) {
        assert_eq!(voids_and_range(bytes), (16, [10.0, 110.0]));
    }
    // The floor of a trench passes through −9,999 m.
    let trench =
        PLAIN_LAYOUT.file(&[PLAIN_LAYOUT.image(&[], |x, y, band| hill(x, y, band) - 10_050.0)]);
    assert_eq!(voids_and_range(&trench).0, 0);
}

#[test]
fn a_coordinate_system_gives_the_size_and_the_place() {
    let epsg = |code| vec![[1024, 0, 1], [3072, 0, code]];
    let own_mercator =
        vec![[1024, 0, 1], [3072, 0, 32_767], [3075, 0, 7], [3076, 0, 9001], [3080, 34_736, 0]];
    // The keys, a point, its latitude and longitude, and the metres in a unit there. The British point is
    // the Ordnance Survey's worked example, and the rest follow from the projections' definitions.
    for (keys, middle, place, scale) in [
        (epsg(3857), [1_113_194.91, 8_399_737.89], [60.0, 10.0], 0.5),
        (epsg(3395), [1_113_194.91, 8_362_698.55], [60.0, 10.0], 0.501_26),
        (own_mercator, [1_113_194.91, 8_362_698.55], [60.0, 40.0], 0.501_26),
        (epsg(27_700), [651_409.903, 313_177.270], [52.6576, 1.7179], 1.0),
        (epsg(32_759), [500_000.0, 1e7], [0.0, 171.0], 1.0),
        (epsg(2232), [3e6, 1e6], [37.8333, -105.5], 0.304_8),
    ] {
        let bytes = placed(middle, &keys, &[(34_736, Doubles(vec![30.0]))]);
        let FileInfo::Heightmap { metres, location, .. } =
            inspect("a.tif", &bytes, FileKind::Heightmap).unwrap()
        else {
            panic!()
        };
        assert!(
            metres.unwrap().abs_diff_eq(DVec2::new(360.0, 200.0) * scale, 0.01),
            "{keys:?}: {metres:?}"
        );
        assert!(
            DVec2::from(location.unwrap()).abs_diff_eq(place.into(), 0.005),
            "{keys:?}: {location:?}"
        );
    }
}

#[test]
fn heights_in_feet_become_metres() {
    let unit = (
        42_112,
        Text(
            r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">ft</Item></GDALMetadata>"#,
        ),
    );
    for bytes in [
        tagged(&[unit]),
        placed([0.0; 2], &[[4096, 0, 8050]], &[]),
        placed([0.0; 2], &[[4099, 0, 9002]], &[]),
    ] {
        let range = world(&[("a.tif", &bytes)], "heightmap = 'a.tif'").terrain().height_range();
        assert!(
            DVec2::from(range).abs_diff_eq(DVec2::new(10.0, 110.0) * 0.3048, 1e-4),
            "{range:?}"
        );
    }
}

#[test]
fn files_beside_a_grid_give_its_scale_in_every_form() {
    let first = r#"PROJCS["P",GEOGCS["G",UNIT["Degree",0.01745]],PROJECTION["Lambert_Conformal_Conic"],UNIT["Foot",0.3048]]"#;
    let second = r#"COMPOUNDCRS["C",PROJCRS["P (ft)",BASEGEOGCRS["G",DATUM["D",ELLIPSOID["E",6378137,298,LENGTHUNIT["metre",1]]]],
        CS[Cartesian,2],AXIS["easting (X)",east,LENGTHUNIT["foot",0.3048]]]]"#;
    let wide = Vec::from_iter(format!("\u{feff}{first}").encode_utf16().flat_map(u16::to_le_bytes));
    let (feet, degrees) = (DVec2::splat(0.3048), DVec2::new(111_319.5, 110_574.3));
    for (name, text, unit) in [
        ("a.prj", first.as_bytes(), feet),
        ("a.PRJ", &wide, feet),
        ("a.prj", second.as_bytes(), feet),
        ("a.prj", b"Projection    STATEPLANE\r\nUnits         FEET\r\n", feet),
        ("a.prj", b"Projection GEOGRAPHIC\nUnits DD\n", degrees),
        ("a.prj", "\u{feff}GEOGCRS[\"WGS 84\",CS[ellipsoidal,2]]".as_bytes(), degrees),
    ] {
        let grid =
            b"ncols 3\nnrows 3\nxllcenter 0\nyllcenter -0.1\ncellsize 0.1\n1 2 3 4 5 6 7 8 9";
        let grid = if unit == feet {
            String::from_utf8_lossy(grid).replace("0.1", "10").into_bytes()
        } else {
            grid.to_vec()
        };
        let (cell, placing) = if unit == feet {
            (10.0, "10\n0\n0\n-10\n0\n100")
        } else {
            (0.1, "0,1\r\n0\r\n0\r\n-0,1\r\n0\r\n1\r\n")
        };
        let files = [
            ("a.asc", &grid[..]),
            ("a.tif", &tagged(&[])),
            ("a.tfw", placing.as_bytes()),
            (name, text),
        ];
        for (heightmap, cells) in [("a.asc", [2.0, 2.0]), ("a.tif", [36.0, 20.0])] {
            let size = world(&files, &format!("heightmap = '{heightmap}'")).terrain().size();
            assert!(
                (size / (DVec2::from(cells) * cell * unit)).abs_diff_eq(DVec2::ONE, 1e-5),
                "{heightmap}: {size}"
            );
        }
    }
}

#[test]
fn what_gdal_keeps_beside_a_file_counts_as_if_it_were_in_it() {
    let survey =
        PLAIN_LAYOUT.image(&[], |x, y, band| if is_corner(x, y) { 0.0 } else { hill(x, y, band) });
    let survey = PLAIN_LAYOUT.file(&[survey]);
    let mask = BYTES.file(&[BYTES.image(&[], |x, y, _| if is_corner(x, y) { 0.0 } else { 255.0 })]);
    let xml = br#"<PAMDataset><PAMRasterBand band="1"><NoDataValue>0.0E+00</NoDataValue>
        <UnitType>ft</UnitType><Scale>10</Scale></PAMRasterBand></PAMDataset>"#;
    for (sidecar, scale) in [(("a.tif.msk", &mask[..]), 1.0), (("a.tif.aux.xml", xml), 3.048)] {
        let range =
            world(&[("a.tif", &survey), sidecar], "heightmap = 'a.tif'").terrain().height_range();
        assert!(DVec2::from(range).abs_diff_eq(DVec2::new(10.0, 110.0) * scale, 1e-3), "{range:?}");
    }
}

#[test]
fn a_map_of_the_globe_is_brought_to_its_size_on_the_ground() {
    // Plate carrée at 60° north, where a degree of longitude is half as long as at the equator.
    let bytes = placed([0.0, 6_679_169.4], &[[1024, 0, 1], [3072, 0, 4087]], &[]);
    let size = world(&[("a.tif", &bytes)], "heightmap = 'a.tif'").terrain().size();
    assert!(size.abs_diff_eq(DVec2::new(180.0, 200.0), 1.0), "{size}");
}

#[test]
fn a_sidecar_that_cannot_be_used_keeps_no_world_from_opening() {
    for placing in ["", "six numbers", "10\n1\n1\n-10\n0\n100"] {
        let files = [("a.tif", &tagged(&[])[..]), ("a.tfw", placing.as_bytes()), ("a.prj", b"")];
        assert_eq!(
            world(&files, "heightmap = 'a.tif'\nsize = [72, 40]").terrain().size(),
            DVec2::new(72.0, 40.0)
        );
    }
}

#[test]
fn imagery_takes_its_colours_and_its_gaps_from_any_kind_of_tiff() {
    let (red, is_gap) = ([200.0, 40.0, 40.0, 9.0, 9.0], |x: usize| x >= 20);
    let colour = |x, _, band: usize| if is_gap(x) { 0.0 } else { red[band] };
    let (rgb, nodata) = ((262, Whole(vec![2])), (42_113, Text("0")));
    let palette = Whole(
        (0..768).map(|at| if at % 256 == 1 { red[at / 256] as u32 * 257 } else { 0 }).collect(),
    );
    let mask = Layout { sample: (1, 1), ..BYTES }
        .image(&[(254, Whole(vec![4]))], |x, _, _| (!is_gap(x)).into());
    let (three, infrared) =
        (Layout { bands: 3, ..BYTES }, Layout { bands: 5, is_planar: true, ..BYTES });
    for bytes in [
        BYTES.file(&[BYTES
            .image(&[(262, Whole(vec![3])), (320, palette), nodata.clone()], |x, _, _| {
                (!is_gap(x)).into()
            })]),
        three.file(&[three.image(std::slice::from_ref(&rgb), colour), mask]),
        infrared.file(&[infrared.image(&[rgb, (338, Whole(vec![0, 0])), nodata], colour)]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        std::fs::write(path("a.tif"), bytes).unwrap();
        std::fs::write(path("world.toml"), "format = 1\nterrain.imagery = 'a.tif'").unwrap();
        OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
        let page = crate::packs::load(&World::open(path("world.pack")).unwrap(), 0, 0, 0);
        let texel = |x: usize| &page[4 * (10 * 256 + x)..][..4];
        assert!(
            texel(10).iter().zip([200, 40, 40, 255]).all(|(got, wanted)| got.abs_diff(wanted) < 4),
            "{:?}",
            texel(10)
        );
        assert_eq!(texel(35)[3], 0);
    }
}

#[test]
fn a_format_that_is_not_read_is_named_with_its_cure() {
    for (name, start, words) in [
        ("N46E010.hgt.zip", &b"PK\x03\x04"[..], "unpack"),
        ("a.gz", b"\x1F\x8B\x08", "unpack"),
        ("a.nc", b"CDF\x01", "NetCDF; convert it with gdal_translate"),
    ] {
        for kind in [FileKind::World, FileKind::Heightmap] {
            assert_refused(inspect(name, start, kind), &[name, words]);
        }
    }
}
