#!/usr/bin/env bash
# Installs the Debian packages that are missing, and builds into build/.
#
#   jobs/build.sh [PURPOSE...] [-DCMAKE_OPTION...]
#
# A purpose is a first word of packages.txt; "build" is implied, and "test" builds the tests too.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

purposes=" build "
options=()
for argument in "$@"; do
  if [[ $argument == -* ]]; then options+=("$argument"); else purposes+="$argument "; fi
done

install_missing() {
  local purpose packages package missing=() as_root=()
  while read -r purpose packages; do
    [[ $purposes == *" $purpose "* ]] || continue
    for package in $packages; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
    done
  done <packages.txt
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null; }; then
    echo "Could not install them. Trying with what is here; docs/install.md says how to build" \
      "without root." >&2
  fi
}

if command -v apt-get >/dev/null; then install_missing; fi
testing=OFF
[[ $purposes != *" test "* ]] || testing=ON
cores=$(nproc)
cmake -B build --log-level=WARNING -DBUILD_TESTING=$testing "${options[@]}"
cmake --build build --parallel $((cores < 8 ? cores : 8))
