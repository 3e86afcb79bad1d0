//! A browser that is launched on first use.

use std::path::PathBuf;

use soakd_browser::{Browser, LaunchMode, Result, find_chrome, find_headed_chrome};

pub struct LazyBrowser {
    chrome_path: Option<PathBuf>,
    launch_mode: LaunchMode,
    browser: Option<Browser>,
}

impl LazyBrowser {
    pub fn new(chrome_path: Option<PathBuf>, launch_mode: LaunchMode) -> Self {
        Self { chrome_path, launch_mode, browser: None }
    }

    pub async fn get_or_launch(&mut self) -> Result<&mut Browser> {
        let browser = match self.browser.take() {
            Some(browser) => browser,
            None => {
                let find_executable =
                    if self.launch_mode == LaunchMode::Headed { find_headed_chrome } else { find_chrome };
                Browser::launch(&find_executable(self.chrome_path.as_deref())?, self.launch_mode).await?
            }
        };
        Ok(self.browser.insert(browser))
    }
}
