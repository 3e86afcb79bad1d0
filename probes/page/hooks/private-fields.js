/**
 * The constructor returns `target`, so a subclass adds its private fields to that object. The page cannot see them,
 * and unlike a `WeakMap` they need no table whose growth would count as a leak.
 */
export class PrivateFieldInstaller {
  /** @param {object} target */
  constructor(target) {
    return target;
  }
}
