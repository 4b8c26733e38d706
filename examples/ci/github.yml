name: performance
on: pull_request
permissions: { contents: read }
jobs:
  no-regression:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 2, persist-credentials: false }
      - uses: OWNER/successor@TAG
        with:
          args: --git HEAD^1..HEAD --build make './tool {input}' --corpus samples --expect no-regression
