/** Set by app/main.js, and read by rules.js and the expressions in soakd.toml. */
declare var pianoRoll: {
  editor: import("./app/editor.js").Editor;
  transport: import("./app/transport.js").Transport;
};
