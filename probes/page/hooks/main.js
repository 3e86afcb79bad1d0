// The entry point of the hooks, which run in the page's main world before its own scripts.

import { installCollectionListener, setTracing, takeTracedAllocations } from "./allocation-tracing.js";
import { serveCommands } from "./bridge.js";
import { installHotReloadBlocker, listDevelopmentTools } from "./dev-server.js";
import { evaluateReadiness, evaluateRules } from "./expressions.js";
import { installInsertionHooks } from "./insertion-tracing.js";
import { hookMethod } from "./interception.js";
import { hasNavigateListener, installListenerHooks } from "./listeners.js";
import { seedRandomness } from "./random.js";
import { countResources, installResourceHooks } from "./resource-counters.js";
import { isVirtualClock, settings } from "./settings.js";
import { installShadowRootHooks } from "./shadow-roots.js";
import { countRecurringTimers, drainTracedTimers, getPendingWork, suspendTimers } from "./timer-registry.js";
import { startClockAdvance } from "./timer-scheduler.js";
import { hasPreInputTimerJustRun, installTimerHooks } from "./timers.js";
import { installVirtualClock } from "./virtual-clock.js";

serveCommands({
  countRecurringTimers,
  countResources,
  evaluateReadiness,
  evaluateRules,
  getPendingWork,
  hasNavigateListener,
  hasPreInputTimerJustRun,
  listDevelopmentTools,
  startClockAdvance,
  suspendTimers,

  setTracing(isEnabled) {
    setTracing(isEnabled);
    if (isEnabled) installInsertionHooks();
  },

  takeLiveAllocations() {
    const allocations = takeTracedAllocations();
    drainTracedTimers(allocations);
    return allocations;
  },
});

seedRandomness(settings);
installCollectionListener();
installTimerHooks();
if (isVirtualClock) installVirtualClock();
installListenerHooks();
installShadowRootHooks();
installResourceHooks();
installHotReloadBlocker();
// In full Chrome, `print()` blocks until the user closes the print preview.
hookMethod(window, "print", () => {});
