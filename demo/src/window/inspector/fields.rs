//! A widget for each shape of value. It knows no key by name: the parser's descriptions drive it.

use egui::{DragValue, RichText, Ui, vec2};
use rainshadow::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_edit::{Key, Named, Shape, Value};

const LABEL_WIDTH: f32 = 96.0;
/// A longer list is folded away, and shows only this many.
const FOLDS_FROM: usize = 4;
const MOST_SHOWN: usize = 200;

pub struct Fields<'a> {
    pub choices: &'a mut dyn FnMut(Named) -> Vec<String>,
    /// Where new points start.
    pub here: DVec3,
}

impl Fields<'_> {
    /// Shows every key, set or not. Returns the one that has been changed in `table`.
    pub fn table(&mut self, ui: &mut Ui, keys: &[Key], table: &mut Value) -> Option<&'static str> {
        let mut changed = None;
        for key in keys {
            let (before, mut after) = (table.get(key.name).cloned(), table.get(key.name).cloned());
            ui.push_id(key.name, |ui| self.key(ui, key, &mut after));
            if after != before {
                changed = Some(key.name);
                match after {
                    Some(value) => table.set(key.name, value),
                    None => _ = table.remove(key.name),
                }
            }
        }
        changed
    }

    fn key(&mut self, ui: &mut Ui, key: &Key, own: &mut Option<Value>) {
        // A key that is not set shows its default, or an empty field if it takes text.
        let default = key.is_default.then(|| Value::parse(key.sample).ok()).flatten();
        let blank = matches!(key.shape, Shape::Text | Shape::Name(_)).then(|| "".into());
        let before = own.clone().or(default).or(blank);
        let (mut shown, mut is_cleared) = (before.clone(), false);
        ui.horizontal(|ui| {
            let name = RichText::new(key.name);
            ui.allocate_ui_with_layout(
                vec2(LABEL_WIDTH, 18.0),
                egui::Layout::left_to_right(egui::Align::Center),
                |ui| {
                    ui.set_min_width(LABEL_WIDTH);
                    ui.add(
                        egui::Label::new(if own.is_some() { name.strong() } else { name })
                            .truncate(),
                    )
                    .on_hover_text(key.help);
                },
            );
            match &mut shown {
                Some(value) => self.line(ui, key.shape, value),
                None if ui
                    .small_button("+")
                    .on_hover_text(format!("Set it. {}", key.help))
                    .clicked() =>
                {
                    shown = Some(self.start_of(key))
                }
                None => {}
            }
            is_cleared = own.is_some()
                && !key.is_required
                && ui.small_button("×").on_hover_text("Leave it out").clicked();
        });
        shown.iter_mut().for_each(|value| self.block(ui, key.shape, value));
        if is_cleared || shown != before && shown == Some("".into()) && !key.is_required {
            *own = None;
        } else if shown != before {
            *own = shown;
        }
    }

    /// What fits on the key's own line.
    fn line(&mut self, ui: &mut Ui, shape: Shape, value: &mut Value) {
        let form = form_of(shape, value);
        let forms = forms_of(shape);
        let room = ui.available_width() - if forms.len() > 1 { 50.0 } else { 24.0 };
        match (form, &mut *value) {
            (Shape::Boolean, Value::Boolean(flag)) => _ = ui.checkbox(flag, ""),
            (Shape::Number(..) | Shape::Integer(..), own) => number(ui, own, form, room.min(80.0)),
            (
                Shape::Numbers(..) | Shape::Point | Shape::Place | Shape::Area | Shape::LonLat,
                Value::List(items),
            ) => {
                let width = room / items.len() as f32 - ui.spacing().item_spacing.x;
                items.iter_mut().for_each(|item| number(ui, item, form, width));
            }
            (Shape::Colour, Value::Text(text)) => colour(ui, text),
            (Shape::Choice(words), Value::Text(text)) => {
                let list = egui::ComboBox::from_id_salt("choice").selected_text(text.as_str());
                list.show_ui(ui, |ui| {
                    words
                        .iter()
                        .for_each(|word| _ = ui.selectable_value(text, (*word).into(), *word))
                });
            }
            (Shape::Text, Value::Text(text)) => typed(ui, text, room),
            (Shape::Name(named), Value::Text(text)) => {
                typed(ui, text, room - 24.0);
                ui.menu_button("▾", |ui| {
                    let names = (self.choices)(named);
                    egui::ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                        names.is_empty().then(|| ui.weak("There are none to pick from"));
                        names
                            .into_iter()
                            .for_each(|name| _ = ui.selectable_value(text, name.clone(), name));
                    });
                });
            }
            (Shape::List(item), Value::List(items)) => {
                ui.weak(format!("{} in the list", items.len()));
                if ui.small_button("+").on_hover_text("Add one").clicked() {
                    let next = items.last().filter(|_| *item != Shape::Place).cloned();
                    items.push(next.unwrap_or_else(|| self.start(*item)));
                }
            }
            (Shape::Table(_), _) => {}
            (_, own) => {
                let mut text = own.to_string().replace('\n', "");
                typed(ui, &mut text, room);
                *own = Value::parse(&text).unwrap_or(own.clone());
            }
        }
        if forms.len() > 1 {
            let menu = ui.menu_button("…", |ui| {
                let chosen =
                    Vec::from_iter(forms.iter().filter(|own| {
                        ui.selectable_label(**own == form, name_of(**own)).clicked()
                    }));
                chosen
                    .into_iter()
                    .filter(|own| **own != form)
                    .for_each(|own| *value = self.converted(value, *own));
            });
            menu.response.on_hover_text("Write it in another form");
        }
    }

    /// What goes under that line: a table's keys, or a list's items.
    fn block(&mut self, ui: &mut Ui, shape: Shape, value: &mut Value) {
        match (form_of(shape, value), value) {
            (Shape::Table(lists), table) => {
                _ = ui.indent("keys", |ui| self.table(ui, &lists.concat(), table))
            }
            (Shape::List(item), Value::List(items)) if !items.is_empty() => {
                let (is_long, mut removed) = (items.len() >= FOLDS_FROM, None);
                let rows = |ui: &mut Ui| {
                    for (index, own) in items.iter_mut().enumerate().take(MOST_SHOWN) {
                        ui.push_id(index, |ui| {
                            ui.horizontal(|ui| {
                                ui.weak(index.to_string());
                                self.line(ui, *item, own);
                                removed =
                                    removed.or(ui.small_button("×").clicked().then_some(index));
                            });
                            self.block(ui, *item, own);
                        });
                    }
                };
                if is_long {
                    _ = ui.collapsing("Show them", rows)
                } else {
                    _ = ui.indent("items", rows)
                }
                removed.into_iter().for_each(|index| _ = items.remove(index));
            }
            _ => {}
        }
    }

    fn start_of(&mut self, key: &Key) -> Value {
        let sample = Value::parse(key.sample).ok().filter(|_| !is_place(key.shape));
        let mut value = sample.unwrap_or_else(|| self.start(key.shape));
        if let Shape::Table(lists) = key.shape {
            let places = lists
                .iter()
                .copied()
                .flatten()
                .filter(|own| own.is_required && is_place(own.shape));
            places.for_each(|own| value.set(own.name, self.start(own.shape)));
        }
        value
    }

    fn start(&mut self, shape: Shape) -> Value {
        let (place, within) =
            (self.here.xz(), |least: f64, most: f64| Value::from(1f64.clamp(least, most)));
        match shape {
            Shape::Boolean => true.into(),
            Shape::Number(least, most) | Shape::Integer(least, most) => within(least, most),
            Shape::Numbers(count, least, most) => Value::List(vec![within(least, most); count]),
            Shape::Colour => "#ffffff".into(),
            Shape::Choice(words) => words[0].into(),
            Shape::Name(named) => {
                (self.choices)(named).into_iter().next().unwrap_or_default().into()
            }
            Shape::Point => (self.here + DVec3::X * 5.0).into(),
            Shape::Place => place.into(),
            Shape::Area => [place - 20.0, place + 20.0]
                .into_iter()
                .flat_map(|corner| corner.to_array())
                .map(Value::rounded)
                .collect(),
            Shape::List(Shape::Place) => [DVec2::ZERO, DVec2::X, DVec2::Y]
                .map(|way| place + way * 20.0)
                .into_iter()
                .collect(),
            Shape::List(_) | Shape::OneOrMore(_) => Value::List(Vec::new()),
            Shape::Table(lists) => Value::table(
                lists
                    .iter()
                    .copied()
                    .flatten()
                    .filter(|key| key.is_required)
                    .map(|key| (key.name, self.start_of(key))),
            ),
            Shape::Map(_) => Value::table([]),
            Shape::Either(shapes) => self.start(shapes[0]),
            Shape::LonLat => DVec2::ZERO.into(),
            _ => "".into(),
        }
    }

    /// As near to what it was as the other form allows.
    fn converted(&mut self, value: &Value, to: Shape) -> Value {
        let first = value.items().first();
        let repeated = |count| first.map(|first| Value::List(vec![first.clone(); count]));
        let count = if let Shape::Numbers(count, ..) = to { count } else { 1 };
        [first.cloned(), repeated(count)]
            .into_iter()
            .flatten()
            .find(|own| own.fits(to))
            .unwrap_or_else(|| self.start(to))
    }
}

fn is_place(shape: Shape) -> bool {
    matches!(shape, Shape::Point | Shape::Place | Shape::Area | Shape::List(Shape::Place))
}

fn forms_of(shape: Shape) -> Vec<Shape> {
    match shape {
        Shape::Either(shapes) => shapes.iter().copied().flat_map(forms_of).collect(),
        Shape::OneOrMore(item) => vec![*item, Shape::List(item)],
        _ => vec![shape],
    }
}

/// One that fits none is shown as TOML, so that it can be mended.
fn form_of(shape: Shape, value: &Value) -> Shape {
    forms_of(shape).into_iter().find(|form| value.fits(*form)).unwrap_or(Shape::Any)
}

fn name_of(shape: Shape) -> String {
    match shape {
        Shape::Numbers(count, ..) => format!("{count} numbers"),
        Shape::Number(..) | Shape::Integer(..) => "a number".into(),
        Shape::Choice(words) => words.join(", "),
        Shape::Boolean => "yes or no".into(),
        Shape::Colour => "a colour".into(),
        Shape::List(_) => "a list".into(),
        Shape::Table(_) | Shape::Map(_) => "a table".into(),
        Shape::Point | Shape::Area => "a place".into(),
        _ => "a name".into(),
    }
}

fn number(ui: &mut Ui, value: &mut Value, shape: Shape, width: f32) {
    let Some(mut own) = value.as_number() else { return };
    let (least, most) = match shape {
        Shape::Number(least, most)
        | Shape::Integer(least, most)
        | Shape::Numbers(_, least, most) => (least, most),
        _ => (-1e7, 1e7),
    };
    let (is_whole, before) = (matches!(shape, Shape::Integer(..)), own);
    let speed = match shape {
        Shape::LonLat => 1e-6,
        Shape::Point | Shape::Place | Shape::Area => 0.05,
        _ => {
            (own.abs() / 100.0).max(if is_whole { 0.1 } else { ((most - least) / 200.0).min(0.01) })
        }
    };
    // It is shown as the file has it.
    let field = DragValue::new(&mut own)
        .range(least..=most)
        .clamp_existing_to_range(false)
        .speed(speed)
        .update_while_editing(false);
    ui.add_sized(
        [width.max(20.0), 18.0],
        field.custom_formatter(|own, _| own.to_string()).clip_text(true),
    );
    if own != before {
        *value = if is_whole { own.round() } else { own }.into();
    }
}

fn colour(ui: &mut Ui, text: &mut String) {
    let [red, green, blue, _] =
        egui::Color32::from_hex(text).unwrap_or_default().to_opaque().to_array();
    let mut own = [red, green, blue];
    if ui.color_edit_button_srgb(&mut own).changed() {
        *text = format!(
            "#{:02x}{:02x}{:02x}{}",
            own[0],
            own[1],
            own[2],
            text.get(7..).unwrap_or_default()
        );
    }
    typed(ui, text, 90.0);
}

/// The text changes only once it has been typed to its end, so that the world never reads half a name.
fn typed(ui: &mut Ui, text: &mut String, width: f32) {
    let id = ui.next_auto_id().with("typed");
    let mut draft = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(text.clone());
    let response =
        ui.add(egui::TextEdit::singleline(&mut draft).desired_width((width - 12.0).max(20.0)));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
    } else if response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        *text = draft;
    }
}
