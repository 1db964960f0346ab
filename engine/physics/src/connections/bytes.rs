//! The stored form of a connection graph.

use std::collections::BTreeSet;

use rainshadow_core::codec::{Parsed, Reader};
use rainshadow_core::error::{Error, Result};

use super::{ClusterId, ConnectionGraph};
use crate::header::{framed, unframed};

const TAG: [u8; 4] = *b"RSCG";
const VERSION: u32 = 1;

impl ConnectionGraph {
    /// Its parts, joints and clusters, with a version and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut parts = Vec::from_iter(&self.parts);
        parts.sort_unstable_by_key(|(number, _)| **number);
        framed(TAG, VERSION, |to| {
            to.each(parts, |to, (number, part)| {
                to.put(*number);
                to.put(u8::from(part.is_anchor));
                to.list(&part.links[..part.links.partition_point(|link| link < number)]);
            });
            to.put(self.next_cluster);
            to.each(&self.clusters, |to, (id, members)| {
                to.put(id.0);
                to.put(members.first().copied().unwrap_or_default());
            });
        })
    }

    /// Restores a graph. Its clusters keep their ids, and all count as changed.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        unframed(bytes, TAG, VERSION, read).map_err(|cause| Error::argument("connections", cause))
    }
}

/// What is grounded is found again from the joints, so it cannot disagree with them.
fn read(from: &mut Reader<'_>) -> Parsed<ConnectionGraph> {
    let mut graph = ConnectionGraph::default();
    for _ in 0..from.get::<u32>()? {
        let part = from.get()?;
        graph.add(part, from.get::<u8>()? != 0).map_err(|error| error.to_string())?;
        for link in from.list()? {
            graph.join(part, link).map_err(|error| error.to_string())?;
        }
    }
    graph.next_cluster = from.get()?;
    let names = from.each(|from| Ok((ClusterId(from.get()?), from.get::<u32>()?)))?;
    let mut unnamed = std::mem::take(&mut graph.clusters);
    let mismatch = || String::from("its clusters do not match its joints");
    for (id, member) in names {
        let members = graph.cluster_of(member).and_then(|found| unnamed.remove(&found));
        let is_new = graph.clusters.insert(id, members.ok_or_else(mismatch)?).is_none();
        (is_new && id.0 < graph.next_cluster).then_some(()).ok_or_else(mismatch)?;
    }
    for (id, members) in &graph.clusters {
        for member in members {
            graph.parts.entry(*member).and_modify(|part| part.cluster = Some(*id));
        }
    }
    graph.changed = BTreeSet::from_iter(graph.clusters());
    (unnamed.is_empty() && graph.next_cluster < 1 << 63).then_some(graph).ok_or_else(mismatch)
}
