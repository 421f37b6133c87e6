# For .gitlab-ci.yml. Give the project two variables: PQSIGN_ADDRESS, and PQSIGN_TLS_CA of the type
# File, which holds ca.pem.
sign:
  tags: [pqsign] # A runner that has pqsign, and can reach the daemon.
  rules:
    - if: $CI_COMMIT_TAG && $CI_COMMIT_REF_PROTECTED == "true"
  id_tokens:
    PQSIGN_TOKEN:
      aud: pqsign
  script:
    - mkdir -p dist && git archive -o dist/app.tar.gz HEAD # Your build.
    - pqsign sign --key release/app dist/*
  artifacts:
    paths: [dist]
