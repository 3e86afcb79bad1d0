// Writes through every channel of the realm that runs it. Each write has that realm's name.
const socketUrl = `ws://${location.host}/socket`;
const socket = new WebSocket(socketUrl);
const socketOpened = new Promise((resolve) => (socket.onopen = resolve));
const streamWriter = new WebSocketStream(socketUrl).opened.then(({ writable }) => writable.getWriter());

async function writeAll(realm) {
  fetch(`/events/${realm}`);
  fetch(`/fetch/${realm}`, { method: "PUT" }).catch(() => {});
  await socketOpened;
  socket.send(`socket ${realm}`);
  socket.send(new TextEncoder().encode(`binary ${realm}`));
  await (await streamWriter).write(`stream ${realm}`);
}

if (!self.document) {
  const nested = self.name === "outer" ? new Worker("channels.js") : undefined;
  self.onmessage = ({ data }) => {
    nested?.postMessage("nested");
    writeAll(data);
  };
  self.onconnect = ({ ports }) => (ports[0].onmessage = self.onmessage);
}
