/**
 * Returns the scope in which to locate the content of `host`, which is an iframe or a shadow host.
 * @param {Locator} host
 */
async function enterFrame(host) {
  const isFrame = await host.evaluate((element) => element.localName === "iframe");
  return isFrame ? host.contentFrame() : host;
}
