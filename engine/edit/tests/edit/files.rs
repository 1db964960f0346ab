//! Saving, merging and recovering.

use rainshadow_edit::{Editor, Resolution, Update};

use crate::{GROUND, Site, options, until, value};

const LAMPS: &str = "\n[[lights]]\nname = 'a'\nrange = 5\n\n[[lights]]\nname = 'b'\nrange = 5\n";

impl Site {
    /// As another program does.
    fn change_on_disk(&self, from: &str, to: &str) {
        std::fs::write(self.path("world.toml"), self.read("world.toml").replacen(from, to, 1))
            .unwrap();
    }

    fn range(&self, lamp: &str) -> f64 {
        self.editor
            .table(self.find("lights", lamp))
            .unwrap()
            .get("range")
            .unwrap()
            .as_number()
            .unwrap()
    }

    /// The next start, after a kill.
    fn start_again(&mut self) {
        self.editor.unsaved_copies();
        self.world = options().open(self.path("world.toml")).unwrap();
        self.editor = Editor::new(&mut self.world).unwrap();
    }
}

#[test]
fn a_save_changes_only_its_keys_in_the_files_that_they_came_from() {
    let main =
        format!("include = ['parts/a.toml']\n{GROUND}biomes = [{{ biome = 'parts/wood.toml' }}]\n");
    let part = "include = 'b.toml'\n[[objects]]\nmodel = 'builtin:rock'\nposition = [9, 0, 9]\n";
    let deep = "# Deep.\r\n[[objects]]\r\nname   = 'it' # Kept.\r\nmodel = 'builtin:rock'\r\nposition = [ 50,0,50 ]\r\n\r\n[objects.body]\r\ndensity = 1e3 # Water's.\r\n";
    let wood = "format = 1\n[[foliage]]\nname = 'ash'\nmodel = 'builtin:bush'\ndensity = 0.0\n";
    let mut site = Site::of(&[
        ("world.toml", main.as_str()),
        ("parts/a.toml", part),
        ("parts/b.toml", deep),
        ("parts/wood.toml", wood),
    ]);
    assert_eq!(site.pick(50.0, 50.0), Some(site.find("objects", "it")));
    site.set("objects", "it", "body", "{ density = 800 }");
    site.set("objects", "it", "position", "[50, 0, 60]");
    site.set("biome.foliage", "ash", "name", "'elm'");
    site.settle();
    assert_eq!(Vec::from_iter(site.world.species()), ["wood/elm"]);
    assert_eq!(
        site.editor.save(&mut site.world).unwrap(),
        ["parts/b.toml", "parts/wood.toml"].map(|name| site.path(name))
    );
    assert_eq!(site.read("parts/b.toml"), deep.replace("1e3", "800").replace(",50 ]", ",60 ]"));
    assert_eq!(
        [site.read("world.toml"), site.read("parts/wood.toml")],
        [main, wood.replace("'ash'", "\"elm\"")]
    );
}

#[test]
fn changes_on_disk_to_other_tables_are_merged_and_are_not_ours_to_undo() {
    let mut site = Site::new(LAMPS);
    site.set("lights", "b", "range", "7");
    site.change_on_disk("range = 5\n", "range = 66\n\n[[lights]]\nname = 'c'\nrange = 1\n");
    until(|| site.editor.update(&mut site.world).unwrap() == Update::Reloaded);
    assert_eq!(["a", "b", "c"].map(|lamp| site.range(lamp)), [66.0, 7.0, 1.0]);
    site.change_on_disk("range = 1", "range = 2");
    site.save();
    assert!(site.editor.undo(&mut site.world) && !site.editor.undo(&mut site.world));
    site.save();
    site.start_again();
    assert_eq!(["a", "b", "c"].map(|lamp| site.range(lamp)), [66.0, 5.0, 2.0]);
}

#[test]
fn a_table_that_both_have_changed_is_never_overwritten_without_asking() {
    for (resolution, kept) in [(Resolution::Mine, 7.0), (Resolution::Theirs, 9.0)] {
        let mut site = Site::new(LAMPS);
        site.set("lights", "a", "range", "7");
        site.change_on_disk("range = 5", "range = 9");
        site.change_on_disk("range = 5", "range = 3");
        let theirs = site.read("world.toml");
        assert!(
            site.editor.save(&mut site.world).unwrap_err().to_string().contains("changed on disk")
        );
        assert_eq!(
            (site.read("world.toml"), site.editor.conflict()),
            (theirs, Some(&*site.path("world.toml")))
        );
        site.editor.resolve(&mut site.world, resolution);
        assert_eq!(site.save(), LAMPS.replacen('5', &kept.to_string(), 1).replace('5', "3"));
        if resolution == Resolution::Theirs {
            site.editor.undo(&mut site.world);
            assert_eq!([site.range("a"), site.range("b")], [7.0, 3.0]);
        }
    }
}

#[test]
fn undo_brings_back_saved_work_that_an_older_copy_has_replaced() {
    let mut site = Site::new("");
    site.editor.add(&mut site.world, "lights", value("{ name = 'a', range = 5 }")).unwrap();
    site.save();
    std::fs::write(site.path("world.toml"), GROUND).unwrap();
    until(|| {
        site.editor.update(&mut site.world).is_ok() && site.editor.find("lights", "a").is_none()
    });
    site.editor.undo(&mut site.world);
    assert_eq!(site.range("a"), 5.0);
}

#[test]
fn unsaved_edits_reach_the_disk_by_themselves_and_are_offered_at_the_next_start() {
    let mut site = Site::new(LAMPS);
    // No frame follows, and the gesture never ends.
    site.editor.begin_gesture();
    site.set("lights", "a", "range", "7");
    until(|| site.path("world.unsaved.toml").exists());
    site.start_again();
    assert!(site.range("a") == 5.0 && !site.editor.recoveries()[0].is_outdated);

    // Other edits do not replace a copy that nobody has decided on.
    site.set("lights", "b", "range", "8");
    site.editor.unsaved_copies();
    assert!(
        site.read("world.unsaved-2.toml").contains('7')
            && site.read("world.unsaved.toml").contains('8')
    );
    site.editor.recover(&mut site.world).unwrap();
    assert_eq!(site.save(), LAMPS.replacen('5', "7", 1));
    assert_eq!(site.folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn curves_are_undone_kept_and_saved_like_all_else() {
    let haze = "format = 1\n[day]\n# Thick.\nfog_density = 1 # Very.\n";
    let mut site = Site::of(&[
        ("world.toml", format!("{GROUND}weather.folder = 'skies'\n").as_str()),
        ("skies/haze.toml", haze),
    ]);
    let curve = |site: &Site| {
        site.world
            .weather_curves("haze")
            .unwrap()
            .into_iter()
            .find(|curve| curve.property == "fog_density")
            .unwrap()
    };
    let mut thin = curve(&site);
    thin.keys[0].1 = [0.25; 3];
    site.editor.set_curve(&mut site.world, "haze", &thin).unwrap();
    site.start_again();
    site.editor.recover(&mut site.world).unwrap();
    assert_eq!(curve(&site).keys[0].1[0], 0.25);
    site.save();
    assert_eq!(site.read("skies/haze.toml"), haze.replace("y = 1", "y = 0.25"));
    site.editor.undo(&mut site.world);
    site.save();
    assert_eq!((site.read("skies/haze.toml").as_str(), curve(&site).keys[0].1[0]), (haze, 1.0));
}

#[test]
fn a_world_with_no_file_gets_one_and_a_pack_is_only_brushed() {
    let site = Site::new(LAMPS);
    let mut world = options().parse(GROUND, site.folder.path()).unwrap();
    let mut editor = Editor::new(&mut world).unwrap();
    editor.add(&mut world, "sky", value("{ time = '13:00' }")).unwrap();
    assert_eq!(editor.save(&mut world).unwrap(), [site.path("world-2.toml")]);
    assert_eq!(
        (site.read("world-2.toml"), world.time().hours()),
        (format!("{GROUND}\n[sky]\ntime = \"13:00\"\n"), 13.0)
    );

    options().pack(site.path("world.toml"), site.path("world.pack")).unwrap();
    let mut world = options().open(site.path("world.pack")).unwrap();
    let mut editor = Editor::new(&mut world).unwrap();
    assert!(
        editor.add(&mut world, "lights", value("{}")).unwrap_err().to_string().contains("a pack")
    );
    editor
        .dab(
            &mut world,
            rainshadow_world::Dab::new(rainshadow_world::Brush::Raise, [9.0; 2].into(), 9.0),
        )
        .unwrap();
    assert!(editor.save(&mut world).is_err());
    assert_eq!(editor.unsaved_copies(), [site.path("world.pack.unsaved.toml")]);
}

#[test]
fn a_table_that_is_put_before_an_edited_one_is_not_mistaken_for_it() {
    let mut site = Site::new(LAMPS);
    site.set("lights", "a", "range", "7");
    site.change_on_disk("range = 5", "range = 9");
    site.change_on_disk("[[lights]]", "[[lights]]\nname = 'c'\nrange = 1\n\n[[lights]]");
    assert!(site.editor.save(&mut site.world).is_err());
    site.editor.resolve(&mut site.world, Resolution::Mine);
    site.save();
    site.start_again();
    assert_eq!(["a", "b", "c"].map(|lamp| site.range(lamp)), [7.0, 5.0, 1.0]);
}

#[test]
fn a_file_that_is_broken_on_disk_and_mended_leaves_the_history_sound() {
    let mut site = Site::new(LAMPS);
    let original = site.read("world.toml");
    site.set("lights", "b", "range", "7");
    site.save();
    let whole = site.read("world.toml");
    for broken in [whole.replacen("range = 5", "range = [5", 1), String::new()] {
        std::fs::write(site.path("world.toml"), &broken).unwrap();
        let error = site.editor.save(&mut site.world).unwrap_err().to_string();
        assert!(error.contains("world.toml") && site.editor.fault().is_some(), "{error}");
        assert_eq!(site.read("world.toml"), broken);
    }
    std::fs::write(site.path("world.toml"), whole).unwrap();
    site.save();
    assert!(site.editor.undo(&mut site.world));
    site.save();
    assert_eq!(site.read("world.toml"), original);
}
