function openPanel() {
  const panel = Object.assign(document.createElement("div"), { id: "panel", innerHTML: "<button>Close</button>" });
  const fitWidth = () => (panel.style.width = `${innerWidth / 2}px`);
  addEventListener("resize", fitWidth);
  panel.firstChild.onclick = () => panel.remove();
  document.body.append(panel);
}
