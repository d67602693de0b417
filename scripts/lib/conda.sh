# shellcheck shell=bash
# Programs and libraries from conda-forge go into a cache outside the checkout.

# Prints the first of the programs that can install them, or nothing.
conda_tool() {
  command -v micromamba || command -v mamba || command -v conda || true
}

# conda_environment NAME PACKAGE...: installs the packages once, and prints their prefix.
conda_environment() {
  local name=$1 cache prefix
  shift
  cache=$(conda_cache)
  prefix=$cache/$name
  mkdir -p "$cache"
  (
    flock 9
    [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || exit 0
    if [[ -z $(conda_tool) ]]; then
      echo "Installing $* needs micromamba, mamba or conda on the PATH: https://mamba.readthedocs.io" >&2
      exit 1
    fi
    echo "Installing from conda-forge: $*" >&2
    rm -rf "$prefix"
    MAMBA_ROOT_PREFIX=$cache/.mamba "$(conda_tool)" create --yes --quiet --prefix "$prefix" \
      --override-channels --channel conda-forge "$@" >&2 </dev/null || exit 1
    echo "$*" >"$prefix/.packages"
  ) 9>"$prefix.lock" || return 1
  echo "$prefix"
}

# Servers that refuse to run as root run as nobody, who cannot enter root's home.
conda_cache() {
  if ((EUID == 0)); then
    echo /var/cache/lockstep/conda
  else
    echo "${XDG_CACHE_HOME:-$HOME/.cache}/lockstep/conda"
  fi
}
