//! Joining frames into a video, with the `ffmpeg` on the PATH.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::cli::{VIDEO_ENDINGS, has_extension};
use crate::output::OutputFile;
use crate::{Result, console};

pub struct Video {
    path: PathBuf,
    has_ffmpeg: bool,
}

impl Video {
    /// `None` if the name is a picture's. What would stop it is found now, before any frame is drawn.
    pub fn named(path: &Path) -> Result<Option<Self>> {
        if !VIDEO_ENDINGS.iter().any(|ending| has_extension(path, ending)) {
            return Ok(None);
        }
        crate::output::create_folder_of(path)?;
        OutputFile::check(path)?;
        let probe = Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output();
        let video = Self { path: path.into(), has_ffmpeg: probe.is_ok() };
        if !video.has_ffmpeg {
            log::warn!("there is no ffmpeg on the PATH, so only the frames will be written");
        }
        Ok(Some(video))
    }

    fn folder(&self) -> PathBuf {
        let stem = self.path.file_stem().unwrap_or_default();
        self.path.with_file_name(format!("{}-frames", stem.display()))
    }

    /// The pattern of its frames' names.
    pub fn frames(&self) -> PathBuf {
        self.folder().join("#####.png")
    }

    /// The frames go through a pipe, so no name is taken for a pattern and no older frame gets in.
    pub fn join(&self, frames: &[PathBuf], fps: u32) -> Result<()> {
        let (shown, folder) = (self.path.display(), self.folder());
        if !self.has_ffmpeg {
            log::warn!(
                "{shown} is not written; its frames are in {}, and with ffmpeg installed, --resume joins them",
                folder.display()
            );
            return Ok(());
        }
        let ending = self.path.extension().unwrap_or_default();
        let partial =
            std::path::absolute(folder.join("video.partial").with_added_extension(ending))?;
        let mut log = tempfile::tempfile()?;
        let mut ffmpeg = Command::new("ffmpeg")
            .args([
                "-y",
                "-loglevel",
                "error",
                "-f",
                "image2pipe",
                "-framerate",
                &fps.to_string(),
                "-i",
                "-",
            ])
            // Players want even sides, 4:2:0 and to be told the colours.
            .args([
                "-vf",
                "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p,\
                 setparams=color_primaries=bt709:color_trc=iec61966-2-1",
            ])
            .args(["-colorspace", "bt709", "-crf", "18"])
            .arg(&partial)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            .spawn()
            .map_err(|error| format!("ffmpeg: {error}"))?;
        let mut pipe = ffmpeg.stdin.take().expect("it was asked for");
        let fed = frames.iter().enumerate().try_for_each(|(number, frame)| {
            console::progress("encoding", number as f32 / frames.len() as f32);
            std::io::copy(&mut File::open(frame)?, &mut pipe).map(drop)
        });
        drop(pipe);
        let status = ffmpeg.wait()?;
        console::progress("encoding", 1.0);
        if fed.is_err() || !status.success() {
            _ = std::fs::remove_file(&partial);
            std::io::Seek::rewind(&mut log)?;
            let said = std::io::read_to_string(log).unwrap_or_default();
            let cause =
                fed.err().filter(|_| said.is_empty()).map_or(said, |error| error.to_string());
            return Err(format!(
                "{shown}: ffmpeg failed, and the frames stay in {}: {:.500}",
                folder.display(),
                cause.trim()
            )
            .into());
        }
        let mut whole = File::open(&partial)?;
        rainshadow_core::fs::replace_file(&self.path, |to| {
            rainshadow_core::error::InFile::in_file(std::io::copy(&mut whole, to), &self.path)
                .map(drop)
        })?;
        drop(whole);
        std::fs::remove_file(&partial)?;
        log::info!("wrote {shown}; its frames stay in {}", folder.display());
        Ok(())
    }
}
