//! The real window, on an X server of its own, driven through xdotool.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use image::RgbImage;
use tempfile::TempDir;

use crate::process::{Process, poll, rainshadow, run};

const WORLD: &str = "# Kept.
format = 1
terrain = { size = 400, layers = [{ albedo = '#5a7d32' }] }
shots = [{ name = 'start', camera = [200, 20, 300], look_at = [200, 0, 260] }]
render = { clouds = false, shadows.resolution = 256, vt.compression = 'none' }
";

pub struct Desk {
    pub demo: Process,
    _server: Process,
    display: String,
    window: String,
    folder: TempDir,
}

impl Desk {
    fn new() -> Self {
        let world = "world.toml --size 320x180 --shaders wgsl";
        Self::open(WORLD, "shaders export wgsl", world, "Rainshadow.*ms")
    }

    /// Runs one command to its end, and then another until its window has a `title`.
    pub fn open(world: &str, first: &str, second: &str, title: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset".split(' '));
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let server = Process::start(server.stdout(File::create(path("display")).unwrap()));
        let number =
            || std::fs::read_to_string(path("display")).ok().filter(|line| line.ends_with('\n'));
        let display = format!(":{}", poll(number).expect("Xvfb never started").trim());
        std::fs::write(path("world.toml"), world).unwrap();
        assert!(run(rainshadow(first).current_dir(&folder)).status.success());
        let demo = Self::start(second, &folder, &display);
        let mut desk = Self { demo, _server: server, display, window: String::new(), folder };
        desk.find_window(title);
        desk
    }

    fn start(command: &str, folder: &TempDir, display: &str) -> Process {
        let (log, mut demo) =
            (File::create(folder.path().join("log")).unwrap(), rainshadow(command));
        demo.current_dir(folder).stdout(log.try_clone().unwrap()).stderr(log);
        Process::start(demo.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY"))
    }

    fn find_window(&mut self, title: &str) {
        let find = |desk: &Self| desk.xdotool(&format!("search --onlyvisible --name {title}"));
        self.wait("the window", |desk| !find(desk).is_empty());
        self.window = find(self);
        self.xdotool("windowfocus --sync WINDOW");
    }

    /// Kills the program, if it is still there, and starts another.
    pub fn start_again(&mut self, command: &str) {
        _ = self.demo.0.kill();
        self.demo.wait();
        let is_gone = || self.xdotool("search --name Rainshadow").is_empty().then_some(());
        poll(is_gone).expect("its window stayed");
        self.demo = Self::start(command, &self.folder, &self.display);
        self.find_window("Rainshadow.*ms");
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        command
            .args(arguments.replace("WINDOW", &self.window).split(' '))
            .env("DISPLAY", &self.display);
        String::from_utf8(run(&mut command).stdout).unwrap().trim().into()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn title(&self) -> String {
        self.xdotool("getwindowname WINDOW")
    }

    pub fn wait(&mut self, what: &str, is_met: impl Fn(&Self) -> bool) {
        let outcome = poll(|| match is_met(self) {
            true => Some(true),
            false => self.demo.0.try_wait().unwrap().map(|_| false),
        });
        assert!(
            outcome == Some(true),
            "no sign of {what} in {:?}:\n{}",
            self.title(),
            self.read("log")
        );
    }

    pub fn screenshot(&mut self) -> RgbImage {
        self.xdotool("key p");
        self.wait("a screenshot", |desk| desk.path("screenshot.png").exists());
        let picture = image::open(self.path("screenshot.png")).unwrap().into_rgb8();
        std::fs::remove_file(self.path("screenshot.png")).unwrap();
        picture
    }

    fn ground(&mut self) -> [u8; 3] {
        let picture = self.screenshot();
        picture[(4, picture.height() - 4)].0
    }
}

fn is_red([red, green, _]: [u8; 3]) -> bool {
    red / 2 > green
}

#[test]
fn an_interrupt_keeps_unsaved_strokes() {
    let mut desk = Desk::new();
    desk.xdotool("key Tab");
    desk.screenshot();
    desk.screenshot();
    desk.xdotool("key b mousemove --window WINDOW 300 120 click 1");
    desk.screenshot();
    run(Command::new("sh").args(["-c", &format!("kill -INT {}", desk.demo.0.id())]));
    assert!(desk.demo.wait().success(), "{}", desk.read("log"));
    assert!(desk.read("world.unsaved.toml").contains("builtin:scorch"));
}

#[test]
fn it_flies_resizes_edits_and_gets_over_faults() {
    let mut desk = Desk::new();
    assert!(desk.title().contains("200,20,300"), "{}", desk.title());
    desk.xdotool("key Tab keydown w");
    desk.wait("flight", |desk| !desk.title().contains(",300"));
    desk.xdotool("keyup w key c");
    desk.wait("the camera's options", |desk| desk.read("log").contains("--camera 200.000,"));

    desk.xdotool("key f");
    desk.wait("walking", |desk| {
        desk.title().contains("200,2,") && desk.title().contains("walking")
    });
    desk.xdotool("key space x 1");
    desk.wait("the shot", |desk| desk.title().contains("200,20,300"));

    for size in ["1 1", "500 3", "2 400", "640 480"].repeat(8).into_iter().chain(["300 200"]) {
        desk.xdotool(&format!("windowsize WINDOW {size}"));
    }
    desk.xdotool(
        "windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW key r",
    );
    desk.wait("the next weather", |desk| desk.title().contains("cloudy"));
    assert_eq!(desk.screenshot().dimensions(), (300, 200));
    let [red, green, _] = desk.ground();
    assert!(green > red && green > 30);

    let (shader, original) = (
        desk.path("wgsl/terrain_material/layers.wgsl"),
        desk.read("wgsl/terrain_material/layers.wgsl"),
    );
    std::fs::write(&shader, original.replace("saturate(blended.albedo)", "nonsense")).unwrap();
    desk.wait("the error", |desk| desk.title().contains("shader error"));
    assert!(desk.read("log").contains("layers.wgsl:"));
    std::fs::write(&shader, original.replace("saturate(blended.albedo)", "vec3f(0.6, 0.0, 0.0)"))
        .unwrap();
    desk.wait("the repair", |desk| !desk.title().contains("shader error"));
    assert!((0..200).any(|_| is_red(desk.ground())), "the ground turns red");

    desk.xdotool("key b b b mousemove --window WINDOW 150 120 click 1 key F9");
    desk.wait("a lost device", |desk| desk.read("log").contains("making a new device"));
    assert!((0..200).any(|_| is_red(desk.ground())), "it draws again");
    desk.xdotool("key ctrl+s");
    desk.wait("the save", |desk| desk.read("world.toml").contains("brush = \"raise\""));
    assert!(desk.read("world.toml").starts_with(WORLD));

    desk.xdotool("click 1 key Escape Escape Escape");
    assert!(desk.demo.wait().success(), "{}", desk.read("log"));
    let strokes = |name| desk.read(name).matches("[[strokes]]").count();
    assert_eq!([strokes("world.toml"), strokes("world.unsaved.toml")], [1, 2]);
    assert!(!desk.read("log").contains("panicked"), "{}", desk.read("log"));
}

#[test]
fn the_debugger_scrubs_by_tick_and_by_stage_and_plays_to_the_end() {
    let (record, replay) =
        ("simulate world.toml --seconds 2 --record a.rec", "replay a.rec a.rec --size 800x500");
    let mut desk = Desk::open(crate::replay::WORLD, record, replay, "tick.1");
    let shows = |desk: &mut Desk, input: &str, words: &str| {
        desk.xdotool(input);
        desk.wait(words, |desk| desk.title().contains(words));
    };
    shows(&mut desk, "key Right Right shift+Right Left 3", "tick 12 | contacts");
    // The timeline takes no click until it has been laid out, which the title does not tell.
    desk.wait("a click on the timeline", |desk| {
        desk.xdotool("mousemove --window WINDOW 403 470 click 1");
        desk.title().contains("tick 61 |")
    });
    for size in ["1 1", "500 3", "2 400", "640 480"] {
        desk.xdotool(&format!("windowsize --sync WINDOW {size}"));
    }
    shows(&mut desk, "key 2 c f space", "tick 120 | pairs");
    desk.xdotool("key Escape");
    assert!(desk.demo.wait().success(), "{}", desk.read("log"));
}

#[test]
fn it_follows_an_asset_server_and_saves_to_it() {
    let site = crate::command_line::Folder::new();
    let world = site.0.path().join("world.toml");
    std::fs::write(&world, WORLD).unwrap();
    let server = crate::sharing::AssetServer::start(&site, "127.0.0.1:0");
    let open = format!("{} --size 320x180", server.with_token);
    let mut desk = Desk::open("", "--version", &open, "Rainshadow.*ms");
    desk.xdotool("key Tab");
    std::fs::write(&world, WORLD.replace("#5a7d32", "#c01010")).unwrap();
    desk.wait("the edit", |desk| desk.read("log").contains("reloaded the world"));
    assert!((0..200).any(|_| is_red(desk.ground())), "the ground turns red");

    let strokes = || std::fs::read_to_string(&world).unwrap().matches("[[strokes]]").count();
    desk.xdotool("key b mousemove --window WINDOW 300 120 click 1");
    desk.screenshot();
    desk.xdotool("key ctrl+s");
    desk.wait("the upload", |desk| desk.read("log").contains("shared world.toml"));
    assert_eq!(strokes(), 1);
    drop(server);
    desk.wait("the loss", |desk| desk.title().contains("server away"));
    desk.xdotool("key Escape Escape");
    assert!(desk.demo.wait().success(), "{}", desk.read("log"));
}

#[test]
fn it_joins_a_game_with_only_the_invite_and_walks_and_asks_there() {
    let site = crate::serving::site();
    let server = crate::serving::GameServer::start(&site, "--no-save");
    let mut desk = Desk::open(
        "",
        "--version",
        &format!("run --join {} --size 320x180", server.invite),
        "Rainshadow.*ms",
    );
    assert!(desk.title().contains("200,2,210 | player 1"), "{}", desk.title());
    desk.xdotool("key Tab keydown s");
    desk.wait("walking", |desk| !desk.title().contains(",210"));
    desk.xdotool("keyup s key r key f");
    desk.wait("the next weather", |desk| desk.title().contains("cloudy"));
    assert!(desk.read("log").contains("cannot fly"));
    desk.xdotool("key Escape");
    assert!(desk.demo.wait().success(), "{}", desk.read("log"));
    let log = || std::fs::read_to_string(site.0.path().join("log")).unwrap();
    assert!(poll(|| log().contains("player 1 has gone").then_some(())).is_some());
}
