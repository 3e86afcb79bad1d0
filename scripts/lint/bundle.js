// Bundles the scripts that soakd injects into pages. The output is committed, so building soakd does not require Node.js.
//
// Usage: node scripts/lint/bundle.js [--check]
// With `--check`, it writes nothing and fails if a committed bundle is stale.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";

/**
 * The output is one function expression. Calling it evaluates the modules and returns the exports of `entry`.
 * @typedef {object} Bundle
 * @property {string} entry
 * @property {string} output
 * @property {string[]} [parameters] The function's parameters, which the modules read as free variables.
 */

/** @type {Bundle[]} */
const BUNDLES = [
  { entry: "daemon/browser/page/realm/main.js", output: "daemon/browser/page/generated/realm.js" },
  { entry: "daemon/browser/page/storage/main.js", output: "daemon/browser/page/generated/storage.js" },
  {
    entry: "probes/page/hooks/main.js",
    output: "probes/page/generated/hooks.js",
    parameters: ["injectedHookSettings", "injectedExpressionFactory"],
  },
  { entry: "probes/page/isolated-world.js", output: "probes/page/generated/probe.js", parameters: ["injectedSafetyFilter"] },
  { entry: "probes/page/collection-tracer/main.js", output: "probes/page/generated/collection-tracer.js" },
  { entry: "probes/page/direct/main.js", output: "probes/page/generated/direct.js" },
];

const REPOSITORY_DIRECTORY = join(import.meta.dirname, "../..");
const BUNDLE_COMMAND = "node scripts/lint/bundle.js";
/** esbuild emits the entry point's exports as one statement at the end. */
const EXPORT_STATEMENT_PATTERN = /^export \{([^}]*)\};\n$(?![^])/m;

/**
 * @param {import("esbuild").Metafile["inputs"]} modules
 * @param {string[]} importChain The paths from the entry point to the module to check.
 * @param {Set<string>} checkedPaths
 */
function assertNoImportCycle(modules, importChain, checkedPaths = new Set()) {
  const modulePath = importChain[importChain.length - 1];
  for (const { path } of modules[modulePath].imports) {
    if (importChain.includes(path)) throw new Error(`import cycle: ${[...importChain, path].join(" -> ")}`);
    if (!checkedPaths.has(path)) assertNoImportCycle(modules, [...importChain, path], checkedPaths);
  }
  checkedPaths.add(modulePath);
}

/**
 * The ESM format is used because the IIFE format adds helper functions that depend on built-ins a page can replace.
 * @param {Bundle} bundle
 */
async function buildSource({ entry, parameters = [] }) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: REPOSITORY_DIRECTORY,
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    metafile: true,
    write: false,
  });
  assertNoImportCycle(metafile.inputs, [entry]);
  const body = outputFiles[0].text.replace(
    EXPORT_STATEMENT_PATTERN,
    (_statement, specifiers) => `return {${specifiers.replace(/(\S+) as (\w+)/g, "$2: $1")}};\n`,
  );
  const header = `/* Generated from ${entry} by \`${BUNDLE_COMMAND}\`. Do not edit. */`;
  return `${header}\n(function (${parameters.join(", ")}) {\n"use strict";\n${body}})\n`;
}

const { values: options } = parseArgs({ options: { check: { type: "boolean" } } });

for (const bundle of BUNDLES) {
  const source = await buildSource(bundle);
  const outputPath = join(REPOSITORY_DIRECTORY, bundle.output);
  // Rewriting an unchanged file would make Cargo recompile the crate that includes it.
  if (existsSync(outputPath) && readFileSync(outputPath, "utf8") === source) continue;
  if (options.check) {
    console.error(`${bundle.output} is stale; run \`${BUNDLE_COMMAND}\``);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(outputPath), { recursive: true });
    writeFileSync(outputPath, source);
  }
}
