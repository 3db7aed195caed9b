version: 2
project_name: flakeodds

builds:
  - main: ./cmd/flakeodds
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/flakeodds/flakeodds/internal/cli.version=v{{ .Version }}"]

# setup/install.sh relies on these names, and on tar for every system.
archives:
  - formats: [tar.gz]
    name_template: "flakeodds_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README.md]

checksum:
  name_template: checksums.txt

release:
  target_commitish: "{{ .FullCommit }}"
