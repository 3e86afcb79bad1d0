//! Checks that Chrome's version is supported.

use crate::{constants::MIN_CHROME_VERSION, error::ExecutableError};

/// `product` has the form `HeadlessChrome/156.0.8078.159`. An unrecognized form is accepted.
pub(crate) fn check_version(product: &str) -> Result<(), ExecutableError> {
    let major_version = product.split(['/', '.']).nth(1).and_then(|number| number.parse::<u32>().ok());
    if major_version.is_some_and(|version| version < MIN_CHROME_VERSION) {
        return Err(ExecutableError::UnsupportedVersion { product: product.to_owned() });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_below_minimum_is_rejected() {
        assert!(check_version("HeadlessChrome/133.0.6943.53").is_err_and(|error| error.to_string().contains("134")));
        assert!(check_version("Chrome/134.0.6998.35").is_ok());
    }
}
