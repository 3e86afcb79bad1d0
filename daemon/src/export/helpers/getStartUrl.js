/**
 * Resolves `path` against `SOAKD_URL`, or else against `defaultBaseUrl`.
 * @param {string} path
 * @param {string | undefined} defaultBaseUrl
 */
function getStartUrl(path, defaultBaseUrl) {
  if (path.includes("[secret-")) {
    if (!process.env.SOAKD_URL) throw new Error(`Set SOAKD_URL to the page's full URL: the secret in ${path} is redacted`);
    return process.env.SOAKD_URL;
  }
  const baseUrl = process.env.SOAKD_URL || defaultBaseUrl;
  if (!baseUrl) throw new Error("Serve the app, then set SOAKD_URL, or `baseURL` in Playwright's config, to its address");
  return new URL(path, baseUrl).href;
}
