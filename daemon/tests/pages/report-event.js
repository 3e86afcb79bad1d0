// Shared by the fixture pages. The fixture server records the requests to `/events/`.

/** @type {Set<string>} */
const reportedEvents = new Set();

/**
 * Reports an event to the test, at most once per document.
 * @param {string} name
 */
function reportEvent(name) {
  if (reportedEvents.has(name)) return;
  reportedEvents.add(name);
  fetch(`/events/${name}`);
}

/** @param {string} name A key of the page's query. */
const hasVariant = (name) => new URLSearchParams(location.search).has(name);
