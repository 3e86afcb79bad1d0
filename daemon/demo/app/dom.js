// Typed DOM helpers.

/**
 * @param {string} selector
 * @param {ParentNode} [parent]
 */
export function findElement(selector, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`No element matches ${selector}`);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, number>} variables CSS custom properties, without their dashes.
 */
export function setVariables(element, variables) {
  for (const [name, value] of Object.entries(variables)) element.style.setProperty(`--${name}`, String(value));
}

/**
 * Does nothing if the text is unchanged, which avoids a new node and a layout.
 * @param {HTMLElement} element
 * @param {string | number} text
 */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = String(text);
}
