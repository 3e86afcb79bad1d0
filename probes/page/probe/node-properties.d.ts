// The probe caches data in properties of DOM nodes. Properties that an isolated world sets are invisible to the page,
// are shared by the probes of same-origin frames, and are garbage collected with the node.
//
// Each name starts with `soakd`, because a `form` exposes its fields as read-only properties under their names.

import type { Control, Hashes, Point } from "../protocol.js";

export interface Classification {
  step: number;
  /** The element's subtree hash when it was classified. */
  screenHash?: number;
  control: Control | null;
  /** Whether its descendants cannot be separate controls, as in a button or an icon. */
  isAtomic: boolean;
  lastHitTest?: HitTestRecord;
}

export interface HitTestRecord {
  point: Point;
  isHit: boolean;
  subtreeHashes?: Hashes;
  /** The known overlay whose box contained `point`. */
  overlay?: WeakRef<Element>;
  /** The element that was hit instead of the control. */
  obstruction?: WeakRef<Element>;
}

export interface CrossOriginFrameState {
  /** The id of the execution context of the frame's probe. */
  contextId: number;
  lastObservedStep: number;
  /** The frame's timer sequence number before `lastObservedStep`. */
  timersSince: number;
  timerSequence: number;
  hashes: Hashes;
}

declare global {
  interface Node {
    soakdSubtreeHashes?: Hashes;
    /** Excludes child elements. `typeHash` is the hash of `getTypeSelector`. */
    soakdOwnHashes?: Hashes & { typeHash?: number };
    soakdIsMutationObserved?: boolean;
    soakdIsCaretHidden?: boolean;
    /** Marks a close button that appeared without the walk's input. */
    soakdIsPreexistingCloseButton?: boolean;
    soakdClassification?: Classification;
    soakdUiTreeSerial?: number;
    soakdFrameState?: CrossOriginFrameState;
  }
}
