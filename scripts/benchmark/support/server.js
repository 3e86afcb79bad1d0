// The static file server that all tools load pages from, on a loopback address.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { PAGES_DIRECTORY } from "./directories.js";

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
};

export async function startStaticServer(rootDirectory = PAGES_DIRECTORY) {
  let pageLoadCount = 0;
  const server = createServer(async (request, response) => {
    try {
      // URL parsing resolves every "..", and nothing is decoded afterwards, so the path stays inside `rootDirectory`.
      const { pathname } = new URL(request.url ?? "/", "http://localhost");
      const path = join(rootDirectory, pathname.endsWith("/") ? `${pathname}index.html` : pathname);
      const body = await readFile(path);
      if (request.headers["sec-fetch-dest"] === "document") pageLoadCount++;
      response.writeHead(200, { "content-type": CONTENT_TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
    } catch {
      response.writeHead(request.url === "/favicon.ico" ? 204 : 404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    origin: `http://127.0.0.1:${port}`,
    getPageLoadCount: () => pageLoadCount,
    close: () => server.close().closeAllConnections(),
  };
}
