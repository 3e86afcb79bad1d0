// The entry point of the script that runs first in every window and worker.

/** @import { Realm, RealmSettings } from "./realm.js" */
import { patchFunctionToString } from "./native-source.js";
import { captureRealm } from "./realm.js";
import { reportSimulatedReads, reportTokens } from "./response-monitor.js";
import { guardSocketConnections, guardSocketMessages } from "./socket-guard.js";

/** @param {RealmSettings} settings */
export function installRealm(settings) {
  const realm = captureRealm(settings);
  // A realm without `Response` is a worklet, which has no network access.
  if (!realm || !realm.scope.Response) return;
  guardSocketMessages(realm);
  guardSocketConnections(realm);
  reportTokens(realm);
  reportSimulatedReads(realm);
  // Only a window's randomness is ever seeded.
  if (realm.scope.document) reportCryptoUse(realm);
  patchFunctionToString();
}

/**
 * Reports the first use of `crypto` randomness.
 * @param {Realm} realm
 */
function reportCryptoUse({ scope, apply, reportEvent, installHook }) {
  let isReported = false;
  for (const methodName of ["getRandomValues", "randomUUID"]) {
    installHook(scope.Crypto?.prototype, methodName, (nativeMethod, receiver, args) => {
      if (!isReported) reportEvent({ kind: "crypto_used" });
      isReported = true;
      return apply(nativeMethod, receiver, args);
    });
  }
}
