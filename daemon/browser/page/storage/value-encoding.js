// Playwright's encoding of the IndexedDB keys and values that JSON cannot represent. The tags are `v` (special value),
// `d` (date), `bi` (bigint), `r` (regular expression), `ta` (typed array), `ab` (array buffer), `a` (array), `o`
// (object) and `ref` (the `id` of an earlier array or object).

/** @type {Record<string, unknown>} */
const SPECIAL_VALUES = { undefined, "null": null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
/** @type {Record<string, any>} */
const TYPED_ARRAY_CLASSES = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** @param {string} text */
function decodeBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
}

/** @param {Uint8Array} bytes */
function encodeBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/**
 * @param {any} encoded
 * @param {Map<number, unknown>} objectsById
 * @returns {any}
 */
export function decodeValue(encoded, objectsById = new Map()) {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if ("ref" in encoded) return objectsById.get(encoded.ref);
  if ("v" in encoded) return SPECIAL_VALUES[encoded.v];
  if ("d" in encoded) return new Date(encoded.d);
  if ("bi" in encoded) return BigInt(encoded.bi);
  if ("r" in encoded) return new RegExp(encoded.r.p, encoded.r.f);
  if ("ta" in encoded) return new TYPED_ARRAY_CLASSES[encoded.ta.k](decodeBase64(encoded.ta.b));
  if ("ab" in encoded) return decodeBase64(encoded.ab.b);
  /** @type {any} */
  const container = "a" in encoded ? [] : {};
  objectsById.set(encoded.id, container);
  for (const item of encoded.a ?? []) container.push(decodeValue(item, objectsById));
  for (const { k: name, v: value } of encoded.o ?? []) container[name] = decodeValue(value, objectsById);
  return container;
}

/**
 * @param {any} value
 * @param {Map<unknown, number>} idsByObject
 * @returns {any}
 */
function encodeValue(value, idsByObject = new Map()) {
  const specialName = Object.keys(SPECIAL_VALUES).find((name) => Object.is(SPECIAL_VALUES[name], value));
  if (specialName) return { v: specialName };
  if (typeof value === "bigint") return { bi: `${value}` };
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object") return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof ArrayBuffer) return { ab: { b: encodeBase64(new Uint8Array(value)) } };
  const arrayKind = Object.keys(TYPED_ARRAY_CLASSES).find((kind) => value instanceof TYPED_ARRAY_CLASSES[kind]);
  if (arrayKind) {
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return { ta: { k: arrayKind, b: encodeBase64(bytes) } };
  }
  if (idsByObject.has(value)) return { ref: idsByObject.get(value) };
  const id = idsByObject.size + 1;
  idsByObject.set(value, id);
  if (Array.isArray(value)) return { a: value.map((item) => encodeValue(item, idsByObject)), id };
  return { o: Object.entries(value).map(([name, item]) => ({ k: name, v: encodeValue(item, idsByObject) })), id };
}

/**
 * Whether the value that `encoded` represents is unchanged by a round trip through JSON.
 * @param {any} encoded A result of `encodeValue`.
 * @returns {boolean}
 */
function isPlainJson(encoded) {
  if (typeof encoded !== "object" || encoded.v === "null") return true;
  if (encoded.a) return encoded.a.every(isPlainJson);
  if (encoded.o) return encoded.o.every((/** @type {any} */ field) => isPlainJson(field.v));
  return false;
}

/**
 * Returns an object with the property `name` if `value` is plain JSON, and otherwise with `${name}Encoded`.
 * @param {"key" | "value"} name
 * @param {unknown} value
 */
export function encodeField(name, value) {
  const encoded = encodeValue(value);
  return isPlainJson(encoded) ? { [name]: decodeValue(encoded) } : { [`${name}Encoded`]: encoded };
}
