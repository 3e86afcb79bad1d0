//! Downloads the app's source maps, and applies them to stack traces.

use std::collections::HashMap;

use soakd_browser::{Error, Tab};
use soakd_probes::stack::{SourceMap, StackFrame};
use url::Url;

use crate::{
    engine::{LazyBrowser, PageOptions, Result, RunContext},
    project::app::http,
    support::blocking::run_blocking,
};

const MAX_DOWNLOAD_BYTES: usize = 200 << 20;

#[derive(Default)]
pub struct SourceMapCache {
    /// The value is `None` for a script that has no usable source map.
    maps_by_script_url: HashMap<String, Option<SourceMap>>,
}

impl SourceMapCache {
    /// Maps each stack frame to its original source. A stack frame whose script has no source map is unchanged.
    pub async fn resolve_stack(
        &mut self,
        browser: &mut LazyBrowser,
        context: RunContext<'_>,
        stack: &[StackFrame],
    ) -> Result<Vec<StackFrame>> {
        if stack.iter().any(|frame| !self.maps_by_script_url.contains_key(&frame.url)) {
            let tab_options = context.create_tab_options(&PageOptions::REPLAY);
            let tab = browser.get_or_launch().await?.open_fresh_tab(tab_options).await?;
            for frame in stack {
                if !self.maps_by_script_url.contains_key(&frame.url) {
                    let source_map = download_source_map(&tab, context, &frame.url).await?;
                    self.maps_by_script_url.insert(frame.url.clone(), source_map);
                }
            }
        }
        let resolve_frame = |frame: &StackFrame| {
            let source_map = self.maps_by_script_url[&frame.url].as_ref();
            source_map.and_then(|source_map| frame.apply_source_map(source_map)).unwrap_or_else(|| frame.clone())
        };
        Ok(stack.iter().map(resolve_frame).collect())
    }
}

async fn download_source_map(tab: &Tab<'_>, context: RunContext<'_>, script_url: &str) -> Result<Option<SourceMap>> {
    let Ok(script_url) = Url::parse(script_url) else { return Ok(None) };
    // The line numbers of an inline script are relative to the document, and those of its source map are not.
    if script_url.path() == context.spec.url.path() {
        return Ok(None);
    }
    let Some(script) = download_file(tab, context, script_url.clone()).await? else { return Ok(None) };
    let Some(map_url) = SourceMap::find_url(&script).and_then(|map_url| script_url.join(&map_url).ok()) else {
        return Ok(None);
    };
    Ok(download_file(tab, context, map_url).await?.and_then(|bytes| SourceMap::parse(&bytes)))
}

/// Returns `None` if the file is unavailable.
async fn download_file(tab: &Tab<'_>, context: RunContext<'_>, mut url: Url) -> Result<Option<Vec<u8>>> {
    if let Ok(data_url) = data_url::DataUrl::process(url.as_str()) {
        return Ok(data_url.decode_to_vec().ok().map(|(bytes, _)| bytes));
    }
    // A download by the browser sends neither the login's headers nor its same-site cookies.
    if let Some(credentials) = context.get_cached_credentials()
        && credentials.origins.contains(&url.origin())
    {
        let url = url.clone();
        let download_with_credentials = move || {
            let mut response = http::get_response(&url, Some(&credentials)).ok()?;
            if !response.status().is_success() {
                return None;
            }
            http::read_body(&mut response, MAX_DOWNLOAD_BYTES as u64).ok()
        };
        if let Some(body) = run_blocking(download_with_credentials).await {
            return Ok(Some(body));
        }
    }
    // The blank tab is cross-site to the app, so it does not send the access cookie.
    if let Some((name, value)) = &context.spec.access_cookie
        && url.origin() == context.spec.url.origin()
    {
        url.query_pairs_mut().append_pair(name, value);
    }
    match tab.download_resource(&url, MAX_DOWNLOAD_BYTES).await {
        Ok(body) => Ok(body),
        Err(Error::Protocol { .. } | Error::Unresponsive(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
