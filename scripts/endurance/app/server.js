// Responds to every request with index.html. The first argument is the port.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const page = readFileSync(new URL("index.html", import.meta.url));
const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(page));
server.listen(Number(process.argv[2]), "127.0.0.1");
