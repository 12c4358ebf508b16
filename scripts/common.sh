# shellcheck shell=bash
# What the scripts share: installing packages, choosing a toolchain, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/whittle

say() {
    printf '\n== %s\n' "$*" >&2
}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Prints the comment that opens the script, and exits with the given status.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&$(($1 == 0 ? 1 : 2))
    exit "$1"
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here; going on as if these were installed: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    as_root apt-get -qq -o DPkg::Lock::Timeout=300 update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        install --no-install-recommends "${missing[@]}" >&2
}

find_conda() {
    type -P micromamba || type -P mamba || type -P conda
}

# install_conda_packages PREFIX NAME=VERSION[=BUILD]...: does nothing if the prefix has them all.
install_conda_packages() {
    local folder=$1 package action=create complete=true
    shift
    for package; do
        compgen -G "$folder/conda-meta/${package//=/-}[-.]*json" >/dev/null || complete=false
    done
    "$complete" && return
    [ ! -d "$folder/conda-meta" ] || action=install
    say "Installing $* from conda-forge into $folder"
    "$(find_conda)" "$action" --yes --quiet --prefix "$folder" --override-channels \
        --channel conda-forge "$@" >&2
}

install_current_toolchain() {
    local pins
    mapfile -t pins < <(sed -n 's/^ *- \(.*=.*\)/\1/p' "$root/scripts/toolchain.yml")
    install_conda_packages "$cache/toolchain" "${pins[@]}"
}

# use_toolchain auto|system|current: installs it, and sets $toolchain and $toolchain_prefix.
use_toolchain() {
    toolchain=$1
    toolchain_prefix=
    install_packages build-essential cmake ninja-build python3 pkg-config libcriterion-dev \
        libjansson-dev libxxhash-dev graphviz
    case $toolchain in
    auto)
        toolchain=system
        if find_conda >/dev/null; then
            install_current_toolchain && toolchain=current ||
                echo "The current toolchain is not to be had; using the system's." >&2
        fi
        ;;
    current)
        find_conda >/dev/null || fail "the current toolchain needs micromamba, mamba or conda"
        install_current_toolchain
        ;;
    system) ;;
    *) fail "the toolchain is 'system' or 'current', not '$toolchain'" ;;
    esac
    if [ "$toolchain" = current ]; then
        toolchain_prefix=$cache/toolchain
    else
        install_packages spirv-headers spirv-tools libvulkan-dev glslang-tools \
            mesa-vulkan-drivers vulkan-validationlayers
    fi
}

# configure FOLDER [CMAKE_OPTION...], for the toolchain in use.
configure() {
    local folder=$1
    shift
    cmake -G Ninja -S "$root" -B "$folder" --log-level=WARNING \
        -DCMAKE_PREFIX_PATH="$toolchain_prefix" "$@" >&2
}

# Runs a command on the toolchain's lavapipe, with a display of its own.
on_lavapipe() {
    local drivers=("${toolchain_prefix:-/usr}"/share/vulkan/icd.d/lvp_icd*.json)
    local libraries=${toolchain_prefix:+$toolchain_prefix/lib}
    XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}} xvfb-run -a env -u WAYLAND_DISPLAY \
        VK_DRIVER_FILES="$(IFS=:; echo "${drivers[*]}")" \
        ${libraries:+"LD_LIBRARY_PATH=$libraries"} timeout 120 "$@"
}

# Runs vkcube behind the given variables and commands, and fails unless the layer logs its shaders.
vkcube_through_layer() {
    local log stage
    log=$(on_lavapipe env VK_WHITTLE_LOG=info "$@" vkcube --c 60 2>&1) || fail "vkcube failed: $log"
    echo "$log"
    for stage in vertex fragment; do
        grep -Eq "[0-9a-f]{16}.* $stage" <<<"$log" || fail "the layer logged no $stage shader"
    done
}
