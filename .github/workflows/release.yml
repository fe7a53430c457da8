name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, image: manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, image: manylinux_2_28_aarch64 }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    env:
      NAME: delegate-${{ matrix.target }}
      # Spares Windows users the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      # Native plugins rule out a static binary. Linked against glibc 2.28, it runs on Debian 10 and RHEL 8.
      - name: Build it on an old glibc, with the runner's Rust
        if: matrix.image
        run: >-
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --workdir /source
          --volume "$(rustc --print sysroot):/rust:ro" --env CARGO_HOME=/tmp/cargo
          quay.io/pypa/${{ matrix.image }}
          sh -c 'PATH="/rust/bin:$PATH" cargo build --locked --profile dist -p delegate-cli'
      - if: ${{ !matrix.image }}
        run: cargo build --locked --profile dist -p delegate-cli
      - run: target/dist/delegate self-test
      - name: Pack it with the licence and the completions
        run: |
          mkdir -p "$NAME/completions" dist
          cp LICENSE README*.md CHANGELOG.md "$NAME"
          for pair in bash:delegate.bash zsh:_delegate fish:delegate.fish powershell:delegate.ps1; do
            target/dist/delegate completions "${pair%:*}" >"$NAME/completions/${pair#*:}"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/dist/delegate.exe "$NAME"
            7z a "dist/$NAME.zip" "$NAME"
          else
            cp target/dist/delegate "$NAME"
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: dist/*

  draft:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- delegate-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- delegate-* SHA256SUMS
