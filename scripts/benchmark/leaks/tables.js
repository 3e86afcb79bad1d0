// Formats the leak detectors' scores, and their verdict for each page.

import { formatTable } from "../support/markdown.js";
import { computeMedian } from "../support/statistics.js";

/** @import { CorpusPage } from "./corpus.js" */
/** @import { DetectionResult } from "./result-cache.js" */

/**
 * @typedef {object} ToolResults
 * @property {string} title
 * @property {(DetectionResult | undefined)[]} results In the order of the pages.
 */

/** @param {DetectionResult} result */
const hasVerdict = (result) => result.outcome === "leak" || result.outcome === "clean";

/**
 * @param {number} count
 * @param {number} total
 */
const formatFraction = (count, total) =>
  total === 0 ? "-" : `${Math.round((100 * count) / total)}% (${count} of ${total})`;

/**
 * Errors and timeouts are excluded from precision, recall and the median time.
 * @param {CorpusPage[]} pages
 * @param {ToolResults[]} toolResults
 */
export function formatScoreTable(pages, toolResults) {
  const rows = toolResults.map(({ title, results }) => {
    const attempts = results.flatMap((result, index) =>
      result ? [{ ...result, expectedVerdict: pages[index].expectedVerdict }] : [],
    );
    const verdicts = attempts.filter(hasVerdict);
    const reportedLeaks = verdicts.filter(({ outcome }) => outcome === "leak");
    const truePositiveCount = reportedLeaks.filter(({ expectedVerdict }) => expectedVerdict === "leak").length;
    const expectedLeakCount = verdicts.filter(({ expectedVerdict }) => expectedVerdict === "leak").length;
    return [
      title,
      formatFraction(truePositiveCount, reportedLeaks.length),
      formatFraction(truePositiveCount, expectedLeakCount),
      verdicts.length > 0 ? `${computeMedian(verdicts.map(({ seconds }) => seconds)).toFixed(1)} s` : "-",
      `${attempts.length - verdicts.length}`,
      `${attempts.length} of ${pages.length}`,
    ];
  });
  return formatTable(["Tool", "Precision", "Recall", "Median time per page", "Errors and timeouts", "Pages run"], rows);
}

/**
 * @param {CorpusPage[]} pages
 * @param {ToolResults[]} toolResults
 */
export function formatVerdictTable(pages, toolResults) {
  const rows = pages.map((page, index) => [
    page.path,
    page.expectedVerdict,
    ...toolResults.map(({ results }) => formatResult(page, results[index])),
  ]);
  return formatTable(["Page", "Expected", ...toolResults.map(({ title }) => title)], rows);
}

/**
 * @param {CorpusPage} page
 * @param {DetectionResult | undefined} result
 */
function formatResult(page, result) {
  if (!result) return "not run";
  const duration = `${result.seconds.toFixed(0)} s`;
  if (!hasVerdict(result)) return `*${result.outcome}*, ${duration}`;
  if (result.outcome === page.expectedVerdict) return `${result.outcome}, ${duration}`;
  return `**${result.outcome === "leak" ? "false positive" : "false negative"}**, ${duration}`;
}
