// The files in this directory are appended to an exported test, which imports these names.
declare const expect: typeof import("@playwright/test").expect;
declare const test: typeof import("@playwright/test").test;
