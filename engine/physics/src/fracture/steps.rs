//! Running a recipe's steps. Each takes some of the chunks so far, and gives back what it makes of them.

use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_core::math::Random;
use rayon::prelude::*;

use super::bricks::Bond;
use super::clip::halves;
use super::recipe::{Action, FractureRecipe, Inner, MAX_PIECES, Step};
use super::solid::Solid;
use super::voronoi::{volume_of, voronoi};

/// Solids that no step has parted. Those that touch will be one piece.
pub struct Chunk {
    pub solids: Vec<Solid>,
    pub inner: Inner,
    /// A bit for each step that it has been through.
    history: u64,
}

/// `materials` has the submesh of each part.
pub fn run(
    recipe: &FractureRecipe,
    parts: Vec<Solid>,
    materials: &[u32],
    tolerance: f64,
) -> Result<Vec<Chunk>> {
    let mut chunks = vec![Chunk { solids: parts, inner: Inner::default(), history: 0 }];
    for (number, step) in recipe.steps.iter().enumerate() {
        let mut taken = Vec::new();
        for chunk in chunks.iter_mut().filter(|it| step.from == 0 || it.history & step.from != 0) {
            let solids = chunk.solids.extract_if(.., |solid| takes(step, solid, materials));
            taken.push(Chunk { solids: solids.collect(), ..*chunk });
        }
        for list in [&mut chunks, &mut taken] {
            list.retain(|chunk| !chunk.solids.is_empty());
        }
        let room = MAX_PIECES.saturating_sub(chunks.len());
        let seed = Random::for_cell(recipe.seed, number as i64, 0).bits();
        let made = apply(&step.action, &taken, seed, room, tolerance)
            .filter(|made| made.iter().map(Vec::len).sum::<usize>() <= room)
            .ok_or_else(|| recipe.fault(step.line, format!("it makes over {MAX_PIECES} pieces")))?;
        for (parent, children) in taken.iter().zip(made) {
            let inner = if let Action::Inner(inner) = step.action { inner } else { parent.inner };
            let history = parent.history | (1 << number);
            let children = children.into_iter().filter(|solids| !solids.is_empty());
            chunks.extend(children.map(|solids| Chunk { solids, inner, history }));
        }
    }
    Ok(chunks)
}

fn takes(step: &Step, solid: &Solid, materials: &[u32]) -> bool {
    (step.materials.is_empty() || step.materials.contains(&materials[solid.part]))
        && step.within.is_none_or(|bounds| bounds.touches(Bounds::of_point(solid.mass().centre)))
}

/// The solids of one chunk's children.
type Children = Vec<Vec<Solid>>;

/// None as soon as it is known that there will be more than `room` chunks.
fn apply(
    action: &Action,
    chunks: &[Chunk],
    seed: u64,
    room: usize,
    tolerance: f64,
) -> Option<Vec<Children>> {
    let each = |cut: &(dyn Fn(usize, &[Solid]) -> Children + Sync)| -> Vec<Children> {
        chunks.par_iter().enumerate().map(|(index, chunk)| cut(index, &chunk.solids)).collect()
    };
    let lay = |bond: &dyn Fn(&[Solid]) -> Bond| {
        let bonds = Vec::from_iter(chunks.iter().map(|chunk| bond(&chunk.solids)));
        let fits = bonds.iter().map(Bond::cells).sum::<f64>() <= room as f64;
        fits.then(|| each(&|index, solids| bonds[index].cut(solids, tolerance)))
    };
    match action {
        Action::Voronoi { pieces } => {
            let counts = shares(chunks, *pieces);
            let seed = |index: usize| Random::for_cell(seed, index as i64, 0).bits();
            Some(each(&|index, solids| voronoi(solids, counts[index], seed(index), tolerance)))
        }
        Action::Planes(planes) => {
            let mut made = each(&|_, solids| vec![solids.to_vec()]);
            for plane in planes {
                made.par_iter_mut().for_each(|children| {
                    let cut = children.iter().flat_map(|solids| halves(solids, *plane, tolerance));
                    *children = cut.filter(|solids| !solids.is_empty()).collect();
                });
                (made.iter().map(Vec::len).sum::<usize>() <= room).then_some(())?;
            }
            Some(made)
        }
        Action::Bricks { size, stagger } => lay(&|solids| Bond::bricks(solids, *size, *stagger)),
        Action::Planks { size, stagger } => lay(&|solids| Bond::planks(solids, *size, *stagger)),
        Action::Parts => Some(each(&|_, solids| {
            let islands = solids.iter().flat_map(|solid| solid.clone().islands(tolerance));
            islands.map(|island| vec![island]).collect()
        })),
        Action::Inner(_) => Some(each(&|_, solids| vec![solids.to_vec()])),
    }
}

/// Gives each chunk one piece, and shares the rest by volume.
fn shares(chunks: &[Chunk], pieces: usize) -> Vec<usize> {
    let volumes = Vec::from_iter(chunks.iter().map(|chunk| volume_of(&chunk.solids).max(0.0)));
    let per_volume = pieces.saturating_sub(chunks.len()) as f64 / volumes.iter().sum::<f64>();
    let (mut due, mut given) = (0.0, 0);
    let share = |volume: &f64| {
        due += volume * per_volume;
        let more = (due.round() as usize).min(pieces) - given;
        given += more;
        1 + more
    };
    volumes.iter().map(share).collect()
}
