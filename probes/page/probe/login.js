// Detects a login page.

/** @import { ChildFrameCaller } from "./relay.js" */

import { getAccessibleName } from "./accessible-name.js";
import { listVisibleCrossOriginFrames } from "./cross-origin-frames.js";
import { isVisible, queryAllDeep } from "./dom-tree.js";
import { callEachChildFrame } from "./relay.js";

/** @typedef {{ fieldCount: number, passwordFieldCount: number, buttonCount: number, signInButtonCount: number }} FormCounts */

const SIGN_IN_LABEL_PATTERN = /\b(log|sign)[ -]?(in|on)\b|^(continue|next|enter|submit|unlock)$/i;
const MAX_INSPECTED_ELEMENT_COUNT = 10;
const MAX_LOGIN_FIELD_COUNT = 3;
const MAX_LOGIN_BUTTON_COUNT = 6;

/** @param {string} selector */
function listFirstVisible(selector) {
  return queryAllDeep(selector).filter(isVisible).take(MAX_INSPECTED_ELEMENT_COUNT).toArray();
}

/**
 * Counts the first visible fields and buttons of this window and of each visible cross-origin frame.
 * @param {ChildFrameCaller} callChildFrame
 * @returns {Promise<FormCounts>}
 */
export async function countFormElements(callChildFrame) {
  const fields = listFirstVisible("input:not([type=hidden],[type=checkbox],[type=submit]),select,textarea");
  const buttons = listFirstVisible("button,[type=submit],[role=button]");
  const counts = {
    fieldCount: fields.length,
    passwordFieldCount: fields.filter((field) => field.matches("[type=password]:not([autocomplete=new-password])")).length,
    buttonCount: buttons.length,
    signInButtonCount: buttons.filter((button) => SIGN_IN_LABEL_PATTERN.test(getAccessibleName(button))).length,
  };
  for (const { response } of await callEachChildFrame(callChildFrame, "countFormElements", null, listVisibleCrossOriginFrames())) {
    counts.fieldCount += response.fieldCount;
    counts.passwordFieldCount += response.passwordFieldCount;
    counts.buttonCount += response.buttonCount;
    counts.signInButtonCount += response.signInButtonCount;
  }
  return counts;
}

/**
 * Whether the page has one password field, a sign-in button, and few other form elements.
 * @param {ChildFrameCaller} callChildFrame
 */
export async function hasLoginForm(callChildFrame) {
  const { fieldCount, passwordFieldCount, buttonCount, signInButtonCount } = await countFormElements(callChildFrame);
  return passwordFieldCount === 1 && signInButtonCount > 0 && fieldCount <= MAX_LOGIN_FIELD_COUNT && buttonCount <= MAX_LOGIN_BUTTON_COUNT;
}
