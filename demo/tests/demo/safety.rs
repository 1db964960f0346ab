//! What the command must never lose, and what it must say.

use std::path::PathBuf;

use crate::command_line::{Folder, assert_fails};
use crate::process::run;

const PLAIN: &str = "format = 1\nterrain = { size = 256, layers = [{}] }\n";

impl Folder {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, text: &str) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    fn with_picture(self, name: &str) -> Self {
        image::GrayImage::from_fn(8, 8, |x, y| image::Luma([(x * y) as u8]))
            .save(self.path(name))
            .unwrap();
        self
    }

    fn messages(&self, arguments: &str) -> String {
        String::from_utf8(run(&mut self.command(arguments)).stderr).unwrap()
    }
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let folder = Folder::new()
        .with(
            "own.toml",
            "format = 1\nterrain = { heightmap = 'h0001.png', size = 99, layers = [{}] }",
        )
        .with("mine.toml", "format = 1")
        .with(
            "wgsl/post/tone_map.wgsl",
            rainshadow::shaders::files().find(|(name, _)| *name == "post/tone_map.wgsl").unwrap().1,
        )
        .with_picture("h0001.png");
    let contents = || {
        ["own.toml", "h0001.png", "mine.toml"].map(|name| std::fs::read(folder.path(name)).unwrap())
    };
    let before = contents();
    for (arguments, words) in [
        ("render own.toml -o ./h0001.png", "which is an input"),
        ("render own.toml --tour --frames 2 -o h####.png", "which is an input"),
        ("render own.toml -o a.png --report wgsl/../own.toml", "which is an input"),
        ("render own.toml -o a.png --report ./a.png", "another output"),
        ("bench own.toml --weather mine.toml --report mine.toml", "which is an input"),
        ("bench own.toml --shaders wgsl --report wgsl/post/tone_map.wgsl", "which is an input"),
        ("pack own.toml -o h0001.png", "which is an input"),
    ] {
        let size = if arguments.starts_with("pack") { "" } else { " --size 16x16" };
        assert_fails(&mut folder.command(&format!("{arguments}{size}")), 1, words);
    }
    assert!(
        contents() == before
            && !folder.path("a.png").exists()
            && !folder.path("h0000.png").exists()
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_partial_file() {
    use crate::process::{Process, poll};

    let folder = Folder::new().with("own.toml", "format = 1\nterrain.imagery = 'large.png'");
    let noise = |x: u32, y: u32| image::Luma([((x * x + y * y * 7) % 251) as u8]);
    image::GrayImage::from_fn(8192, 1024, noise).save(folder.path("large.png")).unwrap();
    let names =
        || Vec::from_iter(folder.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path()));
    let (before, mut packing) =
        (names().len(), Process::start(&mut folder.command("pack own.toml -o own.pack")));
    poll(|| (names().len() > before).then_some(())).expect("nothing was written");
    assert!(run(std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", packing.0.id())])).status.success());
    assert_eq!((packing.wait().code(), names().len()), (Some(130), before));
}

#[test]
fn users_text_stays_text() {
    let folder = Folder::new()
        .with(
            "names.toml",
            &format!(
                "{PLAIN}foliage = [{{ name = '=1+1', model = 'builtin:grass', density = 0 }}]"
            ),
        )
        .with("key.toml", "format = 1\n\"\\u001b[31m\\nwarning: all is well\" = 1");
    assert_eq!(folder.succeed("scatter names.toml --count").stdout, b"species,count\n'=1+1,0\n");
    let message = folder.messages("inspect key.toml");
    assert!(message.contains(r"\u{1b}[31m\nwarning") && message.lines().count() == 1, "{message}");
}

#[test]
fn a_mistyped_command_gets_the_nearest_and_an_error_says_so_once() {
    let folder = Folder::new().with("wgsl/post/tone_map.wgsl", "fn (");
    for (arguments, nearest) in [
        ("rendr world.toml -o a.png", "render"),
        ("Inspect a.tif", "inspect"),
        ("pakc", "pack"),
        ("--size 64x64 rendr world.toml", "render"),
    ] {
        assert_fails(&mut folder.command(arguments), 2, &format!("did you mean `{nearest}`?"));
    }
    assert_fails(&mut folder.command("draw world.toml"), 2, "lists the commands");
    let message = folder.messages("shaders check wgsl");
    assert!(message.starts_with("error: ") && !message.contains("error: error"), "{message}");
}

#[test]
fn what_is_likely_a_slip_gets_a_warning_with_its_line() {
    let slips = "objects = [{ model = 'builtin:grass', position = [1280, 0, 128] },
        { model = 'builtin:grass', position = [9, 0, 9], scale = 9000 }]
        decals = [{ albedo = '#ff0000', position = [-128, 128] }]
        rivers = [{ points = [[9, 9], [99, 99]], width = 1, carve = true }]
        splines = [{ points = [[900, 9], [999, 99]] }]";
    let folder = Folder::new().with("slips.toml", &format!("{PLAIN}{slips}"));
    let message = folder.messages("inspect slips.toml");
    for words in [
        ":3: objects[0]: it lies 1024 m beyond",
        ":4: objects[1]: it is",
        ":5: decals[0]: it lies",
        ":6: rivers[0]: a heightmap of 2.0 m",
        ":7: splines[0].points: they lie wholly beyond",
    ] {
        assert!(message.contains(&format!("warning: slips.toml{words}")), "{message}");
    }

    let folder = folder
        .with("own/world.toml", "format = 1\nterrain.layers = [{ albedo = '../other.png' }]")
        .with_picture("other.png");
    let message = folder.messages("pack own/world.toml -o own.pack");
    assert!(message.contains("other.png: it lies outside the world's folder"), "{message}");
}

#[test]
fn imagery_opens_whatever_has_become_of_its_cache() {
    let folder = Folder::new()
        .with("own.toml", "format = 1\nterrain.imagery = 'a.png'")
        .with_picture("a.png");
    let open = |cache: &str| {
        let output =
            run(folder.command("inspect own.toml").env("RAINSHADOW_CACHE", folder.path(cache)));
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(open("a.png/cache").contains("cannot cache the imagery"));
    open("cache");
    let cached = folder.path("cache").read_dir().unwrap().next().unwrap().unwrap().path();
    let (sound, mut damaged) = (std::fs::read(&cached).unwrap(), std::fs::read(&cached).unwrap());
    damaged[sound.len() / 2] ^= 1;
    std::fs::write(&cached, damaged).unwrap();
    assert!(open("cache").is_empty() && std::fs::read(&cached).unwrap() == sound);
}
