const FNV_OFFSET_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/**
 * Computes the 32-bit FNV-1a hash of the UTF-16 code units of `text`.
 * @param {string} text
 * @param {number} seed
 */
export function hashText(text, seed = FNV_OFFSET_BASIS) {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME);
  return hash >>> 0;
}

/**
 * Mixes the bits of `hash`, so that sums of similar hashes do not collide.
 * @param {number} hash
 */
export function mixHash(hash) {
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) ^ (hash >>> 7);
}
