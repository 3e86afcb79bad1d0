// Creates and reads IndexedDB databases, in the format of Playwright's `storageState()`.

import { decodeValue, encodeField } from "./value-encoding.js";

/** @typedef {{ name: string, keyPath?: string, keyPathArray?: string[] }} NamedKeyPath */
/** @typedef {{ key?: any, keyEncoded?: any, value?: any, valueEncoded?: any }} StoredRecord */
/** @typedef {NamedKeyPath & IDBIndexParameters} Index */
/** @typedef {NamedKeyPath & { autoIncrement: boolean, records: StoredRecord[], indexes: Index[] }} ObjectStore */
/** @typedef {{ name: string, version: number, stores: ObjectStore[] }} Database */

/**
 * The app's own open requests are queued behind this one. An existing database is not modified.
 * @param {Database} database
 */
export function createDatabase({ name, version, stores }) {
  const request = indexedDB.open(name, version);
  request.onerror = (event) => event.preventDefault();
  request.onsuccess = () => request.result.close();
  request.onupgradeneeded = () => {
    for (const store of stores) createObjectStore(request.result, store);
  };
}

/**
 * @param {IDBDatabase} database
 * @param {ObjectStore} definition
 */
function createObjectStore(database, { name, keyPath, keyPathArray, autoIncrement, indexes, records }) {
  const store = database.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
  for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
  for (const record of records) {
    const value = "valueEncoded" in record ? decodeValue(record.valueEncoded) : record.value;
    const key = "keyEncoded" in record ? decodeValue(record.keyEncoded) : record.key;
    store.put(value, key);
  }
}

/**
 * @param {string} name
 * @param {number} maxRecordCount An object store with more records is read as empty.
 * @returns {Promise<Database>}
 */
export async function readDatabase(name, maxRecordCount) {
  const database = await awaitRequest(indexedDB.open(name));
  try {
    const stores = [...database.objectStoreNames].map((storeName) =>
      readObjectStore(database.transaction(storeName).objectStore(storeName), maxRecordCount),
    );
    return { name, version: database.version, stores: await Promise.all(stores) };
  } finally {
    database.close();
  }
}

/**
 * @param {IDBObjectStore} store
 * @param {number} maxRecordCount
 * @returns {Promise<ObjectStore>}
 */
async function readObjectStore(store, maxRecordCount) {
  const indexes = [...store.indexNames]
    .map((name) => store.index(name))
    .map((index) => ({ ...getNamedKeyPath(index), multiEntry: index.multiEntry, unique: index.unique }));
  const [keys, values] = await Promise.all([
    awaitRequest(store.getAllKeys(null, maxRecordCount + 1)),
    awaitRequest(store.getAll(null, maxRecordCount + 1)),
  ]);
  const hasOutOfLineKeys = store.keyPath === null;
  const records = values.map((value, index) => ({
    ...(hasOutOfLineKeys && encodeField("key", keys[index])),
    ...encodeField("value", value),
  }));
  return {
    ...getNamedKeyPath(store),
    autoIncrement: store.autoIncrement,
    indexes,
    records: records.length <= maxRecordCount ? records : [],
  };
}

/**
 * @param {IDBObjectStore | IDBIndex} source
 * @returns {NamedKeyPath}
 */
function getNamedKeyPath({ name, keyPath }) {
  return Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? undefined };
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function awaitRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
