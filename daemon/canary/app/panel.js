// A panel that follows the window's size. With `?leak`, its resize listener is never removed.

const isLeakEnabled = new URLSearchParams(location.search).has("leak");

function openPanel() {
  const panel = document.createElement("section");
  panel.innerHTML = `<button>Done</button><ul>${"<li>A row</li>".repeat(12)}</ul>`;
  const fitToWindow = () => (panel.style.width = `${innerWidth / 2}px`);
  addEventListener("resize", fitToWindow);
  panel.querySelector("button")?.addEventListener("click", () => {
    if (!isLeakEnabled) removeEventListener("resize", fitToWindow);
    panel.remove();
  });
  document.body.append(panel);
}

document.querySelector("button")?.addEventListener("click", () => {
  if (!document.querySelector("section")) openPanel();
});
