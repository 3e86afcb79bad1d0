//! A hash of the difference between two screenshots, for finding candidates with an identical change.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher},
    thread,
};

use super::{
    decode::PngDecoder,
    error::CompareError,
    geometry::Rect,
    options::CompareOptions,
    pipeline::compare_pngs,
    sparse_image::{BAND_HEIGHT, Band},
};

/// Equal for two pairs of screenshots whose regions contain exactly the same pixel changes, at any position. The match
/// must be exact, because a reviewer who approves all identical changes has seen only one of them.
///
/// `None` if the screenshots do not differ. The value is not stable across versions, so it must not be stored.
pub fn compute_diff_hash(old_png: &[u8], new_png: &[u8], masks: &[Rect]) -> Result<Option<u64>, CompareError> {
    let comparison = compare_pngs(old_png, new_png, CompareOptions { masks, render_diff_image: false })?.comparison;
    if !comparison.has_differences() {
        return Ok(None);
    }
    let canvas_size = comparison.old_size.union(comparison.new_size);
    let areas = match comparison.omitted_region_count {
        0 => comparison.regions.iter().map(|region| region.rect).collect(),
        _ => vec![Rect::new(0, 0, canvas_size.width, canvas_size.height)],
    };
    let mut hashers = vec![DefaultHasher::new(); areas.len()];

    let old_decoder = PngDecoder::open(old_png).map_err(CompareError::OldImage)?;
    let new_decoder = PngDecoder::open(new_png).map_err(CompareError::NewImage)?;
    let format = old_decoder.get_pixel_format().max(new_decoder.get_pixel_format());
    let max_bottom = areas.iter().map(|area| area.get_bottom()).max().unwrap_or_default();
    thread::scope(|scope| {
        let old_stream = old_decoder.spawn_stream(scope, format);
        let new_stream = new_decoder.spawn_stream(scope, format);
        for band_top in (0..max_bottom).step_by(BAND_HEIGHT as usize) {
            let old_band = old_stream.receive_band().map_err(CompareError::OldImage)?;
            let new_band = new_stream.receive_band().map_err(CompareError::NewImage)?;
            for (area, hasher) in areas.iter().zip(&mut hashers) {
                for y in band_top..band_top + BAND_HEIGHT {
                    for x in area.get_columns_in_row(y, canvas_size.width).unwrap_or_default() {
                        let old_pixel = get_pixel_bytes(old_band.as_ref(), x, y - band_top);
                        let new_pixel = get_pixel_bytes(new_band.as_ref(), x, y - band_top);
                        if old_pixel != new_pixel && !masks.iter().any(|mask| mask.contains(x, y)) {
                            (x - area.x, y - area.y, old_pixel, new_pixel).hash(hasher);
                        }
                    }
                }
            }
        }
        Ok::<_, CompareError>(())
    })?;
    let area_hashes: BTreeSet<_> = hashers.iter().map(Hasher::finish).collect();
    Ok(Some(BuildHasherDefault::<DefaultHasher>::new().hash_one(area_hashes)))
}

/// `band` must be uncropped. `None` for a pixel outside the image.
fn get_pixel_bytes(band: Option<&Band>, x: u32, row_index: u32) -> Option<&[u8]> {
    let band = band.filter(|band| band.columns.contains(&x))?;
    let pixel_index = row_index as usize * band.columns.len() + x as usize;
    band.bytes.chunks_exact(band.format.get_bytes_per_pixel()).nth(pixel_index)
}
