//! Playing the weather's sounds.

use std::sync::{Arc, Mutex, PoisonError};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use rainshadow::{Event, ThunderKind, Weather};

use crate::Result;
use crate::synth::Synth;

pub struct Speaker {
    synth: Arc<Mutex<Synth>>,
    /// It plays until it is dropped.
    _stream: cpal::Stream,
}

impl Speaker {
    /// Says why, if there is to be no sound.
    pub fn open() -> Option<Self> {
        Self::start().inspect_err(|error| log::warn!("there will be no sound: {error}")).ok()
    }

    fn start() -> Result<Self> {
        let device = cpal::default_host().default_output_device().ok_or("no output device")?;
        let config = device.default_output_config()?.config();
        let synth = Arc::new(Mutex::new(Synth::default()));
        let (shared, rate, channels) =
            (synth.clone(), config.sample_rate.0 as f32, config.channels);
        let fill = move |samples: &mut [f32], _: &_| {
            let mut synth = shared.lock().unwrap_or_else(PoisonError::into_inner);
            samples.chunks_mut(channels.into()).for_each(|frame| frame.fill(synth.next(rate)));
        };
        let stream = device.build_output_stream(
            &config,
            fill,
            |error| log::warn!("sound: {error}"),
            None,
        )?;
        stream.play()?;
        Ok(Self { synth, _stream: stream })
    }

    pub fn play<'a>(&self, weather: &Weather, events: impl Iterator<Item = &'a Event>) {
        let mut synth = self.synth.lock().unwrap_or_else(PoisonError::into_inner);
        (synth.rainfall, synth.wind) = (weather.rainfall as f32, weather.wind.length() as f32);
        for event in events {
            if let Event::Thunder(thunder) = event {
                synth.thunder(thunder.distance, thunder.kind == ThunderKind::Crack);
            }
        }
    }
}
