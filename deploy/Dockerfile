# soakd with a pinned browser and fonts, for reproducible screenshots. Build from the repository's root:
#   docker build --file deploy/Dockerfile --tag soakd .
FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path daemon --root /installed

FROM debian:bookworm-slim
# This snapshot of Debian's archive pins Chromium, the fonts and the font rendering libraries.
ARG SNAPSHOT=20270101T000000Z
RUN rm /etc/apt/sources.list.d/debian.sources \
 && printf 'deb [check-valid-until=no] http://snapshot.debian.org/archive/%s main\n' \
      "debian/$SNAPSHOT bookworm" "debian-security/$SNAPSHOT bookworm-security" > /etc/apt/sources.list \
 && apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates chromium-headless-shell fonts-liberation fonts-noto-cjk fonts-noto-color-emoji tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed/bin/soakd /usr/local/bin/
# As root, Chrome runs without its own sandbox, which a container's default profile forbids. Soak only your own app.
WORKDIR /project
ENTRYPOINT ["tini", "--"]
CMD ["soakd", "run", "--ci"]
