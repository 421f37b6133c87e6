# For .github/workflows/, with github-action/ copied to .github/actions/pqsign/.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  sign:
    runs-on: [self-hosted, linux] # It has pqsign, and can reach the daemon.
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - run: mkdir -p dist && git archive -o dist/app.tar.gz HEAD # Your build.
      - uses: ./.github/actions/pqsign
        with:
          address: ${{ vars.PQSIGN_ADDRESS }}
          ca: ${{ vars.PQSIGN_CA }}
          key: release/app
          files: dist/*
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
