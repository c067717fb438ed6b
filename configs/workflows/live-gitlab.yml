# A live split on GitLab CI. It is the .gitlab-ci.yml of a PRIVATE project, whose directory
# bench/ is the master copy: a dataset that was built from a git URL. Add a pipeline schedule,
# and the masked variables PUSH_TOKEN (write_repository), GITLAB_TOKEN (read_api) and HF_TOKEN.
# The runner must allow user namespaces, which Docker's default seccomp profile does not.
# It has been checked against GitLab's schema, and has not been run.
refresh:
  # Add the toolchains that your repositories need.
  image: golang:1.26
  resource_group: live-split
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  before_script:
    - apt-get update -qq && apt-get install -y -qq pipx
    - PIPX_BIN_DIR=/usr/local/bin pipx install huggingface_hub
    - go install github.com/fixmine/fixmine/cmd/fixmine@latest
    - go install github.com/zricethezav/gitleaks/v8@latest
  script:
    - fixmine trust bench --yes
    # With 3, a repository has failed, or a candidate is held back or could not be judged.
    # The rest is still kept and published.
    - fixmine refresh bench --strict || code=$?
    - git add bench
    - git diff --cached --quiet || git -c user.name=fixmine -c user.email=fixmine@example.invalid commit -m "Refresh the benchmark"
    - git push -o ci.skip "https://oauth2:$PUSH_TOKEN@$CI_SERVER_FQDN/$CI_PROJECT_PATH.git" "HEAD:$CI_COMMIT_BRANCH"
    - fixmine publish bench --to hf://OWNER/NAME --embargo 60d
    - exit "${code:-0}"
