//! Writes the site's pages to a directory.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    context::{Site, SiteError},
    overview::MAX_LISTED_ANNOTATIONS,
    route::Route,
};

const RUN_PAGES_PER_STATE: usize = 5;
/// Lists the pages that were written, so that the next report removes those and nothing else.
const MANIFEST_FILE: &str = ".soakd-report";

impl Site<'_> {
    /// Writes every state and finding, and the latest runs, into a directory that is new, empty or an earlier report.
    /// Returns the path of the front page.
    pub fn write_to_directory(mut self, directory: &Path) -> Result<PathBuf, SiteError> {
        let manifest_path = directory.join(MANIFEST_FILE);
        let previous_manifest = match fs::read_to_string(&manifest_path) {
            Ok(previous_manifest) => previous_manifest,
            Err(_) if fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) => {
                return Err(SiteError::DirectoryNotEmpty(directory.to_owned()));
            }
            Err(_) => String::new(),
        };

        let mut routes = vec![Route::Findings];
        routes.extend(self.history.list_findings()?.iter().map(|finding| Route::from_finding_id(&finding.id)));
        let mut runs: HashSet<_> =
            self.history.list_annotations(MAX_LISTED_ANNOTATIONS)?.into_iter().map(|(run, ..)| run).collect();
        for state in self.history.get_totals()?.keys() {
            routes.push(Route::from_state_name(state));
            runs.extend(
                self.history
                    .list_latest_runs(state, RUN_PAGES_PER_STATE)?
                    .iter()
                    .filter(|summary| summary.has_details)
                    .map(|summary| summary.run),
            );
        }
        routes.extend(runs.iter().copied().map(Route::Run).chain([Route::Overview]));
        self.runs_with_pages = Some(runs);

        for stale_route in previous_manifest.lines().filter_map(Route::parse).filter(|route| !routes.contains(route)) {
            let path = directory.join(stale_route.to_path());
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(SiteError::Write { path, cause }),
                _ => {}
            }
        }
        write_file(manifest_path, &routes.iter().map(|route| route.to_path() + "\n").collect::<String>())?;
        for route in &routes {
            // The daemon may prune a run meanwhile.
            let page = self.render_page(route)?.map_or_else(|| self.render_not_found_page(&route.to_path()), Ok)?;
            write_file(directory.join(route.to_path()), &page)?;
        }
        Ok(directory.join(Route::Overview.to_path()))
    }
}

fn write_file(path: PathBuf, text: &str) -> Result<(), SiteError> {
    let result = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
    result.map_err(|cause| SiteError::Write { path, cause })
}
