name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: taiki-e/install-action@v2
        with:
          tool: nextest
      - uses: Swatinem/rust-cache@v2
      - run: scripts/test --all
      - if: runner.os == 'Linux'
        run: scripts/check-agents && scripts/check-forges

  # The runners have cgroup v2, on which the throw-away cluster does not run. So the check is given one.
  kubernetes:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      REPRISE_TEST_IMAGE: localhost/reprise-tasks:test
      REPRISE_TEST_KUBECONFIG: ${{ github.workspace }}/kind.kubeconfig
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - uses: Swatinem/rust-cache@v2
      - run: npm ci --ignore-scripts --prefix tests/agents-npm
      - name: Build the image, with the agents that the tests pin
        run: |
          agents=$(jq -r '.dependencies | to_entries | map("\(.key)@\(.value)") | join(" ")' tests/agents-npm/package.json)
          docker build --file packaging/kubernetes/Containerfile --build-arg "AGENTS=$agents" --tag "$REPRISE_TEST_IMAGE" .
      - name: Start a cluster with two workers
        run: |
          echo '{kind: Cluster, apiVersion: kind.x-k8s.io/v1alpha4, nodes: [{role: control-plane}, {role: worker}, {role: worker}]}' |
            kind create cluster --config - --kubeconfig "$REPRISE_TEST_KUBECONFIG" --wait 3m
          kind load docker-image "$REPRISE_TEST_IMAGE"
          host=$(docker network inspect kind | jq -r '[.[0].IPAM.Config[].Gateway // empty | select(contains("."))][0]')
          echo "REPRISE_TEST_HOST=$host" >>"$GITHUB_ENV"
      - run: scripts/check-kubernetes

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, since a package needs the C library that it was built with.
          - { os: ubuntu-22.04, kinds: deb appimage }
          - { os: macos-15, kinds: dmg }
          - { os: windows-2025, kinds: nsis }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: scripts/check-install cli-deb deb
      - run: scripts/package ${{ matrix.kinds }}
      - uses: actions/upload-artifact@v4
        with:
          name: reprise-${{ runner.os }}-${{ runner.arch }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/cli/*.deb
            target/release/bundle/appimage/*.AppImage
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
