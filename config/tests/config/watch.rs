//! The `[watch]` table.

use std::{path::Path, time::Duration};

use soakd_config::{Config, WatchConfig};

fn parse_watch_table(keys: &str) -> Result<WatchConfig, String> {
    let config = Config::parse(Path::new("soakd.toml"), &format!("[watch]\n{keys}"));
    config.map(|config| config.watch).map_err(|error| error.to_string())
}

#[test]
fn values_with_units_are_parsed() {
    let watch =
        parse_watch_table("cpu = '12.5 %'\ndisk = '1.5 gb'\nlong_walk = '8h'\ncanary = false\npaths = ['dist']")
            .unwrap();
    let long_walk_duration = Some(Duration::from_hours(8));
    let paths = vec!["dist".into()];
    assert_eq!(
        watch,
        WatchConfig {
            max_cpu_fraction: 0.125,
            max_disk_bytes: 1_500_000_000,
            long_walk_duration,
            canary_interval: None,
            paths,
            ..WatchConfig::default()
        }
    );
    assert_eq!(parse_watch_table("disk = '2MiB'").unwrap().max_disk_bytes, 2 << 20);
}

#[test]
fn invalid_value_error_names_the_line_and_an_example() {
    for (key, expected_message) in [
        ("cpu = 0.5", "from \"5%\" to \"100%\""),
        ("cpu = '200%'", "from \"5%\" to \"100%\""),
        ("disk = 500", "like \"500MB\""),
        ("disk = '0GB'", "at least 1 MB"),
        ("quiet = 2", "like \"150ms\""),
        ("canary = true", "`false` turns this off"),
        ("long_wlak = '1h'", "did you mean `long_walk`?"),
    ] {
        let error = parse_watch_table(key).unwrap_err();
        assert!(error.starts_with("soakd.toml:2:") && error.contains(expected_message), "{error}");
    }
}

#[test]
fn webhook_url_is_omitted_from_errors_and_debug_output() {
    for line in
        ["webhook = 'ftp://x.test/SECRET'", "webhok = 'https://x.test/SECRET'", "webhook = 'https://x.test/SECRET"]
    {
        let error = parse_watch_table(line).unwrap_err();
        assert!(!error.contains("SECRET"), "{error}");
    }
    let watch = parse_watch_table("webhook = 'https://x.test/SECRET'").unwrap();
    assert!(!format!("{watch:?}").contains("SECRET"));
    assert_eq!(watch.webhook.unwrap().expose_url().path(), "/SECRET");
}
