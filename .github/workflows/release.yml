# A tag such as v1.2.3 becomes a release, with the archives that the action installs, and the static workspace.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        # The oldest runners, since an archive needs a C library as new as its builder's.
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - run: rustup update --no-self-update stable && rustup default stable
      - run: sh packaging/build.sh
      - name: The tag is the version, and the archive gives a verdict
        run: |
          mkdir unpacked
          tar -xzf "target/dist/successor-${GITHUB_REF_NAME#v}-$(uname -m)-linux.tar.gz" -C unpacked --strip-components 1
          unpacked/bin/successor compare 'sleep 0.1; cat' cat --generate 'echo {seed}'
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: target/dist/successor*
  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - run: rustup update --no-self-update stable && rustup default stable && rustup target add wasm32-unknown-unknown
      - run: |
          name=successor-${GITHUB_REF_NAME#v}-site
          web/build.sh "target/$name"
          tar -C target --owner 0 --group 0 -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-site
          path: successor-*-site.tar.gz
  publish:
    needs: [build, site]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: dist-*, merge-multiple: true }
      - run: sha256sum successor* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes successor* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
