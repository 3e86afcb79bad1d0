// Makes every API that reads the time follow the virtual clock.

import { apply, ceil, construct, convertToString, execRegExp, uncurryThis } from "./builtins.js";
import { hookAccessor, hookClass, hookMethod } from "./interception.js";
import { getPageTime } from "./page-time.js";
import { isPinnedClock, settings } from "./settings.js";

const formatDate = uncurryThis(Date.prototype.toString);
const parseDate = Date.parse;

export function installVirtualClock() {
  const epochMs = settings.epochMs ?? Date.now();
  const getTimestamp = () => ceil(epochMs + getPageTime());
  hookMethod(Date, "now", getTimestamp);
  hookMethod(Performance.prototype, "now", getPageTime);
  hookClass("Date", {
    construct: (NativeDate, args, newTarget) => construct(NativeDate, args.length ? args : [getTimestamp()], newTarget),
    apply: (NativeDate) => formatDate(construct(NativeDate, [getTimestamp()])),
  });
  // Apps compare these values with `Date.now()` and `performance.now()`.
  hookAccessor(Event.prototype, "timeStamp", "get", getPageTime);
  hookAccessor(Performance.prototype, "timeOrigin", "get", () => epochMs);
  hookAccessor(Intl.DateTimeFormat.prototype, "format", "get", (getFormat, formatter) => {
    const format = apply(getFormat, formatter, []);
    return (date = getTimestamp()) => format(date);
  });
  if (isPinnedClock) hookCookieExpiry(getTimestamp);
}

/**
 * An `expires` date that is computed from a pinned clock is in the past for the browser, which would drop the cookie.
 * This adds the equivalent `max-age`, which takes precedence.
 * @param {() => number} getTimestamp
 */
function hookCookieExpiry(getTimestamp) {
  hookAccessor(Document.prototype, "cookie", "set", (setCookie, receiver, args) => {
    let cookie = args[0];
    const expiryTimestamp = parseDate(execRegExp(/;\s*expires=([^;]+)/i, convertToString(cookie))?.[1]);
    if (expiryTimestamp >= 0 && !execRegExp(/;\s*max-age=/i, convertToString(cookie))) {
      cookie = `${cookie}; max-age=${ceil((expiryTimestamp - getTimestamp()) / 1000)}`;
    }
    apply(setCookie, receiver, [cookie]);
  });
}
