//! A fracture's recipe: a small graph of steps.

mod read;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::fields::{Field, document};
use rainshadow_core::geometry::Bounds;

use super::material::PieceMaterial;
use crate::plane::Plane;

pub const MAX_PIECES: usize = 100_000;

/// How to break a model. It names no model, so one recipe serves any number of them.
#[derive(Clone, Debug)]
pub struct FractureRecipe {
    path: PathBuf,
    /// What it was read from, by which two recipes are told apart.
    pub(crate) text: Arc<str>,
    pub(super) seed: u64,
    /// What a surface that is not closed is given, in metres.
    pub(super) thickness: f64,
    pub(super) steps: Vec<Step>,
    /// How many clusters each level has, the coarsest first.
    pub(super) levels: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    /// A bit for each step whose pieces it takes. With none, it takes them all.
    pub from: u64,
    /// If there are any, it takes only the parts with these submeshes' materials.
    pub materials: Vec<u32>,
    /// It takes only what has its centre of mass in here.
    pub within: Option<Bounds>,
    pub line: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Voronoi { pieces: usize },
    Planes(Vec<Plane>),
    Bricks { size: [f64; 3], stagger: f64 },
    Planks { size: [f64; 2], stagger: f64 },
    Parts,
    Inner(Inner),
}

/// The look of cuts.
#[derive(Clone, Copy, Debug)]
pub struct Inner {
    /// By default, that of the part which was cut.
    pub material: Option<PieceMaterial>,
    /// The metres that its texture spans.
    pub tile: f32,
}

impl Default for Inner {
    fn default() -> Self {
        Self { material: None, tile: 2.0 }
    }
}

impl FractureRecipe {
    /// Reads the text of a recipe file. Errors name `path` and the line.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let recipe = read::recipe(&Field::root(&document::parse(text, path)?, path), path)?;
        Ok(Self { text: text.into(), ..recipe })
    }

    /// One Voronoi step.
    pub fn voronoi(pieces: usize) -> Result<Self> {
        check_range("pieces", pieces as f64, 1.0..=MAX_PIECES as f64)?;
        Self::parse(&Self::voronoi_text(pieces, 0), "fracture".as_ref())
    }

    pub(crate) fn voronoi_text(pieces: usize, seed: u64) -> String {
        format!(
            "format = 1\nseed = {}\nsteps = [{{ do = 'voronoi', pieces = {pieces} }}]",
            seed.cast_signed()
        )
    }

    fn empty(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            text: "".into(),
            seed: 0,
            thickness: 0.05,
            steps: vec![],
            levels: vec![],
        }
    }

    pub(super) fn fault(&self, line: Option<usize>, cause: impl Display) -> Error {
        Error::at_line(&self.path, line, cause)
    }

    /// Whether a model's shape may make it fail, by too many pieces or by none.
    pub(crate) fn may_fail(&self) -> bool {
        let is_by_size = |step: &Step| {
            matches!(step.action, Action::Bricks { .. } | Action::Planks { .. } | Action::Planes(_))
        };
        self.thickness == 0.0 || self.steps.iter().any(is_by_size)
    }

    pub(super) fn check_materials(&self, count: usize) -> Result<()> {
        for step in &self.steps {
            let inner = match step.action {
                Action::Inner(Inner { material: Some(PieceMaterial::Model(it)), .. }) => Some(it),
                _ => None,
            };
            if let Some(stray) =
                step.materials.iter().chain(&inner).find(|it| **it as usize >= count)
            {
                let cause = format!("there is no material {stray}, as the model has {count}");
                return Err(self.fault(step.line, cause));
            }
        }
        Ok(())
    }
}
