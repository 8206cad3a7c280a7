# shellcheck shell=bash
# Shared by the scripts in this folder. All that it prints goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    return 0 # Not Debian: CMake will name whatever is missing.
  fi
  local installed package missing=() sudo=()
  installed=$'\n'$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $installed == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing build packages: ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2 </dev/null
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null </dev/null
}

# Unpacks a Debian package into build/tools. Installing it would start a server that listens to the
# network.
unpack_package() {
  local folder=$root/build/tools/$1
  [[ ! -d $folder/usr ]] || return 0
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq -o APT::Sandbox::User=root "$1" && dpkg -x ./*.deb . && rm ./*.deb) >&2
}

# need_build_packages PRESET
need_build_packages() {
  need_packages ca-certificates cmake curl g++ libarchive-dev libbz2-dev libcli11-dev \
    libexpected-dev libfmt-dev liblzma-dev libmbedtls-dev libtomlplusplus-dev libuchardet-dev \
    libutf8proc-dev libyaml-cpp-dev libzstd-dev nettle-dev ninja-build nlohmann-json3-dev \
    pkg-config zlib1g-dev
  if [[ $1 == windows ]]; then
    need_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev
  fi
}

# build PRESET TARGET [CMAKE OPTION...]
build() {
  local preset=$1 target=$2
  shift 2
  need_build_packages "$preset"
  if [[ $preset == windows || $preset == release-linux ]]; then
    "$root/scripts/libraries" "$preset"
  fi
  if (($#)) || [[ ! -f $root/build/$preset/build.ninja ]]; then
    cmake -S "$root" --preset "$preset" --log-level=WARNING "$@" >/dev/null
  fi
  cmake --build "$root/build/$preset" --target "$target" --parallel "$(nproc)" >&2
}

# Puts micromamba on PATH, from its makers' release if the machine has none.
need_micromamba() {
  local folder=$root/build/tools
  local url=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64
  PATH=$PATH:$folder
  ! command -v micromamba >/dev/null || return 0
  need_packages ca-certificates curl
  curl --fail --silent --show-error --location --create-dirs --output "$folder/download" "$url"
  echo "$(curl --fail --silent --show-error --location "$url.sha256") $folder/download" |
    sha256sum --check --quiet
  install -m 755 "$folder/download" "$folder/micromamba"
}

# from_conda_forge FOLDER [MICROMAMBA OPTION...] PACKAGE...
from_conda_forge() {
  need_micromamba
  rm -rf "${root:?}/$1"
  MAMBA_REGISTER_ENVS=false micromamba create --quiet --yes --root-prefix "$root/build/mamba" \
    --override-channels --channel conda-forge --prefix "$root/$1" "${@:2}" >/dev/null
}
