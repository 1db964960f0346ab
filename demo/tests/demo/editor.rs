//! Building a world in the real window, with no text editor.

use rainshadow::World;
use rainshadow::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_edit::{Editor, Value};

use crate::window::Desk;

const SIZE: [u32; 2] = [640, 360];
/// From above, so that every pixel is ground. Only what makes frames quick is overridden.
const RUN: &str = "valley/world.toml --size 640x360 --camera 1020,70,1640 --look-at 1020,0,1590 \
    --set render.clouds=false --set render.shadows.cascades=0 --set render.foliage_distance=0 --set render.vt.enabled=false";

impl Desk {
    /// Sends input, and waits until the title has these words and the world has caught up.
    fn does(&mut self, input: &str, words: &str) {
        self.xdotool(input);
        self.wait(words, |desk| desk.title().ends_with(words));
    }

    fn takes(&mut self, search: &str) {
        self.xdotool(&format!("key ctrl+p type {search}"));
        self.xdotool("key Return");
        self.wait(search, |desk| desk.title().contains(&format!("placing {search}")));
    }
}

fn at([x, y]: [u32; 2]) -> String {
    format!("mousemove --window WINDOW {x} {y}")
}

fn clicks(pixels: &[[u32; 2]]) -> String {
    Vec::from_iter(pixels.iter().map(|pixel| format!("{} click 1", at(*pixel)))).join(" ")
}

#[test]
fn a_new_world_gets_a_house_a_lamp_a_road_a_lake_and_a_shot_and_survives_a_kill() {
    let mut desk = Desk::open("", "new valley", RUN, "Rainshadow.*ms");
    let (file, copy) = ("valley/world.toml", "valley/world.unsaved.toml");
    let (original, before) = (desk.read(file), World::open(desk.path(file)).unwrap());
    let (house, moved, lamp) = ([330, 120], [270, 150], [400, 130]);
    let (road, lake) =
        ([[60, 300], [200, 220], [420, 230]], [[460, 250], [600, 240], [610, 330], [450, 340]]);

    desk.does("key F5", "stopped");
    desk.xdotool("key F5");
    desk.takes("cottage");
    desk.does(&format!("key Tab {}", clicks(&[house])), "1 selected | unsaved");
    desk.xdotool(&format!("{} mousedown 1 {} mouseup 1", at(house), at(moved)));
    desk.takes("lamp");
    desk.does(&format!("key Tab {} key Escape", clicks(&[lamp])), "select | unsaved");
    desk.does(&format!("key j {}", clicks(&road)), "road of 3 | unsaved");
    desk.does(&format!("key Return key j j j {}", clicks(&lake)), "lake of 4 | unsaved");
    desk.does("key Return key k", "1 selected | unsaved");

    // Six steps: the house, its move, the lamp, the road, the lake and the shot.
    desk.does("key z z z z z z", "select");
    desk.does("key y y y y y y", "select | unsaved");
    desk.wait("the unsaved copy", |desk| {
        desk.path(copy).exists() && desk.read(copy).contains("name = \"shot\"")
    });
    desk.start_again(RUN);
    assert!(desk.read(file) == original && desk.read("log").contains("never saved"));
    desk.does("key ctrl+r key Tab", "select | unsaved");
    desk.does("key ctrl+s", "select");
    assert!(!desk.path(copy).exists());

    desk.start_again(RUN);
    desk.xdotool("key Tab");
    desk.wait("the house", |desk| {
        desk.xdotool(&clicks(&[[moved[0], moved[1] - 4]]));
        desk.title().ends_with("1 selected")
    });

    let text = desk.read(file);
    let mut lines = text.lines();
    assert!(original.lines().all(|line| lines.any(|own| own == line)), "{text}");
    let mut world = World::open(desk.path(file)).unwrap();
    let (editor, camera) = (Editor::new(&mut world).unwrap(), world.apply_shot("shot").unwrap());
    assert!(camera.position.distance(DVec3::new(1020.0, 70.0, 1640.0)) < 0.01);
    let under = |[x, y]: [u32; 2]| {
        let (origin, direction) = camera.ray(DVec2::new(x.into(), y.into()), SIZE);
        before.terrain().raycast(origin, direction).unwrap().position.xz()
    };
    for (kind, pixels) in
        [("objects", &[moved][..]), ("lights", &[lamp]), ("splines", &road), ("water", &lake)]
    {
        let entry = editor.entries(kind).last().unwrap().0;
        let points = editor.points(&world, entry);
        let is_there = points
            .iter()
            .zip(pixels)
            .all(|(point, pixel)| point.position.xz().distance(under(*pixel)) < 0.3);
        assert!(is_there && points.len() == pixels.len(), "{kind}: {points:?}");
    }
    let model = editor.table(editor.entries("objects").next().unwrap().0).unwrap().remove("model");
    assert_eq!(model, Some(Value::from("builtin:cottage")));
    let middle = under([530, 290]);
    assert!(
        world.water_at(middle.x, middle.y).is_some()
            && before.water_at(middle.x, middle.y).is_none()
    );
}
