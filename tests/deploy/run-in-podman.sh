#!/bin/sh
# run-in-podman.sh BASE_IMAGE
# Builds the images from a Debian base that podman already has, and tests them. It needs root,
# buildah, podman and runc, and compiles everything, so `./run test` leaves it out.
set -eu
base=${1:?name a Debian 12 image}
cd "$(dirname "$0")/../.."

for target in pqsign certificates; do
  # The OCI format has no place for a health check.
  buildah bud --format=docker --layers --isolation=chroot --pull-never --file=deploy/Dockerfile \
    --build-arg="BASE_IMAGE=$base" --target="$target" --tag="localhost/pqsign-test-$target" .
done
PQSIGN_TEST_BASE_IMAGE=$base exec ./run exec pytest tests/deploy/test_containers.py
