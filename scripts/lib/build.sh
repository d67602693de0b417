# shellcheck shell=bash
# Configures and builds a preset: release, unless the script sets another. Prints to stderr only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

preset=release

configure() {
  cmake -S "$root" --preset "$preset" --log-level=WARNING "$@" >/dev/null
}

build() {
  cmake --build "$root/build/$preset" --parallel "$(nproc)" --target "$@" -- --quiet >&2
}

build_program() {
  install_packages "${build_packages[@]}"
  [[ -f $root/build/release/build.ninja ]] || configure
  [[ -x $root/build/release/lockstep ]] || echo "Building Lockstep; this takes a few minutes." >&2
  build lockstep
}

configure_with_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  [[ $preset != ?san ]] || install_packages "${sanitizer_packages[@]}"
  configure -DLOCKSTEP_TESTS=ON ${CI:+-DLOCKSTEP_WERROR=ON}
}
