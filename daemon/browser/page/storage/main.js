// Reads and fills a page's storage, in the format of Playwright's `storageState()`.

/** @import { Database } from "./indexed-db.js" */
import { createDatabase, readDatabase } from "./indexed-db.js";

/** @typedef {{ name: string, value: string }} StorageItem */
/** @typedef {{ origin: string, localStorage: StorageItem[], sessionStorage: StorageItem[], indexedDB: Database[] }} OriginStorage */

/**
 * Applies the entries of `originStorages` that belong to this document's origin.
 * @param {OriginStorage[]} originStorages
 */
export function fillStorage(originStorages) {
  for (const storage of originStorages) {
    if (storage.origin !== window.origin) continue;
    addMissingItems("localStorage", storage.localStorage);
    addMissingItems("sessionStorage", storage.sessionStorage);
    storage.indexedDB.forEach(createDatabase);
  }
}

/**
 * Returns this document's `OriginStorage` as JSON.
 * @param {number} maxRecordCount A larger object store is assumed to hold content and no login, and is read as empty.
 */
export async function readStorage(maxRecordCount) {
  const databaseInfos = await indexedDB.databases();
  const databases = await Promise.all(databaseInfos.map(({ name = "" }) => readDatabase(name, maxRecordCount)));
  return JSON.stringify({
    origin: window.origin,
    localStorage: listItems(localStorage),
    sessionStorage: listItems(sessionStorage),
    indexedDB: databases,
  });
}

/**
 * Existing items are kept, so that a redirect or a new frame does not overwrite what the app has stored.
 * @param {"localStorage" | "sessionStorage"} areaName
 * @param {StorageItem[]} items
 */
function addMissingItems(areaName, items) {
  for (const { name, value } of items) {
    // The getter throws if the document is denied storage, so it is not called when `items` is empty.
    const area = window[areaName];
    if (area.getItem(name) === null) area.setItem(name, value);
  }
}

/**
 * @param {Storage} area
 * @returns {StorageItem[]}
 */
function listItems(area) {
  return Object.entries(area).map(([name, value]) => ({ name, value: value.toWellFormed() }));
}
