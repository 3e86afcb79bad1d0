//! Selects the charts of a run, a leak or a state, and draws them as SVG.

mod draw;
mod leak;
mod runs;
mod spec;
mod walk;

pub(crate) use leak::create_leak_charts;
pub(crate) use runs::{create_build_charts, create_recent_charts};
pub(crate) use spec::Chart;
pub(crate) use walk::{create_growth_charts, create_main_growth_charts, create_value_charts};
