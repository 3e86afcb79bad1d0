//! Maps stack frames from generated code to the original source.

use sourcemap::DecodedMap;

use super::frame::StackFrame;

pub struct SourceMap(DecodedMap);

impl SourceMap {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        sourcemap::decode_slice(bytes).ok().map(Self)
    }

    /// Returns the last `sourceMappingURL` in `script`. It may be relative, or a `data:` URL.
    pub fn find_url(script: &[u8]) -> Option<String> {
        let source = String::from_utf8_lossy(script);
        let (_, directive_value) = source.rsplit_once("//# sourceMappingURL=")?;
        directive_value.split_whitespace().next().map(str::to_owned)
    }
}

impl StackFrame {
    /// Returns this frame at its original position, or `None` if `source_map` does not cover it.
    pub fn apply_source_map(&self, source_map: &SourceMap) -> Option<Self> {
        let line_index = self.line.checked_sub(1)?;
        let token = source_map.0.lookup_token(line_index, self.column.checked_sub(1)?)?;
        // The lookup falls back on a token of an earlier line, which belongs to unrelated code.
        if matches!(source_map.0, DecodedMap::Regular(_)) && token.get_dst_line() != line_index {
            return None;
        }
        Some(Self {
            function: if self.has_generated_name() { String::new() } else { self.function.clone() },
            url: token.get_source()?.to_owned(),
            line: token.get_src_line() + 1,
            column: token.get_src_col() + 1,
        })
    }
}
