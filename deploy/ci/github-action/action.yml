name: Sign with pqsign
description: >
  Writes FILE.sig for each file, with a key that pqsignd holds. The job needs the permission
  id-token: write, and no secret.

inputs:
  address:
    description: The daemon's HOST:PORT
    required: true
  ca:
    description: The authority behind the daemon's certificate, as PEM text
    required: true
  key:
    description: The key's name
    required: true
  files:
    description: One name or pattern on each line. Each must match a file; ** crosses folders.
    required: true
  audience:
    description: The audience that the daemon's rule names
    default: pqsign
  package:
    description: The path of a tarball from ./run package, if pqsign is not on the PATH
    default: ""

outputs:
  report:
    description: The path of what pqsign sign --json printed
    value: ${{ steps.sign.outputs.report }}

runs:
  using: composite
  steps:
    - id: sign
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/sign.sh"
      # Inputs reach the script as variables, and so never as code.
      env:
        PQSIGN_ADDRESS: ${{ inputs.address }}
        PQSIGN_AUDIENCE: ${{ inputs.audience }}
        INPUT_CA: ${{ inputs.ca }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_PACKAGE: ${{ inputs.package }}
