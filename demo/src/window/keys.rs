//! From a key press to a shortcut, on any layout.

use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use crate::flight::FLYING_KEYS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortcut {
    /// In lower case.
    Character(char),
    Named(NamedKey),
}

pub struct KeyPress<'a> {
    pub logical: &'a Key,
    pub physical: PhysicalKey,
    pub is_repeat: bool,
    /// Ctrl or Command is down.
    pub has_control: bool,
}

impl KeyPress<'_> {
    pub fn shortcut(&self) -> Option<Shortcut> {
        // On AZERTY, Z flies ahead. It must not undo as well.
        if !self.has_control && FLYING_KEYS.iter().any(|key| self.physical == *key) {
            return None;
        }
        let shortcut = match self.logical {
            Key::Named(name) => Shortcut::Named(*name),
            key => Shortcut::Character(self.character(key.to_text().unwrap_or_default())?),
        };
        let is_step = matches!(shortcut, Shortcut::Character('-' | '=' | '[' | ']' | 'z' | 'y'));
        (is_step || !self.is_repeat).then_some(shortcut)
    }

    /// A key that types none of ours, as on a Cyrillic layout, goes by its place.
    fn character(&self, text: &str) -> Option<char> {
        let typed = text.chars().next();
        match typed {
            Some('+') if !us_character(self.physical).is_some_and(|us| us.is_ascii_digit()) => {
                Some('=')
            }
            Some(typed) if typed.is_ascii_alphanumeric() || "-=[].".contains(typed) => {
                Some(typed.to_ascii_lowercase())
            }
            _ => us_character(self.physical)
                .filter(|us| !us.is_ascii_alphabetic() || typed.is_some_and(|c| !c.is_ascii())),
        }
    }
}

/// What a key with a shortcut types on a US keyboard.
fn us_character(key: PhysicalKey) -> Option<char> {
    use KeyCode::*;
    let digits = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let letters = [
        KeyB, KeyC, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyP, KeyR, KeyS, KeyT,
        KeyV, KeyX, KeyY, KeyZ,
    ];
    let keys =
        digits.into_iter().chain(letters).chain([Minus, Equal, BracketLeft, BracketRight, Period]);
    keys.zip("123456789bcdfghjklmnprstvxyz-=[].".chars())
        .find(|(code, _)| key == *code)
        .map(|(_, us)| us)
}

#[cfg(test)]
mod tests {
    use KeyCode::*;

    use super::*;

    #[test]
    fn shortcuts_go_by_letter_and_only_steps_repeat() {
        for (text, code, is_repeat, has_control, expected) in [
            ("T", KeyT, false, false, Some('t')),
            ("t", KeyT, true, false, None),
            ("]", BracketRight, true, false, Some(']')),
            ("_", Minus, false, false, Some('-')),
            // German.
            ("z", KeyY, false, false, Some('z')),
            ("[", Digit8, false, false, Some('[')),
            // French.
            ("z", KeyW, false, false, None),
            ("z", KeyW, false, true, Some('z')),
            ("é", Digit2, false, false, Some('2')),
            // Dvorak.
            ("s", Semicolon, false, true, Some('s')),
            (";", KeyZ, false, false, None),
            // Russian.
            ("м", KeyV, false, false, Some('v')),
        ] {
            let (logical, physical) = (&Key::Character(text.into()), code.into());
            let press = KeyPress { logical, physical, is_repeat, has_control };
            assert_eq!(press.shortcut(), expected.map(Shortcut::Character), "{text} on {code:?}");
        }
    }
}
