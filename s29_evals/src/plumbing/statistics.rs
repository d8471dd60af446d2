//! Says how far a few measurements can be trusted: their spread, and a range for a rate.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// The sample's standard deviation. One value has none.
    pub deviation: Option<f64>,
}

impl Spread {
    pub fn of(values: &[f64]) -> Option<Spread> {
        if values.is_empty() {
            return None;
        }
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let deviation = if count > 1.0 { Some((squares / (count - 1.0)).sqrt()) } else { None };
        Some(Spread { mean, deviation })
    }
}

/// Such as `3.5 ± 0.7`, or a dash.
pub fn describe(spread: Option<Spread>, decimals: usize) -> String {
    match spread {
        Some(Spread { mean, deviation: Some(deviation) }) => {
            format!("{mean:.decimals$} ± {deviation:.decimals$}")
        }
        Some(Spread { mean, deviation: None }) => format!("{mean:.decimals$}"),
        None => "-".into(),
    }
}

/// The rates that could well have given this result: Wilson's 95% interval, which suits few tries.
pub fn likely_rates(successes: usize, tries: usize) -> Option<(f64, f64)> {
    if tries == 0 {
        return None;
    }
    let (successes, tries) = (successes as f64, tries as f64);
    let z: f64 = 1.96;
    let centre = (successes + z * z / 2.0) / (tries + z * z);
    let margin =
        z * (successes * (tries - successes) / tries + z * z / 4.0).sqrt() / (tries + z * z);
    Some(((centre - margin).max(0.0), (centre + margin).min(1.0)))
}
