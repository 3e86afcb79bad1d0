// Reports each toast that the recorder shows. The first one means that the recording has started.
let toastCount = 0;
new MutationObserver((mutations) => {
  for (const node of mutations.flatMap((mutation) => [...mutation.addedNodes])) {
    if (node.localName === "soakd-notice") fetch(`/recorder/toast-${++toastCount}`);
  }
}).observe(document.documentElement, { childList: true });

// Reports that this document receives input.
addEventListener("pointermove", () => fetch("/recorder/first-input"), { once: true });
