//! Says how far a few measurements can be trusted: their spread, and a range for a rate.

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Sample {
    #[serde(skip)]
    values: Vec<f64>,
    pub mean: Option<f64>,
    /// The sample's standard deviation. One value has none.
    pub deviation: Option<f64>,
}

impl Sample {
    /// A value that is not known is left out, and not taken for zero.
    pub fn add(&mut self, value: Option<f64>) {
        let Some(value) = value else { return };
        self.values.push(value);
        let count = self.values.len() as f64;
        let mean = self.values.iter().sum::<f64>() / count;
        self.mean = Some(mean);
        if count > 1.0 {
            let squares: f64 = self.values.iter().map(|value| (value - mean).powi(2)).sum();
            self.deviation = Some((squares / (count - 1.0)).sqrt());
        }
    }

    /// Such as `3.5 ± 0.7`, or a dash.
    pub fn describe(&self, decimals: usize) -> String {
        match (self.mean, self.deviation) {
            (Some(mean), Some(deviation)) => format!("{mean:.decimals$} ± {deviation:.decimals$}"),
            (Some(mean), None) => format!("{mean:.decimals$}"),
            (None, _) => "-".into(),
        }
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
