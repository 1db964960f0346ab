//! The engine's WGSL, for tools that let people edit it. Nothing here needs a device.

mod constants;

use std::path::Path;

use rainshadow_gpu::check_folder;

pub(crate) use constants::SHADER_CONSTANTS;

use crate::error::{Error, Result};

/// Each built-in file's path, such as `terrain_material/layers.wgsl`, and its text. Which files
/// there are may change with any release.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    rainshadow_shaders::FILES.iter().copied()
}

/// Checks a folder of the kind that [`Renderer::watch_shaders`](crate::Renderer::watch_shaders)
/// takes: every variant of all that its edits reach must compile, and keep its entry points and
/// bindings. It returns how many files the folder holds.
pub fn check(folder: impl AsRef<Path>) -> Result<usize> {
    check_folder(SHADER_CONSTANTS, folder.as_ref()).map_err(Error::Shader)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use naga::back::{hlsl, msl, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    /// With no optional capability, and with bindings in place of those of a pipeline layout.
    fn translate(module: &naga::Module) -> Result<(), Box<dyn std::error::Error>> {
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module)?;
        spv::write_vec(module, &info, &spv::Options::default(), None)?;

        let options = msl::Options { lang_version: (2, 4), ..Default::default() };
        let (_, translation) = msl::write_string(module, &info, &options, &Default::default())?;
        translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

        let (mut text, options) = (String::new(), (hlsl::Options::default(), Default::default()));
        let reflection =
            hlsl::Writer::new(&mut text, &options.0, &options.1).write(module, &info, None)?;
        Ok(reflection.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
    }

    /// Whether `block` may take a derivative once a `discard` may have run.
    fn derives_late(
        module: &naga::Module,
        function: &naga::Function,
        block: &naga::Block,
        has_discarded: &mut bool,
    ) -> bool {
        use naga::SampleLevel::{Auto, Bias};
        use naga::{Expression, Statement};
        let derives = |handle| {
            matches!(
                function.expressions[handle],
                Expression::Derivative { .. }
                    | Expression::ImageSample { level: Auto | Bias(_), .. }
            )
        };
        block.iter().any(|statement| {
            let (function, blocks) = match statement {
                Statement::Emit(range) => return *has_discarded && range.clone().any(derives),
                Statement::Call { function, .. } => {
                    (&module.functions[*function], vec![&module.functions[*function].body])
                }
                Statement::Block(block) => (function, vec![block]),
                Statement::If { accept, reject, .. } => (function, vec![accept, reject]),
                Statement::Loop { body, continuing, .. } => {
                    (function, vec![body, continuing, body])
                }
                Statement::Switch { cases, .. } => {
                    (function, cases.iter().map(|case| &case.body).collect())
                }
                other => {
                    *has_discarded |= matches!(other, Statement::Kill);
                    return false;
                }
            };
            blocks.into_iter().any(|block| derives_late(module, function, block, has_discarded))
        })
    }

    #[test]
    fn every_variant_translates_to_spirv_msl_and_hlsl() {
        let (mut errors, mut entry_points) = (BTreeSet::new(), 0);
        rainshadow_gpu::for_each_variant(super::SHADER_CONSTANTS, |label, module| {
            let outcome = module.and_then(|module| {
                entry_points += module.entry_points.len();
                let mut functions = module.entry_points.iter().map(|entry| &entry.function);
                if functions.any(|entry| derives_late(&module, entry, &entry.body, &mut false)) {
                    return Err(format!("{label}: it takes a derivative after `discard`"));
                }
                translate(&module).map_err(|error| format!("{label}: {error:?}"))
            });
            errors.extend(outcome.err());
        });
        assert!(errors.is_empty(), "{}", Vec::from_iter(errors).join("\n"));
        assert!(entry_points > 300, "{entry_points}");
    }
}
