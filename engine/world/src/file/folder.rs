//! Finding a material's maps among the files of a folder, as ambientCG and Poly Haven name them.

const EXTENSIONS: [&str; 8] = ["png", "webp", "jpg", "jpeg", "tga", "exr", "ktx2", "basis"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Albedo,
    Normal,
    DirectXNormal,
    Roughness,
    /// Occlusion, roughness and metalness, in red, green and blue.
    PackedRoughness,
    Height,
    Opacity,
    /// Albedo with height in its alpha.
    AlbedoAndHeight,
    /// A normal map with roughness in its alpha.
    NormalAndRoughness,
}

/// Tells by the last word of the name that means anything, as in `rock_face_nor_gl_2k.jpg`.
pub(crate) fn role(name: &str) -> Option<Role> {
    let name = name.to_lowercase();
    let (stem, _) = name
        .rsplit_once('.')
        .filter(|(_, extension)| EXTENSIONS.contains(extension) && !name.starts_with('.'))?;
    let words: Vec<_> = stem.split(['_', '-', ' ', '.']).collect();
    let meaning = |index: usize| {
        Some(Some(match (words[index], index.checked_sub(1).map(|before| words[before])) {
            ("ht", Some("alb")) => Role::AlbedoAndHeight,
            ("rgh", Some("nrm")) => Role::NormalAndRoughness,
            ("normaldx" | "dx" | "directx", _) => Role::DirectXNormal,
            ("normalgl" | "normal" | "nor" | "nrm" | "gl" | "opengl", _) => Role::Normal,
            ("color" | "colour" | "basecolor" | "albedo" | "diffuse" | "diff" | "col", _) => {
                Role::Albedo
            }
            ("roughness" | "rough" | "rgh", _) => Role::Roughness,
            ("arm" | "orm", _) => Role::PackedRoughness,
            ("displacement" | "disp" | "height", _) => Role::Height,
            ("opacity" | "alpha", _) => Role::Opacity,
            // Maps that we have no use for. An earlier word is then part of the material's name.
            (
                "ao" | "ambientocclusion" | "metal" | "metalness" | "spec" | "bump" | "preview"
                | "emission",
                _,
            ) => return Some(None),
            _ => return None,
        }))
    };
    (0..words.len()).rev().find_map(meaning).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_names_are_understood() {
        let cases = [
            ("Grass004_1K-JPG_Color.jpg", Some(Role::Albedo)),
            ("Grass004_1K-JPG_NormalDX.JPG", Some(Role::DirectXNormal)),
            ("Grass004_1K-JPG_Displacement.jpg", Some(Role::Height)),
            ("Grass004.png", None),
            ("rough_plaster_diff_2k.jpg", Some(Role::Albedo)),
            ("rough_plaster_nor_gl_2k.exr", Some(Role::Normal)),
            ("rough_plaster_arm_2k.png", Some(Role::PackedRoughness)),
            ("rough_plaster_ao_2k.png", None),
            ("rough_plaster_diff_2k.blend", None),
        ];
        cases.into_iter().for_each(|(name, expected)| assert_eq!(role(name), expected, "{name}"));
    }
}
