// The queue of candidates, and the decisions on them.

/** `stamp` is the candidate's fingerprint: a hash of everything that approval installs.
 * @typedef {{ name: string, stamp: string, state: string, title: string, status: string }} Candidate */
/** `shown` has the `[name, fingerprint]` of each candidate that the decision applies to.
 * @typedef {{ decision: string, shown: string[][] }} Decision */

const getElement = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const decisionButtons = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll("[data-decision]")]);
const buttonLabels = decisionButtons.map((button) => button.textContent);

/** @type {Candidate[]} */
let queue = [];
/** @type {Candidate | undefined} */
let selectedCandidate;
/** The display state of the selected candidate. @type {"loading" | "shown" | "failed"} */
let displayState = "loading";
let isBusy = false;
/** The hash of each candidate's difference, by name and fingerprint. Equal hashes mean the same change.
 * Undefined until the hashes are loaded.
 * @type {Record<string, string> | undefined} */
let diffHashes;
/** The fingerprint of the version that was last displayed, by name. A decision applies only to that version.
 * @type {Map<string, string>} */
const displayedFingerprints = new Map();
/** @type {Decision[]} */
const decisions = [];

/** @param {string} path @param {Decision} [body] */
async function sendRequest(path, body) {
  const options = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => Promise.reject(new Error("soakd is no longer running.")));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {unknown} message */
function showMessage(message) {
  getElement("message").textContent = message instanceof Error ? message.message : `${message}`;
  getElement("message").classList.toggle("fail", message instanceof Error);
}

/** Returns the candidates that a decision applies to. @param {string | undefined} scope "one", "state" or "same-change". */
function listCandidatesInScope(scope) {
  const getDiffHash = (/** @type {Candidate} */ { name, stamp: fingerprint }) => diffHashes?.[`${name} ${fingerprint}`];
  return queue.filter((other) => {
    if (!selectedCandidate) return false;
    if (other === selectedCandidate) return true;
    if (scope === "state") return other.state === selectedCandidate.state;
    if (scope !== "same-change") return false;
    const selectedHash = getDiffHash(selectedCandidate);
    return selectedHash !== undefined && getDiffHash(other) === selectedHash;
  });
}

function renderControls() {
  decisionButtons.forEach((button, index) => {
    const { decision, scope } = button.dataset;
    const count = listCandidatesInScope(scope).length;
    const mayDecide = displayState === "shown" || (displayState === "failed" && decision === "reject");
    const isAwaitingHashes = scope === "same-change" && !diffHashes;
    button.disabled = isBusy || isAwaitingHashes || !mayDecide || count === 0;
    if (scope === "one") return;
    button.textContent = `${buttonLabels[index]} · ${isAwaitingHashes ? "…" : count}`;
    const scopeName = scope === "state" ? "state" : "same change";
    const description = `${decision} all ${count} of the ${scopeName}`;
    button.ariaLabel = description;
    button.title = description;
  });
  getElement("undo").toggleAttribute("disabled", isBusy || decisions.length === 0);
  const sameChangeCandidates = new Set(listCandidatesInScope("same-change"));
  getElement("queue").querySelectorAll("button").forEach((button, index) => {
    button.ariaCurrent = `${queue[index] === selectedCandidate}`;
    button.dataset.sameChange = `${sameChangeCandidates.has(queue[index])}`;
  });
}

function renderQueue() {
  const rows = queue.flatMap((candidate, index) => {
    const button = Object.assign(document.createElement("button"), { textContent: candidate.title, tabIndex: -1 });
    button.dataset.status = candidate.status;
    button.onclick = () => showCandidate(candidate);
    if (candidate.state === queue[index - 1]?.state) return [button];
    return [Object.assign(document.createElement("h3"), { textContent: candidate.state }), button];
  });
  getElement("queue").replaceChildren(...rows);
  getElement("review").toggleAttribute("data-empty", queue.length === 0);
  // The dashboard's navigation also shows the number of candidates.
  document.querySelector("#navigation [aria-current] i")?.replaceChildren(`${queue.length}`);
}

/** @param {Candidate | undefined} candidate */
async function showCandidate(candidate) {
  const panel = getElement("candidate");
  selectedCandidate = candidate;
  displayState = "loading";
  panel.ariaBusy = "true";
  renderControls();
  if (!candidate) return panel.replaceChildren();
  getElement("queue").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  const { name, stamp: fingerprint } = candidate;
  try {
    const query = new URLSearchParams({ name, stamp: fingerprint });
    const response = await sendRequest(`candidate?${query}`);
    const html = await response.text();
    if (selectedCandidate !== candidate) return;
    // The server has escaped all text in `html`.
    panel.innerHTML = html;
    const imageLoads = [...panel.querySelectorAll("img:not([loading])")].map(
      (image) => new Promise((onload, onerror) => Object.assign(image, { onload, onerror })),
    );
    await Promise.all(imageLoads).catch(() => Promise.reject(new Error("The screenshot cannot be shown.")));
    if (selectedCandidate !== candidate) return;
    displayState = "shown";
  } catch (error) {
    if (selectedCandidate !== candidate) return;
    panel.textContent = `${name}: ${error instanceof Error ? error.message : error}`;
    displayState = "failed";
  }
  displayedFingerprints.set(name, fingerprint);
  panel.ariaBusy = "false";
  renderControls();
}

/** Reloads the queue, and shows the first of `preferredNames` that is still in it. @param {string[]} preferredNames */
async function refreshQueue(preferredNames) {
  const queueResponse = await sendRequest("candidates");
  queue = await queueResponse.json();
  renderQueue();
  sendRequest("diff-hashes")
    .then(async (response) => {
      diffHashes = await response.json();
    })
    .then(renderControls, showMessage);
  const candidatesByName = new Map(queue.map((candidate) => [candidate.name, candidate]));
  const preferredCandidate = preferredNames.map((name) => candidatesByName.get(name)).find(Boolean);
  const fallbackCandidate = preferredNames.length === 0 ? queue.at(0) : queue.at(-1);
  await showCandidate(preferredCandidate ?? fallbackCandidate);
}

/** Runs one change at a time. `change` returns the names to show afterwards. @param {() => Promise<string[]>} change */
async function applyChange(change) {
  isBusy = true;
  renderControls();
  try {
    await refreshQueue(await change());
  } catch (error) {
    showMessage(error);
    // A candidate that the error message names has changed since it was displayed, so it is shown next.
    const preferredNames = queue.map(({ name }) => name).filter((name) => `${error}`.includes(name));
    if (selectedCandidate) preferredNames.push(selectedCandidate.name);
    await refreshQueue(preferredNames).catch(showMessage);
  }
  isBusy = false;
  renderControls();
}

const describeDecision = (/** @type {Decision} */ { shown }) => (shown.length === 1 ? shown[0][0] : `${shown.length} screenshots`);

/** @param {DOMStringMap} choice */
async function submitDecision({ decision = "", scope }) {
  const reviewedVersions = listCandidatesInScope(scope).map(({ name, stamp: fingerprint }) => [
    name,
    displayedFingerprints.get(name) ?? fingerprint,
  ]);
  const submittedDecision = { decision, shown: reviewedVersions };
  await sendRequest("decide", submittedDecision);
  decisions.push(submittedDecision);
  showMessage(`${decision === "approve" ? "Approved" : "Rejected"} ${describeDecision(submittedDecision)}.`);
  return queue.slice(queue.findIndex((candidate) => candidate === selectedCandidate)).map(({ name }) => name);
}

async function undoDecision() {
  const submittedDecision = decisions[decisions.length - 1];
  await sendRequest("undo", submittedDecision);
  decisions.pop();
  showMessage(`Restored ${describeDecision(submittedDecision)}.`);
  return submittedDecision.shown.map(([name]) => name);
}

/** @param {number} offset */
function moveSelection(offset) {
  const nextCandidate = queue[queue.findIndex((candidate) => candidate === selectedCandidate) + offset];
  if (nextCandidate && !isBusy) showCandidate(nextCandidate);
}

for (const button of decisionButtons) button.onclick = () => applyChange(() => submitDecision(button.dataset));
getElement("undo").onclick = () => applyChange(undoDecision);
getElement("next").onclick = () => moveSelection(1);
getElement("previous").onclick = () => moveSelection(-1);
applyChange(async () => []);
