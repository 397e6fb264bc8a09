# shellcheck shell=bash
# Set-up shared by the scripts. Each function skips what is already there.

NVPERF_CACHE=${NVPERF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nvperf}
# NVIDIA's libraries that the tests cover. The first is the default.
NVPERF_VERSIONS=(13.5.76 13.0.85 12.4.127)

say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 3; }
have() { command -v "$1" >/dev/null; }

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        have sudo || die "sudo is missing; run this as root: $*"
        sudo "$@"
    fi
}

# need_packages PACKAGE...
need_packages() {
    if ! have dpkg-query; then
        say "This is not Debian or Ubuntu; install the equivalents of these yourself: $*"
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing with apt: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
    have cargo || die "cargo is missing; install Rust 1.88 or later with rustup"
    have cc || need_packages build-essential
}

need_vulkan() {
    need_packages libvulkan1 mesa-vulkan-drivers vulkan-validationlayers
}

# Debian 12's layers wrongly report a secondary command buffer's wait for an event that an earlier
# submit set. Takes newer ones from conda-forge, or without micromamba mutes that one message.
need_newer_validation() {
    local version=1.4.341.0 prefix layers
    prefix=$NVPERF_CACHE/validation-$version
    layers=$prefix/share/vulkan/explicit_layer.d
    if [[ ! -d $layers ]] && have micromamba; then
        say "Installing vulkan-validation-layers $version from conda-forge into $prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
            "vulkan-validation-layers=$version"
    fi
    if [[ -d $layers ]]; then
        # They need their own libstdc++, which must be found before lavapipe loads the system's.
        export VK_LAYER_PATH=$layers LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        # Debian's check what shaders access without being asked.
        export VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1
    else
        export VK_LAYER_MESSAGE_ID_FILTER=VUID-vkCmdWaitEvents-srcStageMask-parameter
    fi
}

# A recent loader and lavapipe, beside the system's. Without micromamba their tests are skipped.
need_recent_vulkan() {
    local loader=1.4.341.0 mesa=26.2.3 prefix
    prefix=$NVPERF_CACHE/vulkan-$loader-mesa-$mesa
    if [[ ! -d $prefix/share/vulkan/icd.d ]] && have micromamba; then
        say "Installing the Vulkan loader and headers $loader and lavapipe $mesa into $prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
            "libvulkan-loader=$loader" "libvulkan-headers=$loader" "mesa-lavapipe=$mesa"
    fi
    if [[ -d $prefix/share/vulkan/icd.d ]]; then
        export NVPERF_TEST_RECENT_VULKAN=$prefix
    fi
}

# Prints the path of a program of a package, which conda-forge gives or else apt.
# need_program PROGRAM PACKAGE VERSION
need_program() {
    local prefix=$NVPERF_CACHE/$2-$3
    if [[ ! -x $prefix/bin/$1 ]] && have micromamba; then
        say "Installing $2 $3 from conda-forge into $prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$2=$3" >&2
    fi
    [[ -x $prefix/bin/$1 ]] || have "$1" || need_packages "$2" >&2
    PATH=$prefix/bin:$PATH command -v "$1" || die "$1 is missing"
}

need_chromium() {
    if have chromium || have chromium-browser || have google-chrome; then
        return
    elif grep -qsx ID=ubuntu /etc/os-release; then
        need_packages chromium-browser
    else
        need_packages chromium
    fi
}

# Unpacks the matching files of a pinned wheel into a folder, which exists only once complete.
# need_wheel FOLDER REQUIREMENT SHA256 PATTERN...
need_wheel() {
    local folder=$1 requirement=$2 sha256=$3 work
    shift 3
    [[ -d $folder ]] && return
    [[ $(uname -sm) == "Linux x86_64" ]] || die "$requirement is pinned for Linux on x86-64 only"
    python3 -m pip --version &>/dev/null || need_packages python3-pip
    have unzip || need_packages unzip
    say "Fetching $requirement with pip into $folder (under NVIDIA's proprietary licence)"
    mkdir -p "$(dirname "$folder")"
    work=$(mktemp -d "$folder.XXXXXX")
    if python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
        --require-hashes --requirement <(echo "$requirement --hash=sha256:$sha256") --dest "$work" &&
        unzip -qj "$work"/*.whl "$@" -d "$work/files"; then
        # Another run may have won the race.
        mv -T "$work/files" "$folder" 2>/dev/null || true
    fi
    rm -rf "$work"
    [[ -d $folder ]] || die "could not fetch $requirement with its pinned hash"
}

# need_nvperf VERSION: leaves the library and its headers in $NVPERF_CACHE/wheels/VERSION.
need_nvperf() {
    local package=nvidia-cuda-cupti sha256
    case $1 in
    13.5.76) sha256=443617781b1f25474f1d7f0c48898cddc13a357f7b64f4ee7e003f2d2d8c97ec ;;
    13.0.85) sha256=4eb01c08e859bf924d222250d2e8f8b8ff6d3db4721288cf35d14252a4d933c8 ;;
    12.4.127)
        package+=-cu12
        sha256=9dec60f5ac126f7bb551c055072b69d85392b13311fcc1bcda2202d172df30fb
        ;;
    *) die "no wheel is pinned for version $1" ;;
    esac
    need_wheel "$NVPERF_CACHE/wheels/$1" "$package==$1" "$sha256" \
        '*/libnvperf_host.so' '*/nvperf_*.h'
}

# Points NVPERF_LIB at the default library, unless the user has set it.
need_default_library() {
    [[ -n ${NVPERF_LIB:-} ]] && return
    need_nvperf "${NVPERF_VERSIONS[0]}"
    export NVPERF_LIB=$NVPERF_CACHE/wheels/${NVPERF_VERSIONS[0]}/libnvperf_host.so
}

# Installs from PyPI into a folder, which exists only once complete.
# need_python_packages FOLDER PIP_ARGUMENT...
need_python_packages() {
    local folder=$1 work
    shift
    [[ -d $folder ]] && return
    python3 -m pip --version &>/dev/null || need_packages python3-pip
    say "Installing with pip into $folder: $*"
    mkdir -p "$(dirname "$folder")"
    work=$(mktemp -d "$folder.XXXXXX")
    if PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
        --only-binary :all: --target "$work" "$@"; then
        mv -T "$work" "$folder" 2>/dev/null || true
    fi
    rm -rf "$work"
    [[ -d $folder ]] || die "could not install $*"
}

# The programs of other people that `nvperf run` is tested on.
need_other_programs() {
    need_packages vulkan-tools
    local folder=$NVPERF_CACHE/python
    need_python_packages "$folder/pygfx-0.17.0" pygfx==0.17.0 wgpu==0.33.0 rendercanvas==3.1.2
    # It needs only numpy of all that it asks for, and pygfx has brought that.
    need_python_packages "$folder/ncnn-1.0.20261020" --no-deps ncnn==1.0.20261020
    export NVPERF_TEST_PYTHON=$folder/pygfx-0.17.0:$folder/ncnn-1.0.20261020
}

# Installs and exports all that the tests without a GPU need.
need_test_environment() {
    need_rust
    need_vulkan
    need_newer_validation
    need_recent_vulkan
    need_packages clang libclang-dev g++ xvfb xauth xdotool libxkbcommon-x11-0 libxcursor1 libxi6
    NVPERF_TEST_SPIRV_VAL=$(need_program spirv-val spirv-tools 2026.4)
    export NVPERF_TEST_SPIRV_VAL
    need_chromium
    need_other_programs
    local version
    for version in "${NVPERF_VERSIONS[@]}"; do
        need_nvperf "$version"
    done
    need_wheel "$NVPERF_CACHE/cuda-runtime-13.5.76" nvidia-cuda-runtime==13.5.76 \
        9b23c3a1cfd00e47ab730c5f74c5ae75521feb803bf4e65b7870e8b6bbff5f13 '*/cuda_occupancy.h'
    unset NVPERF_LIB
    need_default_library
    export NVPERF_TEST_WHEELS=$NVPERF_CACHE/wheels
    export NVPERF_TEST_CUDA_OCCUPANCY=$NVPERF_CACHE/cuda-runtime-13.5.76/cuda_occupancy.h
}
