# shellcheck shell=bash
# Installs what scripts/run and scripts/test need: only what is missing, and after saying so.
# It is sourced, and must work in bash 3.2, which is what macOS has.

GIT_NEEDED=2.34
RUST_NEEDED=1.95
NODE_TO_INSTALL=24
# Downloads go here, so that they replace nothing that the user's other projects rely on.
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/reprise/tools

say() { printf 'reprise: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }
on_macos() { [ "$(uname -s)" = Darwin ]; }
on_windows() { [[ $(uname -s) == M*_NT* ]]; }
fetch() { curl --proto '=https' --tlsv1.2 --fail --silent --show-error --location --retry 3 "$@"; }

# at_least MAJOR.MINOR COMMAND...: whether the first version that the command prints is that new.
at_least() {
  local needed=$1 printed pattern='([0-9]+)\.([0-9]+)'
  shift
  printed=$("$@" 2>/dev/null) && [[ $printed =~ $pattern ]] || return 1
  [ $((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2])) -ge $((${needed%.*} * 1000 + ${needed#*.})) ]
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Each argument is PACKAGE:SIGN, where the sign is a command, a pkg-config module or a file. What
# counts is that the sign is there, however it got there.
install_packages() {
  local wanted sign missing=()
  for wanted in "$@"; do
    sign=${wanted#*:}
    case $sign in
      *.pc) pkg-config --exists "${sign%.pc}" 2>/dev/null ;;
      /*) [ -e "$sign" ] ;;
      *) PATH=$PATH:/usr/sbin have "$sign" ;;
    esac || missing+=("${wanted%%:*}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  have apt-get ||
    fail "Install your system's equivalents of these Debian packages, and run this again: ${missing[*]}"
  [ "$(id -u)" = 0 ] || have sudo ||
    fail "There is no sudo here. As root, run: apt-get update && apt-get install ${missing[*]}"
  say "Installing with apt-get, as root: ${missing[*]}"
  as_root apt-get update -qq || say "Some package lists could not be updated. Going on without them."
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" ||
    fail "The packages could not be installed. Reprise needs Debian 12, Ubuntu 22.04 or later."
}

# Each argument is FORMULA:COMMAND.
install_formulas() {
  local wanted missing=()
  for wanted in "$@"; do
    have "${wanted#*:}" || missing+=("${wanted%%:*}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  have brew || fail "Install these, with Homebrew for one, and run this again: ${missing[*]}"
  say "Installing with Homebrew: ${missing[*]}"
  brew install "${missing[@]}" || fail "They could not be installed."
}

install_command_line_tools() {
  xcode-select -p >/dev/null 2>&1 && return 0
  say "Installing Apple's Command Line Tools (a compiler, git and Python). Confirm in the dialog."
  xcode-select --install || fail "Run 'xcode-select --install' at this Mac's screen, and then this."
  say "Waiting for that to finish. Press Ctrl-C to give up."
  until xcode-select -p >/dev/null 2>&1; do sleep 5; done
}

rust_fits() { at_least "$RUST_NEEDED" rustc --version && at_least "$RUST_NEEDED" cargo --version; }

install_rust() {
  rust_fits && return 0
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  rust_fits && return 0
  if ! have rustup; then
    say "Installing rustup and Rust $RUST_NEEDED in ${CARGO_HOME:-$HOME/.cargo}."
    fetch https://sh.rustup.rs |
      sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$RUST_NEEDED" ||
      fail "Rust could not be installed. Install it as https://rustup.rs says, and run this again."
  elif ! rustup run "$RUST_NEEDED" rustc --version >/dev/null 2>&1; then
    say "Installing Rust $RUST_NEEDED with rustup, beside the toolchains that you have."
    rustup toolchain install "$RUST_NEEDED" --profile minimal --no-self-update ||
      fail "Rust could not be installed. Install $RUST_NEEDED or later, and run this again."
  fi
  export RUSTUP_TOOLCHAIN=$RUST_NEEDED
  PATH=$(dirname "$(rustup which cargo)"):$PATH
}

# Vite runs on Node 20.19 and from 22.12, but on nothing between.
node_fits() {
  have npm || return 1
  at_least 22.12 node --version || { at_least 20.19 node --version && ! at_least 21.0 node --version; }
}

install_node() {
  node_fits && return 0
  PATH=$TOOLS/node/bin:$PATH
  node_fits && return 0
  say "Installing Node.js $NODE_TO_INSTALL from nodejs.org in $TOOLS/node."
  download_node || fail "Node.js could not be installed. Install 22.12 or later, and run this again."
  hash -r
  node_fits || fail "That Node.js does not run here. Install 22.12 or later, and run this again."
}

download_node() (
  local system=linux cpu=x64 checker=(sha256sum) listing staging
  local site=https://nodejs.org/dist/latest-v$NODE_TO_INSTALL.x
  if on_macos; then system=darwin checker=(shasum -a 256); fi
  case $(uname -m) in arm64 | aarch64) cpu=arm64 ;; esac

  mkdir -p "$TOOLS" && staging=$(mktemp -d "$TOOLS/download.XXXXXX") || return 1
  # shellcheck disable=SC2064 # The variable is gone by the time that the trap runs.
  trap "rm -rf $(printf %q "$staging")" EXIT
  cd "$staging" &&
    listing=$(fetch "$site/SHASUMS256.txt" | grep -e "-$system-$cpu\.tar\.gz\$") &&
    fetch --remote-name "$site/${listing##* }" &&
    printf '%s\n' "$listing" | "${checker[@]}" -c >/dev/null &&
    mkdir node && tar -xzf "${listing##* }" -C node --strip-components 1 --no-same-owner &&
    rm -rf "$TOOLS/node" && mv node "$TOOLS/node"
)

# Ubuntu 22.04 has no passt, and a sandbox can do without it.
install_sandbox() {
  install_packages bubblewrap:bwrap
  have pasta || ! apt-cache show passt >/dev/null 2>&1 || install_packages passt:pasta
  if grep -qsx 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns &&
    ! bwrap --unshare-user --ro-bind / / true 2>/dev/null; then
    say "Letting bubblewrap make namespaces, as root: /etc/apparmor.d/reprise-bwrap"
    as_root cp packaging/apparmor/reprise-bwrap /etc/apparmor.d/
    as_root apparmor_parser --replace /etc/apparmor.d/reprise-bwrap
  fi
}

# install_build_tools [cli]: with `cli`, the libraries of the window are left out.
install_build_tools() {
  if on_macos; then
    install_command_line_tools
  elif on_windows; then
    { rust_fits && node_fits; } || fail "Install Rust and Node.js as docs/install.md says."
  else
    install_packages build-essential:g++ pkg-config:pkg-config git:git curl:curl \
      ca-certificates:update-ca-certificates
    [ "${1:-}" = cli ] || install_packages libwebkit2gtk-4.1-dev:webkit2gtk-4.1.pc \
      libayatana-appindicator3-dev:ayatana-appindicator3-0.1.pc librsvg2-dev:librsvg-2.0.pc \
      libxdo-dev:/usr/include/xdo.h
    install_sandbox
  fi
  at_least "$GIT_NEEDED" git --version ||
    fail "Reprise needs git $GIT_NEEDED or later, and this is $(git --version). Upgrade it."
  install_rust
  install_node
}

install_test_tools() {
  if on_macos; then
    install_formulas git-lfs:git-lfs gnupg:gpg gh:gh glab:glab
  elif ! on_windows; then
    install_packages webkit2gtk-driver:WebKitWebDriver xvfb:Xvfb xauth:xauth python3:python3 \
      openssh-client:ssh-keygen procps:ps git-lfs:git-lfs gpg:gpg gpg-agent:gpg-agent \
      gpgconf:gpg-connect-agent xdotool:xdotool dbus-daemon:dbus-daemon dbus-bin:dbus-monitor \
      openssl:openssl passt:pasta systemd:systemd-analyze chromium-driver:chromedriver
    # Debian keeps the part of venv that installs pip in a package of its own.
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv:ensurepip
    install_wheels
    install_forge_clis
  fi
  if ! { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; then
    have rustup || fail "Install rustfmt and clippy the way you installed Rust, and run this again."
    say "Installing rustfmt and clippy with rustup."
    rustup component add rustfmt clippy
  fi
  install_nextest
}

# The tests serve these from a registry of their own. A new environment is sure to have pip.
install_wheels() {
  ! compgen -G 'tests/wheels/pytest-*.whl' >/dev/null || return 0
  say "Downloading pytest to tests/wheels."
  python3 -m venv --clear "$TOOLS/pip"
  "$TOOLS/pip/bin/pip" download --quiet --only-binary :all: --dest tests/wheels \
    --requirement tests/wheels/requirements.txt
}

# Debian 12 and Ubuntu 22.04 have no glab, so conda-forge is tried first.
install_forge_clis() {
  [ ! -x tests/forge-clis/bin/glab ] || return 0
  if have micromamba; then
    say "Installing gh and glab from conda-forge in tests/forge-clis."
    micromamba create --yes --quiet --prefix "$PWD/tests/forge-clis" --override-channels -c conda-forge gh glab >&2
  elif have glab || ! have apt-cache || apt-cache show glab >/dev/null 2>&1; then
    install_packages gh:gh glab:glab
  else
    fail "The tests need glab, which your system has no package of. Install it or micromamba, and run this again."
  fi
}

have_nextest() { cargo nextest --version >/dev/null 2>&1; }

# The tests also run without it. Building it would take longer than they do, so it is downloaded,
# though not in CI, which reaches only package registries.
install_nextest() {
  PATH=$PATH:$TOOLS/bin
  if have_nextest || [ -n "${CI:-}" ]; then return 0; fi
  local build=linux
  case $(uname -m) in arm64 | aarch64) build=linux-arm ;; esac
  if on_macos; then build=mac; fi
  if on_windows; then build=windows-tar; fi
  say "Installing cargo-nextest from nexte.st in $TOOLS/bin."
  mkdir -p "$TOOLS/bin"
  fetch "https://get.nexte.st/0.9/$build" | tar -xzf - -C "$TOOLS/bin" ||
    say "cargo-nextest could not be installed."
}

# install_npm_packages FOLDER [OPTION...]
install_npm_packages() {
  local installed=$1/node_modules/.package-lock.json
  if [ ! -e "$installed" ] || [ "$1/package-lock.json" -nt "$installed" ]; then
    say "Installing the npm packages of $1."
    (cd "$1" && npm ci --include=dev --include=optional "${@:2}" --no-audit --no-fund)
  fi
}
