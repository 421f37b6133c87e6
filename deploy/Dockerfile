# Build from the top of the checkout: docker build -f deploy/Dockerfile -t pqsign .

# Builds the programs, and gives the image its glibc. Debian 12 is the one tested.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS prerequisites
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git python3 xz-utils \
 && rm -rf /var/lib/apt/lists/*

FROM prerequisites AS build
# Needed only where the sources have no .git folder.
ARG PQSIGN_COMMIT=
WORKDIR /src
COPY . .
RUN --mount=type=cache,id=pqsign,target=/root/.cache/pqsign,sharing=locked \
    ./run package
RUN deploy/docker/make-root.sh dist/pqsign-*.tar.gz /image

# Makes the TLS certificates for compose.yaml, which takes a shell.
FROM ${BASE_IMAGE} AS certificates
COPY --from=build /image/root/opt/pqsign /opt/pqsign
COPY deploy/docker/make-certificates.sh /usr/local/bin/make-certificates
RUN chmod 755 /usr/local/bin/make-certificates \
 && install -d -o 65532 -g 65532 -m 700 /tls/server /tls/client
ENV PATH=/opt/pqsign/bin:/usr/local/bin:/usr/bin:/bin
USER 65532:65532
ENTRYPOINT ["make-certificates"]

# The package and glibc: no shell, and no other program.
FROM scratch AS pqsign
COPY --from=build /image/root /
# A new volume takes the owner of the folder that it covers.
COPY --from=build --chown=65532:65532 /image/state /var/lib/pqsign
# The socket goes in /dev/shm, which is the container's own, and writable under a read-only root.
ENV PATH=/opt/pqsign/bin XDG_CONFIG_HOME=/etc XDG_RUNTIME_DIR=/dev/shm
USER 65532:65532
EXPOSE 8443 9704
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["pqsign", "health"]
CMD ["pqsignd"]
