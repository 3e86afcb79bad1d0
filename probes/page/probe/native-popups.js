// Prevents Chrome's context menu, `select` list and color picker from opening, because they would capture later input.

import { inputState } from "./input-state.js";

export function installNativePopupSuppression() {
  for (const type of ["contextmenu", "mousedown", "click"]) {
    // Adding the listener again in the capture phase puts it after the page's own, so they never see a cancelled event.
    const moveListenerLast = () => {
      removeEventListener(type, suppressNativePopup);
      addEventListener(type, suppressNativePopup);
    };
    addEventListener(type, moveListenerLast, true);
    addEventListener(type, suppressNativePopup);
  }
}

/** @param {Event} event */
function suppressNativePopup(event) {
  if (inputState.recorderListener) return;
  const element = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
  const opensSelectList = event.type === "mousedown" && element.localName === "select" && element.size <= 1;
  const opensColorPicker = event.type === "click" && element.type === "color";
  if (event.type === "contextmenu" || opensSelectList || opensColorPicker) event.preventDefault();
  if (opensSelectList) element.focus();
}
