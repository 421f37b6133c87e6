#!/bin/bash
# make-root.sh TARBALL DIR
# Lays out the image's files in DIR/root, and the folders that the daemon owns in DIR/state.
set -euo pipefail
umask 022
tarball=$1
root=$2/root
state=$2/state

mkdir -p "$root/opt/pqsign" "$root/var/lib/dpkg/status.d" "$state"
tar -xzf "$tarball" --strip-components=1 -C "$root/opt/pqsign"
install -D -m 644 "$(dirname "$0")/pqsignd.yaml" "$root/etc/pqsign/pqsignd.yaml"
install -d -m 700 "$state/data" "$state/seal"
echo 'pqsign:x:65532:65532::/nonexistent:/nonexistent' >"$root/etc/passwd"
echo 'pqsign:x:65532:' >"$root/etc/group"

# The roots that token issuers' certificates lead to.
install -D -m 644 -t "$root/etc/ssl/certs" /etc/ssl/certs/ca-certificates.crt

# glibc and its licence, with the records by which a scanner finds its version.
ldd "$root"/opt/pqsign/bin/* | grep -oP '\s\K/(usr/)?lib\S+(?= \()' | sort -u |
  xargs cp --parents --dereference --target-directory="$root" \
    /etc/os-release /usr/share/doc/libc6/copyright /usr/share/common-licenses/LGPL-2.1
dpkg-query --status libc6 >"$root/var/lib/dpkg/status.d/libc6"
