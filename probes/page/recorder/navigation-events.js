// Records navigations.

import { reportEvent } from "./report.js";

/** A `sessionStorage` key, set while a history traversal that the app started replaces the document. */
const APP_TRAVERSAL_KEY = "soakd:app-traversal";

/** @param {NavigateEvent} event */
export function handleNavigate(event) {
  if (event.currentTarget !== window.navigation) return;
  const { navigationType, destination } = event;
  const isUserTraversal = navigationType === "traverse" && event.userInitiated;
  if (isUserTraversal) {
    if (!destination.sameDocument) return;
    const historyDelta = destination.index - (window.navigation.currentEntry?.index ?? 0);
    reportEvent("navigation_finished", { navigationType, path: "", historyDelta });
    return;
  }
  if (destination.sameDocument || !destination.url.startsWith(origin) || event.downloadRequest !== null) return;
  // For a traversal this event is too late for a report to be delivered, so the next document sends it.
  if (navigationType === "traverse") sessionStorage.setItem(APP_TRAVERSAL_KEY, navigationType);
  else reportEvent("navigation_started", { navigationType });
}

/** Reports the navigation that created this document. */
export function reportDocumentNavigation() {
  const { navigationType = "push", from, entry } = window.navigation.activation ?? {};
  if (navigationType === "traverse") {
    if (sessionStorage.getItem(APP_TRAVERSAL_KEY)) reportEvent("navigation_started", { navigationType });
    sessionStorage.removeItem(APP_TRAVERSAL_KEY);
  }
  const historyDelta = from && entry ? entry.index - from.index : 0;
  reportEvent("navigation_finished", { navigationType, path: location.href.slice(location.origin.length), historyDelta });
}
