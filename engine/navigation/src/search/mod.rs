//! A* over the portals between polygons. It can stop after any step, and go on later.
//!
//! A tile's border is put on the open list as it is, and what lies across is looked at only if that comes to
//! the top. So a search asks for few tiles beyond those that its path crosses.

mod funnel;
mod straighten;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::links::{Crossing, LinkId, Links};
use crate::mesh::{Across, Missing, NavMesh, Place, PolygonId, Portal, nearest_in_tile};
use crate::path::Corner;
use funnel::{Funnel, Funnels};

/// In metres. A second way to a portal must be better by this much.
const WORTHWHILE: f64 = 0.05;

/// Where a search is going.
pub struct Target {
    pub aim: DVec3,
    /// It ends at `aim`, in this polygon.
    pub polygon: Option<PolygonId>,
    /// Or it ends within this many metres of `aim` or of one of `stops`, seen from above.
    pub tolerance: f64,
    pub stops: Vec<DVec2>,
    /// The least that a metre is taken to cost.
    pub rate: f64,
    /// It gives up on paths that cost more.
    pub most_cost: f64,
}

impl Target {
    pub fn near(aim: DVec3, tolerance: f64) -> Self {
        Self {
            aim,
            polygon: None,
            tolerance,
            stops: Vec::new(),
            rate: 1.0,
            most_cost: f64::INFINITY,
        }
    }
}

#[derive(Clone, Copy)]
enum Step {
    /// It has come into its polygon: at the start, through the funnel's portal, or over a link.
    Start(Place),
    Portal,
    Landing(Place),
    /// It is still in its parent's polygon: at an edge on the border, at a link, or at the end.
    Border(usize),
    Link(Crossing, Place),
    End(Place),
}

#[derive(Clone, Copy)]
struct Node {
    polygon: PolygonId,
    step: Step,
    parent: usize,
    funnel: Funnel,
    /// Where it crosses its portal.
    point: DVec2,
    estimate: f64,
}

/// A way between polygons, of which only the best nodes count.
#[derive(PartialEq, Eq, Hash)]
enum Way {
    Portal(PolygonId, PolygonId, [u64; 2]),
    Link(LinkId, PolygonId),
}

pub enum Progress {
    Searching,
    Arrived,
    /// It has been everywhere that it can get to, or that is worth its cost.
    Exhausted,
}

pub struct Search {
    pub target: Target,
    nodes: Vec<Node>,
    funnels: Funnels,
    /// Estimates in micrometres, and the latest node first among equals.
    open: BinaryHeap<(Reverse<u64>, usize)>,
    /// The best [merits](Self::merits) through each way.
    best: FxHashMap<Way, [f64; 3]>,
    link_starts: FxHashMap<IVec2, Vec<(Crossing, Place)>>,
    /// How far from the aim it has got, in which node, and where.
    nearest: (f64, usize, Place),
}

impl Search {
    pub fn new(start: Place, target: Target) -> Self {
        let (point, nearest) = (start.position.xz(), (f64::INFINITY, 0, start));
        let mut funnels = Funnels::default();
        let (funnel, step) = (funnels.start(point, 0.0), Step::Start(start));
        let nodes =
            vec![Node { polygon: start.polygon, step, parent: 0, funnel, point, estimate: 0.0 }];
        let (open, best, link_starts) =
            ([(Reverse(0), 0)].into(), FxHashMap::default(), FxHashMap::default());
        Self { target, nodes, funnels, open, best, link_starts, nearest }
    }

    pub fn start(&self) -> DVec2 {
        self.nodes[0].point
    }

    /// Expands one node. If a tile is missing, nothing changes.
    pub fn step(&mut self, mesh: &impl NavMesh, links: &mut Links) -> Result<Progress, Missing> {
        let Some(&(_, index)) = self.open.peek() else { return Ok(Progress::Exhausted) };
        let (node, mut portals) = (self.nodes[index], Vec::new());
        let mut landing = None;
        match node.step {
            Step::Border(edge) => {
                mesh.portals(node.polygon, edge, |portal| portals.push(portal))?
            }
            Step::Link(crossing, _) => {
                landing = mesh.nearest(crossing.link.ends[1], Links::snap(mesh.settings()))?
            }
            _ => {}
        }
        self.open.pop();
        match node.step {
            Step::End(place) => {
                self.nearest = (0.0, node.parent, place);
                return Ok(Progress::Arrived);
            }
            Step::Border(_) => {
                portals.into_iter().try_for_each(|portal| self.cross(mesh, node.parent, portal))?
            }
            Step::Link(crossing, _) => {
                landing.into_iter().for_each(|end| self.land(index, crossing, end))
            }
            _ if self.still_counts(&node) => self.expand(mesh, links, index)?,
            _ => {}
        }
        Ok(Progress::Searching)
    }

    fn way_of(&self, node: &Node) -> Option<Way> {
        let parent = &self.nodes[node.parent];
        match (node.step, parent.step) {
            (Step::Portal, _) => {
                let end = self.funnels.portal(node.funnel)[0].to_array().map(f64::to_bits);
                Some(Way::Portal(parent.polygon, node.polygon, end))
            }
            (Step::Landing(_), Step::Link(crossing, _)) => {
                Some(Way::Link(crossing.id, node.polygon))
            }
            _ => None,
        }
    }

    /// Its estimate, and the costs of its portal's ends. The goal's direction may mislead, so a node counts if
    /// it is the best through its way by any of these.
    fn merits(&self, node: &Node) -> [f64; 3] {
        let [left, right] = self.funnels.costs(node.funnel);
        [node.estimate, left, right]
    }

    fn still_counts(&self, node: &Node) -> bool {
        let best = self.way_of(node).and_then(|way| self.best.get(&way));
        best.is_none_or(|best| best.iter().zip(self.merits(node)).any(|(best, own)| own <= *best))
    }

    fn push(&mut self, node: Node) {
        if node.estimate > self.target.most_cost {
            return;
        }
        if let Some(way) = self.way_of(&node) {
            let (own, mut is_better) = (self.merits(&node), false);
            for (best, own) in
                self.best.entry(way).or_insert([f64::INFINITY; 3]).iter_mut().zip(own)
            {
                if own < *best - WORTHWHILE {
                    (*best, is_better) = (own, true);
                }
            }
            if !is_better {
                return;
            }
        }
        self.open.push((Reverse((node.estimate * 1e6) as u64), self.nodes.len()));
        self.nodes.push(node);
    }

    /// The node that goes from `parent` to a portal or a point, within the parent's polygon.
    fn node(&mut self, parent: usize, rate: f64, ends: [DVec2; 2], step: Step) -> (Node, f64) {
        let (from, aim) = (&self.nodes[parent], self.target.aim.xz());
        let funnel = self.funnels.through(from.funnel, ends, rate);
        let (point, cost) = self.funnels.towards(funnel, aim, rate);
        let estimate = cost + self.target.rate * point.distance(aim);
        (Node { polygon: from.polygon, step, parent, funnel, point, estimate }, cost)
    }

    fn cross(&mut self, mesh: &impl NavMesh, parent: usize, portal: Portal) -> Result<(), Missing> {
        let from = self.nodes[parent];
        if matches!(from.step, Step::Portal) && self.nodes[from.parent].polygon == portal.to {
            return Ok(());
        }
        let rate = rate_in(mesh, from.polygon)?;
        let (mut node, cost) = self.node(parent, rate, portal.ends, Step::Portal);
        // Where the cost of a metre changes, the path is taken to bend.
        if rate_in(mesh, portal.to)? != rate {
            let bend = self.funnels.start(node.point, cost);
            node.funnel = self.funnels.through(bend, portal.ends, rate);
        }
        self.push(Node { polygon: portal.to, ..node });
        Ok(())
    }

    fn land(&mut self, parent: usize, crossing: Crossing, end: Place) {
        let (from, aim, point) = (self.nodes[parent], self.target.aim.xz(), end.position.xz());
        let cost =
            from.estimate - self.target.rate * from.point.distance(aim) + crossing.link.cost();
        let (funnel, estimate) =
            (self.funnels.start(point, cost), cost + self.target.rate * point.distance(aim));
        self.push(Node {
            polygon: end.polygon,
            step: Step::Landing(end),
            parent,
            funnel,
            point,
            estimate,
        });
    }

    fn expand(
        &mut self,
        mesh: &impl NavMesh,
        links: &mut Links,
        index: usize,
    ) -> Result<(), Missing> {
        let Node { polygon, point, .. } = self.nodes[index];
        let (tile, rate, settings) =
            (mesh.tile(polygon.tile)?, rate_in(mesh, polygon)?, mesh.settings());
        let Target { aim, tolerance, .. } = self.target;
        let closest = tile.closest(polygon.index, aim.xz());
        if closest.distance(aim.xz()) < self.nearest.0 {
            let place = tile.place(polygon.index, closest, aim.y);
            // A path to a further polygon must be worth its length.
            if place.position.distance(aim) < self.nearest.0 - 0.01 {
                self.nearest = (place.position.distance(aim), index, place);
            }
        }
        let is_goal =
            self.target.polygon == Some(polygon) || closest.distance(aim.xz()) < tolerance;
        let is_stop = self.target.stops.iter().any(|stop| stop.distance(point) < tolerance);
        if is_goal || is_stop {
            let end = tile.place(polygon.index, if is_stop { point } else { closest }, aim.y);
            let (node, cost) = self.node(index, rate, [end.position.xz(); 2], Step::End(end));
            self.push(Node {
                estimate: if self.target.polygon.is_some() { cost } else { 0.0 },
                ..node
            });
        }

        for (edge, [right, left]) in tile.outline(polygon.index).enumerate() {
            match tile.edges_of(polygon.index)[edge].across {
                Across::Wall => {}
                Across::Polygon(other) => {
                    self.cross(
                        mesh,
                        index,
                        Portal { to: PolygonId { index: other, ..polygon }, ends: [left, right] },
                    )?;
                }
                Across::Border(_) => {
                    let (node, _) = self.node(index, rate, [left, right], Step::Border(edge));
                    self.push(node);
                }
            }
        }
        let starts = self.link_starts.entry(polygon.tile).or_insert_with(|| {
            let start = |crossing: &Crossing| {
                let found =
                    nearest_in_tile(settings, tile, crossing.link.ends[0], Links::snap(settings));
                Some((*crossing, found?.1))
            };
            links.starting_in(settings, polygon.tile).iter().filter_map(start).collect()
        });
        for (crossing, start) in
            Vec::from_iter(starts.iter().copied().filter(|at| at.1.polygon == polygon))
        {
            let (node, _) =
                self.node(index, rate, [start.position.xz(); 2], Step::Link(crossing, start));
            self.push(node);
        }
        Ok(())
    }

    /// Ends it at the node that is next in turn, for which a tile is not to be had.
    pub fn stop_short(&mut self, mesh: &impl NavMesh) -> Result<(), Missing> {
        if let Some(node) = self.open.peek().map(|(_, index)| &self.nodes[*index]) {
            // Short of the border, so that the next search starts in this tile too.
            let point =
                node.point.move_towards(self.nodes[node.parent].point, mesh.settings().radius);
            self.nearest = (0.0, node.parent, mesh.place(node.polygon, point, f64::NAN)?);
        }
        Ok(())
    }

    /// The path to the end, or to the nearest point so far, and that point.
    pub fn path(&self, mesh: &impl NavMesh) -> Result<(Vec<Corner>, Place), Missing> {
        let (_, last, end) = self.nearest;
        let line = std::iter::successors(Some(last), |index| {
            (*index > 0).then(|| self.nodes[*index].parent)
        });
        let (mut corners, mut portals, mut from) = (Vec::new(), Vec::new(), end);
        for node in Vec::from_iter(line).into_iter().rev().map(|index| &self.nodes[index]) {
            match node.step {
                Step::Start(place) | Step::Landing(place) => from = place,
                Step::Link(crossing, start) => {
                    straighten::straighten(
                        mesh,
                        [from, start],
                        &std::mem::take(&mut portals),
                        &mut corners,
                    )?;
                    let link = Some((crossing.id, crossing.link.kind));
                    corners.last_mut().into_iter().for_each(|corner| corner.link = link);
                }
                _ => portals
                    .push(Portal { to: node.polygon, ends: self.funnels.portal(node.funnel) }),
            }
        }
        straighten::straighten(mesh, [from, end], &portals, &mut corners)?;
        Ok((corners, end))
    }
}

fn rate_in(mesh: &impl NavMesh, polygon: PolygonId) -> Result<f64, Missing> {
    let is_road = mesh.tile(polygon.tile)?.cover(polygon.index).is_road;
    Ok(if is_road { mesh.settings().road_cost } else { 1.0 })
}
