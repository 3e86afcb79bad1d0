//! Renders a chart as SVG. The SVG contains only numbers and build labels: text from a page stays in the caption.

use std::ops::Range;

use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::spec::{Chart, Point, SeriesStyle, Unit, XAxis};
use crate::format::{format_number, select_time_unit};

/// The width and height of a chart, in SVG units.
const CHART_SIZE: (u32, u32) = (360, 170);
const BUILD_LABEL_WIDTH: i32 = 56;
/// plotters cannot compute round tick values beyond this magnitude.
const MAX_PLOTTED_VALUE: f64 = 1e15;

/// plotters supports only literal colours. Each placeholder colour is replaced with a class, which the style sheet
/// colours by theme.
const GRID_COLOR: RGBColor = RGBColor(0, 0, 1);
const LINE_COLOR: RGBColor = RGBColor(0, 0, 2);
const LIMIT_COLOR: RGBColor = RGBColor(0, 0, 3);
const BUILD_MARKER_COLOR: RGBColor = RGBColor(0, 0, 4);
const CLASSES_BY_COLOR: [(&str, &str); 5] = [
    (r##"stroke="#000004""##, r#"class="mark""#),
    (r##"stroke="#000001""##, r#"class="grid""#),
    (r##"stroke="#000002""##, r#"class="line""#),
    (r##"fill="#000002""##, r#"class="dot""#),
    (r##"stroke="#000003""##, r#"class="limit""#),
];

impl Chart {
    pub(super) fn render_svg(&self) -> askama::Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(askama::Error::custom)?;
        Ok(CLASSES_BY_COLOR.iter().fold(svg, |svg, (colour, class)| svg.replace(colour, class)))
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let max_x = self.points.iter().map(|&(x, _)| x).fold(0.0, f64::max);
        let (x_scale, x_unit) = if self.x_axis == XAxis::Seconds { select_time_unit(max_x) } else { (1.0, "") };
        let scale_points = |points: &[Point]| -> Vec<Point> {
            points.iter().map(|&(x, y)| (x / x_scale, y.clamp(-MAX_PLOTTED_VALUE, MAX_PLOTTED_VALUE))).collect()
        };
        let points = scale_points(&self.points);
        let limit = self.limit.as_ref().map_or_default(|limit| scale_points(&limit.points));
        let y_range = compute_y_range(points.iter().chain(&limit).map(|&(_, y)| y));

        let x_range = match &self.x_axis {
            XAxis::Clock { hours, .. } => hours.clone(),
            XAxis::Builds(names) => -0.5..names.len() as f64 - 0.5,
            XAxis::Seconds | XAxis::Iterations => 0.0..(max_x / x_scale).max(1.0),
        };
        let format_x_label = |x: &f64| match &self.x_axis {
            XAxis::Clock { .. } => {
                let minutes = (x * 60.0).round() as i64;
                format!("{:02}:{:02}", minutes.div_euclid(60).rem_euclid(24), minutes.rem_euclid(60))
            }
            XAxis::Builds(names) => {
                names.get(x.round() as usize).filter(|_| (x - x.round()).abs() < 1e-6).cloned().unwrap_or_default()
            }
            XAxis::Seconds | XAxis::Iterations => format!("{} {x_unit}", format_number(*x)),
        };
        let builds = if let XAxis::Clock { builds, .. } = &self.x_axis { builds.as_slice() } else { &[] };

        let area = SVGBackend::with_string(svg, CHART_SIZE).into_drawing_area();
        let mut plot = ChartBuilder::on(&area)
            .margin_top(if builds.is_empty() { 8 } else { 18 })
            .margin_right(18)
            .x_label_area_size(22)
            .y_label_area_size(52)
            .build_cartesian_2d(x_range.clone(), y_range.clone())?;
        plot.configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID_COLOR)
            .axis_style(TRANSPARENT)
            .set_all_tick_mark_size(4)
            .x_labels(if matches!(self.x_axis, XAxis::Builds(_)) || x_unit == "min" { 5 } else { 7 })
            .y_labels(5)
            .x_label_formatter(&format_x_label)
            .y_label_formatter(&|y| format_y_label(*y, self.unit))
            .draw()?;

        // Where labels would overlap, only that of the later build is drawn.
        let mut max_label_right = CHART_SIZE.0.cast_signed() + BUILD_LABEL_WIDTH / 2;
        for (x, name) in builds.iter().rev() {
            plot.draw_series(LineSeries::new([(*x, y_range.start), (*x, y_range.end)], BUILD_MARKER_COLOR))?;
            let (left, _) = plot.backend_coord(&(*x, y_range.end));
            if left + BUILD_LABEL_WIDTH / 2 <= max_label_right {
                max_label_right = left - BUILD_LABEL_WIDTH / 2;
                let style = TextStyle::from(("sans-serif", 12)).pos(Pos::new(HPos::Center, VPos::Top));
                area.draw_text(name, &style, (left, 4))?;
            }
        }
        if !limit.is_empty() {
            plot.draw_series(LineSeries::new(limit, LIMIT_COLOR))?;
        }
        if self.style != SeriesStyle::Dots {
            plot.draw_series(LineSeries::new(points.iter().copied(), LINE_COLOR))?;
        }
        if self.style != SeriesStyle::Line || points.len() == 1 {
            plot.draw_series(points.iter().map(|point| Circle::new(*point, 2, LINE_COLOR.filled())))?;
        }
        area.present()
    }
}

/// The range always includes zero, so that noise does not look like growth.
fn compute_y_range(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let (min, max) = values.clone().fold((0.0_f64, 0.0_f64), |(min, max), value| (min.min(value), max.max(value)));
    // Integer values get a range that is long enough for integer ticks.
    let min_span = if values.into_iter().all(|value| value.fract() == 0.0) { 3.0 } else { 0.01 };
    min..min + ((max - min) * 1.08).max(min_span)
}

/// Formats `value` briefly enough for the margin: "2,500", "40k", "1.5 MB".
fn format_y_label(value: f64, unit: Unit) -> String {
    let (scale, prefix) = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(scale, _)| value.abs() >= *scale)
        .unwrap_or((1.0, ""));
    match unit {
        _ if value.abs() < 1e-9 => "0".to_owned(),
        Unit::Bytes => format!("{} {prefix}B", format_number(value / scale)),
        Unit::Plain if value.abs() < 1e5 => format_number(value),
        Unit::Plain => format!("{}{prefix}", format_number(value / scale)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, num::f64 as float, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn finite_values_are_drawn_with_theme_classes(
            points in vec((0.0..1e6, prop_oneof![float::NORMAL | float::SUBNORMAL | float::ZERO, -9.0..9.0]), 1..5),
        ) {
            let chart = Chart {
                title: String::new(),
                summary: String::new(),
                x_axis: XAxis::Seconds,
                unit: Unit::Plain,
                style: SeriesStyle::DottedLine,
                points,
                limit: None,
            };
            let svg = chart.render_svg().unwrap();
            for class in ["grid", "line", "dot"] {
                let attribute = format!("class=\"{class}\"");
                prop_assert!(svg.contains(&attribute), "{}", svg);
            }
        }
    }
}
