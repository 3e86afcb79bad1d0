// Executes a loop's steps with Puppeteer or Playwright, as a hand-written script would.
// It keeps no element handle, because a handle retains its element and would be reported as a leak.

/* global document */

import { setTimeout as sleep } from "node:timers/promises";

/** Covers the longest polling interval in the corpus, for tools without a virtual clock. */
const IDLE_MS = 30_000;
/** Puppeteer does not wait for a frame, and Chrome retains input records until it renders one. */
const SETTLE_MS = 100;
const ELEMENT_TIMEOUT_MS = 10_000;
const DRAG_DISTANCE_PIXELS = 40;

/** @typedef {any} Page A Puppeteer or Playwright page. Neither library's types are installed for the type check. */

export class StepRunner {
  #hasVirtualClock;
  #dragDirection = 1;
  #viewportSize = "";

  /** @param {{ hasVirtualClock: boolean }} options A tool with a virtual clock advances it in every iteration. */
  constructor({ hasVirtualClock }) {
    this.#hasVirtualClock = hasVirtualClock;
  }

  /**
   * @param {Page} page
   * @param {string[]} steps
   */
  async runSteps(page, steps) {
    for (const step of steps) {
      const [, kind, argument] = step.match(/^(key|hover|drag|resize):(.+)$/) ?? [];
      if (step === "idle") await sleep(this.#hasVirtualClock ? 0 : IDLE_MS);
      else if (kind === "key") await pressKeys(page, argument);
      else if (kind === "hover") await hoverElement(page, argument);
      else if (kind === "drag") await this.#dragElement(page, argument);
      else if (kind === "resize") await this.#resizeViewport(page, argument);
      else await clickElement(page, step);
      if (!this.#hasVirtualClock) await sleep(SETTLE_MS);
    }
  }

  /**
   * Alternates the direction, so that the element stays in the viewport.
   * @param {Page} page
   * @param {string} selector
   */
  async #dragElement(page, selector) {
    const { x, y } = await waitForElement(page, selector);
    const distance = DRAG_DISTANCE_PIXELS * this.#dragDirection;
    this.#dragDirection *= -1;
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + distance, y + distance, { steps: 4 });
    await page.mouse.up();
  }

  /**
   * @param {Page} page
   * @param {string} size Such as "800x600".
   */
  async #resizeViewport(page, size) {
    const [width, height] = size.split("x").map(Number);
    // Setting the current size again would fire no resize event.
    if (size === this.#viewportSize) await setViewportSize(page, width + 200, height);
    await setViewportSize(page, width, height);
    this.#viewportSize = size;
  }
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function clickElement(page, selector) {
  await waitForElement(page, selector);
  await page.click(selector);
}

/**
 * Moves the pointer to (0, 0) first, so that it enters the element in every iteration.
 * @param {Page} page
 * @param {string} selector
 */
async function hoverElement(page, selector) {
  await page.mouse.move(0, 0);
  await waitForElement(page, selector);
  await page.hover(selector);
}

/**
 * @param {Page} page
 * @param {string} keyCombination Such as "a" or "Control+z".
 */
async function pressKeys(page, keyCombination) {
  const keys = keyCombination.split(/\+(?=.)/);
  for (const key of keys) await page.keyboard.down(key);
  for (const key of keys.toReversed()) await page.keyboard.up(key);
}

/**
 * @param {Page} page
 * @param {number} width
 * @param {number} height
 */
async function setViewportSize(page, width, height) {
  await (page.setViewportSize ?? page.setViewport).call(page, { width, height });
  // The resize event fires at the next frame.
  await sleep(50);
}

/**
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<{ x: number, y: number }>} The element's center, once it is visible.
 */
async function waitForElement(page, selector) {
  const deadline = Date.now() + ELEMENT_TIMEOUT_MS;
  while (Date.now() < deadline) {
    const center = await page.evaluate((/** @type {string} */ selector) => {
      const box = document.querySelector(selector)?.getBoundingClientRect();
      return box?.width ? { x: box.x + box.width / 2, y: box.y + box.height / 2 } : null;
    }, selector);
    if (center) return center;
    await sleep(20);
  }
  throw new Error(`${selector} did not become visible within ${ELEMENT_TIMEOUT_MS} ms`);
}
