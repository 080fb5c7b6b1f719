version: 2

project_name: intutic-gate

before:
  hooks:
    - go run ./release/man man

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - completions/*
      - docs/*
      - examples/**
      - man/*

nfpms:
  - formats: [deb, rpm]
    maintainer: The intutic-gate authors
    description: Allows, blocks or holds an AI agent's tool calls by what they would do
    license: MIT
    section: devel
    contents:
      - {src: completions/intutic-gate.bash, dst: /usr/share/bash-completion/completions/intutic-gate}
      - {src: completions/intutic-gate.fish, dst: /usr/share/fish/vendor_completions.d/intutic-gate.fish}
      - {src: completions/intutic-gate.zsh, dst: /usr/share/zsh/vendor-completions/_intutic-gate, packager: deb}
      - {src: completions/intutic-gate.zsh, dst: /usr/share/zsh/site-functions/_intutic-gate, packager: rpm}
      - {src: man/*.1.gz, dst: /usr/share/man/man1/}
      - {src: LICENSE, dst: /usr/share/doc/intutic-gate/copyright}
      - {src: "*.md", dst: /usr/share/doc/intutic-gate/}
      - {src: docs, dst: /usr/share/doc/intutic-gate/docs, type: tree}
      - {src: examples, dst: /usr/share/doc/intutic-gate/examples, type: tree}

snapshot:
  version_template: "{{ incpatch .Version }}-dev"

checksum:
  name_template: checksums.txt

# CHANGELOG.md is the changelog.
changelog:
  disable: true

# The project has no hosted address: archives are left in dist/.
release:
  disable: true
