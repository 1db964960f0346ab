//! Picking, moving, copying and reshaping.

use glam::{DQuat, DVec3};
use rainshadow_edit::{Adjustment, Shelf, Update, palette};

use crate::{GROUND, Site, value};

const HOUSES: &str = "
[[objects]]
model = 'builtin:rock'
position = [50, 0, 50]   # By the well.
scale = 4

# The big one.
[[objects]]
name = 'tor'
model = 'builtin:rock'
position = [100, 0, 50]
scale = 4

[[lights]]
name = 'torch'
parent = 'tor'
position = [1, 1, 0]
";

fn adjust(site: &mut Site, entries: &[rainshadow_edit::Entry], adjustment: Adjustment) {
    let grab = site.editor.grab(&site.world, entries).unwrap();
    site.editor.adjust(&mut site.world, &grab, adjustment).unwrap();
}

#[test]
fn a_drag_shows_at_once_is_one_step_and_leaves_one_object() {
    let mut site = Site::new(HOUSES);
    let (rock, grab) = site
        .pick(50.0, 50.0)
        .map(|rock| (rock, site.editor.grab(&site.world, &[rock]).unwrap()))
        .unwrap();
    site.editor.begin_gesture();
    for shift in [7.0, 20.0] {
        site.editor.adjust(&mut site.world, &grab, Adjustment::shift(DVec3::Z * shift)).unwrap();
        assert_eq!([site.pick(50.0, 50.0), site.pick(50.0, 50.0 + shift)], [None, Some(rock)]);
    }
    assert_eq!(site.save(), HOUSES.replace("[50, 0, 50]", "[50, 0, 70]"));
    assert_eq!([site.pick(50.0, 50.0), site.pick(50.0, 70.0)], [None, Some(rock)]);

    // Its id has changed with its place, and no copy of it may stay behind.
    site.editor.remove(&mut site.world, &[rock]).unwrap();
    for _before_and_after in 0..2 {
        assert!(
            site.world.raycast(DVec3::new(50.0, 50.0, 70.0), DVec3::NEG_Y).unwrap().id.is_none()
        );
        site.settle();
    }
    assert!(
        site.editor.undo(&mut site.world)
            && site.editor.undo(&mut site.world)
            && !site.editor.undo(&mut site.world)
    );
    assert_eq!(site.save(), HOUSES);
    assert_eq!([site.pick(50.0, 50.0), site.pick(50.0, 70.0)], [Some(rock), None]);
}

#[test]
fn what_the_editor_says_of_a_pose_is_what_the_parser_makes_of_it() {
    let mut site = Site::new(&format!(
        "{HOUSES}[[objects]]\nname = 'cap'\nmodel = 'builtin:rock'\nparent = 'tor'\nposition = [0, 1, 2]\n"
    ));
    let [tor, cap] = ["tor", "cap"].map(|name| site.find("objects", name));
    let turn = DQuat::from_euler(glam::EulerRot::XYZ, 0.3, -2.0, 0.7);
    adjust(&mut site, &[tor, cap], Adjustment::turn(turn));
    assert_eq!(site.editor.table(cap).unwrap().get("rotation"), None, "it turns with its parent");
    adjust(&mut site, &[cap], Adjustment::stretch(DVec3::new(1.0, 2.0, 1.0)));
    let before = site.editor.pose(&site.world, cap).unwrap().position;
    adjust(&mut site, &[cap], Adjustment::shift(DVec3::X * 5.0));
    site.save();
    let opened = crate::options().open(site.path("world.toml")).unwrap();
    let pose = |entry| {
        opened.object_pose(opened.object_id(site.editor.thing(entry).unwrap()).unwrap()).unwrap()
    };
    assert!(pose(tor).rotation.angle_between(turn) < 1e-4);
    assert!(pose(cap).position.distance(before + DVec3::X * 5.0) < 0.005);
    assert_eq!(pose(cap).scale, DVec3::new(4.0, 8.0, 4.0));
}

#[test]
fn things_keep_their_height_above_the_ground_or_land_on_it() {
    let hill = "strokes = [{ brush = 'raise', centre = [100, 100], radius = 5000, strength = 9 }]
        lights = [{ name = 'a', position = [0, 2, 0], above_ground = true }, { name = 'b', position = [0, 11, 0] }]";
    let mut site = Site::new(hill);
    let lamps = ["a", "b"].map(|name| site.find("lights", name));
    let clearances = |site: &Site| {
        let at = lamps.map(|lamp| site.editor.pose(&site.world, lamp).unwrap().position);
        at.map(|at| (at.y - site.world.terrain().height_at(at.x, at.z)).abs())
    };
    let before = clearances(&site);
    adjust(
        &mut site,
        &lamps,
        Adjustment::shift(DVec3::new(100.0, 0.0, 100.0)).following_ground(true),
    );
    assert!(
        before.iter().zip(clearances(&site)).all(|(before, after)| (before - after).abs() < 1e-3)
    );
    adjust(&mut site, &lamps, Adjustment::land());
    assert!(clearances(&site).iter().all(|clearance| *clearance < 1e-3));
}

#[test]
fn copies_renames_and_deletions_take_their_dependents_and_leave_comments() {
    let mut site = Site::new(HOUSES);
    let tor = site.find("objects", "tor");
    let copies = site.editor.duplicate(&mut site.world, &[tor]).unwrap();
    assert_eq!(copies, [site.find("objects", "tor-2")]);
    site.set("objects", "tor-2", "name", "'twin'");
    assert_eq!(
        site.editor.table(site.find("lights", "torch-2")).unwrap().get("parent"),
        Some(&"twin".into())
    );
    site.editor.remove(&mut site.world, &[tor]).unwrap();
    let text = site.save();
    assert!(
        text.contains("# The big one.")
            && !text.contains("'tor'")
            && text.matches("[[lights]]").count() == 1,
        "{text}"
    );
}

#[test]
fn a_group_is_picked_whole_and_shares_its_layers() {
    let mut site = Site::new(HOUSES);
    let rock = site.pick(50.0, 50.0).unwrap();
    let both = [rock, site.editor.duplicate(&mut site.world, &[rock]).unwrap()[0]];
    site.editor.set_layers(&mut site.world, &both[..1], &["ruins"]).unwrap();
    assert!(
        site.editor
            .group(&mut site.world, &both)
            .unwrap_err()
            .to_string()
            .contains("same data layers")
    );
    site.editor.undo(&mut site.world);
    site.editor.group(&mut site.world, &both).unwrap();
    assert_eq!(site.editor.group_of(rock), both);
    site.editor.set_layers(&mut site.world, &both[..1], &["ruins"]).unwrap();
    site.settle();
    assert!(site.pick(50.0, 50.0).is_some());
    site.world.set_layer("ruins", false).unwrap();
    assert_eq!(site.pick(50.0, 50.0), None);
}

#[test]
fn lines_are_picked_and_reshaped_with_their_comments_and_their_widths() {
    let river = "[[rivers]]\nname = 'beck'\nwidth = [2, 4, 6]\npoints = [\n  [10, 10], # Spring.\n  [50, 10], # Ford.\n  [90, 10],\n]\n";
    let mut site = Site::new(river);
    let beck = site.find("rivers", "beck");
    assert_eq!([site.pick(30.0, 12.0), site.pick(30.0, 20.0)], [Some(beck), None]);
    site.editor.move_point(&mut site.world, beck, 1, DVec3::new(50.0, 0.0, 30.5)).unwrap();
    assert_eq!(site.save(), river.replace("[50, 10]", "[50, 30.5]"));
    site.editor.insert_point(&mut site.world, beck, 2, DVec3::new(120.0, 0.0, 5.0)).unwrap();
    assert_eq!(
        site.save(),
        river
            .replace("[50, 10]", "[50, 30.5]")
            .replace("6]", "6, 6]")
            .replace("10],\n]", "10],\n  [120, 5],\n]")
    );
    (0..2).for_each(|_| site.editor.remove_point(&mut site.world, beck, 0).unwrap());
    assert_eq!(
        site.editor.table(beck).unwrap(),
        value("{ name = 'beck', width = [6, 6], points = [[90, 10], [120, 5]] }")
    );
    assert!(site.editor.remove_point(&mut site.world, beck, 0).is_err());
}

#[test]
fn an_edit_that_the_world_refuses_names_its_line_and_is_never_saved() {
    let mut site = Site::new(HOUSES);
    site.set("lights", "torch", "range", "-1");
    let error = site.editor.save(&mut site.world).unwrap_err().to_string();
    assert!(
        error.contains("world.toml:20: lights[0].range") && site.editor.fault().is_some(),
        "{error}"
    );
    assert_eq!(site.read("world.toml"), format!("{GROUND}{HOUSES}"));
    site.editor.undo(&mut site.world);
    site.settle();
    assert!(site.editor.fault().is_none() && !site.editor.has_unsaved());
    let stray = site.editor.add(&mut site.world, "lights", value("{ color = 1 }"));
    assert!(stray.unwrap_err().to_string().contains("colour"));
}

#[test]
fn a_restart_forgets_what_a_simulation_did_and_keeps_the_edits() {
    let mut site = Site::new(
        "objects = [{ name = 'ball', model = 'builtin:rock', position = [50, 30, 50], body = {} }]\n",
    );
    site.set("objects", "ball", "position", "[60, 30, 50]");
    site.settle();
    let place = |site: &Site| {
        site.world
            .object_pose(
                site.world
                    .object_id(site.editor.thing(site.find("objects", "ball")).unwrap())
                    .unwrap(),
            )
            .unwrap()
            .position
    };
    let mut simulation = rainshadow_sim::Simulation::new(&mut site.world).unwrap();
    (0..60).for_each(|_| _ = simulation.tick(&mut site.world, &[]).unwrap());
    site.world.set_time("17:00".parse().unwrap());
    assert!(place(&site).y < 26.0);
    site.editor.restart(&site.world).unwrap();
    assert_eq!(site.editor.settle(&mut site.world).unwrap(), Update::Restarted);
    assert_eq!((place(&site), site.world.time().hours()), (DVec3::new(60.0, 30.0, 50.0), 17.0));
    assert!(site.editor.has_unsaved());
}

#[test]
fn the_palette_has_the_folder_and_the_species_with_pictures_of_them() {
    let text =
        format!("{GROUND}foliage = [{{ name = 'pines', model = 'builtin:pine', density = 0 }}]");
    let site = Site::of(&[
        ("world.toml", text.as_str()),
        ("art/hut.glb", "broken"),
        ("moss/Moss_Color.png", ""),
        ("moss/Moss_Normal.png", ""),
    ]);
    let items = palette(&site.world, Some(site.folder.path()));
    let item = |shelf, name| {
        items.iter().find(|item| (item.shelf(), item.name()) == (shelf, name)).unwrap()
    };
    assert_eq!([items[0].name(), items[1].name()], ["art/hut.glb", "moss"]);
    assert!(
        item(Shelf::Model, "art/hut.glb").thumbnail().unwrap_err().to_string().contains("hut.glb")
    );
    for (shelf, name, cover) in [
        (Shelf::Species, "pines", 0.05..0.6),
        (Shelf::Model, "builtin:cottage", 0.3..0.9),
        (Shelf::Material, "builtin:rock", 0.99..1.01),
    ] {
        let picture = item(shelf, name).thumbnail().unwrap();
        let share = picture.pixels.iter().map(|pixel| f64::from(pixel[3])).sum::<f64>()
            / 255.0
            / picture.side.pow(2) as f64;
        assert!(cover.contains(&share), "{name} covers {share}");
    }
}
