//! Disjoint sets (union-find), with path halving.

pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least member of its set.
    pub fn find(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// For each item, the number of its set. Sets are numbered in the order of their least members.
    pub fn labels(&mut self) -> Vec<usize> {
        let (mut labels, mut count) = (Vec::with_capacity(self.0.len()), 0);
        for item in 0..self.0.len() {
            let root = self.find(item);
            labels.push(if root == item { count } else { labels[root] });
            count += usize::from(root == item);
        }
        labels
    }
}

/// The items that have each label, from 0 to the greatest.
pub fn grouped<T>(items: impl IntoIterator<Item = (usize, T)>) -> Vec<Vec<T>> {
    let mut groups = Vec::new();
    for (label, item) in items {
        groups.resize_with(groups.len().max(label + 1), Vec::new);
        groups[label].push(item);
    }
    groups
}
