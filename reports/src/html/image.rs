//! Embeds image files in a page as data URIs.

use std::{
    cell::Cell,
    fs, io,
    path::{Component, Path},
};

use askama::{Template, filters::HtmlSafe};
use base64::{Engine, prelude::BASE64_STANDARD};
use soakd_baselines::read_png_size;

use super::viewer::Pane;

/// Loads the images of one page from the data directory.
pub(super) struct ImageLoader<'a> {
    pub directory: &'a Path,
    image_count: Cell<usize>,
}

#[derive(Template)]
#[template(path = "image.html")]
pub(super) struct Image<'a> {
    /// A number that is unique in the page.
    id: usize,
    path: &'a Path,
    description: &'a str,
    data_uri: io::Result<String>,
}

impl HtmlSafe for Image<'_> {}

impl<'a> ImageLoader<'a> {
    pub(super) fn new(directory: &'a Path) -> Self {
        Self { directory, image_count: Cell::new(0) }
    }

    pub(super) fn load_image<'b>(&self, path: &'b Path, description: &'b str) -> Image<'b> {
        self.image_count.update(|count| count + 1);
        Image {
            id: self.image_count.get(),
            path,
            description,
            data_uri: self.read_file(path).and_then(|bytes| encode_data_uri(&bytes)),
        }
    }

    pub(super) fn load_pane(&self, label: &'static str, path: &Path) -> Option<Pane> {
        let png = self.read_file(path).ok()?;
        Some(Pane { label, size: read_png_size(&png).ok()?, source: encode_data_uri(&png).ok()? })
    }

    /// Reports are shared, so a path in the history must not embed a file from outside the data directory.
    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        if !path.components().all(|component| matches!(component, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::other("it is outside the data directory"));
        }
        fs::read(self.directory.join(path))
    }
}

fn encode_data_uri(bytes: &[u8]) -> io::Result<String> {
    let format = match bytes {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xff, 0xd8, 0xff, ..] => "jpeg",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
        _ => return Err(io::Error::other("it is not a PNG, JPEG or WebP image")),
    };
    Ok(format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes)))
}
