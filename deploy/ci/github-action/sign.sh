#!/bin/bash
# The action's one step. action.yml describes its inputs.
set -euo pipefail
shopt -s globstar failglob

# The runner does not enforce `required`.
: "${PQSIGN_ADDRESS:?the input address is empty}" "${INPUT_CA:?the input ca is empty}"

work=$(mktemp -d "$RUNNER_TEMP/pqsign.XXXXXX")
if [[ -n $INPUT_PACKAGE ]]; then
  tar -xz --strip-components=1 -C "$work" <"$INPUT_PACKAGE"
  PATH=$work/bin:$PATH
fi
printf '%s\n' "$INPUT_CA" >"$work/ca.pem"

# Patterns may overlap, and a name may hold spaces.
files=()
declare -A seen
IFS=
while IFS=$' \t' read -r pattern; do
  [[ -n $pattern ]] || continue
  matched=
  for file in $pattern; do
    [[ $file == /* ]] || file=./${file#./}
    [[ ! -d $file ]] || continue
    [[ -n ${seen[$file]-} ]] || files+=("$file")
    seen[$file]=1
    matched=1
  done
  if [[ -z $matched ]]; then
    printf 'no file matches %q: for those in a folder, write FOLDER/**\n' "$pattern" >&2
    exit 1
  fi
done <<<"${INPUT_FILES//$'\r'/}"

echo "report=$work/report.json" >>"$GITHUB_OUTPUT"
pqsign sign --tls-ca "$work/ca.pem" --key "$INPUT_KEY" --json "${files[@]}" >"$work/report.json"
