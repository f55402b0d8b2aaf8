# From the top of the repository: docker build --file deploy/Dockerfile --tag heatlog .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --locked --release --package heatlog --features tls \
    && install --strip target/release/heatlog /heatlog

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libssl3 \
    && rm -r /var/lib/apt/lists/* \
    && install --directory --owner 65532 --group 65532 --mode 700 /var/lib/heatlog
COPY --from=build /heatlog /usr/local/bin/heatlog

# An import sorts its rows in TMPDIR, and the volume is all that need be writable.
ENV HEATLOG_DATA=/var/lib/heatlog \
    HEATLOG_LISTEN=0.0.0.0:8080 \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    TMPDIR=/var/lib/heatlog
USER 65532:65532
VOLUME /var/lib/heatlog
WORKDIR /var/lib/heatlog
EXPOSE 8080
HEALTHCHECK --start-period=30s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/8080 && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -qx ready <&3"]
ENTRYPOINT ["heatlog"]
CMD ["serve"]
