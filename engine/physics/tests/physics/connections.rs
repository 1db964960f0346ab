//! The connection graph against a flood fill, its cost, and the budget for breaks.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rainshadow_physics::internals::{BreakBudget, ClusterId, ConnectionGraph};

fn flood(start: u32, joints: &BTreeSet<[u32; 2]>) -> BTreeSet<u32> {
    let mut found = BTreeSet::from([start]);
    while let Some([_, to]) = joints.iter().find(|[a, b]| found.contains(a) && !found.contains(b)) {
        found.insert(*to);
    }
    found
}

fn members(graph: &ConnectionGraph) -> BTreeMap<ClusterId, Vec<u32>> {
    graph.clusters().map(|id| (id, graph.parts_of(id).collect())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_graph_agrees_with_a_flood_fill(
        edits in prop::collection::vec((0..12, 0..16u32, 0..16u32), 200),
    ) {
        let (mut graph, mut restored) = (ConnectionGraph::default(), ConnectionGraph::default());
        let (mut anchors, mut joints) = (BTreeMap::new(), BTreeSet::<[u32; 2]>::new());
        for (kind, a, b) in edits {
            let joint = joints.iter().nth(a as usize).copied().filter(|_| kind == 10);
            let [a, b] = joint.unwrap_or([a, b]);
            let edit = |graph: &mut ConnectionGraph| match kind {
                0..3 => graph.add(a, b < 2),
                3..9 => graph.join(a, b),
                9 | 10 => graph.cut(a, b),
                _ => graph.remove(a),
            };
            let before = members(&graph);
            let (has_a, has_b) = (anchors.contains_key(&a), anchors.contains_key(&b));
            let is_done = edit(&mut graph).is_ok();
            match kind {
                0..3 if !has_a => anchors.extend([(a, b < 2)]),
                3..9 if has_a && has_b && a != b => joints.extend([[a, b], [b, a]]),
                9 | 10 if has_a && has_b => joints.retain(|it| *it != [a, b] && *it != [b, a]),
                11 if has_a => {
                    anchors.remove(&a);
                    joints.retain(|joint| !joint.contains(&a));
                }
                _ => prop_assert!(!is_done),
            }
            for part in anchors.keys().copied() {
                let joined = flood(part, &joints);
                prop_assert_eq!(graph.is_grounded(part), joined.iter().any(|it| anchors[it]));
                prop_assert!(graph.cluster_of(part).is_none_or(|id| graph.parts_of(id).eq(joined)));
            }
            let after = members(&graph);
            prop_assert!(after.values().flatten().all(|part| graph.cluster_of(*part).is_some()));
            let ids = BTreeSet::from_iter(before.keys().chain(after.keys()).copied());
            let changed = ids.into_iter().filter(|id| before.get(id) != after.get(id));
            prop_assert!(changed.eq(graph.take_changed()));

            // A graph that is restored after every edit goes on as the original does.
            prop_assert_eq!(edit(&mut restored).is_ok(), is_done);
            restored = ConnectionGraph::from_bytes(&restored.to_bytes()).unwrap();
            prop_assert_eq!(members(&restored), after);
        }
    }
}

/// A square wall, numbered in rows from its anchored foot.
fn wall(side: u32) -> ConnectionGraph {
    let mut graph = ConnectionGraph::default();
    for part in 0..side * side {
        graph.add(part, part < side).unwrap();
        let left = (part % side > 0).then(|| part - 1);
        for other in left.into_iter().chain(part.checked_sub(side)) {
            graph.join(part, other).unwrap();
        }
    }
    graph
}

#[test]
fn finding_what_fell_costs_the_same_in_any_size_of_building() {
    let costs = |side: u32| {
        let mut graph = wall(side);
        let at = |across: u32, down: u32| (side - 1 - down) * side + across;
        let mut cost = |part| {
            let before = graph.visited();
            graph.remove(part).unwrap();
            graph.visited() - before
        };
        // From the middle, from the top and from the foot, with nothing falling.
        let standing = [at(side / 2, side / 2), at(side / 2, 0), side / 2].map(&mut cost);
        let round_a_corner = (0..5).flat_map(|step| [at(5, step), at(step, 5)]);
        let falling: u64 = round_a_corner.map(cost).sum();
        let fallen = graph.cluster_of(at(0, 0)).unwrap();
        assert_eq!((graph.parts_of(fallen).count(), graph.clusters().count()), (25, 1));
        (standing, falling)
    };
    let (standing, falling) = costs(300);
    assert_eq!(costs(40), (standing, falling));
    assert!(standing.iter().all(|cost| *cost < 30) && falling < 400, "{standing:?} {falling}");
}

#[test]
fn breaks_wait_their_turn_and_then_need_a_new_blow() {
    assert!(BreakBudget::<u32, ()>::new(0, 1).is_err());
    let mut budget = BreakBudget::new(2, 2).unwrap();
    let step = |budget: &mut BreakBudget<u32, ()>| {
        Vec::from_iter(budget.step().into_iter().map(|(part, ())| part))
    };
    (0..9).chain([1]).for_each(|part| budget.blow(part, ()));
    assert_eq!((step(&mut budget), budget.waiting()), (vec![0, 1], 7));
    budget.blow(8, ());
    assert_eq!([step(&mut budget), step(&mut budget)], [[2, 3], [4, 5]]);
    assert_eq!((step(&mut budget), budget.waiting()), (vec![8], 0));
    budget.blow(6, ());
    assert_eq!([step(&mut budget), step(&mut budget)], [vec![6], vec![]]);
}
