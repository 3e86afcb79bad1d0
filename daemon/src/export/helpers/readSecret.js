/** @param {string} variableName */
function readSecret(variableName) {
  const value = process.env[variableName];
  if (value === undefined) throw new Error(`The environment variable ${variableName} is not set`);
  return value;
}
