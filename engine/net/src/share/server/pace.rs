//! Dropping a connection that is idle or slow. Each has a deadline, which every byte puts off a little.

use std::io::{ErrorKind, Result};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::share::limits::transfer_time;
use crate::share::lock;

pub(super) struct ConnectionPace {
    patience: Duration,
    /// There is none while it is the server that keeps the client waiting.
    deadline: Mutex<Option<Instant>>,
    cut: Notify,
}

/// Stops a connection's clock while it lives.
pub(super) struct PaceExcuse<'a>(&'a ConnectionPace);

impl Drop for PaceExcuse<'_> {
    fn drop(&mut self) {
        *lock(&self.0.deadline) = Some(Instant::now() + self.0.patience);
    }
}

impl ConnectionPace {
    pub fn new(patience: Duration) -> Self {
        Self { patience, deadline: Some(Instant::now() + patience).into(), cut: Notify::new() }
    }

    pub fn deadline(&self) -> Option<Instant> {
        *lock(&self.deadline)
    }

    pub fn excuse(&self) -> PaceExcuse<'_> {
        *lock(&self.deadline) = None;
        PaceExcuse(self)
    }

    /// Ends it now.
    pub fn cut(&self) {
        self.cut.notify_one();
    }

    fn credit(&self, bytes: usize) {
        if let Some(deadline) = &mut *lock(&self.deadline) {
            *deadline =
                (*deadline + transfer_time(bytes as u64)).min(Instant::now() + self.patience);
        }
    }

    async fn run_out(self: Arc<Self>) {
        let next = || self.deadline().unwrap_or_else(|| Instant::now() + self.patience);
        while next() > Instant::now() {
            if tokio::time::timeout_at(next(), self.cut.notified()).await.is_ok() {
                return;
            }
        }
    }
}

/// A socket that fails once its time has run out.
pub(super) struct PacedStream {
    stream: TcpStream,
    pace: Arc<ConnectionPace>,
    /// It is absent once that has happened.
    timer: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

impl PacedStream {
    pub fn new(stream: TcpStream, pace: Arc<ConnectionPace>) -> Self {
        Self { stream, timer: Some(Box::pin(pace.clone().run_out())), pace }
    }

    fn check(&mut self, context: &mut Context<'_>) -> Result<()> {
        self.timer.take_if(|timer| timer.as_mut().poll(context).is_ready());
        if self.timer.is_some() { Ok(()) } else { Err(ErrorKind::TimedOut.into()) }
    }
}

impl AsyncRead for PacedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<Result<()>> {
        self.check(context)?;
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.pace.credit(buffer.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for PacedStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<Result<usize>> {
        self.check(context)?;
        let written = ready!(Pin::new(&mut self.stream).poll_write(context, bytes))?;
        self.pace.credit(written);
        Poll::Ready(Ok(written))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
