//! Changing a renderer's settings as it runs.

use rainshadow::{Object, Settings, Transform};

use crate::objects::plain;
use crate::rig::{Files, Rig, looking, soil};

#[test]
fn new_settings_give_a_new_renderers_picture_and_rebuild_only_what_they_touch() {
    let files = Files::new().image("soil.png", [256, 256], soil);
    let open = || {
        let text = "size = 64\n[[terrain.layers]]\nalbedo = 'soil.png'\n[[foliage]]\nmodel = 'builtin:grass'\ndensity = 1";
        let mut world = files
            .world(text, &["render.clouds=false", "render.ao=false", "render.reflections=false"]);
        world
            .add_object(Object::new(
                plain([0.6, 0.1, 0.1, 1.0], ""),
                Transform::at(30.0, 1.0, 26.0),
            ))
            .unwrap();
        Rig::new(world)
    };
    let (mut rig, camera) = (open(), looking([30.0, 2.5, 32.0], [30.0, 0.0, 25.0]));
    let mut last = rig.lit(&camera);
    // Each says whether the pages have to be baked again, and whether the shadows have to be drawn.
    type Change = (fn(&mut Settings), [bool; 2]);
    let changes: [Change; 7] = [
        (|settings| settings.bloom = false, [false, false]),
        (|settings| settings.taa = false, [false, false]),
        (|settings| (settings.taa, settings.vt.pages_per_frame) = (true, 64), [false, false]),
        (|settings| settings.shadows.resolution = 128, [false, true]),
        (|settings| settings.foliage_distance = 0.1, [false, true]),
        (|settings| (settings.vt.cache_mib, settings.exposure) = (32, Some(14.0)), [true, false]),
        (|settings| settings.anisotropy = 1, [true, true]),
    ];
    for (index, (change, expected)) in changes.into_iter().enumerate() {
        let mut settings = rig.renderer.settings().clone();
        change(&mut settings);
        rig.renderer.set_settings(settings).unwrap();
        let baked = rig.frame(&camera).pages.unwrap().baked;
        assert_eq!([baked > 0, rig.passes().contains(&"shadows")], expected, "change {index}");
        let picture = rig.lit(&camera);
        assert!(picture.largest_difference(&last) > 0.0, "change {index}");
        last = picture;
    }
    let mut new = open();
    new.renderer.set_settings(rig.renderer.settings().clone()).unwrap();
    assert!(new.lit(&camera).psnr(&last) > 60.0);

    let (kept, mut wrong) = (rig.renderer.settings().clone(), Settings::default());
    wrong.anisotropy = 99;
    assert!(rig.renderer.set_settings(wrong).unwrap_err().to_string().contains("anisotropy"));
    assert_eq!(*rig.renderer.settings(), kept);
}
