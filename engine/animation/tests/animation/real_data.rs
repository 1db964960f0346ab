//! Other people's rigs, against the poses that an independent reader of glTF gives.

use std::path::PathBuf;

use glam::Vec3;
use rainshadow_animation::{Animator, Clips, Model, Motion};

fn path(name: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("RAINSHADOW_TEST_DATA").expect("RAINSHADOW_TEST_DATA names the folder"),
    )
    .join(name)
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn every_pose_is_within_a_thousandth_of_its_size() {
    let (table, mut worst) = (std::fs::read_to_string(path("expected-poses.tsv")).unwrap(), 0f32);
    let mut exact_means = 0;
    for row in table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))) {
        let numbers = Vec::from_iter(row[3..].iter().map(|text| text.parse::<f32>().unwrap()));
        let [min, max, mean] = [1, 4, 7].map(|first| Vec3::from_slice(&numbers[first..]));
        let (model, clip) = (Model::open(path(row[0])).unwrap(), row[1].parse::<usize>().unwrap());
        let written =
            rainshadow_asset::export::glb(Animator::new(&model).unwrap().model()).unwrap();
        // It also has to survive being saved, and being given its own clips again.
        let borrowed = Clips::open(path(row[0])).and_then(|clips| clips.add_to(&model)).ok();
        for model in [model, Model::from_bytes(&written).unwrap()].into_iter().chain(borrowed) {
            let mut animator = Animator::new(&model).unwrap();
            assert_eq!(animator.clips().nth(clip).unwrap().0, row[2]);
            animator.play(Motion::clip(clip).once().start(numbers[0].into())).unwrap();
            let (pose, [low, high]) = (animator.pose(), animator.model().data().bounds);
            // The table's mean is over the file's vertices, which are one for each corner if it has no indices.
            let means = [pose.positions().unwrap().concat(), pose.triangles().unwrap().concat()]
                .map(|all| {
                    (all.iter().map(|at| at.as_dvec3()).sum::<glam::DVec3>() / all.len() as f64)
                        .as_vec3()
                        - mean
                });
            let [least, greatest] = pose.bounds().unwrap();
            let errors = [
                least - min,
                greatest - max,
                means[usize::from(means[1].length() < means[0].length())],
            ];
            let error = errors.map(|error| error.abs().max_element() / (max - min).max_element());
            // Welding equal vertices shifts their mean a little, so that is exact only in files that have none.
            assert!(error[0].max(error[1]) < 1e-3 && error[2] < 0.03, "{row:?}: {error:?}");
            exact_means += usize::from(error[2] < 1e-3);
            assert!(low.cmple(min).all() && high.cmpge(max).all(), "{row:?}");
            worst = worst.max(error[0]).max(error[1]);
        }
    }
    println!("the worst is {worst} of its model's size, and {exact_means} means are exact");
    assert!(exact_means > 2 * table.lines().count());
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn the_fox_keeps_its_paws_in_every_mesh_level() {
    let loss = crate::levels::worst_loss(&Model::open(path("gltf/Fox/Fox.glb")).unwrap());
    assert!(loss < 1.6, "{loss}");
}
