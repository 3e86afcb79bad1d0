//! Formatting of metric values.

use soakd_probes::Metric;

#[test]
fn format_amount_selects_the_unit_and_precision() {
    for (metric, value, expected) in [
        (Metric::Listeners, 1.02, "1 listener"),
        (Metric::Listeners, 0.5, "0.5 listeners"),
        (Metric::Nodes, 100.4, "100 nodes"),
        (Metric::Heap, 512.0, "512 bytes"),
        (Metric::Heap, 9960.0, "10 kB"),
        (Metric::Heap, -2_500_000.0, "-2.5 MB"),
        (Metric::Buffers, 64_000.0, "64 kB of buffers"),
    ] {
        assert_eq!(metric.format_amount(value), expected);
    }
}
