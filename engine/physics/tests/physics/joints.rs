//! Joints against closed forms.

use std::f64::consts::PI;

use glam::DVec3;
use rainshadow_physics::{Joint, Physics};

use crate::bodies::crate_at;
use crate::solids::assert_near;
use crate::stage::{FLAT, GRAVITY, Stage, assert_close, assert_refused, parse};

#[test]
fn a_pendulum_has_its_period() {
    for joint in [
        "kind = 'hinge'\naxis = [0, 0, 1]\nposition = [50, 9, 50]",
        "kind = 'ball'\nposition = [50, 9, 50]",
        "kind = 'rope'\nposition = [50, 5, 50]\nend = [0, 4, 0]",
    ] {
        let bob = crate_at([50.0, 5.0, 50.0], "velocity = [0.8, 0, 0]");
        let mut stage =
            Stage::flat(&format!("{bob}scale = 0.1\n[[joints]]\nbody = 'crate'\n{joint}"));
        stage.run(3.0);
        let ticks =
            (180..400).find(|_| (stage.tick(), stage.position("crate").x > 50.0).1).unwrap();
        assert_near(f64::from(ticks) / 60.0, 2.0 * PI * (4.0 / GRAVITY).sqrt(), 0.02);
    }
}

#[test]
fn a_motor_drives_a_slider_to_its_limit_and_a_joint_can_go() {
    let mut stage = Stage::flat(&crate_at([50.0, 5.0, 50.0], ""));
    let object = stage.object("crate");
    let slider = Joint::slider([50.0, 5.0, 50.0].into(), DVec3::Y).limits(0.0, 3.0).motor(1.0, 1e6);
    let joint = stage.physics.add_joint(&stage.world, slider, object, None).unwrap();
    stage.run(2.0);
    assert_close(stage.position("crate").y, 7.0, 0.05);
    stage.run(3.0);
    assert_close(stage.position("crate").y, 8.0, 0.02);
    stage.physics.remove_joint(joint).unwrap();
    stage.run(3.0);
    assert_close(stage.position("crate").y, 0.5, 0.02);
    assert!(stage.physics.remove_joint(joint).is_err());
}

#[test]
fn what_hangs_from_an_object_falls_when_that_goes() {
    let mut stage = Stage::flat(&crate_at([50.0, 5.0, 50.0], ""));
    let (object, beam) = (stage.object("crate"), stage.add_box([50.0, 8.0, 50.0], [1.0; 3]));
    stage
        .physics
        .add_joint(&stage.world, Joint::fixed([50.0, 6.0, 50.0].into()), object, Some(beam))
        .unwrap();
    stage.run(2.0);
    assert_close(stage.position("crate").y, 5.0, 0.01);
    stage.world.remove_object(beam).unwrap();
    stage.run(3.0);
    assert_close(stage.position("crate").y, 0.5, 0.02);
}

#[test]
fn a_wrong_joint_is_named() {
    let text = |joint: &str| {
        format!("{FLAT}\n{}[[joints]]\nposition = [0, 0, 0]\n{joint}", crate_at([0.0; 3], ""))
    };
    assert_refused(parse(&text("body = 'crate'\nkind = 'hinge'")), &["joints[0]", "axis"]);
    assert_refused(
        parse(&text("body = 'crate'\nkind = 'ball'\nlimits = [0, 1]")),
        &["joints[0]", "only a hinge"],
    );
    assert_refused(
        Physics::new(&mut parse(&text("body = 'crat'\nkind = 'ball'")).unwrap()),
        &[":8", "joints[0]", "`body`"],
    );
}
