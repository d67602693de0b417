# shellcheck shell=bash
# The compiler and libraries from conda-forge, which need neither root nor apt.

# shellcheck source=scripts/lib/conda.sh
source "$(dirname "${BASH_SOURCE[0]}")/conda.sh"

# The sysroot sets the oldest glibc that the program runs on.
conda_libraries=(
  gxx=14.4 "sysroot_linux-$(uname -m | sed s/x86_//)=2.28" cmake=4.4 ninja=1.13 pkg-config=0.29
  ccache=4.14 patchelf=0.19 curl tzcode tzdata ca-certificates
  cli11=2.7 fmt=12.2 howardhinnant_date=3.0 nlohmann_json=3.12 xxhash=0.8 yaml-cpp=0.8
  libboost-headers=1.91 libcurl=8.23 openssl=3.6 zlib=1.3 libiconv=1.18 zstd=1.5 libutf8proc=2.11
  libarrow=25.0 libparquet=25.0 libduckdb=1.5
  libpq=18.6 mariadb-connector-c=3.4 libsqlite=3.54 unixodbc=2.3
  gtest=1.17 gmock=1.17 rapidcheck=2023.4 cpp-httplib=0.43
)

# Other pins make another environment, so that two checkouts do not undo each other's.
library_environment_name() {
  echo "libraries-$(sha256sum <<<"${conda_libraries[*]}" | cut -c 1-8)"
}

has_library_environment() {
  [[ -e $(conda_cache)/$(library_environment_name)/.packages ]]
}

# conda-forge's zone files leave recent clock changes to a rule that the date library cannot read.
list_every_clock_change() {
  local zones=$1/share/zoneinfo
  [[ ! -e $zones/.fat ]] || return 0
  "$1/bin/zic" -b fat -d "$zones" "$zones/tzdata.zi" && touch "$zones/.fat"
}

# add_from_debian PREFIX PATH AMD64_SUM ARM64_SUM: the static library, headers and licence of a
# package in Debian's pool. As with apt, the checksum vouches for it.
add_from_debian() (
  local prefix=$1 architecture=amd64 checksum=$3 folder
  [[ $(uname -m) == x86_64 ]] || architecture=arm64 checksum=$4
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" &&
    "$prefix/bin/curl" -fsSL --connect-timeout 10 -o package.deb \
      "http://deb.debian.org/debian/pool/main/$2_$architecture.deb" &&
    sha256sum --check --quiet <<<"$checksum  package.deb" &&
    "$prefix/bin/cmake" -E tar xf package.deb && "$prefix/bin/cmake" -E tar xf data.tar.xz &&
    mkdir -p "$prefix/share/debian" && cp -r usr/share/doc/* "$prefix/share/debian" &&
    cp -r usr/include "$prefix" && cp usr/lib/*/*.a "$prefix/lib"
)

# conda-forge has neither libpg_query nor the library that it needs.
add_pg_query() {
  [[ ! -e $1/lib/libpg_query.a ]] || return 0
  add_from_debian "$1" p/protobuf-c/libprotobuf-c-dev_1.4.1-1+b1 \
    de8e0050f72f033085f000aa0e87b699ced1ca61fb7a68ca43cd0e5a8d45541d \
    9a8d789343ec759e63ccea820c6d856dc274473cace1787fa120596831c23010 &&
    add_from_debian "$1" libp/libpg-query/libpg-query-dev_15-4.0.0-2 \
      b7064021ec8452ff6faf9fb961f0142fa051654cc11973382e23a147e95c1b70 \
      49cf094530a3bc5859fab5e49ae144fae5ad3b3599522ee599602c59b0495e43
}

# Installs them once, and prints their prefix.
library_environment() {
  local prefix
  prefix=$(conda_environment "$(library_environment_name)" "${conda_libraries[@]}") || return 1
  list_every_clock_change "$prefix" || return 1
  add_pg_query "$prefix" >&2 || echo "libpg_query could not be had, so --offline is left out." >&2
  echo "$prefix"
}
