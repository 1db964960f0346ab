//! The palette: what can be placed, with thumbnails that another thread draws as they come into view.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use rainshadow_edit::{PaletteItem, Shelf, Thumbnail, palette};

use super::outline::{has_word, search_field};
use crate::Result;
use crate::window::state::State;
use crate::window::tools::Tool;
use crate::window::tools::brush::BrushKind;
use crate::window::tools::place::{Template, short_name};

const COLUMNS: usize = 4;
const SHELVES: [(&str, &[Shelf]); 4] = [
    ("Models", &[Shelf::Model]),
    ("Things", &[]),
    ("Materials", &[Shelf::Material, Shelf::Image]),
    ("Species", &[Shelf::Species]),
];

type ItemKey = (Shelf, String);
type Drawn = std::result::Result<Thumbnail, String>;
type Thumbnailer = (Sender<PaletteItem>, Receiver<(ItemKey, Drawn)>);

#[derive(Clone)]
enum Card {
    Item(PaletteItem),
    Thing(Template),
}

impl Card {
    fn name(&self) -> &str {
        match self {
            Self::Item(item) => item.name(),
            Self::Thing(template) => &template.label,
        }
    }

    /// A species has none, as it is painted.
    fn template(&self) -> Option<Template> {
        match self {
            Self::Thing(template) => Some(template.clone()),
            Self::Item(item) => match item.shelf() {
                Shelf::Model => Some(Template::model(item.name())),
                Shelf::Material => Some(Template::decal("material", item.name())),
                Shelf::Image => Some(Template::decal("albedo", item.name())),
                _ => None,
            },
        }
    }
}

#[derive(Default)]
pub struct Palette {
    query: String,
    shelf: usize,
    /// With the world's species when they were listed.
    cards: Option<(Vec<String>, Vec<Card>)>,
    /// One that has been asked for is there, and empty until it is drawn.
    thumbnails: HashMap<ItemKey, Option<Drawn>>,
    painter: Option<Thumbnailer>,
}

impl Palette {
    fn cards(&mut self, state: &State) -> &[Card] {
        let species = Vec::from_iter(state.world.species().map(str::to_owned));
        self.cards.take_if(|(known, _)| *known != species);
        let list = || {
            // The built-in world has no folder of its own.
            let file = state
                .editor
                .path()
                .filter(|_| *state.world.source() != rainshadow::WorldSource::BuiltIn);
            let items = palette(&state.world, file.map(|file| file.with_file_name("")).as_deref());
            (
                species,
                items
                    .into_iter()
                    .map(Card::Item)
                    .chain(Template::things().map(Card::Thing))
                    .collect(),
            )
        };
        &self.cards.get_or_insert_with(list).1
    }

    /// The names of the folder's files, for a key that names one.
    pub fn files(&mut self, state: &State, shelf: Shelf) -> Vec<String> {
        let own = self
            .cards(state)
            .iter()
            .filter(|card| matches!(card, Card::Item(item) if item.shelf() == shelf));
        own.map(|card| card.name().to_owned())
            .filter(|name| !name.starts_with("builtin:"))
            .collect()
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut State, takes_focus: bool) -> Result<()> {
        let row = ui.horizontal(|ui| {
            let is_entered = search_field(
                ui,
                &mut self.query,
                "Search (Ctrl+P); Enter takes the first",
                takes_focus,
            );
            if ui.button("↻").on_hover_text("Look in the world's folder again").clicked() {
                (self.cards, self.thumbnails) = Default::default();
            }
            is_entered
        });
        ui.horizontal(|ui| {
            SHELVES.iter().enumerate().for_each(|(number, (name, _))| {
                _ = ui.selectable_value(&mut self.shelf, number, *name)
            })
        });
        ui.weak(if self.shelf == 3 {
            "Click one, and paint it on the ground."
        } else {
            "Drag one into the picture, or click it and then a place."
        });
        let (query, shelves) = (self.query.trim().to_lowercase(), SHELVES[self.shelf].1);
        let is_shown = |card: &&Card| match card {
            _ if !query.is_empty() => has_word(card.name(), &query),
            Card::Item(item) => shelves.contains(&item.shelf()),
            Card::Thing(_) => shelves.is_empty(),
        };
        let mut cards = Vec::from_iter(self.cards(state).iter().filter(is_shown).cloned());
        cards.sort_by_key(|card| short_name(card.name()) != query);
        cards.first().filter(|_| row.inner).into_iter().try_for_each(|card| take(card, state))?;

        self.thumbnails.extend(
            self.painter
                .iter()
                .flat_map(|(_, drawn)| drawn.try_iter())
                .map(|(key, drawn)| (key, Some(drawn))),
        );
        let side = (ui.available_width() - 12.0) / COLUMNS as f32 - 3.0;
        let rows = egui::ScrollArea::vertical().auto_shrink([false, true]).show_rows(
            ui,
            side + 15.0,
            cards.len().div_ceil(COLUMNS),
            |ui, rows| {
                cards.chunks(COLUMNS).skip(rows.start).take(rows.len()).try_for_each(|row| {
                    let row = ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = 3.0;
                        row.iter().try_for_each(|card| self.show_card(ui, state, card, side))
                    });
                    row.inner
                })
            },
        );
        rows.inner
    }

    fn show_card(&mut self, ui: &mut Ui, state: &mut State, card: &Card, side: f32) -> Result<()> {
        let (area, response) =
            ui.allocate_exact_size(vec2(side, side + 15.0), Sense::click_and_drag());
        let is_chosen = matches!((&state.tools.tool, card.template()), (Tool::Place(own), Some(its)) if *own == its);
        let fill = if is_chosen {
            ui.visuals().selection.bg_fill
        } else {
            Color32::from_gray(if response.hovered() { 95 } else { 66 })
        };
        let (painter, picture) =
            (ui.painter_at(area), Rect::from_min_size(area.min, vec2(side, side)));
        painter.rect_filled(picture, 4.0, fill);
        painter.text(
            area.center_bottom(),
            Align2::CENTER_BOTTOM,
            short_name(card.name()),
            FontId::proportional(11.0),
            ui.visuals().strong_text_color(),
        );
        let mut help = card.name().to_owned();
        let sign = |sign: &str, colour| {
            _ = painter.text(
                picture.center(),
                Align2::CENTER_CENTER,
                sign,
                FontId::proportional(30.0),
                colour,
            )
        };
        match card {
            Card::Thing(template) => {
                painter.circle_filled(
                    picture.center(),
                    0.36 * side,
                    super::viewport::colour_of(&template.kind),
                );
                sign(&template.label[..1].to_uppercase(), Color32::from_gray(30))
            }
            Card::Item(item) => match self.texture(ui.ctx(), item) {
                Some(Ok(texture)) => {
                    _ = painter.image(
                        texture,
                        picture.shrink(2.0),
                        Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                        Color32::WHITE,
                    )
                }
                Some(Err(cause)) => (_, help) = (sign("!", Color32::LIGHT_RED), cause),
                None => sign("…", Color32::GRAY),
            },
        }
        let response = response.on_hover_text(help);
        if response.clicked() || response.drag_started() {
            take(card, state)?;
        }
        let is_dropped = response.drag_stopped() && !ui.ctx().is_pointer_over_egui();
        card.template()
            .filter(|_| is_dropped)
            .iter()
            .try_for_each(|template| state.place(template, true))
    }

    /// Textures are kept with the context, as they go with the device.
    fn texture(
        &mut self,
        context: &egui::Context,
        item: &PaletteItem,
    ) -> Option<std::result::Result<egui::TextureId, String>> {
        let key = (item.shelf(), item.name().to_owned());
        let id = egui::Id::unique(&key);
        let drawn = self.thumbnails.entry(key).or_insert_with(|| {
            context.data_mut(|data| data.remove::<egui::TextureHandle>(id));
            _ = self.painter.get_or_insert_with(start_painter).0.send(item.clone());
            None
        });
        Some(drawn.as_ref()?.as_ref().map_err(String::clone).map(
            |Thumbnail { side, pixels, .. }| {
                let kept = context.data(|data| data.get_temp::<egui::TextureHandle>(id));
                let load = || {
                    context.load_texture(
                        item.name(),
                        egui::ColorImage::from_rgba_unmultiplied([*side; 2], pixels.as_flattened()),
                        Default::default(),
                    )
                };
                let handle = kept.unwrap_or_else(load);
                context.data_mut(|data| data.insert_temp(id, handle.clone()));
                handle.id()
            },
        ))
    }
}

fn start_painter() -> Thumbnailer {
    let ((asking, asked), (sender, drawn)) = (channel::<PaletteItem>(), channel());
    std::thread::spawn(move || {
        asked.into_iter().try_for_each(|item| {
            sender.send((
                (item.shelf(), item.name().to_owned()),
                item.thumbnail().map_err(|error| error.to_string()),
            ))
        })
    });
    (asking, drawn)
}

fn take(card: &Card, state: &mut State) -> Result<()> {
    let Some(template) = card.template() else {
        (state.tools.brush.kind, state.tools.brush.species) =
            (BrushKind::Plant, Some(card.name().into()));
        return state.choose(Tool::Brush);
    };
    state.choose(Tool::Place(template))
}
