// Third-party apps, each configured to have about 10,000 DOM nodes.

import { cpSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createWorkDirectory } from "../support/directories.js";
import { createPackageRequire, getPackageVersion, installPackage } from "../support/third-party.js";

/** With 150 or more operations and groups, Swagger UI renders only those in the viewport. */
const API_PATH_COUNT = 65;
const SWAGGER_OPTIONS = { url: "api.json", dom_id: "#swagger-ui", validatorUrl: null, docExpansion: "full" };
const TABLE_ROW_COUNT = 400;

/** `buildApp` returns the directory to serve. */
export const APPS = [
  {
    name: `Swagger UI ${getPackageVersion("swagger-ui")}, ${API_PATH_COUNT * 2} open operations`,
    buildApp: buildSwaggerApp,
  },
  { name: `Element Plus ${getPackageVersion("element-plus")}, ${TABLE_ROW_COUNT} rows`, buildApp: buildElementPlusApp },
];

function buildSwaggerApp() {
  installPackage("swagger-ui");
  const directory = createWorkDirectory("real-swagger");
  cpSync(dirname(createPackageRequire("swagger-ui").resolve("swagger-ui-dist")), directory, { recursive: true });
  writeFileSync(join(directory, "swagger-initializer.js"), `SwaggerUIBundle(${JSON.stringify(SWAGGER_OPTIONS)})`);
  const pathEntries = Array.from({ length: API_PATH_COUNT }, (_, index) => {
    const operation = {
      tags: [`group ${index % 15}`],
      parameters: [{ name: "id", in: "query", schema: { type: "string" } }],
      responses: { 200: { description: "ok" } },
    };
    return [`/thing-${index}`, { get: operation, put: operation }];
  });
  const api = { openapi: "3.0.3", info: { title: "Things", version: "1" }, paths: Object.fromEntries(pathEntries) };
  writeFileSync(join(directory, "api.json"), JSON.stringify(api));
  return directory;
}

function buildElementPlusApp() {
  installPackage("element-plus");
  const directory = createWorkDirectory("real-element");
  for (const libraryName of ["vue", "element-plus"]) {
    const libraryDirectory = dirname(createPackageRequire("element-plus").resolve(`${libraryName}/package.json`));
    cpSync(join(libraryDirectory, "dist"), join(directory, libraryName), { recursive: true });
  }
  cpSync(new URL("orders.html", import.meta.url), join(directory, "index.html"));
  writeFileSync(join(directory, "rows.js"), `const ROW_COUNT = ${TABLE_ROW_COUNT};`);
  return directory;
}
