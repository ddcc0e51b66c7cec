# An image of the ask-user server. docs/deployment.md says how to run it.

FROM docker.io/library/rust:1.95.0-slim-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo install --locked --path server --root /installed

FROM docker.io/library/debian:12.14-slim
# The certificates are for webhooks, phones and databases with TLS, and curl is for the health check.
# Debian keeps only the newest version of each package, so a pinned one would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/ask-user --shell /usr/sbin/nologin ask-user \
    && install --directory --owner 10001 --group 10001 --mode 700 /var/lib/ask-user /var/lib/ask-user/workspace
COPY --from=build /installed/bin/ask-user /usr/local/bin/ask-user
COPY examples/compose/health-check.sh /usr/local/bin/health-check

# Give ASK_USER_PUBLIC_URL and any secrets when the container starts.
ENV HOME=/var/lib/ask-user \
    ASK_USER_WORKSPACE=/var/lib/ask-user/workspace \
    ASK_USER_LISTEN=0.0.0.0:8080 \
    ASK_USER_LOG_FORMAT=json \
    ASK_USER_NO_OPEN=1
USER 10001:10001
WORKDIR /var/lib/ask-user
VOLUME /var/lib/ask-user
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["health-check"]
ENTRYPOINT ["ask-user"]
CMD ["serve"]
