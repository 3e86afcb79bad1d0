// The data that Rust, the probe and the hooks exchange. The Rust definitions are in probes/src/protocol.

export interface HookSettings {
  seed: number;
  /** Whether time advances only on the `advanceClock` command. */
  isVirtualClock: boolean;
  /** The Unix time at which a virtual clock starts. Null means the current time. */
  epochMs: number | null;
  /** Whether `seed` applies to `crypto` as well as to `Math.random`. */
  seedsCrypto: boolean;
}

export interface SafetyFilter {
  /** A control whose label contains one of these words is withheld. */
  unsafeWords: string[];
  /** A control within a match of one of these selectors is withheld. */
  unsafeSelectors: string[];
  /** Selectors of the controls that the user has allowed. */
  safeSelectors: string[];
  /** Whether the walk may activate the close button of something that it opened. */
  allowsDismiss: boolean;
  allowsLinks: boolean;
  confineSelector: string | null;
}

export type Point = [x: number, y: number];
export type Area = [x: number, y: number, width: number, height: number];

export type ObservedValues = Record<string, unknown>;
export type Condition = (now: ObservedValues, before: ObservedValues, start: ObservedValues, action: unknown) => unknown;

/** A state's compiled expressions. A value whose `name` is null is internal, and conditions cannot read it. */
export interface Expressions {
  ready: () => unknown;
  values: [name: string | null, read: () => unknown][];
  conditions: Condition[];
}

export interface Readiness {
  isReady: boolean;
  exception?: string;
}

export interface RuleInputs {
  step: number;
  action: unknown;
  counts: Record<string, number>;
}

export interface RuleResults {
  /** The value of each expression, serialized as JSON. */
  values: string[];
  conditions: boolean[];
  /** `expressionIndex` counts values first, then conditions. It is null if the state's script threw. */
  exception?: { expressionIndex: number | null; message: string };
}

export interface PendingWork {
  /** The sequence number of the latest timer, for use as a later request's `timersSince`. */
  timerSequence: number;
  timers: [delayMs: number, remainingMs: number][];
  /** Whether an animation frame callback that the step requested has not run yet. */
  isFramePending: boolean;
  maxTimerDelayMs: number;
}

export type RecurringTimerCount = [delayAndSource: string, count: number];

export interface AdvanceClockRequest {
  ms: number;
  /** The approximate total number of times that recurring timers may fire. */
  maxFirings: number;
}

/** A listener, timer, element or other resource that was created while tracing and is still live. */
export interface LiveAllocation {
  kind: string;
  label: string;
  /** A prefix of the callback's source, which distinguishes two allocations in one function. */
  source: string;
  stack: string;
  /** Whether it is retained from outside the leaked memory, and so is a cause and not a symptom. */
  isRooted: boolean;
}

/** The commands that the probe sends to the hooks. */
export interface HookCommands {
  countRecurringTimers(): RecurringTimerCount[];
  countResources(): Record<string, number>;
  evaluateReadiness(): Readiness;
  evaluateRules(inputs: RuleInputs): RuleResults;
  getPendingWork(afterSequenceNumber: number): PendingWork;
  hasNavigateListener(): boolean;
  hasPreInputTimerJustRun(): boolean;
  listDevelopmentTools(): string[];
  setTracing(isEnabled: boolean): void;
  startClockAdvance(request: AdvanceClockRequest): boolean;
  suspendTimers(): void;
  takeLiveAllocations(): LiveAllocation[];
}

export interface ObserveRequest {
  step: number;
  /** Only timers with a greater sequence number belong to the step. */
  timersSince: number;
  /** If an animation frame callback is pending, the response contains only `pending`. */
  skipIfFramePending: boolean;
  includeScreen: boolean;
  includeControls: boolean;
  includePixels: boolean;
  includeRecurringTimers: boolean;
  ruleInputs: RuleInputs | null;
}

export interface Hashes {
  /** Covers tags, classes and state attributes. */
  structureHash: number;
  /** Also covers text, field values, element order and the other attributes. */
  screenHash: number;
}

export interface Observation extends Hashes {
  hasRespondedToInput: boolean;
  /** The labels of the withheld controls for which input was cancelled since the last observation. */
  blockedLabels: string[];
  controls: ListedControl[];
  focusedField?: Field | null;
  pending?: PendingWork;
  recurringTimers?: RecurringTimerCount[];
  ruleResults?: RuleResults | null;
}

/** A flag that is false is undefined, which omits it from the JSON. */
export interface Control {
  /** Equal for a control that is re-rendered, and for controls whose names differ only by a number. */
  key: number;
  /** Equal for controls with the same tag and first class, whose parents also have those in common. */
  groupKey: number;
  label: string;
  /** Whether the safety filter withholds the control. */
  isUnsafe?: boolean;
  isDraggable?: boolean;
  field?: Field;
}

export interface ListedControl extends Control {
  isCovered?: boolean;
  bounds: Area;
}

export interface Field {
  /** An `input` type. */
  kind: string;
  min?: number;
  max?: number;
  step?: number;
}

/** Identifies an element. Trails store these keys. */
export interface Target {
  test_id?: string;
  role?: string;
  name?: string;
  selector?: string;
  path?: string;
  /** The position within the element, in percent. */
  at?: Point;
  /** The position in the viewport, in pixels. */
  point?: Point;
}

export type TargetSpec =
  | { control: number }
  | { selector: [selector: string, randomOffset: number] }
  | { point: Point }
  | { target: Target }
  | "focus";

export type Interaction = "point" | "press" | "key" | "activate" | "type" | "fill";

export interface ResolveTargetRequest {
  targetSpec: TargetSpec;
  positionPercent: Point | null;
  interaction: Interaction;
  dragOffset: Point | null;
  /** The selectors within which a false menu condition disables the action. */
  blockedSelectors: string[];
  /** Whether the safety filter is bypassed, as it is for a step that a user wrote. */
  isExempt: boolean;
  /** Whether a secret will be typed into the target. */
  isSecret: boolean;
}

export type TargetResolution =
  | { target: Target; field?: Field }
  /** The safety filter withholds the control with this label. */
  | { label: string }
  /** `reason` is a predicate whose subject is the target. `isAbsent` means that no element matched. */
  | { reason: string; isAbsent?: boolean };

export interface CaptureAreaRequest {
  element: string | null;
  fullPage: boolean;
  masks: string[];
}

export interface UiNode {
  depth: number;
  role: string;
  name: string;
  value?: string;
  flags?: string[];
  options?: string[];
  /** Present only for an element that can be an action's target. */
  handle?: { serial: number; target: Target; rowHash: number };
}

export interface RecordedElement {
  id: number;
  target: Target;
  /** Whether no other element has the same role and name. */
  isUnique: boolean;
}
