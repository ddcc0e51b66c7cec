//! Times operations and prints figures.

use std::fmt::Display;
use std::time::Instant;

use anyhow::Result;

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
