//! A world from a server cannot name this machine's files, by any key or through any other file.

use std::path::Path;

use rainshadow_world::{FileKind, OpenOptions};

use crate::rig::{Rig, write};

const CAUSE: &str = "cannot name a file outside its folder";
const GRID: &str = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 100\n1 2\n3 4\n";

fn gltf(buffer: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"byteLength": 36, "uri": "{buffer}"}}]}}"#
    )
}

fn vrt(source: &str) -> String {
    format!(
        r#"<VRTDataset rasterXSize="2" rasterYSize="2"><GeoTransform>0, 100, 0, 200, 0, -100</GeoTransform>
        <VRTRasterBand dataType="Float32" band="1"><SimpleSource><SourceFilename relativeToVRT="1">{source}</SourceFilename>
        <SourceBand>1</SourceBand></SimpleSource></VRTRasterBand></VRTDataset>"#
    )
}

/// One sound file of each kind.
fn fill(folder: &Path) {
    let triangle = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat();
    let line = r#"{"type": "LineString", "coordinates": [[10, 10], [90, 90]]}"#;
    // A TGA of one pixel.
    let picture = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 9, 9, 9];
    write(&folder.join("mesh.bin"), triangle);
    write(&folder.join("model.gltf"), gltf("mesh.bin"));
    write(&folder.join("heights.asc"), GRID);
    write(&folder.join("part.toml"), "seed = 2\n");
    write(&folder.join("roads.geojson"), line);
    write(&folder.join("maps/rock_color.tga"), picture);
    write(&folder.join("weathers/dull.toml"), "format = 1\n");
}

/// Files of which the first is to be opened. Each reaches into the folder `to`.
fn ways(to: &str) -> Vec<Vec<(&'static str, String)>> {
    let world = |text: String| {
        let layers = if text.contains("layers") { "" } else { "terrain.layers = [{}]" };
        ("world.toml", format!("format = 1\n{text}\n{layers}\n"))
    };
    let flat = |text: String| world(format!("terrain.size = 100\n{text}"));
    let object = |model: &str| flat(format!("objects = [{{ model = '{model}' }}]"));
    let (model, mosaic) =
        (gltf(&format!("{}/mesh.bin", to.replace('\\', "/"))), vrt(&format!("{to}/heights.asc")));
    vec![
        vec![flat(format!("include = '{to}/part.toml'"))],
        vec![
            flat("include = 'own.toml'".into()),
            ("own.toml", format!("include = '{to}/part.toml'")),
        ],
        vec![world(format!("terrain.heightmap = '{to}/heights.asc'"))],
        vec![world(format!("terrain.heightmap = '{to}/h*.asc'"))],
        vec![world("terrain.heightmap = 'own.vrt'".into()), ("own.vrt", mosaic.clone())],
        vec![("own.vrt", mosaic)],
        vec![object(&format!("{to}/model.gltf"))],
        vec![object("own.gltf"), ("own.gltf", model.clone())],
        vec![("own.gltf", model)],
        vec![flat(format!("terrain.layers = [{{ albedo = '{to}/maps/rock_color.tga' }}]"))],
        vec![flat(format!("terrain.layers = [{{ material = '{to}/maps' }}]"))],
        vec![flat(format!("weather.folder = '{to}/weathers'"))],
        vec![flat(format!(
            "splines = [{{ source = {{ file = '{to}/roads.geojson', crs = 'world' }}, width = 2, albedo = '#808080' }}]"
        ))],
        vec![flat(format!(
            "strokes = [{{ brush = 'decal', material = '{to}/maps/rock_color.tga', centre = [5, 5], radius = 2 }}]"
        ))],
    ]
}

#[test]
fn every_way_of_naming_a_file_stops_at_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let (site, outside) = (root.path().join("site"), root.path().join("outside"));
    [&site.join("inside"), &outside].into_iter().for_each(|folder| fill(folder));
    std::fs::create_dir(site.join("sub")).unwrap();
    let whole = outside.display().to_string();
    let mut places =
        vec!["../inside", "../../outside", "..\\..\\outside", "../inside/../../outside", &whole];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, site.join("sub/link")).unwrap();
        places.push("link");
    }
    let mut faults = Vec::new();
    for (to, files) in
        places.into_iter().flat_map(|to| ways(to).into_iter().map(move |way| (to, way)))
    {
        files.iter().for_each(|(name, text)| write(&site.join("sub").join(name), text));
        let (path, fenced) = (site.join("sub").join(files[0].0), OpenOptions::new().within(&site));
        let outcomes = [
            OpenOptions::new().open(&path).err(),
            fenced.open(&path).err(),
            fenced.inspect(&path, None::<FileKind>).err(),
        ];
        let [free, opened, inspected] = outcomes.map(|error| error.map(|error| error.to_string()));
        let is_right = |error: &Option<String>| match error {
            None => to == "../inside",
            Some(error) => to != "../inside" && error.contains(CAUSE),
        };
        if free.is_some() || !is_right(&opened) || !is_right(&inspected) {
            faults.push(format!("{:?}: {free:?}, {opened:?}, {inspected:?}", files[0]));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_later_edit_is_held_to_the_same_rule() {
    let rig = Rig::new(&[("world.toml", "format = 1\nterrain.size = 100\n")]);
    let (client, local) = (rig.client("client"), rig.root.path().join("part.toml"));
    let mut world =
        OpenOptions::new().within(client.folder()).open(client.world_file().unwrap()).unwrap();
    write(&local, "seed = 2\n");
    write(
        &rig.path("world.toml"),
        format!("format = 1\nterrain.size = 100\ninclude = '{}'\n", local.display()),
    );
    crate::rig::until("the refusal", || {
        world.reload().err().filter(|error| error.to_string().contains(CAUSE))
    });
    assert!(world.files().all(|file| file.starts_with(client.folder())));
}
