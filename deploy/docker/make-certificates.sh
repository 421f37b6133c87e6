#!/bin/sh
# make-certificates [FLAGS of `pqsign tls init`]
# Puts the daemon's TLS files in /tls/server and a caller's in /tls/client, so that neither volume
# holds the other's private key. It keeps a finished set, unless RENEW=1, and never replaces a policy.
set -eu

# Written last, so a run that was cut short starts again.
finished=/tls/server/ca.pem
if [ -e "$finished" ] && [ -e /tls/server/policy.yaml ] && [ "${RENEW:-}" != 1 ]; then
  echo "Keeping the existing certificates."
  exit
fi

made=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$made"' EXIT
pqsign tls init "$made" "$@"
rm -f "$finished"
cp -p "$made/ca.pem" "$made/client.pem" "$made/client-key.pem" /tls/client
cp -p "$made/server.pem" "$made/server-key.pem" /tls/server
[ -e /tls/server/policy.yaml ] || cp -p "$made/policy.yaml" /tls/server
cp -p "$made/ca.pem" "$finished.new"
sync -f /tls/client /tls/server
mv "$finished.new" "$finished"
