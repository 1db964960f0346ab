//! What distance takes from a character, and the bounds on that.

use glam::Vec3;
use parry3d::query::PointQuery;
use parry3d::shape::TriMesh;
use rainshadow_animation::{Animator, Model, Motion};
use rainshadow_asset::model::SkinLevel;

use crate::{animator, seconds};

#[test]
fn every_mesh_level_keeps_the_knee() {
    let mut animator = animator();
    animator.play(Motion::clip("bend").once().start(1.0)).unwrap();
    let (positions, model) = (animator.pose().positions().unwrap().remove(0), animator.model());
    let (submesh, skin) = (&model.data().submeshes[0], model.skin().unwrap());
    assert!(submesh.lods().last().unwrap().indices.len() * 30 < submesh.indices.len());
    for (lod, level) in submesh.lods().iter().zip(&skin.levels[1..]) {
        assert!(lod.indices.iter().all(|index| *index < level.vertices[0]));
        // A triangle that bridged the knee would cut the corner, far from any vertex of the full mesh.
        for corners in lod.indices.as_chunks::<3>().0 {
            let middle =
                corners.iter().map(|corner| positions[*corner as usize]).sum::<Vec3>() / 3.0;
            let gap = positions.iter().map(|at| at.distance(middle)).fold(f32::MAX, f32::min);
            assert!(gap < 1.5 * lod.error + 0.03, "{gap} at an error of {}", lod.error);
        }
    }
}

#[test]
fn the_coarsest_level_is_a_few_triangles() {
    for name in ["person", "maid", "deer"] {
        let animator = Animator::new(&Model::built_in(name).unwrap()).unwrap();
        let (model, levels) = (animator.model(), &animator.model().skin().unwrap().levels);
        let triangles = |error| {
            model
                .data()
                .submeshes
                .iter()
                .map(|at| at.indices_within(error).len() / 3)
                .sum::<usize>()
        };
        println!(
            "{name}: {:?}",
            Vec::from_iter(levels.iter().map(|at| (at.error, triangles(at.error), at.deltas)))
        );
        assert!(triangles(f32::MAX) < 150, "{name}");
    }
}

#[test]
fn a_far_pose_stays_near_the_true_one_and_within_the_bounds() {
    for (name, clip) in [("person", "run"), ("person", "idle"), ("deer", "run")] {
        let mut animator = Animator::new(&Model::built_in(name).unwrap()).unwrap();
        animator.play(clip).unwrap();
        let [min, max] = animator.model().data().bounds;
        for step in 0..24 {
            animator.advance(seconds(0.173));
            let (exact, tolerance) = (animator.pose(), 0.002 * 2f32.powi(step % 8));
            let mut far = exact.clone();
            animator.pose_into(&mut far, animator.time(), tolerance);
            let [exact, far] = [exact, far].map(|pose| pose.positions().unwrap().concat());
            let stray = exact.iter().zip(&far).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
            assert!(stray < 1.5 * tolerance, "{name} {clip}: {stray} for {tolerance}");
            assert!(exact.iter().all(|at| at.cmpge(min).all() && at.cmple(max).all()));
        }
    }
}

#[test]
fn poses_with_one_key_are_equal_and_far_ones_are_few() {
    let (mut animator, mut by_key) = (animator(), std::collections::HashMap::new());
    animator.play("bend").unwrap();
    let mut pose = animator.pose();
    for time in (0..2000).map(|step| f64::from(step) * 0.0137) {
        animator.pose_into(&mut pose, time, 0.05);
        assert_eq!(
            by_key.entry(animator.pose_key(time, 0.05)).or_insert(pose.palette().to_vec()),
            pose.palette()
        );
    }
    assert!((10..70).contains(&by_key.len()), "{}", by_key.len());
}

/// How far from a mesh level a vertex of the full mesh lies at most, as a multiple of that level's error.
pub fn worst_loss(model: &Model) -> f32 {
    let animator = Animator::new(model).unwrap();
    let loss = |level: &SkinLevel| {
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for submesh in &animator.model().data().submeshes {
            let corners = submesh.indices_within(level.error).as_chunks::<3>().0.iter();
            triangles.extend(corners.map(|all| all.map(|at| at + positions.len() as u32)));
            positions.extend(submesh.vertices.iter().map(|vertex| vertex.position));
        }
        let mesh = TriMesh::new(positions.clone(), triangles).unwrap();
        let gaps = positions.iter().map(|at| mesh.distance_to_local_point(*at, false));
        gaps.fold(0.0, f32::max) / level.error
    };
    animator.model().skin().unwrap().levels[1..].iter().map(loss).fold(0.0, f32::max)
}

#[test]
fn no_mesh_level_shortens_a_limb_by_much_more_than_its_error() {
    for name in ["farmer", "deer"] {
        let loss = worst_loss(&Model::built_in(name).unwrap());
        assert!(loss < 2.1, "{name}: {loss}");
    }
}
