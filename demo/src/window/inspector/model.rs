//! The preview of a model: its clips, morphs, tattoos and garments.

use std::time::Duration;

use egui::{Slider, Ui};
use rainshadow::{
    Animator, BodyPart, Garment, GarmentMap, Motion, ObjectId, Tattoo, Texture, ThingId, World,
};
use rainshadow_core::fs::unused;

use super::pick;
use crate::Result;
use crate::output::OutputFile;
use crate::window::state::State;
use crate::window::tools::Tool;
use crate::window::tools::garment::GarmentBrush;

const FADE: Duration = Duration::from_millis(250);
const IMAGES: [&str; 4] = ["sun", "knot", "band", "spiral"];
const MAPS: [(&str, Option<GarmentMap>); 4] = [
    ("its own", None),
    ("maximum distance", Some(GarmentMap::MaxDistance)),
    ("backstop", Some(GarmentMap::Backstop)),
    ("bending", Some(GarmentMap::Bending)),
];

/// What the user has chosen, which is put back on the model when its files are saved.
#[derive(Default)]
pub struct ModelPanel {
    /// The world's edition that has had those choices.
    edition: Option<u64>,
    clip: Option<usize>,
    rate: Option<f64>,
    morphs: Vec<(usize, f32)>,
    tattoos: Vec<Tattoo>,
    image_path: String,
    pub map: usize,
    /// The garment that is painted.
    garment: usize,
    /// As the files have them.
    garments: Vec<Garment>,
}

fn subject(world: &World) -> Result<ObjectId> {
    Ok(world.object_id(ThingId::named("objects", "model"))?)
}

fn label(name: &str, index: usize) -> String {
    if name.is_empty() { index.to_string() } else { name.into() }
}

impl ModelPanel {
    pub fn showing(map: usize) -> Self {
        Self { map, ..Self::default() }
    }

    /// Call it in every frame, whichever tab shows.
    pub fn follow(&mut self, state: &mut State) -> Result<()> {
        self.follow_files(&mut state.world)?;
        let (Tool::Garment(brush), Some(garment)) =
            (&mut state.tools.tool, self.garments.get(self.garment))
        else {
            return Ok(());
        };
        brush.show(&mut state.world, garment)
    }

    fn show_painting(&mut self, ui: &mut Ui, state: &mut State, map: GarmentMap) -> Result<()> {
        let names = Vec::from_iter(self.garments.iter().map(|garment| garment.recipe().mesh()));
        if let Some(picked) = names
            .get(self.garment)
            .filter(|_| names.len() > 1)
            .and_then(|now| pick(ui, "Garment", now, &names))
        {
            self.garment = picked;
        }
        let Some(recipe) = self.garments.get(self.garment).map(Garment::recipe) else {
            return Ok(());
        };
        if !recipe.path().is_file() {
            if ui.button("Copy its recipe here, to paint it").clicked() {
                let (path, mut arguments) =
                    (unused("garment.toml".into()), state.arguments.clone());
                OutputFile::check(&path)?.write(recipe.text().as_bytes())?;
                arguments
                    .garment
                    .get_mut(self.garment)
                    .into_iter()
                    .for_each(|own| own.clone_from(&path));
                state.reopen(path, arguments);
            }
            return Ok(());
        }
        let mut paints = matches!(state.tools.tool, Tool::Garment(_));
        if ui.checkbox(&mut paints, "Paint this map, on the cloth at rest").changed() {
            state.choose(if paints {
                Tool::Garment(GarmentBrush::new(subject(&state.world)?, map))
            } else {
                Tool::Select
            })?;
        }
        if let Tool::Garment(brush) = &mut state.tools.tool {
            brush.map = map;
            ui.add(Slider::new(&mut brush.value, 0.0..=1.0).text("Value"));
            ui.add(Slider::new(&mut brush.radius, 0.01..=1.0).logarithmic(true).text("Radius, m"));
        }
        Ok(())
    }

    fn follow_files(&mut self, world: &mut World) -> Result<()> {
        if self.edition.replace(world.edition()) == Some(world.edition()) {
            return Ok(());
        }
        let id = subject(world)?;
        let Some(animator) = world.object_animator(id)? else { return Ok(()) };
        self.clip.take_if(|clip| *clip >= animator.clips().len());
        self.morphs.retain(|(morph, _)| *morph < animator.morphs().len());
        // If the save changed nothing of the model, it still wears what this panel gave it.
        let worn = world.object_garments(id)?;
        if self.map == 0 || !worn.iter().any(Garment::is_painted) {
            self.garments = worn;
        }
        self.play(world, Duration::ZERO)?;
        self.dress(world)?;
        if !self.tattoos.is_empty() {
            world.set_object_tattoos(id, &self.tattoos)?;
        }
        let set = |animator: &mut Animator| {
            self.morphs.iter().try_for_each(|(morph, weight)| animator.set_morph(*morph, *weight))
        };
        Ok(world.edit_animator(id, set)?)
    }

    fn play(&self, world: &mut World, fade: Duration) -> Result<()> {
        let Some(clip) = self.clip else { return Ok(()) };
        let play = |animator: &mut Animator| {
            // The clip that is playing goes on from where it is.
            let same = animator.looped_clip().filter(|(own, ..)| *own as usize == clip);
            let start = same.map_or(0.0, |(_, start, rate)| start + rate * animator.time());
            let motion = Motion::clip(clip).start(start).rate(self.rate.unwrap_or(1.0));
            animator.cross_fade(motion, if same.is_some() { Duration::ZERO } else { fade })
        };
        Ok(world.edit_animator(subject(world)?, play)?)
    }

    fn dress(&self, world: &mut World) -> Result<()> {
        let shown = |garment: &Garment| {
            MAPS[self.map].1.map_or(Ok(garment.clone()), |map| garment.showing(map))
        };
        let garments =
            self.garments.iter().map(shown).collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(world.set_object_garments(subject(world)?, &garments)?)
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut State) -> Result<()> {
        let world = &mut *state.world;
        let id = subject(world)?;
        let Some(animator) = world.object_animator(id)? else {
            ui.label("This model has no skin, morph or clip.");
            return Ok(());
        };
        ui.spacing_mut().slider_width = 130.0;
        let clips = Vec::from_iter(
            animator.clips().enumerate().map(|(index, (name, _))| label(name, index)),
        );
        let playing = self.clip.or(animator.looped_clip().map(|(clip, ..)| clip as usize));
        if let Some(now) = playing.and_then(|clip| clips.get(clip)) {
            let (picked, mut rate) = (pick(ui, "Clip", now, &clips), self.rate.unwrap_or(1.0));
            if ui.add(Slider::new(&mut rate, 0.0..=2.0).text("Speed")).changed() || picked.is_some()
            {
                (self.clip, self.rate) = (picked.or(playing), Some(rate));
                self.play(world, FADE)?;
            }
        }

        for ((morph, name), mut weight) in
            animator.morphs().enumerate().zip(animator.pose().morph_weights().to_vec())
        {
            let slider = Slider::new(&mut weight, 0.0..=1.0).clamping(egui::SliderClamping::Edits);
            if ui.add(slider.text(label(name, morph))).changed() {
                world.edit_animator(id, |animator| animator.set_morph(morph, weight))?;
                self.morphs.retain(|(other, _)| *other != morph);
                self.morphs.push((morph, weight));
            }
        }

        ui.separator();
        for garment in &self.garments {
            let progress = if garment.is_ready() {
                format!("particles: {:?}", garment.particles())
            } else {
                "being built".into()
            };
            ui.label(format!("{}, {progress}", garment.recipe().mesh()));
        }
        if self.garments.is_empty() {
            ui.label("Give --garment RECIPE to dress it.");
        } else if let Some(map) = pick(ui, "Colours", MAPS[self.map].0, &MAPS.map(|(name, _)| name))
        {
            self.map = map;
            self.dress(world)?;
        }
        match MAPS[self.map].1 {
            Some(map) => {
                ui.label("Red is zero, blue to yellow rises, and white has no limit.");
                self.show_painting(ui, state, map)?;
            }
            None if matches!(state.tools.tool, Tool::Garment(_)) => state.choose(Tool::Select)?,
            None => {}
        }

        ui.separator();
        let world = &mut *state.world;
        let mut tattoos = world.object_tattoos(id)?;
        if self.edit_tattoos(ui, &mut tattoos)? {
            world.set_object_tattoos(id, &tattoos)?;
            self.tattoos = tattoos;
        }
        Ok(())
    }

    /// Returns whether they have changed.
    fn edit_tattoos(&mut self, ui: &mut Ui, tattoos: &mut Vec<Tattoo>) -> Result<bool> {
        let (mut has_changed, mut removed) = (false, None);
        for (number, tattoo) in tattoos.iter_mut().enumerate() {
            let section =
                egui::CollapsingHeader::new(format!("Tattoo {}", number + 1)).default_open(true);
            section.show(ui, |ui| {
                has_changed |= edit_tattoo(ui, tattoo);
                removed = removed.or(ui.button("Remove").clicked().then_some(number));
            });
        }
        let mut image = pick(ui, "Tattoo", "add one", &IMAGES)
            .map(|place| Tattoo::built_in_image(IMAGES[place]));
        ui.horizontal(|ui| {
            image = image.take().or(ui
                .add_enabled(!self.image_path.is_empty(), egui::Button::new("Add"))
                .clicked()
                .then(|| Texture::open(&self.image_path)));
            ui.add(
                egui::TextEdit::singleline(&mut self.image_path).hint_text("an image with alpha"),
            );
        });
        let has_room = |part: &BodyPart| {
            tattoos.iter().filter(|at| at.part == *part).count() < part.capacity()
        };
        let part = BodyPart::ALL
            .map(|(_, part)| part)
            .into_iter()
            .find(has_room)
            .unwrap_or(BodyPart::Torso);
        let added = image.transpose()?.map(|image| {
            Tattoo::new(image, part).at(0.5, 0.41).width(0.13).tint([0.01, 0.02, 0.04].into())
        });
        has_changed |= removed.map(|number| tattoos.remove(number)).is_some() || added.is_some();
        tattoos.extend(added);
        Ok(has_changed)
    }
}

fn edit_tattoo(ui: &mut Ui, Tattoo { part, look, .. }: &mut Tattoo) -> bool {
    let (before, names) = ((*part, *look), BodyPart::ALL.map(|(name, _)| name));
    *part = pick(ui, "Part", names[*part as usize], &names)
        .map_or(*part, |place| BodyPart::ALL[place].1);
    let [mut width, mut height] = look.size.to_array();
    let sliders = [
        (&mut look.centre.x, 0.0..=1.0, "Round"),
        (&mut look.centre.y, 0.0..=2.0, "Down"),
        (&mut width, 0.02..=1.0, "Width"),
        (&mut height, 0.02..=1.0, "Height"),
        (&mut look.degrees, -180.0..=180.0, "Turn"),
        (&mut look.opacity, 0.0..=1.0, "Opacity"),
    ];
    for (value, range, name) in sliders {
        ui.add(Slider::new(value, range).clamping(egui::SliderClamping::Edits).text(name));
    }
    let mut tint = look.tint.to_array();
    let is_tinted = ui.color_edit_button_rgb(&mut tint).changed();
    (look.size, look.tint) =
        ([width, height].into(), if is_tinted { tint.into() } else { look.tint });
    before != (*part, *look)
}
