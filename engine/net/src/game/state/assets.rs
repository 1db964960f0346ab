//! The models, garments and textures that a host has made at run time. A look names each by a number, and
//! a client asks for those that it lacks. Agents' models come from the world's files, and are never sent.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use rainshadow_asset::export;
use rainshadow_core::codec::Parsed;
use rainshadow_core::error::Result;
use rainshadow_sim::internals::{Figure, agent_figures};
use rainshadow_world::{Animator, Garment, GarmentRecipe, Model, Texture, ThingId, World};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::game::wire::control::{MAX_FRAME_DOWN, ToClient, frame};
use crate::game::wire::{decode, encode};

/// The number of the built-in person, who is made only if needed.
pub const PERSON: u64 = 0;

#[derive(Clone)]
pub enum Asset {
    Model(Model),
    /// Its mesh and its recipe. It is made for a body where it is worn.
    Garment(Model, GarmentRecipe),
    Texture(Texture),
}

/// Saves hold this, so it can only grow at its end.
#[derive(Serialize, Deserialize)]
enum StoredAsset {
    Glb(Vec<u8>),
    Garment(Vec<u8>, String),
    Png(Vec<u8>),
}

impl Asset {
    pub fn to_bytes(&self) -> Parsed<Vec<u8>> {
        Ok(encode(&match self {
            Self::Model(model) => StoredAsset::Glb(export::glb(model)?),
            Self::Garment(mesh, recipe) => {
                StoredAsset::Garment(export::glb(mesh)?, recipe.text().into())
            }
            Self::Texture(texture) => StoredAsset::Png(export::png(texture)?),
        }))
    }

    /// It may take seconds.
    pub fn from_bytes(bytes: &[u8]) -> Parsed<Self> {
        let read = |stored| -> Result<Self> {
            Ok(match stored {
                StoredAsset::Glb(glb) => {
                    let model = Model::from_bytes(&glb)?;
                    // Its skinned twin is made here, and not in a tick.
                    _ = Animator::new(&model);
                    Self::Model(model)
                }
                StoredAsset::Garment(glb, recipe) => Self::Garment(
                    Model::from_bytes(&glb)?,
                    GarmentRecipe::parse(&recipe, "recipe".as_ref())?,
                ),
                StoredAsset::Png(png) => Self::Texture(Texture::from_png(&png)?),
            })
        };
        read(decode(bytes)?).map_err(|error| error.to_string())
    }
}

/// One that is encoded when a client first asks, on another thread, and then shared by all.
pub struct OfferedAsset {
    pub id: u64,
    pub asset: Asset,
    frame: OnceLock<Bytes>,
}

impl OfferedAsset {
    pub fn frame(&self) -> Bytes {
        let fits = |bytes: Vec<u8>| {
            let cause = format!("it is over {} MiB", MAX_FRAME_DOWN >> 20);
            (bytes.len() + 32 <= MAX_FRAME_DOWN).then_some(bytes).ok_or(cause)
        };
        let make =
            || frame(&ToClient::Asset { id: self.id, bytes: self.asset.to_bytes().and_then(fits) });
        self.frame.get_or_init(make).clone()
    }
}

fn address(model: &Model) -> usize {
    Arc::as_ptr(model.data()).addr()
}

/// A server's side.
#[derive(Default)]
pub struct AssetNumbers {
    /// By an address and a hash. Each holds its asset, so that no other takes that address.
    known: FxHashMap<(usize, u64), Arc<OfferedAsset>>,
    by_number: FxHashMap<u64, Arc<OfferedAsset>>,
    used: u64,
    figures: Vec<(ThingId, Figure)>,
}

impl AssetNumbers {
    pub fn read_files(&mut self, world: &World) {
        self.figures = agent_figures(world);
    }

    fn number(&mut self, key: (usize, u64), asset: impl FnOnce() -> Asset) -> u64 {
        if let Some(known) = self.known.get(&key) {
            return known.id;
        }
        if self.used.is_multiple_of(256) {
            self.forget_unused();
        }
        self.used += 1;
        let own = Arc::new(OfferedAsset { id: self.used, asset: asset(), frame: OnceLock::new() });
        self.by_number.insert(own.id, own.clone());
        self.known.insert(key, own);
        self.used
    }

    fn forget_unused(&mut self) {
        let is_used = |own: &Arc<OfferedAsset>| !matches!(&own.asset, Asset::Model(it) if Arc::strong_count(it.data()) == 1);
        self.known.retain(|_, own| is_used(own));
        self.by_number.retain(|_, own| is_used(own));
    }

    pub fn model(&mut self, model: &Model) -> u64 {
        self.number((address(model), 0), || Asset::Model(model.clone()))
    }

    pub fn garment(&mut self, garment: &Garment) -> u64 {
        let recipe = ThingId::hashed(&[garment.recipe().text().as_bytes()]).to_bits() | 1;
        self.number((address(garment.mesh()), recipe), || {
            Asset::Garment(garment.mesh().clone(), garment.recipe().clone())
        })
    }

    pub fn texture(&mut self, texture: &Texture) -> u64 {
        self.number((texture.address(), 0), || Asset::Texture(texture.clone()))
    }

    /// The figure that every client has with this model, and whether the object plays just what that does.
    pub fn figure(&self, model: &Model, animator: Option<&Animator>) -> Option<(u64, bool)> {
        let person = Figure::made_person().map(|person| (PERSON, person));
        let all = person
            .into_iter()
            .chain(self.figures.iter().map(|(id, figure)| (id.to_bits(), figure)));
        let alike = all.filter(|(_, figure)| address(figure.model()) == address(model));
        alike
            .map(|(id, figure)| (id, figure.is_shown_by(model, animator)))
            .min_by_key(|(_, is_same)| !is_same)
    }

    pub fn get(&self, id: u64) -> Option<&Arc<OfferedAsset>> {
        self.by_number.get(&id)
    }

    pub fn all(&self) -> impl Iterator<Item = (u64, Asset)> {
        self.by_number.iter().map(|(id, own)| (*id, own.asset.clone()))
    }
}

/// The side of a client, or of a save that is being read.
#[derive(Default)]
pub struct AssetStore {
    pub assets: FxHashMap<u64, Parsed<Asset>>,
    figures: FxHashMap<u64, Figure>,
    /// By a garment's number and its body's address, each with that body.
    garments: FxHashMap<(u64, usize), (Garment, Option<Model>)>,
}

impl AssetStore {
    pub fn read_files(&mut self, world: &World) {
        self.figures =
            agent_figures(world).into_iter().map(|(id, figure)| (id.to_bits(), figure)).collect();
    }

    pub fn figure(&self, id: u64) -> Parsed<Figure> {
        match id {
            PERSON => Figure::person().map_err(|error| error.to_string()),
            _ => self.figures.get(&id).cloned().ok_or("this world's files lack its model".into()),
        }
    }

    fn get(&self, id: u64) -> Parsed<&Asset> {
        self.assets.get(&id).ok_or("it is missing")?.as_ref().map_err(String::clone)
    }

    pub fn model(&self, id: u64) -> Parsed<Model> {
        if let Asset::Model(model) = self.get(id)? {
            Ok(model.clone())
        } else {
            Err("it is no model".into())
        }
    }

    pub fn texture(&self, id: u64) -> Parsed<Texture> {
        if let Asset::Texture(own) = self.get(id)? {
            Ok(own.clone())
        } else {
            Err("it is no texture".into())
        }
    }

    pub fn garment(&mut self, id: u64, body: Option<&Model>) -> Parsed<Garment> {
        let key = (id, body.map_or(0, address));
        if !self.garments.contains_key(&key) {
            let Asset::Garment(mesh, recipe) = self.get(id)? else {
                return Err("it is no garment".into());
            };
            let garment = Garment::new(mesh, recipe, body).map_err(|error| error.to_string())?;
            self.garments.insert(key, (garment, body.cloned()));
        }
        Ok(self.garments[&key].0.clone())
    }
}
