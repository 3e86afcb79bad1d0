// Reads the pages of leaks.tsv and their expected verdicts.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PAGES_DIRECTORY } from "../support/directories.js";

/**
 * @typedef {object} CorpusPage
 * @property {string} path Relative to `PAGES_DIRECTORY`. It may have a query.
 * @property {"leak" | "clean"} expectedVerdict
 * @property {string[]} loopSteps
 * @property {string} html
 */

/**
 * @param {RegExp} pathPattern
 * @returns {CorpusPage[]}
 */
export function readCorpus(pathPattern) {
  const [, ...rows] = readFileSync(join(PAGES_DIRECTORY, "leaks.tsv"), "utf8").trim().split("\n");
  const pages = rows.filter((row) => pathPattern.test(row.split("\t")[0])).map(readPage);
  if (pages.length === 0) throw new Error(`no page of leaks.tsv matches ${pathPattern}`);
  return pages;
}

/**
 * @param {string} row
 * @returns {CorpusPage}
 */
function readPage(row) {
  const [path, expectedVerdict, , loop] = row.split("\t");
  if ((expectedVerdict !== "leak" && expectedVerdict !== "clean") || !loop) {
    throw new Error(`leaks.tsv has a malformed row: ${row}`);
  }
  const html = readFileSync(join(PAGES_DIRECTORY, path.split(/[?#]/)[0]), "utf8");
  return { path, expectedVerdict, loopSteps: loop.trim().split(/ +/), html };
}
