//! Attributes the growth between a walk's samples to the action classes that were executed between them.
//!
//! An *interval* is the steps between two consecutive samples.

use std::collections::HashMap;

use soakd_probes::{Metric, Sample};

const COORDINATE_DESCENT_PASSES: usize = 20;
/// The regularization strength, which shrinks the estimate for a rarely executed class towards zero.
const RIDGE_LAMBDA: f64 = 1.0;

/// Returns the growth in each interval: the sum over all metrics of the change, divided by its root mean square.
pub fn compute_growth_by_interval(samples: &[Sample]) -> Vec<f64> {
    let mut totals = vec![0.0; samples.len().saturating_sub(1)];
    for metric in Metric::ALL.into_iter().filter(|metric| *metric != Metric::VisibleNodes) {
        let get_value = |sample: &Sample| sample.counts.get_count_excluding_visible_nodes(metric);
        let deltas: Vec<f64> =
            samples.windows(2).map(|pair| (get_value(&pair[1]) - get_value(&pair[0])) as f64).collect();
        let root_mean_square = (deltas.iter().map(|delta| delta * delta).sum::<f64>() / deltas.len() as f64).sqrt();
        if root_mean_square > 0.0 {
            for (total, delta) in totals.iter_mut().zip(deltas) {
                *total += delta / root_mean_square;
            }
        }
    }
    totals
}

/// Estimates the growth per execution of each of `class_count` classes, by ridge regression. `classes_by_interval` has
/// the class index of each step in each interval.
pub fn estimate_growth_by_class(
    classes_by_interval: &[Vec<usize>],
    growth_by_interval: &[f64],
    class_count: usize,
) -> Vec<f64> {
    // The sparse design matrix: for each class, `(interval index, execution count)`.
    let mut columns: Vec<Vec<(usize, f64)>> = vec![Vec::new(); class_count];
    for (interval_index, class_indexes) in classes_by_interval.iter().enumerate() {
        let mut execution_counts: HashMap<usize, f64> = HashMap::new();
        for class_index in class_indexes {
            *execution_counts.entry(*class_index).or_default() += 1.0;
        }
        for (class_index, count) in execution_counts {
            columns[class_index].push((interval_index, count));
        }
    }
    let mut coefficients = vec![0.0; class_count];
    let mut residuals = growth_by_interval.to_vec();
    for _ in 0..COORDINATE_DESCENT_PASSES {
        for (coefficient, column) in coefficients.iter_mut().zip(&columns) {
            let sum_of_squares: f64 = column.iter().map(|(_, count)| count * count).sum();
            let correlation: f64 =
                column.iter().map(|(interval_index, count)| count * residuals[*interval_index]).sum();
            let update = (correlation + *coefficient * sum_of_squares) / (sum_of_squares + RIDGE_LAMBDA) - *coefficient;
            for (interval_index, count) in column {
                residuals[*interval_index] -= update * count;
            }
            *coefficient += update;
        }
    }
    coefficients
}
