function tune(){throw new Error("Out of tune")}
//# sourceMappingURL=bundle.js.map
