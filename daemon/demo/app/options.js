// The options in the URL's query string.

const query = new URLSearchParams(location.search);

/**
 * @template {string} Choice
 * @param {string} name
 * @param {Choice[]} choices The first is the default.
 */
const readChoice = (name, choices) => choices.find((choice) => choice === query.get(name)) ?? choices[0];

export const options = {
  score: readChoice("score", ["eight-bars", "sixteen-bars", "six-notes", "dense", "blank"]),
  /** In `arrange`, notes can be moved but not drawn or erased. In `view`, nothing can be changed. */
  mode: readChoice("mode", ["compose", "arrange", "view"]),
  tool: readChoice("tool", ["select", "draw"]),
  theme: readChoice("theme", ["system", "light", "dark"]),
  autoplay: query.has("autoplay"),
};
