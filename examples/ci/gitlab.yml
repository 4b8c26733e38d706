performance:
  image: buildpack-deps:bookworm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    SUCCESSOR_URL: https://github.com/OWNER/successor/releases/download/TAG/successor-VERSION-x86_64-linux.tar.gz
    SUCCESSOR_SHA256: the archive's 64 digits, from that release's SHA256SUMS
  script:
    - work=$(mktemp -d)
    - curl --fail --silent --show-error --location --output "$work/archive" "$SUCCESSOR_URL"
    - echo "$SUCCESSOR_SHA256  $work/archive" | sha256sum --check
    - tar -xzf "$work/archive" -C "$work" --strip-components 1
    - export PATH="$work/bin:$PATH" SUCCESSOR_HOME="$work/home"
    # Only a merged-results pipeline has the first of these. Otherwise HEAD is the branch's own tip.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - status=0
    - >
      successor compare --git "$base..HEAD" --build make './tool {input}' --corpus samples
      --expect no-regression --output evidence --export-junit junit.xml || status=$?
    - if [ "$status" = 5 ]; then successor reveal "$(sed -n 's/^Request  *//p' evidence/REPORT.txt | tail -n 1)" --output evidence/failure; fi
    - exit "$status"
  artifacts:
    when: always
    paths: [evidence]
    reports:
      junit: junit.xml
