//! What the window shows while its pipelines are compiled.

/// `done` is from 0 to 1.
pub fn show(context: &egui::Context, done: f32) {
    let area = egui::Area::new(egui::Id::unique("loading"))
        .anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]);
    area.show(context, |ui| {
        ui.label("Compiling shaders");
        ui.add(egui::ProgressBar::new(done).desired_width(240.0).show_percentage());
    });
}
