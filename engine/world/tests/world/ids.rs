//! The one id that each thing has.

use std::collections::BTreeSet;

use rainshadow_world::glam::DVec3;
use rainshadow_world::{
    CellEvent, Decal, Item, Light, Model, Object, OpenOptions, Texture, ThingId, Transform, World,
};

use crate::streaming::{cells_sample, stand};
use crate::{PLAIN, parse, sample};

fn things_near(world: &mut World, x: f64, z: f64) -> Vec<ThingId> {
    let mut ids = Vec::new();
    for event in stand(world, x, z) {
        if let CellEvent::Loaded(cell) = event {
            assert!(cell.data::<Item>().all(|(id, _)| cell.things().any(|other| other == id)));
            ids.extend(cell.things());
        }
    }
    ids.sort();
    ids
}

fn id_under(world: &World, x: f64, z: f64) -> Option<ThingId> {
    world.raycast(DVec3::new(x, 900.0, z), DVec3::NEG_Y).unwrap().id
}

#[test]
fn ids_last_through_unloading_and_are_the_same_in_a_pack() {
    let [source, packed, older] =
        ["world.toml", "../pack-3/world.pack", "world.pack"].map(|name| {
            let mut world = World::open(cells_sample(name)).unwrap();
            let ids = things_near(&mut world, 100.0, 100.0);
            assert!(
                BTreeSet::from_iter(&ids).len() == ids.len()
                    && ids.contains(&id_under(&world, 100.0, 100.0).unwrap())
            );
            stand(&mut world, 3000.0, 3000.0);
            assert_eq!(id_under(&world, 100.0, 100.0), None);
            assert_eq!(things_near(&mut world, 100.0, 100.0), ids);
            ids
        });
    // Two objects, a light, two decals and an item.
    assert_eq!((source.len(), &source), (6, &packed));
    for (list, name) in [("objects", "left"), ("objects", "right"), ("items", "start")] {
        assert!(source.contains(&ThingId::named(list, name)));
    }
    // A pack of version 2 has ids of its own, and none for a decal that is larger than a metre.
    assert_eq!(older.len(), 5);
}

#[test]
fn an_edit_of_the_world_file_passes_no_id_to_another_thing() {
    let ids = |objects: &[(&str, u32)], cells: &str| {
        let tables = objects.iter().map(|(name, x)| {
            format!("[[objects]]\nname = '{name}'\nmodel = 'wedge.gltf'\nposition = [{x}, 0, 50]\n")
        });
        let mut world =
            parse(&format!("format = 1\n{cells}{PLAIN}{}", String::from_iter(tables))).unwrap();
        stand(&mut world, 50.0, 50.0);
        Vec::from_iter(objects.iter().map(|(_, x)| id_under(&world, f64::from(*x), 50.0).unwrap()))
    };
    let before =
        ids(&[("", 10), ("tree", 20), ("", 30), ("tree", 40), ("gate", 50), ("tree", 60)], "");
    let after = ids(
        &[("gate", 90), ("tree", 60), ("", 70), ("", 30), ("tree", 40)],
        "streaming.cell_size = 16",
    );
    assert_eq!(
        [after[0], after[1], after[3], after[4]],
        [before[4], before[5], before[2], before[3]]
    );
    assert!(!before.contains(&after[2]));
}

#[test]
fn added_things_are_numbered_alike_by_every_program_and_never_twice() {
    let run = || {
        let mut world = OpenOptions::new().parse(&format!("format = 1{PLAIN}"), ".").unwrap();
        let wedge = |x| {
            Object::new(Model::open(sample("wedge.gltf")).unwrap(), Transform::at(x, 0.0, 50.0))
        };
        let first = world.add_object(wedge(10.0)).unwrap();
        world.remove_object(first).unwrap();
        let second = world.add_object(wedge(10.0)).unwrap();
        world.move_object(second, Transform::at(50.0, 0.0, 50.0)).unwrap();
        assert_eq!(id_under(&world, 50.0, 50.0), Some(second.into()));
        let light = world.add_light(Light::new(DVec3::ZERO, 1.0)).unwrap();
        let decal = world.add_decal(Decal::new(Texture::colour([0; 3]))).unwrap();
        [first.into(), second.into(), light.into(), ThingId::from(decal)]
    };
    let ids = run();
    assert!(ids == run() && BTreeSet::from(ids).len() == 4 && ids.iter().all(|id| id.is_added()));
}
