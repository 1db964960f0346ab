//! A page of imagery as a Basis Universal (UASTC) file.

use basis_universal::{
    BasisTextureFormat, ColorSpace, Compressor, CompressorParams, TranscodeParameters, Transcoder,
    TranscoderTextureFormat, sys,
};

use super::Imagery;

const SIDE: u32 = Imagery::PAGE_SIDE;

#[expect(unsafe_code, reason = "the encoder's bindings have no safe entry point")]
pub(super) fn encode(pixels: &[[u8; 4]]) -> Result<Vec<u8>, String> {
    assert_eq!(pixels.len(), (SIDE * SIDE) as usize);
    let mut parameters = CompressorParams::new();
    parameters.set_basis_format(BasisTextureFormat::UASTC4x4);
    // The safe setter can only raise the level, and the default is ten times as slow.
    // SAFETY: the pointer is that of live parameters, and the call stores one integer in them.
    unsafe {
        sys::compressor_params_set_pack_uastc_flags(
            parameters.0,
            sys::UastcPackFlags_PackUASTCLevelFastest,
        )
    };
    parameters.set_color_space(ColorSpace::Srgb);
    parameters.set_print_status_to_stdout(false);
    parameters.source_image_mut(0).init(pixels.as_flattened(), SIDE, SIDE, 4);
    let mut compressor = Compressor::new(1);
    // SAFETY: both calls ask only for valid parameters. These hold one whole image of a size that
    // the encoder takes, and outlive the compressor.
    let outcome = unsafe { compressor.init(&parameters).then(|| compressor.process()) };
    match outcome {
        Some(Ok(())) => Ok(compressor.basis_file().to_vec()),
        failure => Err(format!("the Basis encoder failed: {failure:?}")),
    }
}

/// Returns sRGB RGBA bytes.
pub(super) fn decode(file: &[u8]) -> Result<Vec<u8>, String> {
    basis_universal::transcoder_init();
    let mut transcoder = Transcoder::new();
    let is_page = transcoder.validate_file_checksums(file, true)
        && transcoder.basis_texture_format(file) == BasisTextureFormat::UASTC4x4
        && transcoder
            .image_level_description(file, 0, 0)
            .is_some_and(|level| [level.original_width, level.original_height] == [SIDE; 2]);
    if !is_page || transcoder.prepare_transcoding(file).is_err() {
        return Err(format!("not a {SIDE}×{SIDE} UASTC image"));
    }
    transcoder
        .transcode_image_level(
            file,
            TranscoderTextureFormat::RGBA32,
            TranscodeParameters::default(),
        )
        .map_err(|error| format!("cannot be transcoded: {error:?}"))
}
