//! A world from an address names only what is in its pack.

use rainshadow_world::OpenOptions;

use crate::scripted::Scripted;
use crate::{client, forged, open, packed, stream};

const GROUND: &str = "format = 1\nterrain = { size = 64, layers = [{}] }\n";

#[test]
fn no_key_and_no_override_reaches_a_local_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("weathers")).unwrap();
    let weather = b"format = 1\ninherits = 'clear'";
    let asc = b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 64\n1 2\n3 4\n";
    let files: [(_, &[u8]); 3] =
        [("weathers/own.toml", weather), ("part.toml", b"seed = 7"), ("own.asc", asc)];
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let whole = folder.path().to_str().unwrap();
    let keys = [
        "include = ['HERE/part.toml']",
        "sky = { weather = 'own' }\nweather = { folder = 'HERE/weathers' }",
        "terrain = { heightmap = 'HERE/own.asc', layers = [{}] }",
        "terrain = { heightmap = 'HERE/*.asc', layers = [{}] }",
    ];
    let server = Scripted::new(&[]);
    let refusal = |pack: Vec<u8>, options: OpenOptions| {
        server.replace(&pack);
        let error = client().open(&server.address, &options).expect_err("it opened").to_string();
        assert!(
            ["reads no other file", "no file matches", "holds no .toml"]
                .iter()
                .any(|it| error.contains(it)),
            "{error}"
        );
    };
    for place in [whole.to_owned(), "../".repeat(20) + whole] {
        for key in keys.map(|key| key.replace("HERE", &place)) {
            let text =
                if key.starts_with("terrain") { "format = 1\n" } else { GROUND }.to_owned() + &key;
            OpenOptions::new().parse(&text, folder.path()).unwrap();
            refusal(forged(&[("world.toml", text.as_bytes())]), OpenOptions::new());
            let overrides = key.lines().map(|line| line.replacen(" = ", "=", 1));
            refusal(packed(GROUND, &[]), overrides.fold(OpenOptions::new(), OpenOptions::set));
        }
    }

    // Nor does an entry with a local file's name lead to that file, which an editor would write to.
    let text = format!("{GROUND}weather = {{ folder = '{whole}/weathers' }}");
    server.replace(&forged(&[
        ("world.toml", text.as_bytes()),
        (&format!("files/{whole}/weathers/own.toml"), weather),
    ]));
    let mut world = open(&client(), &server.address);
    world.set_weather("own", Default::default()).unwrap();
    assert_eq!((world.weather_file("own"), world.files().count()), (None, 0));
    let saved = folder.path().join("saved.toml");
    assert!(
        world.save(&saved).unwrap_err().to_string().contains("cannot be saved") && !saved.exists()
    );
}

#[test]
fn an_override_may_change_anything_else_and_name_what_is_packed() {
    let text = format!("{GROUND}include = ['part.toml']");
    let part = b"[[objects]]\nname = 'a'\nmodel = 'builtin:rock'\nposition = [9, 0, 9]";
    let server = Scripted::new(&packed(&text, &[("part.toml", part)]));
    let options = OpenOptions::new().set("terrain.size=128").set("include=['part.toml']");
    let mut world = client().open(&server.address, &options).unwrap();
    assert_eq!((world.terrain().size().x, stream(&mut world, 0.0, 64.0).len()), (128.0, 1));
}
