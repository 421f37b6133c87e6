# Only a job that runs for the push of a protected tag may sign. Put in your own two ids.
rules:
  - name: github-releases
    token:
      issuer: https://token.actions.githubusercontent.com
      audience: pqsign
      claims:
        repository_id: YOUR_REPOSITORY_ID
        ref: refs/tags/v*
        ref_protected: "true"
        event_name: push
    keys: [release/app]
    allow: [sign, sign-mu]

  - name: gitlab-releases
    token:
      issuer: https://gitlab.com
      audience: pqsign
      claims:
        project_id: YOUR_PROJECT_ID
        ref_path: refs/tags/v*
        ref_protected: "true"
        pipeline_source: push
    keys: [release/app]
    allow: [sign, sign-mu]
