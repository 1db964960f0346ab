//! A file's animations, as clips.

use std::sync::Arc;

use glam::Vec4;
use gltf_json::Node;
use serde::de::IgnoredAny;

use super::document::{Document, Located};
use super::rig::NodeMap;
use super::{accessor, names};
use crate::import::Result;
use crate::rig::{Clip, Interpolation, MAX_KEY_SECONDS, Track, TrackTarget};

/// Of all a file's clips together. They take 16 bytes each.
const MAX_VALUES: usize = 32_000_000;

pub(super) fn read(document: &Document<'_>, nodes: &NodeMap) -> Result<Vec<Clip>> {
    let (mut clips, mut values) = (Vec::new(), 0);
    while let Some(animation) =
        document.root().get::<IgnoredAny>(&format!("animations.{}", clips.len()))?
    {
        let mut clip = Clip { name: animation.get_or("name", String::new())?, ..Clip::default() };
        for number in 0.. {
            let Some(channel) = animation.get::<IgnoredAny>(&format!("channels.{number}"))? else {
                break;
            };
            let tracks = tracks(document, &animation, &channel, nodes)
                .map_err(|cause| in_context(document, &clip.name, &channel, &cause))?;
            values += tracks.iter().map(|track| track.values.len()).sum::<usize>();
            if values > MAX_VALUES {
                return Err(
                    channel.fault(format!("a model's clips have at most {MAX_VALUES} keys"))
                );
            }
            clip.tracks.extend(tracks);
        }
        clip.seconds =
            clip.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max);
        clips.push(clip);
    }
    Ok(clips)
}

/// A channel's fault, with the names of its clip and of the node that it moves, and the file's clips.
fn in_context(
    document: &Document<'_>,
    clip: &str,
    channel: &Located<'_, IgnoredAny>,
    cause: &str,
) -> String {
    let clip = if clip.is_empty() { String::new() } else { format!("in the clip `{clip:.60}`, ") };
    let node = channel.require("target.node").ok().filter(|node| *node < document.count::<Node>());
    let node = node.map(|node| format!("for the joint {}, ", names::node(document, node)));
    let (node, all) = (node.unwrap_or_default(), names::clips(document));
    format!("{clip}{node}{cause}; the file's clips are {all}")
}

/// A channel of weights has a track for each morph, and one for a node outside the scene has none.
fn tracks(
    document: &Document<'_>,
    animation: &Located<'_, IgnoredAny>,
    channel: &Located<'_, IgnoredAny>,
    nodes: &NodeMap,
) -> Result<Vec<Track>> {
    // One with no node is an extension's, such as for a material's colour.
    let Some(node) = channel.get::<usize>("target.node")? else { return Ok(Vec::new()) };
    if *node >= document.count::<Node>() {
        return Err(node.fault(names::no_such_node(document, *node)));
    }
    let Some(joint) = nodes.joints.get(&*node).copied() else { return Ok(Vec::new()) };
    let targets = match channel.require::<String>("target.path")?.as_str() {
        "translation" => vec![TrackTarget::Translation(joint)],
        "rotation" => vec![TrackTarget::Rotation(joint)],
        "scale" => vec![TrackTarget::Scale(joint)],
        "weights" => {
            nodes.morphs.get(&*node).cloned().unwrap_or_default().map(TrackTarget::Weight).collect()
        }
        _ => {
            return Err(
                channel.fault_at("target.path", "expected translation, rotation, scale or weights")
            );
        }
    };
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    let number: usize = channel.require("sampler")?;
    let sampler = animation.get::<IgnoredAny>(&format!("samplers.{number}"))?;
    let sampler = sampler.ok_or_else(|| {
        let count =
            animation.get_or("samplers", Vec::<IgnoredAny>::new()).map_or(0, |all| all.len());
        channel.fault_at("sampler", format!("there is no samplers[{number}]; the clip has {count}"))
    })?;
    let interpolation = match sampler.get_or("interpolation", String::from("LINEAR"))?.as_str() {
        "STEP" => Interpolation::Step,
        "LINEAR" => Interpolation::Linear,
        "CUBICSPLINE" => Interpolation::Cubic,
        _ => return Err(sampler.fault_at("interpolation", "expected STEP, LINEAR or CUBICSPLINE")),
    };
    let read = |key| {
        accessor::vectors(document, &sampler, key)?
            .ok_or_else(|| sampler.fault(format!("`{key}` is missing")))
    };
    let (times, values) = (
        times(&read("input")?).map_err(|cause| sampler.fault_at("input", cause))?,
        read("output")?,
    );
    let wanted =
        times.len() * targets.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
    if values.len() != wanted {
        return Err(sampler.fault_at(
            "output",
            format!("it has {} values, and its {} keys need {wanted}", values.len(), times.len()),
        ));
    }
    if let Some(place) = values.iter().position(|value| !value.abs().cmplt(Vec4::splat(1e12)).all())
    {
        return Err(
            sampler.fault_at("output", format!("value {place} is not finite, or is beyond 10¹²"))
        );
    }
    let track = |(place, target): (usize, &TrackTarget)| {
        let values = values.iter().skip(place).step_by(targets.len()).copied().collect();
        Track { target: *target, interpolation, times: Arc::clone(&times), values }
    };
    Ok(targets.iter().enumerate().map(track).collect())
}

/// Two keys may share a time, by which exporters make a cut.
fn times(input: &[Vec4]) -> Result<Arc<[f32]>> {
    let times: Arc<[f32]> = input.iter().map(|time| time.x).collect();
    if let Some(key) =
        times.iter().position(|time| !(-MAX_KEY_SECONDS..=MAX_KEY_SECONDS).contains(time))
    {
        return Err(format!(
            "key {key} is at {} s, which is not within {MAX_KEY_SECONDS} s",
            times[key]
        ));
    }
    match times.windows(2).position(|pair| pair[1] < pair[0]) {
        Some(key) => Err(format!(
            "its keys are out of order: key {} is at {} s, after one at {} s",
            key + 1,
            times[key + 1],
            times[key]
        )),
        None if times.is_empty() => Err("it has no keys".into()),
        None => Ok(times),
    }
}
