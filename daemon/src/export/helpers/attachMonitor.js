/** @typedef {import("@playwright/test").Page} Page */
/** @typedef {import("@playwright/test").Locator} Locator */
/** @typedef {Awaited<ReturnType<typeof attachMonitor>>} App */

/**
 * Sets up `page` as soakd does: writes to other origins are blocked, dialogs are dismissed, and errors are collected.
 * @param {Page} page
 * @param {{ url: string, allowWrites?: string[], outsideRequests?: boolean, loggedError?: string }} options
 * `loggedError` counts as an error if the page logs it to the console, as a framework's error handler does.
 */
async function attachMonitor(page, { url, allowWrites = [], outsideRequests = true, loggedError }) {
  const TIMEOUT_MS = 10_000;
  const REQUEST_TIMEOUT_MS = 2000;
  const MAX_SETTLE_ATTEMPTS = 3;
  /** @type {Set<unknown>} */
  const pendingRequests = new Set();
  /** @type {string[]} */
  const dialogAnswers = [];
  let isNavigationBlocked = false;

  const app = {
    page,
    /** While this is set, writes to the app's own origin are allowed. */
    isLoggingIn: false,
    errors: /** @type {string[]} */ ([]),
    blockedRequests: /** @type {string[]} */ ([]),
    counts: { blockedRequests: 0, failedResponses: 0, consoleErrors: 0 },

    async openPage(path = url) {
      const response = await page.goto(new URL(path, url).href);
      expect(response?.status() ?? 200, `The HTTP status of ${path}`).toBeLessThan(400);
    },

    /** Aborts every later navigation of the main frame. */
    blockNavigation() {
      isNavigationBlocked = true;
    },

    acceptNextDialog(text = "") {
      dialogAnswers.push(text);
    },

    /** Waits for the pending requests. The timeout skips streaming responses. */
    async waitForRequests() {
      const deadline = Date.now() + REQUEST_TIMEOUT_MS;
      while (pendingRequests.size > 0 && Date.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 5));
      pendingRequests.clear();
    },

    /** Waits for the animation frames, short timers and requests that a step started. Fails if the page hangs. */
    async waitUntilSettled() {
      for (let attempt = 0; attempt < MAX_SETTLE_ATTEMPTS; attempt++) {
        let timerId;
        const timeout = new Promise((resolve) => {
          timerId = setTimeout(resolve, TIMEOUT_MS, "timeout");
        });
        const idle = page.evaluate("globalThis.soakdWaitUntilIdle?.()").catch((error) => {
          if (!/context was destroyed/.test(error.message)) throw error;
          return page.waitForLoadState();
        });
        const result = await Promise.race([idle, timeout]);
        if (result === "timeout") throw new Error(`The page froze for ${TIMEOUT_MS / 1000} s`);
        clearTimeout(timerId);
        if (pendingRequests.size === 0) return;
        await app.waitForRequests();
      }
    },
  };

  /** @param {import("@playwright/test").Request} request */
  function isRequestAllowed(request) {
    const { origin, hostname } = new URL(request.url());
    const isLoopback = /^((.+\.)?localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
    const isAppOrigin = origin === new URL(url).origin;
    if (isLoopback || allowWrites.includes(origin) || (isAppOrigin && app.isLoggingIn)) return true;
    const isRead = /^(GET|HEAD|OPTIONS)$/.test(request.method());
    return isRead && (outsideRequests || isAppOrigin);
  }

  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("pageerror", (error) => app.errors.push([error.name, error.message].filter(Boolean).join(": ")));
  page.on("console", (message) => {
    const isFromBrowser = message.text().startsWith("Failed to load resource");
    if (/error|assert/.test(message.type()) && !isFromBrowser) app.counts.consoleErrors++;
    if (loggedError && message.type() === "error" && message.text().includes(loggedError)) app.errors.push(loggedError);
  });
  page.on("request", (request) => pendingRequests.add(request));
  page.on("requestfinished", (request) => pendingRequests.delete(request));
  page.on("requestfailed", (request) => {
    pendingRequests.delete(request);
    if (!/ABORTED|BLOCKED/.test(request.failure()?.errorText ?? "")) app.counts.failedResponses++;
  });
  page.on("response", (response) => {
    if (response.status() >= 400) app.counts.failedResponses++;
  });
  page.on("dialog", (dialog) => {
    const answer = /confirm|prompt/.test(dialog.type()) ? dialogAnswers.shift() : "";
    return answer === undefined ? dialog.dismiss() : dialog.accept(answer);
  });
  await page.route("**", (route, request) => {
    if (isNavigationBlocked && request.isNavigationRequest() && request.frame() === page.mainFrame()) {
      return route.abort("aborted");
    }
    if (isRequestAllowed(request)) return route.fallback();
    app.blockedRequests.push(`${request.method()} ${new URL(request.url()).origin}`);
    app.counts.blockedRequests++;
    return route.abort("blockedbyclient");
  });
  await page.addInitScript(installIdleTracker);
  return app;
}

/** Runs in the page. Defines `soakdWaitUntilIdle`, which waits for short timers and animation frames. */
function installIdleTracker() {
  const MAX_TRACKED_DELAY_MS = 500;
  const FRAME_COUNT = 3;
  const { setTimeout: nativeSetTimeout, requestAnimationFrame: nativeRequestAnimationFrame } = window;
  let busyUntilMs = 0;
  Object.assign(window, {
    /**
     * @param {TimerHandler} callback
     * @param {unknown[]} args
     */
    setTimeout(callback, delayMs = 0, ...args) {
      if (delayMs <= MAX_TRACKED_DELAY_MS) busyUntilMs = Math.max(busyUntilMs, performance.now() + Number(delayMs));
      return nativeSetTimeout(callback, delayMs, ...args);
    },
    async soakdWaitUntilIdle() {
      for (let frame = 0; frame < FRAME_COUNT; frame++) {
        await new Promise((resolve) => nativeSetTimeout(resolve, busyUntilMs - performance.now()));
        await new Promise((resolve) => nativeRequestAnimationFrame(resolve));
      }
    },
  });
}
