// Reports what the page reads from responses: tokens, which must be redacted, and simulated bodies.

/** @import { Realm } from "./realm.js" */

const MAX_JSON_LENGTH = 64 * 1024;
const MAX_TOKEN_FIELD_COUNT = 8;
const BODY_MEMBERS_BY_CLASS = {
  Response: ["arrayBuffer", "blob", "body", "bytes", "formData", "json", "text"],
  XMLHttpRequest: ["response", "responseText", "responseXML"],
};

/**
 * Reports the token fields of the JSON that the page parses, before the page can log or display them.
 * @param {Realm} realm
 */
export function reportTokens({ apply, stringify, reportEvent, installHook }) {
  // Only a cheap prefilter: soakd decides which of the matches are secrets.
  const TOKEN_FIELD_PATTERN =
    /"[\w-]{0,32}(?:token|secret|password|jwt|key|auth|session|session_?id|csrf|access|refresh|ticket)"\s*:\s*"[^"]{8,}"/gi;
  const { exec } = RegExp.prototype;
  const { then } = Promise.prototype;

  /** @param {unknown} json */
  function reportFieldsInJson(json) {
    if (typeof json !== "string" || json.length > MAX_JSON_LENGTH) return;
    let text = "";
    TOKEN_FIELD_PATTERN.lastIndex = 0;
    for (let fieldCount = 0; fieldCount < MAX_TOKEN_FIELD_COUNT; fieldCount++) {
      const match = apply(exec, TOKEN_FIELD_PATTERN, [json]);
      if (!match) break;
      text += match[0];
    }
    if (text) reportEvent({ kind: "token_fields", text: text.toWellFormed() });
  }

  /** @param {unknown} value Returned unchanged. */
  function reportFieldsInValue(value) {
    try {
      reportFieldsInJson(stringify(value));
    } catch {
      // The value is nested too deeply to serialize.
    }
    return value;
  }

  installHook(JSON, "parse", (nativeParse, receiver, args) => {
    reportFieldsInJson(args[0]);
    return apply(nativeParse, receiver, args);
  });
  installHook(Response.prototype, "json", (nativeJson, response, args) => {
    const promise = apply(nativeJson, response, args);
    return apply(then, promise, [reportFieldsInValue]);
  });
}

/**
 * Reports each read of a simulated response's body.
 * @param {Realm} realm
 */
export function reportSimulatedReads({ scope, settings, apply, reportEvent, captureGetter, installHook }) {
  if (settings.simulatedStatusText === null) return;
  for (const [className, memberNames] of Object.entries(BODY_MEMBERS_BY_CLASS)) {
    if (!scope[className]) continue;
    const { prototype } = scope[className];
    const getStatusText = captureGetter(prototype, "statusText");
    for (const memberName of memberNames) {
      installHook(prototype, memberName, (nativeMember, response, args) => {
        const result = apply(nativeMember, response, args);
        if (getStatusText(response) === settings.simulatedStatusText) reportEvent({ kind: "content_exposed" });
        return result;
      });
    }
  }
}
