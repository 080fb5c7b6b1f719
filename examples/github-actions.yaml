name: intutic-gate

on: [pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: project
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.INTUTIC_GATE_REPOSITORY }}
          path: gate
      - uses: actions/setup-go@v5
        with:
          go-version-file: gate/go.mod
          cache-dependency-path: gate/go.sum
      - run: CGO_ENABLED=0 go install .
        working-directory: gate
      - run: intutic-gate policy validate && intutic-gate policy test --trusted
        working-directory: project
      - run: intutic-gate images check --format github
        working-directory: project
