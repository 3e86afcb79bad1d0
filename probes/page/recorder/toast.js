// Shows a message to the user who is recording. Screenshots are taken in a replay, so they never contain it.

const TOAST_DURATION_MS = 2500;
const TOAST_STYLE = `all: initial; position: fixed; inset: auto auto 16px 16px; padding: 8px 14px; border-radius: 6px;
  background: #1c2430; color: #fff; outline: 1px solid #fff; font: 14px system-ui, sans-serif; pointer-events: none`;

/** @type {HTMLElement | undefined} */
let currentToast;

/** @param {string} text */
export function showToast(text) {
  currentToast?.remove();
  const toast = document.createElement("soakd-notice");
  currentToast = toast;
  toast.attachShadow({ mode: "closed" }).append(text);
  toast.popover = "manual";
  toast.style.cssText = TOAST_STYLE;
  document.documentElement.append(toast);
  toast.showPopover();
  setTimeout(() => toast.remove(), TOAST_DURATION_MS);
}
