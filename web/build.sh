#!/bin/sh
# Builds the static workspace into target/site, or into the folder that is given.
# It needs Rust's wasm32-unknown-unknown target.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$project/target}
site=${1:-$target/site}
# A panic's message would otherwise carry the builder's home folder.
RUSTFLAGS="${RUSTFLAGS:-} --remap-path-prefix=$HOME=~" cargo rustc --locked --manifest-path "$project/web/Cargo.toml" \
    --profile web --target wasm32-unknown-unknown -- -C link-arg=--compress-relocations

stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
cp "$project"/web/site/* "$project/reports/assets/sheet.css" "$project/operator/assets/icon.svg" "$project/LICENSE" "$stage"
cp "$target/wasm32-unknown-unknown/web/successor_web.wasm" "$stage/successor.wasm"
# A browser replaces its offline copy only when the service worker's own bytes change.
version=$(cat "$stage"/* | cksum | tr ' ' -)
sed "s/@VERSION@/$version/" "$project/web/site/service-worker.js" >"$stage/service-worker.js"
mkdir -p "$site"
cp "$stage"/* "$site"
echo "$site"
