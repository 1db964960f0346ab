//! Changing the objects of the world's files, and keeping those changes.

use std::sync::Arc;

use rainshadow_core::geometry::Bounds;
use rainshadow_world::glam::{DVec2, DVec3, Vec3};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::cells::{CellView, HlodCut, StreamingCamera, VisibleCell};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::region::RegionView;
use rainshadow_world::{
    Camera, Error, ObjectId, OpenOptions, QueryFilter, ThingId, Transform, World,
};
use tempfile::TempDir;

use crate::reloading::save;
use crate::streaming::stand;
use crate::{assert_refused, sample_copy};

const NAMES: [&str; 4] = ["kept", "hidden", "moved", "removed"];
const PLACES: [f64; 5] = [100.0, 140.0, 180.0, 220.0, 300.0];

fn text(more: &str) -> String {
    let object = |(name, x)| {
        format!(
            "[[objects]]\nname = '{name}'\nmodel = 'wedge.gltf'\nposition = [{x}, 0, 100]\nscale = 6\n"
        )
    };
    let head = "format = 1\nterrain = { size = 9000, layers = [{}] }\nlayers = [{ name = 'fair' }]
        foliage = [{ name = 'tuft', model = 'wedge.gltf', density = 2 }]\n";
    format!("{head}{}{more}", String::from_iter(NAMES.into_iter().zip(PLACES).map(object)))
}

fn open(more: &str) -> (TempDir, World) {
    let folder = sample_copy();
    std::fs::write(folder.path().join("world.toml"), text(more)).unwrap();
    let world = World::open(folder.path().join("world.toml")).unwrap();
    (folder, world)
}

fn named(name: &str) -> ThingId {
    ThingId::named("objects", name)
}

fn handle(world: &World, name: &str) -> ObjectId {
    world.object_id(named(name)).unwrap()
}

fn edit(world: &mut World) {
    let [_, hidden, moved, removed] = NAMES.map(|name| handle(world, name));
    world.set_object_visible(hidden, false).unwrap();
    world
        .move_object(moved, Transform::at(300.0, 0.0, 100.0).with_scale(DVec3::splat(6.0)))
        .unwrap();
    world.remove_object(removed).unwrap();
}

/// What stands at a place, once every way of asking agrees.
#[track_caller]
fn standing(world: &World, x: f64) -> Option<ThingId> {
    let (top, foot) = (DVec3::new(x, 50.0, 100.0), DVec3::new(x, 0.0, 100.0));
    let filter = QueryFilter::new().read_cells(true);
    let id = world.cast_ray(top, DVec3::NEG_Y, 99.0, &filter).unwrap().hit.unwrap().id;
    let region = RegionView::of(world, Bounds::around(foot, DVec3::ONE)).unwrap();
    let answers = [
        world.raycast(top, DVec3::NEG_Y).unwrap().id,
        world.viewer(0).unwrap().raycast(top, DVec3::NEG_Y, 99.0).unwrap().unwrap().id,
        world.overlap_sphere(foot, 7.0, &filter).unwrap().pop().map(|overlap| overlap.id),
        region.objects().unwrap().pop().map(|collider| collider.id),
    ];
    assert_eq!(answers, [id; 4]);
    let plants = world.plants(DVec2::new(x - 2.0, 98.0), DVec2::new(x + 2.0, 102.0)).unwrap();
    assert_eq!(plants.count() == 0, id.is_some());
    id
}

/// What a camera at `position` draws, and the version of its picture.
fn drawn(world: &World, position: DVec3) -> (Vec<VisibleCell>, u64) {
    let camera = Camera::look_at(position, DVec3::new(160.0, 0.0, 100.0));
    let camera = StreamingCamera::new(&camera, [200; 2], world.terrain());
    let (mut cells, identity, mut cut) = (CellView::lock(world), Arc::new(()), HlodCut::default());
    cells.look(&identity, camera);
    cells.wait();
    (cells.cut(&mut cut, camera, 1.0, |_| true), cut.picture_version)
}

#[track_caller]
fn assert_edited(world: &mut World) {
    stand(world, 8000.0, 8000.0);
    stand(world, 200.0, 100.0);
    let expected = [Some(named("kept")), None, None, None, Some(named("moved"))];
    assert_eq!(PLACES.map(|x| standing(world, x)), expected);
    let (cells, _) = drawn(world, DVec3::new(160.0, 9.0, 150.0));
    let streamed = cells.iter().flat_map(|cell| &cell.content.objects).map(|object| object.id);
    assert_eq!(Vec::from_iter(streamed), [named("kept")]);
    assert!(matches!(world.object_id(named("removed")), Err(Error::StaleHandle)));
}

#[test]
fn a_change_lasts_through_unloading_packed_or_not_and_every_query_agrees() {
    let (folder, world) = open("");
    let pack = folder.path().join("world.pack");
    OpenOptions::new().pack(folder.path().join("world.toml"), &pack).unwrap();
    for (mut world, is_loaded) in [(world, true), (World::open(pack).unwrap(), false)] {
        if is_loaded {
            stand(&mut world, 200.0, 100.0);
            assert_eq!(standing(&world, 220.0), Some(named("removed")));
        }
        let (before, kept) = (WorldVersion::of(&world), handle(&world, "kept"));
        assert_refused(world.move_object(kept, Transform::at(f64::NAN, 0.0, 0.0)), &["position"]);
        assert_eq!(WorldVersion::of(&world), before);
        edit(&mut world);
        assert_eq!(ObjectView::of(&world).removals().revision(), 3);
        assert_edited(&mut world);
        world.set_object_visible(handle(&world, "hidden"), true).unwrap();
        assert_eq!(standing(&world, 140.0), Some(named("hidden")));
    }
}

#[test]
fn the_picture_changes_at_once_and_a_proxy_loses_just_what_was_taken() {
    let (_folder, mut world) = open("");
    let faces = |cells: &[VisibleCell]| -> usize {
        cells.iter().flat_map(|cell| &cell.content.proxy).map(|proxy| proxy.indices.len() / 3).sum()
    };
    let views = [DVec3::new(160.0, 9.0, 150.0), DVec3::new(160.0, 9.0, 2500.0)];
    let before = views.map(|position| drawn(&world, position));
    edit(&mut world);
    let after = views.map(|position| drawn(&world, position));
    assert!(before[0].1 != after[0].1 && before[1].1 != after[1].1);
    assert_eq!([faces(&before[1].0), faces(&after[1].0)], [4, 1]);
}

#[test]
fn live_editing_keeps_the_hosts_changes_and_follows_the_files_families() {
    let family = |x, y| {
        format!(
            "[[objects]]\nname = 'mast'\nmodel = 'wedge.gltf'\nposition = [{x}, 0, 500]
            [[objects]]\nname = 'flag'\nmodel = 'wedge.gltf'\nparent = 'mast'\nposition = [0, {y}, 0]
            [[lights]]\nparent = 'flag'\n"
        )
    };
    let (folder, mut world) = open(&family(500, 9));
    edit(&mut world);
    let (mast, flag) = (handle(&world, "mast"), handle(&world, "flag"));
    world.set_object_tint(flag, Vec3::X).unwrap();
    let lamps =
        |world: &World| Vec::from_iter(ObjectView::of(world).drawn_lights().map(|at| at.position));

    save(&folder, &mut world, "world.toml", text(&family(600, 9))).unwrap();
    assert_edited(&mut world);
    assert_eq!(lamps(&world), [DVec3::new(600.0, 9.0, 500.0)]);
    assert_eq!(ObjectView::of(&world).added().find(flag.into()).unwrap().tint, Vec3::X);

    world.move_object(mast, Transform::at(700.0, 0.0, 500.0)).unwrap();
    save(&folder, &mut world, "world.toml", text(&family(600, 12))).unwrap();
    assert_eq!(lamps(&world), [DVec3::new(700.0, 12.0, 500.0)]);

    world.remove_object(mast).unwrap();
    save(&folder, &mut world, "world.toml", text(&family(650, 15))).unwrap();
    assert!(lamps(&world).is_empty() && world.object_pose(flag).is_err() && world.edition() == 3);
}

#[test]
fn an_object_that_has_left_its_cell_still_follows_its_layer() {
    let (folder, mut world) = open("layers = 'fair'");
    stand(&mut world, 200.0, 100.0);
    world.set_object_tint(handle(&world, "removed"), Vec3::X).unwrap();
    let shows = |world: &World| ObjectView::of(world).added().find(named("removed")).is_some();
    assert!(shows(&world));
    world.set_layer("fair", false).unwrap();
    assert!(!shows(&world));
    save(&folder, &mut world, "world.toml", text("").replace("layers = [{ name = 'fair' }]", ""))
        .unwrap();
    assert!(shows(&world));
}
