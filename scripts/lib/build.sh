# shellcheck shell=bash
# Configures and builds a preset: release, unless the script sets another. Prints to stderr only.
#
# The release preset takes its compiler and libraries from conda-forge if micromamba, mamba or conda
# is on the path, unless LOCKSTEP_LIBRARIES=system. All else takes the system's packages.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/libraries.sh
source "$root/scripts/lib/libraries.sh"

preset=release
libraries= # The prefix of conda-forge's, or empty for the system's.

uses_conda() {
  [[ $preset == release && ${LOCKSTEP_LIBRARIES:-} != system && $(uname) == Linux ]] &&
    { [[ -n $(conda_tool) ]] || has_library_environment; }
}

# tool COMMAND...: runs one of the build's own programs, such as cmake.
tool() {
  "${libraries:+$libraries/bin/}$1" "${@:2}"
}

# A build folder cannot change its compiler, so one that was made with other libraries is emptied.
install_libraries() {
  local folder=$root/build/$preset
  libraries=
  if uses_conda; then
    libraries=$(library_environment)
  else
    install_packages "${build_packages[@]}"
  fi
  [[ $(cat "$folder/libraries" 2>/dev/null) == "$libraries" ]] || rm -rf "$folder"
  mkdir -p "$folder"
  echo "$libraries" >"$folder/libraries"
}

configure() {
  PATH=${libraries:+$libraries/bin:}$PATH tool cmake -S "$root" --preset "$preset" --log-level=WARNING \
    ${libraries:+"-DLOCKSTEP_CONDA_PREFIX=$libraries"} "$@" >/dev/null
}

build() {
  tool cmake --build "$root/build/$preset" --parallel "$(nproc)" --target "$@" -- --quiet >&2
}

build_program() {
  install_libraries
  # libpg_query may have come only since the last build.
  [[ -f $root/build/$preset/build.ninja && ! $libraries/lib/libpg_query.a -nt $root/build/$preset/build.ninja ]] ||
    configure
  [[ -x $root/build/$preset/lockstep ]] || echo "Building Lockstep; this takes a few minutes." >&2
  build lockstep
}

configure_with_tests() {
  install_libraries
  install_packages "${test_packages[@]}"
  [[ -n $libraries ]] || install_packages "${test_libraries[@]}"
  [[ $preset != ?san ]] || install_packages "${sanitizer_packages[@]}"
  configure -DLOCKSTEP_TESTS=ON ${CI:+-DLOCKSTEP_WERROR=ON}
}
