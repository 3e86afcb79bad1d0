/* Generated from daemon/browser/page/storage/main.js by `node scripts/lint/bundle.js`. Do not edit. */
(function () {
"use strict";
// daemon/browser/page/storage/value-encoding.js
var SPECIAL_VALUES = { undefined: void 0, "null": null, NaN: NaN, Infinity: Infinity, "-Infinity": -Infinity, "-0": -0 };
var TYPED_ARRAY_CLASSES = {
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
  bui64: BigUint64Array
};
function decodeBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
}
function encodeBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
function decodeValue(encoded, objectsById = /* @__PURE__ */ new Map()) {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if ("ref" in encoded) return objectsById.get(encoded.ref);
  if ("v" in encoded) return SPECIAL_VALUES[encoded.v];
  if ("d" in encoded) return new Date(encoded.d);
  if ("bi" in encoded) return BigInt(encoded.bi);
  if ("r" in encoded) return new RegExp(encoded.r.p, encoded.r.f);
  if ("ta" in encoded) return new TYPED_ARRAY_CLASSES[encoded.ta.k](decodeBase64(encoded.ta.b));
  if ("ab" in encoded) return decodeBase64(encoded.ab.b);
  const container = "a" in encoded ? [] : {};
  objectsById.set(encoded.id, container);
  for (const item of encoded.a ?? []) container.push(decodeValue(item, objectsById));
  for (const { k: name, v: value } of encoded.o ?? []) container[name] = decodeValue(value, objectsById);
  return container;
}
function encodeValue(value, idsByObject = /* @__PURE__ */ new Map()) {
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
function isPlainJson(encoded) {
  if (typeof encoded !== "object" || encoded.v === "null") return true;
  if (encoded.a) return encoded.a.every(isPlainJson);
  if (encoded.o) return encoded.o.every((field) => isPlainJson(field.v));
  return false;
}
function encodeField(name, value) {
  const encoded = encodeValue(value);
  return isPlainJson(encoded) ? { [name]: decodeValue(encoded) } : { [`${name}Encoded`]: encoded };
}

// daemon/browser/page/storage/indexed-db.js
function createDatabase({ name, version, stores }) {
  const request = indexedDB.open(name, version);
  request.onerror = (event) => event.preventDefault();
  request.onsuccess = () => request.result.close();
  request.onupgradeneeded = () => {
    for (const store of stores) createObjectStore(request.result, store);
  };
}
function createObjectStore(database, { name, keyPath, keyPathArray, autoIncrement, indexes, records }) {
  const store = database.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
  for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
  for (const record of records) {
    const value = "valueEncoded" in record ? decodeValue(record.valueEncoded) : record.value;
    const key = "keyEncoded" in record ? decodeValue(record.keyEncoded) : record.key;
    store.put(value, key);
  }
}
async function readDatabase(name, maxRecordCount) {
  const database = await awaitRequest(indexedDB.open(name));
  try {
    const stores = [...database.objectStoreNames].map(
      (storeName) => readObjectStore(database.transaction(storeName).objectStore(storeName), maxRecordCount)
    );
    return { name, version: database.version, stores: await Promise.all(stores) };
  } finally {
    database.close();
  }
}
async function readObjectStore(store, maxRecordCount) {
  const indexes = [...store.indexNames].map((name) => store.index(name)).map((index) => ({ ...getNamedKeyPath(index), multiEntry: index.multiEntry, unique: index.unique }));
  const [keys, values] = await Promise.all([
    awaitRequest(store.getAllKeys(null, maxRecordCount + 1)),
    awaitRequest(store.getAll(null, maxRecordCount + 1))
  ]);
  const hasOutOfLineKeys = store.keyPath === null;
  const records = values.map((value, index) => ({
    ...hasOutOfLineKeys && encodeField("key", keys[index]),
    ...encodeField("value", value)
  }));
  return {
    ...getNamedKeyPath(store),
    autoIncrement: store.autoIncrement,
    indexes,
    records: records.length <= maxRecordCount ? records : []
  };
}
function getNamedKeyPath({ name, keyPath }) {
  return Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? void 0 };
}
function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// daemon/browser/page/storage/main.js
function fillStorage(originStorages) {
  for (const storage of originStorages) {
    if (storage.origin !== window.origin) continue;
    addMissingItems("localStorage", storage.localStorage);
    addMissingItems("sessionStorage", storage.sessionStorage);
    storage.indexedDB.forEach(createDatabase);
  }
}
async function readStorage(maxRecordCount) {
  const databaseInfos = await indexedDB.databases();
  const databases = await Promise.all(databaseInfos.map(({ name = "" }) => readDatabase(name, maxRecordCount)));
  return JSON.stringify({
    origin: window.origin,
    localStorage: listItems(localStorage),
    sessionStorage: listItems(sessionStorage),
    indexedDB: databases
  });
}
function addMissingItems(areaName, items) {
  for (const { name, value } of items) {
    const area = window[areaName];
    if (area.getItem(name) === null) area.setItem(name, value);
  }
}
function listItems(area) {
  return Object.entries(area).map(([name, value]) => ({ name, value: value.toWellFormed() }));
}
return {
  fillStorage,
  readStorage
};
})
