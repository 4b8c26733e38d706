#!/bin/sh
# Builds a release archive into target/dist, and a .deb too where dpkg is installed, with their
# checksums. Given two absolute paths, it packs the executables in the first into the second.
set -eu
cd "$(dirname "$0")/.."
umask 022
[ $# -gt 0 ] || cargo build --release --locked
built=${1:-${CARGO_TARGET_DIR:-target}/release}
dist=${2:-${CARGO_TARGET_DIR:-target}/dist}
version=$("$built/successor" --version | cut -d' ' -f2)
name=successor-$version-$(uname -m)-linux
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
mkdir -p "$dist" "$stage/$name/bin"

for executable in successor successor-evaluator successor-custodian; do
    cp "$built/$executable" "$stage/$name/bin"
done
"$built/successor" manual --output "$stage/$name/share" >/dev/null
cp -r README.md LICENSE docs "$stage/$name/share/doc/successor"
rm "$stage/$name/share/doc/successor/commands.md"
gzip -9n "$stage/$name"/share/man/man1/*
chmod -R u=rwX,go=rX "$stage/$name"
tar -C "$stage" --owner 0 --group 0 -czf "$dist/$name.tar.gz" "$name"
(cd "$dist" && sha256sum "$name.tar.gz" >SHA256SUMS)
echo "$dist/$name.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
mkdir -p "$stage/deb/DEBIAN"
mv "$stage/$name" "$stage/deb/usr"
mv "$stage/deb/usr/share/zsh/site-functions" "$stage/deb/usr/share/zsh/vendor-completions"
cat >"$stage/deb/DEBIAN/control" <<END
Package: successor
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The successor developers
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libgcc-s1
Section: devel
Priority: optional
Description: settles whether one program should replace another
 It runs both in a sandbox on workloads that neither has seen, and signs a
 verdict with a known error rate.
END
package=$dist/successor_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build "$stage/deb" "$package" >/dev/null
(cd "$dist" && sha256sum "${package##*/}" >>SHA256SUMS)
echo "$package"
