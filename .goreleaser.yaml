version: 2

project_name: intutic-gate

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - completions/intutic-gate.bash
      - completions/intutic-gate.zsh
      - completions/intutic-gate.fish
      - completions/intutic-gate.ps1

checksum:
  name_template: checksums.txt

# CHANGELOG.md is the changelog.
changelog:
  disable: true

# The project has no hosted address: archives are left in dist/.
release:
  disable: true
