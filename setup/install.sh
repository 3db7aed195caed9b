#!/usr/bin/env bash
# Installs flakeodds for the job's later steps: a release, checked against its checksum, or else a build of this source.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

fail() {
  echo "::error::flakeodds setup: $1"
  exit 1
}

# A released commit has this file, with its version and where its archives are.
if [ -f "$here/RELEASE" ]; then
  read -r released from <"$here/RELEASE"
fi
version=${VERSION:-${released:-source}}
releases=${RELEASES:-${from:-}}

case $RUNNER_OS in
  Linux) system=linux binary=flakeodds ;;
  macOS) system=darwin binary=flakeodds ;;
  Windows) system=windows binary=flakeodds.exe ;;
  *) fail "there is no build for $RUNNER_OS" ;;
esac
bin=$RUNNER_TEMP/flakeodds-bin
mkdir -p "$bin"

if [ "$version" = source ]; then
  command -v go >/dev/null || fail "there is no release to download and no Go to build with; add actions/setup-go before this step"
  (cd "$here/.." && GOTOOLCHAIN=auto GOFLAGS='' GOOS='' GOARCH='' CGO_ENABLED=0 go build -trimpath -buildvcs=false -o "$bin/$binary" ./cmd/flakeodds)
else
  [ -n "$releases" ] || fail "this copy of the action is no release, so set \`releases\` along with \`version\`"
  case $RUNNER_ARCH in
    X64) archive=flakeodds_${system}_amd64.tar.gz ;;
    ARM64) archive=flakeodds_${system}_arm64.tar.gz ;;
    *) fail "there is no build for $RUNNER_ARCH; set \`version: source\`" ;;
  esac
  cd "$bin"
  for file in "$archive" checksums.txt; do
    curl --fail --silent --show-error --location --retry 3 --output "$file" "$releases/$version/$file" ||
      fail "cannot download $file of $version; check \`version\`, or set it to \`source\`"
  done
  if command -v sha256sum >/dev/null; then got=$(sha256sum <"$archive"); else got=$(shasum -a 256 <"$archive"); fi
  grep -qxF "${got%% *}  $archive" checksums.txt || fail "$archive does not match its checksum, so it was not installed; run the job again"
  tar -xzf "$archive" "$binary"
  rm "$archive" checksums.txt
fi
echo "$bin" >>"$GITHUB_PATH"
