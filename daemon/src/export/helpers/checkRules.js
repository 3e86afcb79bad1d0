/**
 * @typedef {object} State The settings of a state. Its expressions are evaluated in the page.
 * @property {string[]} [script] The lines of the state's scripts.
 * @property {string} [ready]
 * @property {Record<string, string>} [observe]
 * @property {Record<string, unknown>} [start]
 * @property {{ name: string, always?: string, eventually?: string, after?: string, withinMs?: number }[]} [rules]
 * @property {boolean} [endsWithDocument] Whether the steps may navigate to another page, where the rules do not apply.
 */

/**
 * Waits until the state is ready, and checks its start values and rules. Returns the checks for the later steps.
 * @param {App} app
 * @param {State} state
 */
async function checkRules(app, { script = [], ready, observe = {}, start = {}, rules = [], endsWithDocument }) {
  const { page } = app;
  const toFunctionSource = (expression = "true") => `(now, before, start, action) => (${expression}\n)`;
  const valueSources = Object.entries(observe).map(([name, source]) => `[${JSON.stringify(name)}]: (${source}\n)`);
  const ruleSources = rules.map(
    (rule) => `{ condition: ${toFunctionSource(rule.always ?? rule.eventually)}, trigger: ${toFunctionSource(rule.after)} }`,
  );
  await page.evaluate(`{ ${script.join("\n")}
    ;window.soakdState = { isReady: () => (${ready ?? true}\n), observeValues: () => ({ ${valueSources} }), rules: [${ruleSources}] }; true }`);
  const isReady = () => page.evaluate("!!soakdState.isReady()").catch(String);
  await expect.poll(isReady, { message: `The state is ready: ${ready}`, timeout: 10_000, intervals: [10] }).toBe(true);

  /**
   * The time by which each pending rule must be satisfied.
   * @type {Map<object, number>}
   */
  const deadlines = new Map();

  /**
   * Throws if a rule is violated. Returns the observed values.
   * @param {object} action
   */
  async function evaluateRules(action) {
    const observation = await page.evaluate(observePage, { counts: app.counts, action: { key: "", name: "", ...action } });
    if (!observation) {
      if (!endsWithDocument) throw new Error("The document was replaced, so the rules cannot be evaluated");
      deadlines.clear();
      return undefined;
    }
    for (const [index, rule] of rules.entries()) {
      const { isSatisfied, isTriggered } = observation.results[index];
      if (isTriggered && !deadlines.has(rule)) deadlines.set(rule, Date.now() + (rule.withinMs ?? 0));
      if (isSatisfied) deadlines.delete(rule);
      if (Date.now() >= (deadlines.get(rule) ?? Infinity)) {
        const values = `now = ${JSON.stringify(observation.now)}\nbefore = ${JSON.stringify(observation.before)}`;
        throw new Error(`The rule "${rule.name}" is violated: ${rule.always ?? rule.eventually}\n${values}`);
      }
    }
    return observation.now;
  }

  if (!ready) await app.waitUntilSettled();
  const initialValues = await evaluateRules({ kind: "open" });
  for (const [name, expectedValue] of Object.entries(start)) {
    expect(initialValues[name], `The start value of ${name}`).toEqual(expectedValue);
  }
  return {
    /**
     * Waits until the page has settled after a step, and evaluates the rules.
     * @param {object} action The value of `action` in the rules' expressions.
     */
    async checkStep(action = {}) {
      await app.waitUntilSettled();
      await evaluateRules(action);
    },
    /** Waits until each rule that is pending now is satisfied. Throws if one misses its deadline. */
    async waitForPendingRules() {
      const pendingRules = [...deadlines];
      while (pendingRules.some(([rule, deadline]) => deadlines.get(rule) === deadline)) {
        await page.waitForTimeout(25);
        await evaluateRules({ kind: "wait" });
      }
    },
  };
}

/**
 * Runs in the page. Returns `null` if the document was replaced.
 * @param {{ counts: object, action: object }} step
 * @returns {{ now: any, before: any, results: { isSatisfied: boolean, isTriggered: boolean }[] } | null}
 */
function observePage({ counts, action }) {
  const state = /** @type {any} */ (window).soakdState;
  if (!state) return null;
  /** @param {unknown} value */
  const cloneValue = (value) => (typeof value === "number" ? value : JSON.parse(JSON.stringify(value) ?? "null"));
  const entries = Object.entries({ ...counts, ...state.observeValues() });
  const now = Object.fromEntries(entries.map(([name, value]) => [name, cloneValue(value)]));
  const before = state.now ?? now;
  state.now = now;
  state.start ??= now;
  const results = state.rules.map((/** @type {{ condition: Function, trigger: Function }} */ { condition, trigger }) => ({
    isSatisfied: Boolean(condition(now, before, state.start, action)),
    isTriggered: Boolean(trigger(now, before, state.start, action)),
  }));
  return { now, before, results };
}
