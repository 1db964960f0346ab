//! The connection graph: which parts are joined, and which of them the ground holds up.

mod bytes;
mod search;

use std::collections::{BTreeMap, BTreeSet};

use rainshadow_core::error::{Error, Result};
use rustc_hash::FxHashMap;

use crate::sets::{DisjointSets, grouped};

/// Names a rigid cluster of parts that have lost their ground. No id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClusterId(pub(crate) u64);

#[derive(Clone, Debug, PartialEq)]
struct Part {
    /// Whether it stands on the ground itself.
    is_anchor: bool,
    /// In order, so that a restored graph is searched as the saved one would be.
    links: Vec<u32>,
    /// None while it is grounded.
    cluster: Option<ClusterId>,
}

/// Parts, which the caller numbers, and the joints between them. Each part is either grounded, through
/// a chain of joints to an anchor, or in one cluster with all that it is joined to.
#[derive(Clone, Debug, Default)]
pub struct ConnectionGraph {
    parts: FxHashMap<u32, Part>,
    clusters: BTreeMap<ClusterId, BTreeSet<u32>>,
    next_cluster: u64,
    changed: BTreeSet<ClusterId>,
    visited: u64,
}

impl ConnectionGraph {
    /// A graph of parts that are numbered from 0, each with whether it is an anchor and with its joints
    /// in order. Every joint is listed at both its ends.
    pub(crate) fn of(parts: impl Iterator<Item = (bool, Vec<u32>)>) -> Self {
        let parts = Vec::from_iter(parts.map(|(is_anchor, links)| Part {
            is_anchor,
            links,
            cluster: None,
        }));
        let mut sets = DisjointSets::new(parts.len());
        for (number, part) in parts.iter().enumerate() {
            part.links.iter().for_each(|link| sets.join(number, *link as usize));
        }
        let mut groups = grouped(sets.labels().into_iter().zip(0..));
        groups.retain(|group| !group.iter().any(|part| parts[*part as usize].is_anchor));
        let mut graph = Self { parts: (0..).zip(parts).collect(), ..Self::default() };
        groups.iter().for_each(|group| graph.detach(group));
        graph
    }

    /// Adds a part with no joints. Unless it is an anchor, it is a cluster until it is joined.
    pub fn add(&mut self, part: u32, is_anchor: bool) -> Result<()> {
        if self.contains(part) {
            return Err(Error::argument("part", format!("there is a part {part} already")));
        }
        self.parts.insert(part, Part { is_anchor, links: Vec::new(), cluster: None });
        if !is_anchor {
            self.detach(&[part]);
        }
        Ok(())
    }

    /// Joins two parts. A cluster that is joined to a grounded part is grounded, and of two clusters the
    /// larger takes in the other.
    pub fn join(&mut self, one: u32, other: u32) -> Result<()> {
        let mut clusters = [self.part(one)?.cluster, self.part(other)?.cluster];
        if one == other {
            return Err(Error::argument("part", format!("{one} cannot be joined to itself")));
        }
        for (from, to) in [(one, other), (other, one)] {
            let links = self.links_mut(from);
            if let Err(place) = links.binary_search(&to) {
                links.insert(place, to);
            }
        }
        clusters.sort_by_key(|id| id.map_or(usize::MAX, |id| self.clusters[&id].len()));
        if let [Some(smaller), larger] = clusters
            && larger != Some(smaller)
        {
            self.transfer(&Vec::from_iter(self.parts_of(smaller)), larger);
        }
        Ok(())
    }

    /// Breaks the joint between two parts, if they have one.
    pub fn cut(&mut self, one: u32, other: u32) -> Result<()> {
        self.part(other)?;
        if self.part(one)?.links.contains(&other) {
            self.links_mut(one).retain(|link| *link != other);
            self.links_mut(other).retain(|link| *link != one);
            self.settle(&[one, other], false);
        }
        Ok(())
    }

    /// Removes a part and its joints.
    pub fn remove(&mut self, part: u32) -> Result<()> {
        let Part { is_anchor, links, .. } = self.part(part)?.clone();
        self.transfer(&[part], None);
        self.parts.remove(&part);
        for neighbour in &links {
            self.links_mut(*neighbour).retain(|link| *link != part);
        }
        self.settle(&links, is_anchor);
        Ok(())
    }

    /// Says whether a part stands on the ground itself.
    pub fn set_anchor(&mut self, part: u32, is_anchor: bool) -> Result<()> {
        let Part { is_anchor: was_anchor, cluster, .. } = *self.part(part)?;
        self.parts.entry(part).and_modify(|own| own.is_anchor = is_anchor);
        match cluster {
            Some(cluster) if is_anchor => {
                self.transfer(&Vec::from_iter(self.parts_of(cluster)), None)
            }
            None if was_anchor && !is_anchor => self.settle(&[part], true),
            _ => {}
        }
        Ok(())
    }

    /// Breaks every joint between these parts, which are in order, and the others and the ground.
    pub fn isolate(&mut self, parts: &[u32]) -> Result<()> {
        if let [only] = *parts {
            // One search for all its joints.
            return self.remove(only).and_then(|()| self.add(only, false));
        }
        for part in parts {
            let mut outside = self.part(*part)?.links.clone();
            outside.retain(|link| parts.binary_search(link).is_err());
            outside.into_iter().try_for_each(|link| self.cut(*part, link))?;
            self.set_anchor(*part, false)?;
        }
        Ok(())
    }

    /// Puts those of these parts that it has in a cluster of a server's, whatever their joints.
    pub(crate) fn impose(&mut self, parts: impl Iterator<Item = u32>, cluster: ClusterId) {
        let parts = Vec::from_iter(parts.filter(|part| self.contains(*part)));
        if !parts.is_empty() {
            self.transfer(&parts, Some(cluster));
        }
    }

    /// How many parts a cluster has.
    pub fn size_of(&self, cluster: ClusterId) -> usize {
        self.clusters.get(&cluster).map_or(0, BTreeSet::len)
    }

    /// In order.
    pub(crate) fn parts(&self) -> Vec<u32> {
        let mut parts = Vec::from_iter(self.parts.keys().copied());
        parts.sort_unstable();
        parts
    }

    /// Whether it has this part.
    pub fn contains(&self, part: u32) -> bool {
        self.parts.contains_key(&part)
    }

    /// Whether the part is there, and the ground holds it up.
    pub fn is_grounded(&self, part: u32) -> bool {
        self.parts.get(&part).is_some_and(|part| part.cluster.is_none())
    }

    /// None for a part that is grounded or absent.
    pub fn cluster_of(&self, part: u32) -> Option<ClusterId> {
        self.parts.get(&part)?.cluster
    }

    /// Every cluster, the oldest first.
    pub fn clusters(&self) -> impl Iterator<Item = ClusterId> {
        self.clusters.keys().copied()
    }

    /// In order. A cluster that is gone has none.
    pub fn parts_of(&self, cluster: ClusterId) -> impl Iterator<Item = u32> {
        self.clusters.get(&cluster).into_iter().flatten().copied()
    }

    /// The clusters that were made, have gained or lost parts, or have gone since the last call.
    pub fn take_changed(&mut self) -> Vec<ClusterId> {
        std::mem::take(&mut self.changed).into_iter().collect()
    }

    /// How many parts its searches have reached so far, as a measure of their cost.
    pub fn visited(&self) -> u64 {
        self.visited
    }

    fn part(&self, part: u32) -> Result<&Part> {
        self.parts.get(&part).ok_or_else(|| Error::argument("part", format!("there is no {part}")))
    }

    fn links_mut(&mut self, part: u32) -> &mut Vec<u32> {
        &mut self.parts.get_mut(&part).expect("a joint's ends are in the graph").links
    }

    fn settle(&mut self, ends: &[u32], lost_anchor: bool) {
        let (loose, visited) = search::loose_parts(&self.parts, ends, lost_anchor);
        self.visited += visited as u64;
        for parts in loose {
            self.detach(&parts);
        }
    }

    fn detach(&mut self, parts: &[u32]) {
        self.transfer(parts, Some(ClusterId(self.next_cluster)));
        self.next_cluster += 1;
    }

    fn transfer(&mut self, parts: &[u32], to: Option<ClusterId>) {
        for number in parts {
            let part = self.parts.get_mut(number).expect("only parts of the graph are moved");
            if let Some(from) = std::mem::replace(&mut part.cluster, to) {
                let members = self.clusters.entry(from).or_default();
                members.remove(number);
                if members.is_empty() {
                    self.clusters.remove(&from);
                }
                self.changed.insert(from);
            }
        }
        if let Some(to) = to {
            self.clusters.entry(to).or_default().extend(parts);
            self.changed.insert(to);
        }
    }
}
