//! Draws Mermaid diagrams. The pane shows each as an image, in which a browser runs no script and
//! loads nothing.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use merman::svg::{RenderResourcePolicy, SvgPipeline};
use merman::{
    Engine, MermaidConfig, OperationControl, ParseOptions, RenderError, RenderOutput,
    RenderRequest, Renderer, SvgEnvironment, SvgRequest,
};
use parking_lot::Mutex;
use serde_json::json;

use super::budget::Budget;
use super::tags::{Piece, pieces};

pub(super) const URL_START: &str = "data:image/svg+xml;base64,";

const MAX_SOURCE_BYTES: usize = 20_000;
const MAX_SVG_BYTES: usize = 1024 * 1024;
const MAX_SIDE_PIXELS: f64 = 20_000.0;
const MAX_REASON_CHARS: usize = 300;

/// The parsers and the layout recurse. Only the part of a stack that is used takes memory.
const STACK_BYTES: usize = 128 * 1024 * 1024;

/// A diagram that was not done in this time is not tried again while it is in the cache.
const FAIR_TIME: Duration = Duration::from_secs(3);

const MAX_CACHED: usize = 256;
const MAX_CACHED_BYTES: usize = 8 * 1024 * 1024;

pub(super) const NO_ROOM: &str = "There is too much to draw on this page.";
const TOO_LARGE: &str = "It is too large to draw.";
const TOO_SLOW: &str = "It took too long to draw.";
const FAILED: &str = "Drawing it failed.";
const UNKNOWN_TYPE: &str =
    "Only flowcharts and sequence, class, state, ER, Gantt and pie diagrams are drawn.";

pub(super) struct Drawing {
    pub url: String,
    pub width: u32,
    pub height: u32,
}

/// A drawing, or a sentence that says why there is none.
type Outcome = Result<Arc<Drawing>, String>;

/// Sources and their outcomes, with the most recently used last. A page is rendered again whenever
/// something on it changes.
static CACHE: Mutex<VecDeque<(String, Outcome)>> = Mutex::new(VecDeque::new());

static RENDERER: LazyLock<Renderer> = LazyLock::new(|| {
    let config = MermaidConfig::from_value(json!({
        "theme": "default",
        "look": "classic",
        "layout": "dagre",
        "securityLevel": "strict",
        "htmlLabels": false,
        // Otherwise an edge shows through its label.
        "themeCSS": ".edgeLabel rect { opacity: 1; fill: #fff; }",
        "gantt": {"useWidth": 800},
    }));
    Renderer::new()
        .with_engine(Engine::new().with_site_config(config))
        .with_parse_options(ParseOptions::strict())
});

pub(super) fn draw(source: &str, budget: &Budget) -> Outcome {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(TOO_LARGE.into());
    }
    if let Some(outcome) = cached(source) {
        return outcome;
    }
    if budget.is_spent() {
        return Err(NO_ROOM.into());
    }
    let time = budget.time_left().min(FAIR_TIME);
    let owned = source.to_owned();
    let outcome = on_own_thread(time, move || render(&owned, time));
    if time < FAIR_TIME && outcome.as_ref().is_err_and(|reason| reason == TOO_SLOW) {
        return Err(NO_ROOM.into());
    }
    remember(source, outcome.clone());
    outcome
}

/// Survives a panic, and waits no longer than `time`. The renderer stops itself soon after that.
fn on_own_thread(time: Duration, work: impl FnOnce() -> Outcome + Send + 'static) -> Outcome {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    if thread.spawn(move || sender.send(work()).is_ok()).is_err() {
        return Err(FAILED.into());
    }
    match receiver.recv_timeout(time) {
        Ok(outcome) => outcome,
        Err(RecvTimeoutError::Timeout) => Err(TOO_SLOW.into()),
        Err(RecvTimeoutError::Disconnected) => Err(FAILED.into()),
    }
}

fn render(source: &str, time: Duration) -> Outcome {
    let request = SvgRequest {
        environment: SvgEnvironment::deterministic()
            .with_resource_policy(RenderResourcePolicy::interactive()),
        // This gives plain SVG, with no HTML inside it.
        pipeline: Some(SvgPipeline::resvg_safe()),
        ..SvgRequest::default()
    };
    let control = OperationControl::new().with_deadline(time);
    match RENDERER.render(RenderRequest::svg(source, control, request)) {
        Ok(RenderOutput::Svg(Some(output))) => drawing(output.svg()),
        Ok(_) | Err(RenderError::NoDiagram) => Err(UNKNOWN_TYPE.into()),
        Err(RenderError::Cancelled(_)) => Err(TOO_SLOW.into()),
        Err(RenderError::ResourceLimitExceeded(_)) => Err(TOO_LARGE.into()),
        Err(RenderError::Parse(fault)) if is_unknown_type(&fault) => Err(UNKNOWN_TYPE.into()),
        Err(error) => Err(error.to_string().chars().take(MAX_REASON_CHARS).collect()),
    }
}

fn is_unknown_type(fault: &merman::TerminalDiagnostic) -> bool {
    matches!(
        fault.terminal_diagnostic_details().code.as_str(),
        "merman.parse.no_diagram_detected" | "merman.parse.unsupported_diagram"
    )
}

fn drawing(svg: &str) -> Outcome {
    let (width, height) = size(svg).ok_or(FAILED)?;
    if svg.len() > MAX_SVG_BYTES || width.max(height) > MAX_SIDE_PIXELS {
        return Err(TOO_LARGE.into());
    }
    Ok(Arc::new(Drawing {
        url: format!("{URL_START}{}", BASE64_STANDARD.encode(svg)),
        width: width.ceil() as u32,
        height: height.ceil() as u32,
    }))
}

/// The width and the height in the `viewBox` of the root.
fn size(svg: &str) -> Option<(f64, f64)> {
    let root = pieces(svg).find_map(|piece| match piece {
        Piece::Tag(tag) if tag.name == "svg" => Some(tag),
        _ => None,
    })?;
    let view_box = root.value("viewBox")?;
    let mut numbers = view_box.split_whitespace().skip(2).flat_map(str::parse);
    Some((numbers.next()?, numbers.next()?))
}

fn cached(source: &str) -> Option<Outcome> {
    let mut cache = CACHE.lock();
    let index = cache.iter().position(|(known, _)| known == source)?;
    let entry = cache.remove(index)?;
    let outcome = entry.1.clone();
    cache.push_back(entry);
    Some(outcome)
}

fn remember(source: &str, outcome: Outcome) {
    let bytes = |(source, outcome): &(String, Outcome)| {
        source.len() + outcome.as_ref().map_or(0, |drawing| drawing.url.len())
    };
    let mut cache = CACHE.lock();
    cache.push_back((source.into(), outcome));
    while cache.len() > MAX_CACHED || cache.iter().map(bytes).sum::<usize>() > MAX_CACHED_BYTES {
        cache.pop_front();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_reason() {
        let outcome = on_own_thread(Duration::from_secs(60), || panic!("on purpose"));
        assert_eq!(outcome.err().unwrap(), FAILED);
    }

    #[test]
    fn work_that_does_not_end_is_left_behind() {
        let (_sender, receiver) = mpsc::channel();
        let wait = move || receiver.recv().unwrap_or(Err(String::new()));
        assert_eq!(on_own_thread(Duration::ZERO, wait).err().unwrap(), TOO_SLOW);
    }

    #[test]
    fn a_diagram_is_drawn_once() {
        let source = "graph TD\n  Drawn --> Once";
        assert_eq!(draw(source, &Budget::none()).err().unwrap(), NO_ROOM);
        let first = draw(source, &Budget::for_text()).unwrap();
        let second = draw(source, &Budget::none()).unwrap();
        assert!(Arc::ptr_eq(&first, &second));
    }
}
