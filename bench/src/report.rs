//! Times operations and prints figures.

use std::fmt::Display;
use std::time::Instant;

use anyhow::Result;

/// Each figure is the median of at least this many runs.
pub const RUNS: usize = 5;

pub fn row(figure: &str, measured: impl Display, floor: impl Display) {
    println!("{figure:<48} {:<44} floor: {floor}", measured.to_string());
}

/// How long `work` takes, in milliseconds.
pub async fn time(work: impl Future<Output = Result<()>>) -> Result<f64> {
    let started_at = Instant::now();
    work.await?;
    Ok(started_at.elapsed().as_secs_f64() * 1e3)
}

pub fn percentile(share: f64, values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
        .get((sorted.len() as f64 * share) as usize)
        .copied()
        .unwrap_or(f64::NAN)
}

pub fn median(values: &[f64]) -> f64 {
    percentile(0.5, values)
}

pub fn spread(milliseconds: &[f64]) -> String {
    format!(
        "{:.2} ms (p99 {:.2})",
        median(milliseconds),
        percentile(0.99, milliseconds)
    )
}

/// The median of the runs, and then the lowest and the highest.
pub fn range(runs: &[f64], decimals: usize) -> String {
    let lowest = runs.iter().copied().fold(f64::NAN, f64::min);
    let highest = runs.iter().copied().fold(f64::NAN, f64::max);
    format!(
        "{:.decimals$} ({lowest:.decimals$} to {highest:.decimals$})",
        median(runs)
    )
}

/// Each run's figure, divided by its baseline from the same run.
pub fn ratios(runs: &[f64], baselines: &[f64]) -> Vec<f64> {
    let pairs = runs.iter().zip(baselines);
    pairs.map(|(run, baseline)| run / baseline).collect()
}
