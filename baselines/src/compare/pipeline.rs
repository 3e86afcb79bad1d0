//! Runs the stages of a comparison, on PNG data in memory or on disk.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    thread,
};

use super::{
    classify::classify_changes,
    decode::{MAX_PIXELS, PngDecoder},
    error::{CompareError, PngError},
    options::CompareOptions,
    result::{Comparison, ComparisonOutput},
    scan::scan_images,
};

const MAX_FILE_BYTES: u64 = 512 << 20;

pub fn compare_pngs(old_png: &[u8], new_png: &[u8], options: CompareOptions) -> Result<ComparisonOutput, CompareError> {
    let old_decoder = PngDecoder::open(old_png).map_err(CompareError::OldImage)?;
    let old_size = old_decoder.size;
    if old_png == new_png {
        return Ok(ComparisonOutput { comparison: Comparison::without_differences(old_size), diff_png: None });
    }
    let new_decoder = PngDecoder::open(new_png).map_err(CompareError::NewImage)?;
    let new_size = new_decoder.size;
    if old_size.union(new_size).get_area() > MAX_PIXELS {
        return Err(CompareError::CanvasTooLarge { old: old_size, new: new_size });
    }

    let format = old_decoder.get_pixel_format().max(new_decoder.get_pixel_format());
    let scan = thread::scope(|scope| {
        scan_images(old_decoder.spawn_stream(scope, format), new_decoder.spawn_stream(scope, format), options)
    })?;
    let comparison = classify_changes(scan.grid, &scan.images, old_size, new_size);
    let diff_png = scan.diff_png.filter(|_| comparison.has_differences());
    Ok(ComparisonOutput { comparison, diff_png })
}

/// An error in one of the files contains its path.
pub fn compare_files(
    old_path: &Path,
    new_path: &Path,
    options: CompareOptions,
) -> Result<ComparisonOutput, CompareError> {
    let create_file_error = |path: &Path, cause| CompareError::File { path: path.to_owned(), cause };
    let read_png =
        |path| read_file_with_size_limit(path).map_err(|cause| create_file_error(path, PngError::Unreadable(cause)));
    compare_pngs(&read_png(old_path)?, &read_png(new_path)?, options).map_err(|error| match error {
        CompareError::OldImage(cause) => create_file_error(old_path, cause),
        CompareError::NewImage(cause) => create_file_error(new_path, cause),
        other => other,
    })
}

/// Fails for a file over [`MAX_FILE_BYTES`].
pub fn read_file_with_size_limit(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        let message = format!("its size of {length} bytes exceeds the limit of {} MB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    // A pipe reports a length of 0, so the read is limited too.
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
