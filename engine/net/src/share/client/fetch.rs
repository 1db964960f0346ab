//! Getting the files that a mirror lacks, from the cache by content or else from the server.

use std::io::Seek;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{StreamExt, TryStreamExt, stream};
use rainshadow_core::error::{InFile, Result};
use rainshadow_core::progress::Progress;
use reqwest::header::IF_MATCH;
use reqwest::{Method, StatusCode};
use tempfile::TempPath;

use super::link::ShareLink;
use super::mirror::{Mirror, StagedFile};
use crate::share::error::ShareResult;
use crate::share::folder::temporary_in;
use crate::share::listing::ListedFile;
use crate::share::name::SharedName;
use crate::share::protocol::ShareResource;

const DOWNLOADS: usize = 4;
const TASK: &str = "Fetching files";

/// Why a file is not to be had.
enum FetchMiss {
    /// The server has a newer version by now.
    Superseded,
    /// The cache lacks it, or it came damaged.
    Unavailable,
}

type Fetched<T> = ShareResult<std::result::Result<T, FetchMiss>>;

/// Where files come from.
#[derive(Clone)]
pub(super) struct FileFetcher {
    pub mirror: Arc<Mirror>,
    /// It is absent while the server is away.
    pub link: Option<ShareLink>,
    pub progress: Progress,
    /// Whether to go on without a file that the server no longer has.
    pub is_lenient: bool,
}

impl FileFetcher {
    /// It is absent if one of them is not to be had.
    pub async fn stage(
        self,
        files: Vec<(SharedName, ListedFile)>,
    ) -> ShareResult<Option<Vec<StagedFile>>> {
        let (count, mut staged) = (files.len(), Vec::new());
        let all = stream::iter(files).map(|(name, listed)| self.clone().stage_one(name, listed));
        let mut all = all.buffer_unordered(DOWNLOADS);
        let outcome = loop {
            match all.try_next().await {
                Ok(Some(Ok(file))) => staged.push(file),
                Ok(Some(Err(FetchMiss::Superseded))) if self.is_lenient => {}
                Ok(Some(Err(_))) => break Ok(None),
                Ok(None) => break Ok(Some(staged)),
                Err(error) => break Err(error),
            }
            self.progress.report(TASK, staged.len() as f32 / (count + 1) as f32);
        };
        if count > 0 {
            self.progress.report(TASK, 1.0);
        }
        outcome
    }

    async fn stage_one(self, name: SharedName, listed: ListedFile) -> Fetched<StagedFile> {
        let version = listed.sha256.0;
        let cached = self.on_disk(move |mirror| mirror.contents.copy(version, &mirror.staging));
        let file = match (cached.await?, &self.link) {
            (None, Some(link)) => self.download(link, &name, listed).await?,
            (cached, _) => cached.ok_or(FetchMiss::Unavailable),
        };
        let file = match file {
            Ok(file) => file,
            Err(miss) => return Ok(Err(miss)),
        };
        let finish = move |mirror: &Mirror| {
            // Live editing goes by a file's size and time, and the file system's own clock is coarse.
            let opened = std::fs::File::options().write(true).open(&file);
            let dated = opened.and_then(|at| at.set_modified(SystemTime::now()).and(at.sync_all()));
            dated.in_file(&mirror.staging).map(|()| file)
        };
        Ok(Ok((name, version, self.on_disk(finish).await?)))
    }

    async fn download(
        &self,
        link: &ShareLink,
        name: &SharedName,
        ListedFile { size, sha256 }: ListedFile,
    ) -> Fetched<TempPath> {
        let request = link.request(Method::GET, &ShareResource::File(name.clone()));
        let answer = link.send(request.header(IF_MATCH, sha256.0.to_tag()), Duration::ZERO).await?;
        match answer.status() {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND | StatusCode::PRECONDITION_FAILED => {
                return Ok(Err(FetchMiss::Superseded));
            }
            _ => return Err(link.malformed(format!("{name}: {}", link.message(answer).await))),
        }
        let staging = &self.mirror.staging;
        let mut file = temporary_in(staging).in_file(staging)?;
        let to = tokio::fs::File::from_std(file.as_file().try_clone().in_file(staging)?);
        link.copy(answer, size, to).await?;
        let check = move |mirror: &Mirror| {
            let is_sound = file.rewind().and_then(|()| mirror.contents.add(sha256.0, &file));
            Ok(is_sound.in_file(&mirror.staging)?.then(|| file.into_temp_path()))
        };
        Ok(self.on_disk(check).await?.ok_or(FetchMiss::Unavailable))
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Mirror) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mirror = self.mirror.clone();
        tokio::task::spawn_blocking(move || work(&mirror)).await.in_file(&self.mirror.staging)?
    }
}
