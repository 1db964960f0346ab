//! A fracture that is ready to be simulated and drawn.
//!
//! Pieces that still hang together are drawn and hit as whole branches of a hull tree, so a large
//! building with one hole in it is some hundred objects, and not thousands.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};
use rainshadow_asset::model::{PbrMaterial, Submesh, Vertex};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_world::Model;
use rapier3d_f64::prelude::Pose;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::fracture::{Fracture, Piece, PieceMaterial};
use crate::hull_tree::HullTree;
use crate::mass::MassProperties;
use crate::shapes::{Convex, PlacedShape};

/// The most pieces in a branch that is one object. Losing one of them remakes only what is in it.
const BRANCH_PIECES: usize = 64;

#[derive(Default)]
struct Branch {
    model: OnceLock<Model>,
    shape: OnceLock<PlacedShape>,
}

pub struct Prefab {
    pub fracture: Fracture,
    pub tree: HullTree,
    /// Each piece as it is once it is alone.
    pub loose: Vec<Arc<Convex>>,
    materials: Vec<PbrMaterial>,
    /// For each node of the tree.
    branches: Vec<Branch>,
    /// For each piece, the first that looks just like it, and the model that they share.
    twins: Vec<u32>,
    singles: Vec<OnceLock<Model>>,
}

impl Prefab {
    pub fn new(model: &Model, fracture: Fracture) -> Self {
        profiling::function_scope!();
        let convex = |piece: &Piece| {
            let convex =
                Convex::new(fracture.hull_of(piece), fracture.shape_of(piece).mass().volume);
            convex.shape();
            Arc::new(convex)
        };
        let tree =
            HullTree::new(fracture.pieces().par_iter().map(convex).collect()).with_node_hulls();
        let materials =
            Vec::from_iter(model.data().submeshes.iter().map(|submesh| submesh.material.clone()));
        let prefab = Self {
            loose: tree.parts().par_iter().map(|part| part.eased().into()).collect(),
            twins: twins(&fracture, &materials),
            branches: (0..tree.node_count()).map(|_| Branch::default()).collect(),
            singles: fracture.pieces().iter().map(|_| OnceLock::new()).collect(),
            fracture,
            tree,
            materials,
        };
        let largest = prefab.branches_of(&Vec::from_iter(0..prefab.count()));
        largest.into_par_iter().for_each(|node| _ = (prefab.model(node), prefab.shape(node)));
        prefab
    }

    pub fn count(&self) -> u32 {
        self.fracture.pieces().len() as u32
    }

    pub fn convex(&self, piece: u32) -> &Convex {
        &self.tree.parts()[piece as usize]
    }

    /// In the model's axes.
    pub fn mass(&self, piece: u32) -> MassProperties {
        let piece = &self.fracture.pieces()[piece as usize];
        MassProperties { centre: piece.centre, ..self.fracture.shape_of(piece).mass() }
    }

    /// The fewest branches that are just these pieces.
    pub fn branches_of(&self, pieces: &[u32]) -> Vec<u32> {
        self.tree.cover(pieces, BRANCH_PIECES)
    }

    /// Where the origin of a branch's model and shape lies. It is among its pieces, so that it does not
    /// swing wide between two ticks.
    pub fn origin(&self, node: u32) -> DVec3 {
        let pieces = self.tree.parts_under(node);
        self.mass(pieces[pieces.len() / 2]).centre
    }

    pub fn shape(&self, node: u32) -> &PlacedShape {
        self.branches[node as usize].shape.get_or_init(|| {
            let parts = self.tree.parts_under(node).iter().map(|piece| self.convex(*piece).shape());
            PlacedShape::compound(parts).moved(Pose::from_translation(-self.origin(node)))
        })
    }

    pub fn model(&self, node: u32) -> &Model {
        match *self.tree.parts_under(node) {
            [only] => {
                let twin = self.twins[only as usize];
                self.singles[twin as usize]
                    .get_or_init(|| self.join(&[twin], self.mass(twin).centre))
            }
            ref several => self.branches[node as usize]
                .model
                .get_or_init(|| self.join(several, self.origin(node))),
        }
    }

    fn join(&self, pieces: &[u32], origin: DVec3) -> Model {
        let mut meshes = Vec::<(PieceMaterial, Vec<Vertex>, Vec<u32>)>::new();
        for piece in pieces.iter().map(|piece| &self.fracture.pieces()[*piece as usize]) {
            let vertices = self.fracture.vertices_of(piece);
            // A vertex belongs to one face, and so to one material.
            let mut numbers = vec![u32::MAX; vertices.len()];
            for (corners, material, _) in self.fracture.shape_of(piece).triangles() {
                let place =
                    meshes.iter().position(|(own, ..)| *own == material).unwrap_or(meshes.len());
                meshes.extend((place == meshes.len()).then(|| (material, Vec::new(), Vec::new())));
                let (_, kept, indices) = &mut meshes[place];
                for corner in corners.map(|corner| corner as usize) {
                    if numbers[corner] == u32::MAX {
                        numbers[corner] = kept.len() as u32;
                        kept.push(Vertex {
                            position: vertices[corner].position - origin.as_vec3(),
                            ..vertices[corner]
                        });
                    }
                    indices.push(numbers[corner]);
                }
            }
        }
        let positions =
            meshes.iter().flat_map(|(_, vertices, _)| vertices).map(|vertex| vertex.position);
        let bounds =
            positions.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        let submesh = |(material, vertices, indices)| Submesh {
            material: self.material(material),
            vertices,
            indices,
            centre: bounds[0].midpoint(bounds[1]),
            lods: Vec::new().into(),
        };
        Model::from_submeshes(meshes.into_iter().map(submesh).collect(), bounds)
    }

    fn material(&self, material: PieceMaterial) -> PbrMaterial {
        match material {
            PieceMaterial::Model(submesh) => {
                self.materials.get(submesh as usize).cloned().unwrap_or_default()
            }
            PieceMaterial::Plain { colour, roughness } => PbrMaterial {
                colour: Vec3::from(colour.map(srgb_to_linear)).extend(1.0),
                roughness,
                ..Default::default()
            },
        }
    }
}

/// Two pieces of one shape look alike unless a texture lies differently on an outer face.
fn twins(fracture: &Fracture, materials: &[PbrMaterial]) -> Vec<u32> {
    let is_textured = |material: PieceMaterial| match material {
        PieceMaterial::Model(at) => materials
            .get(at as usize)
            .is_some_and(|own| own.maps().iter().any(|(map, _)| map.is_some())),
        PieceMaterial::Plain { .. } => false,
    };
    let mut firsts = FxHashMap::default();
    let twin = |(piece, number): (&Piece, u32)| {
        let faces = fracture.shape_of(piece).face_looks().enumerate();
        let shown = faces.filter(|(_, (material, is_inner))| !is_inner && is_textured(*material));
        let offsets =
            shown.map(|(face, _)| piece.uv_offsets.get(face).copied().unwrap_or_default());
        let rounded = offsets.flatten().map(|offset| (offset * 4096.0).round().as_ivec2());
        *firsts.entry((piece.shape, Vec::from_iter(rounded))).or_insert(number)
    };
    fracture.pieces().iter().zip(0..).map(twin).collect()
}
