//! A monospaced stroke font of our own, for printable ASCII.

use glam::Vec2;

/// In steps of the grid.
const ADVANCE: f32 = 6.0;
const LINE_HEIGHT: f32 = 11.0;

/// From the space to the tilde. Each word is a polyline, and each pair of digits a point: X from 0 to
/// 4, and Y upwards, with the baseline at 2, small letters up to 6 and capitals up to 8.
#[rustfmt::skip]
const GLYPHS: [&str; 95] = [
    // space ! " # $ % & ' ( ) * + , - . /
    "", "2824 2222", "1817 3837", "1218 3238 0444 0646", "47170615354433 3303 2821", "0248 0807 4342",
    "42161728373604031222 2244", "2827", "38272332", "18272312", "2723 0644 0446", "2723 0545", "232210",
    "0545", "2222", "0248",
    // 0 to 9
    "120307183847433212 1436", "172822 1232", "0718384746030242", "07183847463525 354443321203",
    "3238040444", "480806364543321203", "381807031232434435 3505", "08484712", "15060718384746351504031232434435",
    "123243473818070615 1545",
    // : ; < = > ? @
    "2626 2323", "2626 232210", "470543", "0646 0444", "074503", "0718384746252424 2222",
    "32120307183847442426 2646",
    // A to Z
    "0206284642 0444", "02083847463505 3544433202", "4738180703123243", "02083847433202", "48080242 0535",
    "480802 0535", "47381807031232434525", "0208 4248 0545", "1838 2822 1232", "4843321203", "0208 4804 1542",
    "080242", "0208254842", "02084248", "120307183847433212", "02083847463505", "120307183847433212 2441",
    "02083847463505 2542", "473818070615354443321203", "0848 2822", "080312324348", "082248", "0812253248",
    "0248 0842", "082548 2522", "08480242",
    // [ \ ] ^ _ `
    "38181131", "0842", "18383111", "062846", "0141", "1827",
    // a to z
    "16364542 441403123243", "0802324345360606", "461605031242", "4842120305164646", "421203051636454404",
    "48281712 0636", "1030414616050312 1242", "0802 06364542", "162622 1232 2828", "2636312010 3838",
    "0802 4603 1442", "182822 1232", "02063645 4542 2622", "0206364542", "120305163645433212",
    "00063645433202", "40461605031242", "0602 05163645", "4616051434433202", "1813224242 0636", "06031242 4642",
    "062246", "0612253246", "0246 0642", "0622 461000", "06460242",
    // { | } ~
    "382726152422 2231", "2821", "182726352422 2211", "05163445",
];
/// For any other character.
const FALLBACK: &str = "0208484202";

/// Gives `stroke` the ends of each line of `text`, in whole pixels right and down from a point just
/// under its middle. Whole pixels keep the stems sharp. `step` is the grid's, in pixels.
pub(super) fn write(text: &str, step: f32, mut stroke: impl FnMut([Vec2; 2])) {
    let (advance, line_height) = ((ADVANCE * step).round(), (LINE_HEIGHT * step).round());
    for (row, line) in text.lines().rev().enumerate() {
        let left = (step - advance * line.chars().count() as f32 / 2.0).round();
        for (column, character) in line.chars().enumerate() {
            let corner = Vec2::new(left + advance * column as f32, -line_height * row as f32 - 3.0);
            let glyph = (character as usize).checked_sub(32).and_then(|index| GLYPHS.get(index));
            for polyline in glyph.unwrap_or(&FALLBACK).split_whitespace() {
                let point = |digits: [u8; 2]| {
                    let [x, y] = digits.map(|digit| (f32::from(digit - b'0') * step).round());
                    corner + Vec2::new(x, -y)
                };
                for pair in polyline.as_bytes().as_chunks().0.windows(2) {
                    stroke([point(pair[0]), point(pair[1])]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_glyph_is_on_the_grid_and_unlike_the_others() {
        let all = HashSet::<_>::from_iter(GLYPHS.into_iter().chain([FALLBACK]));
        assert_eq!(all.len(), GLYPHS.len() + 1);
        for polyline in all.into_iter().flat_map(str::split_whitespace) {
            let (points, rest) = polyline.as_bytes().as_chunks();
            let is_on_grid =
                |[x, y]: &[u8; 2]| (b'0'..=b'4').contains(x) && (b'0'..=b'8').contains(y);
            assert!(
                points.len() > 1 && rest.is_empty() && points.iter().all(is_on_grid),
                "{polyline}"
            );
        }
    }
}
