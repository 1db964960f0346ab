//! The window's side of editing: following the editor, saving, and playing and stopping.

use std::path::Path;
use std::time::Duration;

use rainshadow::World;
use rainshadow::glam::DVec3;
use rainshadow_edit::{Editor, Update};
use rainshadow_sim::Simulation;

use super::State;
use crate::window::tools::place::Template;
use crate::window::tools::pointer::Pointer;
use crate::window::tools::{Tool, Tools, Workbench};
use crate::{Result, mirror};

/// The mirror of an asset server's folder is a cache, so unsaved work is kept in the current folder instead.
pub(super) fn editor_of(world: &mut World) -> Result<Editor> {
    let is_mirrored =
        mirror::folder().is_some_and(|folder| world.files().any(|file| file.starts_with(&folder)));
    Ok(if is_mirrored { Editor::keeping_unsaved_in(world, "") } else { Editor::new(world) }?)
}

impl State {
    /// Where the cursor is, in the picture that the camera now sees.
    pub fn pointer(&self) -> Pointer {
        Pointer { camera: self.flight.camera, ..self.cursor }
    }

    pub fn bench(&mut self) -> (&mut Tools, Workbench<'_>) {
        let pointer = self.pointer();
        (&mut self.tools, Workbench { editor: &mut self.editor, world: &mut self.world, pointer })
    }

    /// Runs `work`, unless the world is a server's.
    pub fn edit<T>(
        &mut self,
        work: impl FnOnce(&mut Tools, &mut Workbench<'_>) -> Result<T>,
    ) -> Result<T> {
        self.check_alone("edit its world")?;
        let (tools, mut bench) = self.bench();
        work(tools, &mut bench)
    }

    pub fn choose(&mut self, tool: Tool) -> Result<()> {
        self.edit(|tools, bench| {
            tools.choose(tool, bench);
            Ok(())
        })
    }

    /// Brings the world up to date with the edits and with its files.
    pub(super) fn follow_edits(&mut self) {
        let settings = self.world.settings().clone();
        match self.editor.update(&mut self.world) {
            Ok(Update::Reloaded) => log::info!("reloaded the world"),
            Ok(Update::Restarted) => self.is_spent = false,
            Ok(_) => {}
            Err(error) => log::error!("{error}; the last good world stays"),
        }
        if *self.world.settings() != settings {
            self.settings = self.world.settings().clone();
        }
        if self.is_spent && !self.editor.is_behind() && self.editor.fault().is_none() {
            self.attempt(|state| Ok(state.editor.restart(&state.world)?));
        }
        if self.wants_to_save && !self.editor.is_behind() {
            self.attempt(Self::save_now);
        }
    }

    /// It is done once the world has taken in every edit, so that no frame waits.
    pub fn save(&mut self) -> Result<()> {
        self.edit(|tools, bench| {
            tools.let_go(bench);
            Ok(())
        })?;
        self.wants_to_save = true;
        Ok(())
    }

    pub(super) fn save_now(&mut self) -> Result<()> {
        self.wants_to_save = false;
        let message = mirror::save(&mut self.world, |world| {
            let saved = Vec::from_iter(
                self.editor.save(world)?.iter().map(|path| format!("saved {}", path.display())),
            );
            Ok(if saved.is_empty() { "there is nothing to save".into() } else { saved.join("; ") })
        })?;
        self.tell(message);
        Ok(())
    }

    pub fn undo(&mut self, is_redo: bool) -> Result<()> {
        let message = self.edit(|tools, bench| {
            tools.let_go(bench);
            let Workbench { editor, world, .. } = bench;
            let (what, label) =
                if is_redo { ("redo", editor.redoable()) } else { ("undo", editor.undoable()) };
            let message = label
                .map_or(format!("there is nothing to {what}"), |label| format!("{what}: {label}"));
            if is_redo {
                editor.redo(world)
            } else {
                editor.undo(world)
            };
            Ok(message)
        })?;
        self.tell(message);
        Ok(())
    }

    /// A model that is dropped is placed, under the cursor or else in the middle of the picture.
    pub fn take_dropped(&mut self, path: &Path) -> Result<()> {
        let is_model = ["glb", "gltf", "usd", "usda", "usdc", "usdz"]
            .iter()
            .any(|ending| crate::cli::has_extension(path, ending));
        let Some(file) = self.editor.path().filter(|_| is_model) else { return self.open(path) };
        let template = Template::dropped(path, &file.with_file_name(""))?;
        self.place(&template, true)
    }

    pub fn place(&mut self, template: &Template, is_at_cursor: bool) -> Result<()> {
        self.edit(|tools, bench| {
            let (pointer, camera) = (bench.pointer, bench.pointer.camera);
            let hit = pointer
                .hit(bench.world)
                .filter(|_| is_at_cursor)
                .or_else(|| pointer.centred().hit(bench.world));
            let entry = match hit {
                Some(hit) => template.place(bench, &hit, tools.snapping)?,
                None => {
                    template.place_at(bench, camera.position + camera.forward() * 20.0, true)?
                }
            };
            tools.choose(Tool::Select, bench);
            tools.selection.replace([entry]);
            Ok(())
        })
    }

    /// Flies to where the selection fills a good part of the picture.
    pub fn go_to_selection(&mut self) {
        let (editor, world, entries) = (&self.editor, &*self.world, self.tools.selection.entries());
        let Some(pivot) = editor.grab(world, entries).map(|grab| grab.pivot()) else { return };
        let reach = entries.iter().take(256).flat_map(|entry| {
            let model = editor.model_bounds(world, *entry).zip(editor.pose(world, *entry));
            let model = model.map(|([min, max], pose)| {
                pose.position.distance(pivot) + ((max - min) * pose.scale).length() / 2.0
            });
            editor
                .points(world, *entry)
                .into_iter()
                .map(|point| point.position.distance(pivot))
                .chain(model)
        });
        let heading = self.flight.camera.forward().with_y(0.0).normalize_or(DVec3::NEG_Z);
        let eye = pivot + (DVec3::Y * 0.55 - heading) * 2.2 * reach.fold(4.0, f64::max);
        let eye = eye.with_y(eye.y.max(world.terrain().height_at(eye.x, eye.z) + 2.0));
        let looking = rainshadow::Camera::look_at(eye, pivot);
        (self.flight.camera.position, self.flight.camera.orientation, self.walking.is_wanted) =
            (eye, looking.orientation, false);
    }

    /// Stopping throws away all that has happened since the world was started.
    pub fn set_playing(&mut self, is_playing: bool) -> Result<()> {
        self.check_alone("stop it")?;
        if std::mem::replace(&mut self.is_playing, is_playing) == is_playing || is_playing {
            return Ok(());
        }
        let ticked = self.ticker.finish(&mut self.world);
        self.take_in(ticked);
        self.walking.is_wanted = false;
        if let Err(cause) = self.editor.restart(&self.world) {
            self.tell(format!("paused; {cause}"));
            return Ok(());
        }
        self.choose(Tool::Select)?;
        (self.fuses, self.walking, self.navigation_view, self.is_spent, self.is_day_running) =
            (Default::default(), Default::default(), Default::default(), true, false);
        Ok(self.ticker.take().map_or(Ok(()), |mut ended| ended.physics_mut().finish_recording())?)
    }

    /// Starts a simulation if one is wanted. With none, the weather and streaming still go on.
    pub(super) fn keep_running(&mut self, seconds: f64) -> Result<()> {
        if self.is_guest() || self.is_playing && self.ticker.has_simulation() {
            return Ok(());
        }
        if self.is_playing && !self.is_spent {
            let mut simulation =
                Simulation::new(&mut self.world).inspect_err(|_| self.is_playing = false)?;
            simulation.physics_mut().set_debris(&mut self.world, true)?;
            self.ticker.replace(simulation);
            return Ok(());
        }
        let events =
            self.world.advance(Duration::from_secs_f64(seconds), &[self.flight.camera.position])?;
        self.sound(events.iter());
        Ok(self.world.set_frame_blend(1.0)?)
    }
}
