// The screenshot viewer of the report and the review. The style sheet draws each view; this script only sets attributes.

const MAX_SCALE = 16;
const MAX_REGION_SCALE = 6;
const REGION_MARGIN_PX = 64;
const PAN_STEP_PX = 80;
const ZOOM_FACTOR = 1.5;
const SLIDER_STEP_PERCENT = 5;

/** The next screenshot opens in the view that was last chosen. */
let chosenView = "side";

class Viewer extends HTMLElement {
  /** The 1-based index of the selected region, or 0 for none. */
  #selectedRegionNumber = 0;

  /** @type {Record<string, () => void>} */
  #actions = {
    in: () => this.#setZoom(this.#scale * ZOOM_FACTOR),
    out: () => this.#setZoom(this.#scale / ZOOM_FACTOR),
    fit: () => this.#showRegion(0),
    flip: () => this.#flipPane(),
    outlines: () => this.#findAll("[data-action=outlines]")[0].setAttribute("aria-pressed", `${!this.toggleAttribute("data-plain")}`),
  };

  /** Keys that have no button. @type {Record<string, () => void>} */
  keys = {
    "n": () => this.#moveRegionSelection(1),
    "p": () => this.#moveRegionSelection(-1),
    "[": () => this.#moveSlider(Number(this.querySelector("input")?.value) - SLIDER_STEP_PERCENT),
    "]": () => this.#moveSlider(Number(this.querySelector("input")?.value) + SLIDER_STEP_PERCENT),
    "ArrowLeft": () => this.#scrollers[0].scrollBy(-PAN_STEP_PX, 0),
    "ArrowRight": () => this.#scrollers[0].scrollBy(PAN_STEP_PX, 0),
    "ArrowUp": () => this.#scrollers[0].scrollBy(0, -PAN_STEP_PX),
    "ArrowDown": () => this.#scrollers[0].scrollBy(0, PAN_STEP_PX),
  };

  connectedCallback() {
    this.#showView(this.querySelector("button[data-view]") ? chosenView : "side");
    this.onclick = (/** @type {Event} */ { target }) => {
      const { view, action, region } = (target instanceof Element && target.closest("button")?.dataset) || {};
      if (view) this.#changeAndCenter(() => this.#showView((chosenView = view)));
      if (action) this.#actions[action]();
      if (region) this.#showRegion(Number(region) === this.#selectedRegionNumber ? 0 : Number(region));
    };
    this.oninput = () => this.#moveSlider(Number(this.querySelector("input")?.value));
    for (const scroller of this.#findAll(".scroller")) {
      scroller.onscroll = () => this.#synchronizeScroll(scroller);
      scroller.onpointerdown = scroller.onpointermove = (event) => this.#handleDrag(scroller, event);
    }
  }

  /** @param {string} selector */
  #findAll(selector) {
    return /** @type {HTMLElement[]} */ ([...this.querySelectorAll(selector)]);
  }

  /** The scrollers that the current view displays. */
  get #scrollers() {
    return this.#findAll(".scroller").filter((scroller) => scroller.clientWidth > 0);
  }

  get #width() {
    return Number(this.style.getPropertyValue("--width"));
  }

  get #scale() {
    return this.#scrollers[0].children[0].getBoundingClientRect().width / this.#width;
  }

  /** @param {string} view */
  #showView(view) {
    this.dataset.view = view;
    delete this.dataset.frozenPane;
    for (const button of this.#findAll("button[data-view]")) button.ariaPressed = `${button.dataset.view === view}`;
  }

  #flipPane() {
    const frozenPane = this.dataset.frozenPane === "before" ? "after" : "before";
    this.#changeAndCenter(() => this.#showView("blink"));
    this.dataset.frozenPane = frozenPane;
  }

  /** @param {number} percent */
  #moveSlider(percent) {
    const input = this.querySelector("input");
    if (!input) return;
    input.value = `${percent}`;
    this.style.setProperty("--split", `${input.value}%`);
  }

  /** @param {HTMLElement} scroller @param {PointerEvent} event */
  #handleDrag(scroller, event) {
    // The browser pans for touch and for scrollbars.
    if (event.pointerType !== "mouse" || event.buttons !== 1 || event.target === scroller) return;
    if (this.dataset.view !== "slider") return scroller.scrollBy(-event.movementX, -event.movementY);
    const { left, width } = scroller.getBoundingClientRect();
    this.#moveSlider((100 * (event.clientX - left)) / width);
  }

  /** The last synchronized position of each pane, so that the resulting scroll event is not treated as the user's. */
  #synchronizedPositions = new WeakMap();

  /** @param {HTMLElement} source */
  #synchronizeScroll(source) {
    const getPosition = (/** @type {HTMLElement} */ scroller) => `${scroller.scrollLeft},${scroller.scrollTop}`;
    if (!source.clientWidth || this.#synchronizedPositions.get(source) === getPosition(source)) return;
    for (const scroller of this.#scrollers) {
      if (scroller !== source) scroller.scrollTo(source.scrollLeft, source.scrollTop);
      this.#synchronizedPositions.set(scroller, getPosition(scroller));
    }
  }

  /** Makes a change, and then centres a point of the screenshot: by default, the one that was central before.
   * @param {() => void} change @param {number[]} [point] */
  #changeAndCenter(change, point) {
    const [firstScroller] = this.#scrollers;
    const { width, height } = firstScroller.children[0].getBoundingClientRect();
    const staysAtTop = !point && firstScroller.scrollTop === 0 && !this.dataset.zoomed;
    const [x, y] = point ?? [
      (firstScroller.scrollLeft + Math.min(firstScroller.clientWidth, width) / 2) / this.#scale,
      (firstScroller.scrollTop + Math.min(firstScroller.clientHeight, height) / 2) / this.#scale,
    ];
    change();
    const scale = this.#scale;
    for (const scroller of this.#scrollers) {
      scroller.scrollTo(x * scale - scroller.clientWidth / 2, staysAtTop ? 0 : y * scale - scroller.clientHeight / 2);
    }
  }

  /** A scale too small to fill the pane's width fits it instead. @param {number} requestedScale @param {number[]} [point] */
  #setZoom(requestedScale, point) {
    const scale = Math.min(requestedScale, MAX_SCALE);
    const fitsPane = scale <= Math.min(1, this.#scrollers[0].clientWidth / this.#width) * 1.01;
    this.#changeAndCenter(() => {
      this.style.setProperty("--scale", `${scale}`);
      if (fitsPane) delete this.dataset.zoomed;
      else this.dataset.zoomed = scale >= 2 ? "close" : "far";
    }, point);
    this.#findAll("[data-action=fit]")[0].textContent = fitsPane ? "Fit" : `${Math.round(scale * 100)}%`;
  }

  /** @param {number} offset */
  #moveRegionSelection(offset) {
    const positionCount = this.#findAll(".regions button:enabled").length + 1;
    this.#showRegion((this.#selectedRegionNumber + offset + positionCount) % positionCount);
    this.querySelector(".regions [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} region */
  #showRegion(region) {
    this.#selectedRegionNumber = region;
    for (const button of this.#findAll(".regions button")) button.ariaCurrent = `${button.dataset.region === `${region}`}`;
    const [outline] = this.#findAll(`.region[data-region="${region}"]`);
    if (!outline) return this.#setZoom(0);
    const [x, y, width, height] = ["--x", "--y", "--w", "--h"].map((name) => Number(outline.style.getPropertyValue(name)));
    const { clientWidth, clientHeight } = this.#scrollers[0];
    const scale = Math.min(clientWidth / (width + REGION_MARGIN_PX), clientHeight / (height + REGION_MARGIN_PX), MAX_REGION_SCALE);
    this.#setZoom(scale >= 2 ? Math.floor(scale) : scale, [x + width / 2, y + height / 2]);
  }
}

/** Keys go to the whole review, or in a report to the viewer that has the focus. @param {KeyboardEvent} event */
function handleKeyDown(event) {
  const { target } = event;
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (isShortcut || !(target instanceof Element) || (event.altKey && event.key.startsWith("Arrow"))) return;
  if (target.matches("input") && event.key.startsWith("Arrow")) return;
  // Caps Lock must not turn "approve this" into "approve the whole state".
  const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const key = event.key === "=" ? "+" : event.key.length === 1 ? letter : event.key;
  const scope = document.querySelector("[data-keys]") ?? target.closest("soakd-viewer");
  const viewer = scope?.querySelector("soakd-viewer") ?? scope;
  const button = scope?.querySelector(`button[data-key="${CSS.escape(key)}"]`);
  if (button instanceof HTMLElement) {
    // A repeating key must not decide on screenshots that the user has not seen.
    if (!(event.repeat && button.matches("[data-decision], #undo"))) button.click();
  } else if (viewer instanceof Viewer && Object.hasOwn(viewer.keys, key)) viewer.keys[key]();
  else return;
  event.preventDefault();
}

// The review page of the dashboard loads this script twice.
if (!customElements.get("soakd-viewer")) {
  customElements.define("soakd-viewer", Viewer);
  addEventListener("keydown", handleKeyDown);
}
