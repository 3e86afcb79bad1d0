import type { Expressions, HookSettings, SafetyFilter } from "./protocol.js";

// The parameters of the bundles. ESLint permits them only in the `settings.js` modules.
declare global {
  const injectedHookSettings: HookSettings;
  const injectedExpressionFactory: () => Expressions;
  const injectedSafetyFilter: SafetyFilter;
}
