addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => event.request.url.endsWith("from-the-service-worker") && event.respondWith(new Response("answered")));
