// Keeps a dashboard page up to date. Nodes are updated in place, so focus, selection and scrolling stay as they are.

const POLL_INTERVAL_MS = 1000;
const REQUEST_TIMEOUT_MS = 10_000;
const CONFIRMATION_DURATION_MS = 1500;
const OFFLINE_MESSAGE = "soakd is not answering. If it was restarted, open the new link that it printed.";

let pageVersion = document.getElementById("phase")?.dataset.version;

/** @param {Node} liveNode @param {Node} fetchedNode */
const hasSameIdentity = (liveNode, fetchedNode) =>
  liveNode.nodeName === fetchedNode.nodeName && /** @type {Element} */ (liveNode).id === /** @type {Element} */ (fetchedNode).id;

/** Makes `liveNode` equal to `fetchedNode`, and may move nodes out of `fetchedNode`. @param {Node} liveNode @param {Node} fetchedNode */
function morphNode(liveNode, fetchedNode) {
  if (liveNode.isEqualNode(fetchedNode)) return;
  if (!(liveNode instanceof Element && fetchedNode instanceof Element)) {
    liveNode.nodeValue = fetchedNode.nodeValue;
    return;
  }
  for (const { name } of [...liveNode.attributes]) {
    if (!fetchedNode.hasAttribute(name) && name !== "data-done") liveNode.removeAttribute(name);
  }
  for (const { name, value } of fetchedNode.attributes) {
    if (liveNode.getAttribute(name) !== value) liveNode.setAttribute(name, value);
  }
  const remainingNodes = [...liveNode.childNodes];
  for (const child of [...fetchedNode.childNodes]) {
    // A text node is matched only with the next existing node, so that no element is skipped.
    const matchableNodes = child instanceof Element ? remainingNodes : remainingNodes.slice(0, 1);
    const index = matchableNodes.findIndex((node) => hasSameIdentity(node, child));
    if (index < 0) {
      liveNode.insertBefore(child, remainingNodes[0] ?? null);
    } else {
      remainingNodes.splice(0, index).forEach((skippedNode) => skippedNode.remove());
      morphNode(remainingNodes.splice(0, 1)[0], child);
    }
  }
  remainingNodes.forEach((unmatchedNode) => unmatchedNode.remove());
}

/** @param {Document} fetchedDocument @param {string[]} selectors */
function updateElements(fetchedDocument, selectors) {
  const focusedElement = document.activeElement;
  const link = focusedElement?.getAttribute("href");
  for (const selector of selectors) {
    const liveNode = document.querySelector(selector);
    const replacement = fetchedDocument.querySelector(selector);
    if (liveNode && replacement) morphNode(liveNode, replacement);
  }
  // A moved row is recreated, so the focus on its link is restored.
  if (link && !(focusedElement?.isConnected && focusedElement.getAttribute("href") === link)) {
    [...document.links].find((anchor) => anchor.getAttribute("href") === link)?.focus({ preventScroll: true });
  }
}

/** @param {string | URL} url */
async function fetchDocument(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** @param {string} text An empty string hides the message. */
function showError(text) {
  const notice = document.getElementById("error-message");
  if (!notice || notice.textContent === text) return;
  notice.textContent = text;
  notice.hidden = !text;
  notice.classList.toggle("offline", text === OFFLINE_MESSAGE);
}

async function refreshPage() {
  try {
    const progress = await fetchDocument(new URL("progress", import.meta.url));
    const latestVersion = progress.getElementById("phase")?.dataset.version;
    updateElements(progress, ["#phase", "#now"]);
    // Finding and run pages are large, and are not reloaded while they are read. The review updates itself.
    if (latestVersion !== pageVersion && document.querySelector("main[data-live], #navigation [aria-current]")) {
      updateElements(await fetchDocument(location.href), ["title", "#navigation", "main[data-live]"]);
    }
    pageVersion = latestVersion;
    showError("");
  } catch {
    showError(OFFLINE_MESSAGE);
  }
}

async function pollStatus() {
  if (!document.hidden) await refreshPage();
  setTimeout(pollStatus, POLL_INTERVAL_MS);
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (!(form instanceof HTMLFormElement && button && form.matches("[action$=control]"))) return;
  event.preventDefault();
  const fields = [...new FormData(form, button)].map(([name, value]) => [name, String(value)]);
  try {
    // `form.action` would be the button of that name.
    const url = form.getAttribute("action") ?? "";
    const response = await fetch(url, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });
    if (response.type !== "opaqueredirect") return showError(await response.text());
    button.toggleAttribute("data-done", true);
    setTimeout(() => button.removeAttribute("data-done"), CONFIRMATION_DURATION_MS);
  } catch {
    showError(OFFLINE_MESSAGE);
  }
});

setTimeout(pollStatus, POLL_INTERVAL_MS);
