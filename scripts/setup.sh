# shellcheck shell=bash
# Sourced by the other scripts: checks for dependencies, and installs those that are missing.

log_message() { echo "soakd: $*" >&2; }

exit_with_error() {
  log_message "$@"
  exit 1
}

has_any_command() {
  local program
  for program; do command -v "$program" >/dev/null && return; done
  return 1
}

run_as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has_any_command sudo; then
    sudo "$@"
  else
    exit_with_error "sudo was not found; run this as root, then try again: $*"
  fi
}

has_headless_shell() { has_any_command chrome-headless-shell chromium-headless-shell headless_shell; }

has_full_chrome() {
  has_any_command chromium chromium-browser google-chrome google-chrome-stable chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium
}

# Not every system packages the headless shell. Ubuntu, for one, has apt and no such package.
has_headless_shell_package() { has_any_command apt-cache && apt-cache show chromium-headless-shell &>/dev/null; }

# A fresh Debian has no package lists to query.
may_have_headless_shell_package() { has_headless_shell_package || grep -qsx ID=debian /etc/os-release; }

install_chromium() {
  if has_any_command apt-get; then
    log_message "installing Chromium with apt-get"
    run_as_root apt-get update -qq || log_message "some package lists could not be updated"
    local packages=(chromium)
    if has_headless_shell_package; then packages+=(chromium-headless-shell); fi
    run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
      "${packages[@]}" fonts-liberation
  elif has_any_command dnf; then
    log_message "installing Chromium with dnf"
    run_as_root dnf install --assumeyes chromium
  elif has_any_command pacman; then
    log_message "installing Chromium with pacman"
    run_as_root pacman --sync --needed --noconfirm chromium
  elif has_any_command brew; then
    log_message "installing Chromium with brew"
    brew install --cask chromium
  else
    exit_with_error "no supported package manager was found to install Chromium; install Chrome or Chromium, then try again"
  fi >&2
}

# Usage: install_packages APT_NAMES DNF_NAMES PACMAN_NAMES, each a space-separated list.
# shellcheck disable=SC2086
install_packages() {
  if has_any_command apt-get; then
    log_message "installing $1 with apt-get"
    run_as_root apt-get update -qq || log_message "some package lists could not be updated"
    run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $1
  elif has_any_command dnf; then
    run_as_root dnf install --assumeyes $2
  elif has_any_command pacman; then
    run_as_root pacman --sync --needed --noconfirm $3
  else
    log_message "no supported package manager was found, and some tests fail without these packages: $1"
  fi >&2
}

# Recording is tested with real input on a virtual display.
ensure_virtual_display() {
  has_any_command Xvfb && has_any_command xdotool && return
  install_packages "xvfb xdotool" "xorg-x11-server-Xvfb xdotool" "xorg-server-xvfb xdotool"
}

# Node.js runs Playwright, the MCP client and the repository's scripts. Most systems package an older version.
ensure_node() {
  has_any_command npm && (($(node -p 'parseInt(process.versions.node)') >= 26)) && return
  exit_with_error "Node.js 26 or later was not found; install it from https://nodejs.org, then try again"
}

ensure_cargo() {
  # A new install of rustup is not on PATH until the next login.
  has_any_command cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has_any_command cargo || exit_with_error "cargo was not found; install Rust from https://rustup.rs, then try again"
}

# `.config/nextest.toml` sets the minimum version.
ensure_nextest() {
  cargo nextest show-config version &>/dev/null && return
  log_message "installing cargo-nextest from crates.io"
  cargo install cargo-nextest --locked >&2
}

ensure_browser() {
  [[ -n ${SOAKD_CHROME:-}${CHROME:-} ]] || has_headless_shell || has_full_chrome || install_chromium
}

# The headless shell has begin-frame control and full Chrome does not. The tests cover both.
ensure_both_browsers() {
  if ! has_full_chrome || { ! has_headless_shell && may_have_headless_shell_package; }; then install_chromium; fi
  has_headless_shell || log_message "the headless shell was not found; put chrome-headless-shell on PATH to test begin-frame control"
}
