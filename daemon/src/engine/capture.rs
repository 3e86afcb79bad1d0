//! Captures the screenshot of a checkpoint once the page is stable.

use std::{io, time::Duration};

use soakd_baselines::{CompareOptions, Comparison, Rect, compare_pngs};
use soakd_browser::BlockedWriteExposure;
use soakd_config::{Checkpoint, Mask};
use soakd_probes::protocol::calls::{CaptureArea, DescribeAreas, FreezeAnimations, GetCaptureArea};
use tokio::time::Instant;

use super::{error::Result, page_driver::PageDriver};

const STABILITY_TIMEOUT: Duration = Duration::from_secs(3);
const RESOURCE_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// `MAX_PIXEL_COUNT` and `MAX_SIDE_LENGTH` limit the size of a screenshot, in device pixels.
const MAX_PIXEL_COUNT: f64 = 100e6;
const MAX_SIDE_LENGTH: f64 = 32_768.0;
const MAX_REPORTED_REQUEST_COUNT: usize = 3;

/// `[x, y, width, height]` in CSS pixels, relative to the page.
type PageArea = [f64; 4];

#[derive(Clone)]
pub struct Capture {
    pub png: Vec<u8>,
    pub masks: Vec<Rect>,
    /// Whether two consecutive screenshots were equal.
    pub is_stable: bool,
    /// A description of each resource, request or animation that had not finished.
    pub unsettled_reasons: Vec<String>,
    pub block_exposure: BlockedWriteExposure,
    /// The position on the page of the screenshot's top left corner, in CSS pixels.
    page_offset: [f64; 2],
}

impl Capture {
    /// Compares the pixels that neither capture masks.
    pub fn compare_with(&self, other: &Self) -> io::Result<Comparison> {
        let masks = [self.masks.as_slice(), &other.masks].concat();
        let options = CompareOptions { masks: &masks, render_diff_image: false };
        Ok(compare_pngs(&self.png, &other.png, options).map_err(io::Error::other)?.comparison)
    }
}

pub enum CaptureOutcome {
    Captured(Capture),
    Unavailable(CaptureError),
}

/// Why a checkpoint has no screenshot in a page that is otherwise usable.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("`{selector}` is not visible")]
    ElementNotVisible { selector: String },
    #[error("at {width}x{height} pixels, it exceeds the limit of {MAX_SIDE_LENGTH} per side or 100 megapixels")]
    TooLarge { width: f64, height: f64 },
}

/// Repeats the screenshot until two are equal and all resources have loaded, or until `STABILITY_TIMEOUT`.
pub(super) async fn capture_screenshot(driver: &PageDriver<'_>, checkpoint: &Checkpoint) -> Result<CaptureOutcome> {
    let tab = driver.get_tab();
    let masks = &driver.get_spec().state.masks;
    let scale_factor = driver.get_viewport().get_scale_factor();
    let is_viewport_capture = checkpoint.element.is_none() && !checkpoint.full_page;
    let deadline = Instant::now() + STABILITY_TIMEOUT;
    let mut previous_png = Vec::new();
    loop {
        let loading_resources =
            driver.call_probe(FreezeAnimations { is_beyond_viewport: !is_viewport_capture }).await?;
        let area_call = GetCaptureArea {
            element_selector: checkpoint.element.clone(),
            full_page: checkpoint.full_page,
            mask_selectors: masks.iter().filter_map(Mask::as_selector).map(ToString::to_string).collect(),
        };
        let Some(capture_area) = driver.call_probe(area_call).await? else {
            let selector = checkpoint.element.clone().unwrap_or_default();
            return Ok(CaptureOutcome::Unavailable(CaptureError::ElementNotVisible { selector }));
        };
        if let Err(error) = validate_size(capture_area.area, scale_factor) {
            return Ok(CaptureOutcome::Unavailable(error));
        }
        let png = if is_viewport_capture {
            tab.capture_screenshot().await?
        } else {
            tab.capture_region(capture_area.area, capture_area.is_beyond_viewport).await?
        };
        let is_stable = png == previous_png;
        if (is_stable && loading_resources.is_empty()) || Instant::now() >= deadline {
            let [x, y, ..] = capture_area.area;
            let stalled_urls = driver.list_stalled_request_urls();
            return Ok(CaptureOutcome::Captured(Capture {
                png,
                masks: compute_mask_rects(&capture_area, masks, scale_factor),
                is_stable,
                unsettled_reasons: list_unsettled_reasons(&loading_resources, &stalled_urls, is_stable),
                block_exposure: driver.get_block_exposure(),
                page_offset: [x, y],
            }));
        }
        previous_png = png;
        if !loading_resources.is_empty() {
            tab.sleep_with_frames(RESOURCE_POLL_INTERVAL).await?;
        }
    }
}

/// Describes the element under each of the `regions` of `capture`.
pub(super) async fn describe_elements(
    driver: &PageDriver<'_>,
    capture: &Capture,
    regions: impl Iterator<Item = Rect>,
) -> Result<Vec<Option<String>>> {
    let scale_factor = driver.get_viewport().get_scale_factor();
    let convert_to_page_area = |region: Rect| {
        let [x, y, width, height] =
            [region.x, region.y, region.width, region.height].map(|pixels| f64::from(pixels) / scale_factor);
        [x + capture.page_offset[0], y + capture.page_offset[1], width, height]
    };
    let targets = driver.call_probe(DescribeAreas(regions.map(convert_to_page_area).collect())).await?;
    Ok(targets.into_iter().map(|target| target.map(|target| target.to_string())).collect())
}

fn validate_size([_, _, css_width, css_height]: PageArea, scale_factor: f64) -> std::result::Result<(), CaptureError> {
    let width = css_width * scale_factor;
    let height = css_height * scale_factor;
    if width.max(height) > MAX_SIDE_LENGTH || width * height > MAX_PIXEL_COUNT {
        return Err(CaptureError::TooLarge { width, height });
    }
    Ok(())
}

/// The masked pixels: those of the elements that selectors matched, and those of the configured rectangles.
fn compute_mask_rects(capture_area: &CaptureArea, masks: &[Mask], scale_factor: f64) -> Vec<Rect> {
    let configured_areas = masks.iter().filter_map(Mask::as_rectangle).map(|rectangle| rectangle.map(f64::from));
    let masked_areas = capture_area.masks.iter().copied().chain(configured_areas);
    masked_areas.filter_map(|area| convert_to_pixel_rect(area, capture_area.area, scale_factor)).collect()
}

/// The pixels that `area` overlaps in a screenshot of `captured_area`, if any.
fn convert_to_pixel_rect(area: PageArea, captured_area: PageArea, scale_factor: f64) -> Option<Rect> {
    let [(x, width), (y, height)] = [0, 1].map(|axis| {
        let convert_to_pixels =
            |position: f64| (position - captured_area[axis]).clamp(0.0, captured_area[axis + 2]) * scale_factor;
        let start = convert_to_pixels(area[axis]) as u32;
        let end = convert_to_pixels(area[axis] + area[axis + 2]).ceil() as u32;
        (start, end - start)
    });
    (width > 0 && height > 0).then(|| Rect::new(x, y, width, height))
}

fn list_unsettled_reasons(loading_resources: &[String], stalled_urls: &[String], is_stable: bool) -> Vec<String> {
    let mut reasons: Vec<_> = loading_resources.iter().map(|resource| format!("{resource} never loaded")).collect();
    for url in stalled_urls.iter().take(MAX_REPORTED_REQUEST_COUNT) {
        // The query may contain an API key.
        reasons.push(format!("{} never answered", url.split('?').next().unwrap_or_default()));
    }
    if !is_stable {
        reasons.push("it kept moving".to_owned());
    }
    reasons
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixel_rect_is_scaled_rounded_outward_and_clipped() {
        let convert = |area| convert_to_pixel_rect(area, [100.0, 100.0, 50.0, 50.0], 2.0);
        assert_eq!(convert([110.3, 120.0, 5.0, 5.0]), Some(Rect::new(20, 40, 11, 10)));
        assert_eq!(convert([90.0, 140.0, 20.0, 100.0]), Some(Rect::new(0, 80, 20, 20)));
        assert_eq!(convert([0.0, 0.0, 100.0, 100.0]), None);
    }

    #[test]
    fn size_limits_apply_to_device_pixels() {
        assert!(validate_size([0.0, 0.0, 100.0, 20_000.0], 1.0).is_ok());
        assert!(validate_size([0.0, 0.0, 100.0, 20_000.0], 2.0).is_err());
        assert!(validate_size([0.0, 0.0, 10_001.0, 10_000.0], 1.0).is_err());
    }

    #[test]
    fn unsettled_reasons_omit_the_query_of_a_url() {
        let stalled_urls = ["http://app.test/data?key=secret".to_owned()];
        assert_eq!(list_unsettled_reasons(&[], &stalled_urls, true), ["http://app.test/data never answered"]);
    }
}
