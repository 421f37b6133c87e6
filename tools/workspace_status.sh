#!/bin/sh
# Tells Bazel which commit is being built. Sources with no git history can set PQSIGN_COMMIT.
set -eu

commit=${PQSIGN_COMMIT:-}
if [ -z "$commit" ] && [ -e .git ] && commit=$(git rev-parse --short=12 HEAD 2>/dev/null); then
  [ -z "$(git --no-optional-locks status --porcelain --untracked-files=no)" ] || commit=$commit.dirty
fi
case $commit in
  *[!0-9A-Za-z.-]*)
    echo "PQSIGN_COMMIT may hold only letters, digits, dots and hyphens" >&2
    exit 1
    ;;
esac
echo "STABLE_COMMIT ${commit:-unknown}"
