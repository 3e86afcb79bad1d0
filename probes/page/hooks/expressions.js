// Evaluates a state's `ready` expression, observed values and rule conditions.

/** @import { Expressions, ObservedValues, Readiness, RuleInputs, RuleResults } from "../protocol.js" */

import { NativeError, NativePromise, NativeProxy, appendItem, convertToString, parseJson, stringifyJson } from "./builtins.js";
import { createExpressions } from "./settings.js";

/** @type {Expressions | undefined} */
let expressions;
/** @type {{ step: number, now: ObservedValues, before: ObservedValues, start: ObservedValues } | undefined} */
let lastEvaluation;

/** Throws on an unknown name. Otherwise a misspelled name would compare `undefined === undefined` and always pass. */
const strictValuesHandler = {
  __proto__: null,
  /**
   * @param {ObservedValues} values
   * @param {string | symbol} name
   */
  get(values, name) {
    if (typeof name === "symbol" || name in values || name === "toJSON") return values[/** @type {string} */ (name)];
    throw new NativeError(`\`${name}\` is not in \`observe\``);
  },
};

function getExpressions() {
  expressions ??= createExpressions();
  return expressions;
}

/** @param {unknown} result */
function validateResult(result) {
  if (typeof result === "function") throw new NativeError("the result is a function; the expression must call it");
  if (result instanceof NativePromise) throw new NativeError("the result is a promise; the expression must be synchronous");
  return result;
}

/**
 * Never throws, even if the page's `toString` does.
 * @param {unknown} error
 */
function describeError(error) {
  try {
    return convertToString(error);
  } catch {
    return "an error";
  }
}

/** @returns {Readiness} */
export function evaluateReadiness() {
  try {
    return { isReady: !!validateResult(getExpressions().ready()) };
  } catch (error) {
    return { isReady: false, exception: describeError(error) };
  }
}

/** @param {RuleInputs} inputs */
export function evaluateRules({ step, action, counts }) {
  /** @type {RuleResults} */
  const results = { values: [], conditions: [] };
  /** @type {number | null} */
  let expressionIndex = null;
  try {
    const { values, conditions } = getExpressions();
    const valuesByName = /** @type {ObservedValues} */ ({ __proto__: null, ...counts });
    for (let index = 0; index < values.length; index++) {
      expressionIndex = index;
      const name = values[index][0];
      const value = validateResult(values[index][1]());
      const json = stringifyJson(value) ?? "null";
      appendItem(results.values, json);
      // The copy keeps `before` from changing with the app, and from retaining the app's objects.
      if (name !== null) valuesByName[name] = typeof value === "number" ? value : parseJson(json);
    }
    const now = new NativeProxy(valuesByName, /** @type {any} */ (strictValuesHandler));
    // A step is evaluated repeatedly while the page settles, always against the same `before`.
    const before = step === lastEvaluation?.step ? lastEvaluation.before : (lastEvaluation?.now ?? now);
    const start = lastEvaluation?.start ?? now;
    lastEvaluation = { step, now, before, start };
    for (let index = 0; index < conditions.length; index++) {
      expressionIndex = values.length + index;
      appendItem(results.conditions, !!validateResult(conditions[index](now, before, start, action)));
    }
  } catch (error) {
    results.exception = { expressionIndex, message: describeError(error) };
  }
  return results;
}
