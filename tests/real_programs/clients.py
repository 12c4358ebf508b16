"""The third-party programs that Whittle is checked against. To add one, add a row to CLIENTS."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from session import CURRENT, DEBIAN, DRIVERS, SWIFTSHADER, Driver, Session, require

INPUTS = Path(__file__).resolve().parent
SHARED = INPUTS.parents[2] / "shared/clients"
PREPARED = "../prepared"  # from a session's folder, to what the client's `prepare` made
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "whittle"
GTK = "gtk4=4.22.4"
FFMPEG = "ffmpeg=9.0.2"
LLAMA = "llama.cpp=9222=cpu_mkl_h261e0c4_0"  # this build has the Vulkan backend too
WGPU = "wgpu-py=0.31"


def prefix_of(package: str) -> Path:
    return CACHE / "-".join(package.split("=")[:2])


def picture(pixels: bytes) -> bytes:
    require(len(set(pixels)) > 32, "the picture is blank")
    return pixels


def lines_matching(pattern: str, printed: str) -> bytes:
    lines = re.findall(pattern, printed, re.MULTILINE)
    require(lines, f"the program printed no result:\n{printed[-3000:]}")
    return "\n".join(lines).encode()


def gtk(session: Session) -> bytes:
    tool = prefix_of(GTK) / "bin/gtk4-rendernode-tool"
    session.run(tool, "render", "--renderer=vulkan", INPUTS / "scene.node", "scene.tiff")
    uncompressed = session.read("scene.tiff")
    picture(uncompressed[1024:-1024])
    return uncompressed


FFMPEG_9 = prefix_of(FFMPEG) / "bin/ffmpeg"
FFMPEG_5 = Path("/usr/bin/ffmpeg")
TEST_VIDEO = "-f lavfi -i testsrc2=s=320x240:d=0.2"
RAW = "-f rawvideo frames.raw"
LIBPLACEBO = "libplacebo=w=640:h=480:upscaler=ewa_lanczos:deband=1:format=yuv420p"


def ffmpeg(program: Path, session: Session, arguments: str) -> None:
    session.run(program, "-nostdin", "-v", "error", *arguments.split())


def encode_ffv1(session: Session) -> None:
    ffmpeg(FFMPEG_9, session, f"{TEST_VIDEO} -c:v ffv1 -level 3 video.mkv {RAW}")


def ffv1(session: Session) -> bytes:
    ffmpeg(
        FFMPEG_9,
        session,
        "-init_hw_device vulkan=gpu -hwaccel vulkan -hwaccel_device gpu -hwaccel_output_format "
        f"vulkan -i {PREPARED}/video.mkv -vf hwdownload,format=yuv420p {RAW}",
    )
    frames = session.read("frames.raw")
    require(frames == session.read(f"{PREPARED}/frames.raw"), "decoding was not lossless")
    return picture(frames)


def filter_video(program: Path, filters: str, session: Session) -> bytes:
    ffmpeg(program, session, f"-init_hw_device vulkan {TEST_VIDEO} -vf {filters} {RAW}")
    return picture(session.read("frames.raw"))


def on_device(pixel_format: str, filters: str) -> str:
    return f"format={pixel_format},hwupload,{filters},hwdownload,format={pixel_format}"


ZINK = {
    "MESA_LOADER_DRIVER_OVERRIDE": "zink",
    "GALLIUM_DRIVER": "zink",
    "LIBGL_ALWAYS_SOFTWARE": "1",
}


def glmark2(session: Session) -> bytes:
    printed = session.run("glmark2", "--validate", "--off-screen")
    verdicts = re.findall(r"Validation: (\w+)", printed)
    require("zink" in printed, "OpenGL did not run on zink")
    require(verdicts.count("Success") >= 20, f"too few scenes are right: {verdicts}")
    return " ".join(verdicts).encode()


def piglit(session: Session) -> bytes:
    """Every twelfth shader test of six suites, less one that takes minutes on lavapipe."""
    home = next(Path("/usr/lib").glob("*/piglit"))
    suites = """glsl-1.10 glsl-1.30 glsl-1.50 arb_compute_shader arb_tessellation_shader
        arb_gpu_shader_fp64""".split()
    folders = [home / "tests/spec" / suite / "execution" for suite in suites]
    tests = sorted(str(test) for folder in folders for test in folder.rglob("*.shader_test"))
    runner = home / "bin/shader_runner"
    verdicts = []
    for test in tests[11::12]:
        if "tes-both-input-array-float-index-rd" not in test:
            printed = session.run(runner, test, "-auto", "-fbo", statuses=(0, 1))
            verdicts.append(lines_matching(r'"result": "(\w+)"', printed))
    require(verdicts.count(b"pass") >= 70, f"too few tests pass: {verdicts}")
    return b" ".join(verdicts)


def chromium(session: Session) -> bytes:
    flags = """--headless --no-sandbox --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --enable-logging=stderr --use-gl=angle
        --use-angle=vulkan --ignore-gpu-blocklist --enable-unsafe-webgpu""".split()
    profile = f"--user-data-dir={session.folder / 'profile'}"
    page = (INPUTS / "rings.html").as_uri()
    printed = session.run("/usr/lib/chromium/chromium", *flags, profile, page)
    return picture(bytes.fromhex("".join(re.findall(r"PIXELS ([0-9a-f]+)", printed))))


def compile_ggml(session: Session) -> None:
    prefix = prefix_of(LLAMA)
    session.run(
        *("cc", SHARED / "ggml_ops.c", f"-I{prefix}/include", f"-L{prefix}/lib"),
        *(f"-Wl,-rpath,{prefix}/lib,--allow-shlib-undefined", "-o", "ggml"),
        *("-lggml-base", "-lggml-cpu", "-lggml-vulkan"),
    )


def ggml(session: Session) -> bytes:
    """The program fails unless it agrees with its CPU backend, and prints each result's hash."""
    return lines_matching(r"^.* hash=.*$", session.run(f"{PREPARED}/ggml"))


def wgpu(session: Session) -> bytes:
    """The program checks its own integers."""
    printed = session.run(prefix_of(WGPU) / "bin/python", SHARED / "wgpu_collatz.py")
    return lines_matching(r"^ok .*$", printed)


def compile_vkfft(session: Session) -> None:
    # Debian's VkFFT initializes nine limits fewer than Debian's glslang has.
    last_limit = b"/* .maxMeshViewCountNV = */ 4,"
    header = Path("/usr/include/vkFFT.h").read_bytes()
    (session.folder / "vkFFT.h").write_bytes(header.replace(last_limit, last_limit + b" 0," * 9))
    libraries = """vulkan glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV
        SPIRV-Tools-opt SPIRV-Tools""".split()
    session.run(
        *("c++", "-w", SHARED / "vkfft_tone.cpp", "-I.", "-I/usr/include/glslang/Include"),
        *("-o", "vkfft", "-Wl,--start-group", *(f"-l{name}" for name in libraries)),
        "-Wl,--end-group",
    )


def vkfft(session: Session) -> bytes:
    """The errors' last digits depend on how the driver regroups sums, so only a bound is kept."""
    errors = re.findall(r"^N=\d+ err=(.*)$", session.run(f"{PREPARED}/vkfft"), re.MULTILINE)
    require(errors, "the program printed no result")
    return " ".join(f"{float(error):.4f}" for error in errors).encode()


def find_gstreamer_plugins(session: Session) -> None:
    session.run("gst-inspect-1.0", "vulkanupload")


def gstreamer(session: Session) -> bytes:
    pipeline = """videotestsrc num-buffers=5 ! video/x-raw,format=NV12,width=320,height=240
        ! vulkanupload ! vulkancolorconvert ! video/x-raw(memory:VulkanImage),format=RGBA
        ! vulkandownload ! filesink location=frames.raw"""
    session.run("gst-launch-1.0", "-q", *pipeline.split())
    return picture(session.read("frames.raw"))


def record(command: str, session: Session) -> None:
    """For a program that only shows its picture, and may never end."""
    session.environment.update(
        VK_INSTANCE_LAYERS="VK_LAYER_LUNARG_gfxreconstruct",
        GFXRECON_CAPTURE_FILE="calls.gfxr",
        GFXRECON_CAPTURE_FILE_TIMESTAMP="false",
        GFXRECON_CAPTURE_FILE_FLUSH="true",
    )
    timed_out = 124
    session.run(*command.split(), statuses=(0, timed_out), seconds=10)


def replay(session: Session) -> bytes:
    session.run("gfxrecon-replay", "-m", "rebind", "--screenshots", "1", f"{PREPARED}/calls.gfxr")
    screenshots = list(session.folder.glob("screenshot*"))
    require(screenshots, "the recording has no frame")
    return picture(screenshots[0].read_bytes())


@dataclass(frozen=True)
class Client:
    name: str
    run: Callable[[Session], bytes]  # returns the output, once it is seen not to be blank
    drivers: tuple[Driver, ...]  # those that it works on, the usual one first
    prepare: Callable[[Session], None] | None = None  # runs once, on Debian's lavapipe
    conda: str = ""
    debian: str = ""
    shared: str = ""  # its source in SHARED, without which it is skipped
    environment: dict[str, str] = field(default_factory=dict)
    specializes: bool = False  # it gives values to every shader that takes any
    by_default: bool = False


LAVAPIPES = (CURRENT, DEBIAN)
CLIENTS = [
    Client(
        "gtk",
        gtk,
        LAVAPIPES,
        conda=GTK,
        environment={"GDK_BACKEND": "x11", "GTK_A11Y": "none"},
        specializes=True,
        by_default=True,
    ),
    Client("ffv1", ffv1, (CURRENT,), encode_ffv1, conda=FFMPEG, specializes=True, by_default=True),
    Client(
        "libplacebo",
        partial(filter_video, FFMPEG_9, f"format=yuv420p,{LIBPLACEBO}"),
        LAVAPIPES,
        conda=FFMPEG,
        specializes=True,
        by_default=True,
    ),
    Client(
        "ffmpeg-filters",
        partial(
            filter_video,
            FFMPEG_9,
            on_device(
                "yuv420p",
                "bwdif_vulkan,gblur_vulkan,avgblur_vulkan,nlmeans_vulkan=r=3:p=3,"
                "scale_vulkan=640:480,transpose_vulkan",
            ),
        ),
        (CURRENT,),
        conda=FFMPEG,
        specializes=True,
    ),
    Client(
        "ffmpeg5-libplacebo",
        partial(filter_video, FFMPEG_5, on_device("yuv420p", LIBPLACEBO)),
        (DEBIAN, SWIFTSHADER),
        debian="ffmpeg",
    ),
    Client(
        "ffmpeg5-filters",
        partial(
            filter_video,
            FFMPEG_5,
            on_device(
                "rgba", "gblur_vulkan,chromaber_vulkan,scale_vulkan=640:480,transpose_vulkan"
            ),
        ),
        (DEBIAN, SWIFTSHADER),
        debian="ffmpeg",
    ),
    Client(
        "glmark2",
        glmark2,
        DRIVERS,
        debian="glmark2-x11 libgl1-mesa-dri",
        environment=ZINK,
        by_default=True,
    ),
    Client(
        "piglit",
        piglit,
        LAVAPIPES,
        debian="piglit libgl1-mesa-dri libegl-mesa0",
        environment={**ZINK, "PIGLIT_PLATFORM": "surfaceless_egl"},
    ),
    Client("chromium", chromium, (CURRENT, SWIFTSHADER), debian="chromium"),
    Client(
        "ggml",
        ggml,
        LAVAPIPES,
        compile_ggml,
        conda=LLAMA,
        shared="ggml_ops.c",
        environment={
            "GGML_VK_VISIBLE_DEVICES": "0",
            "GGML_VK_DISABLE_COOPMAT": "1",
            "GGML_VK_DISABLE_COOPMAT2": "1",
        },
        specializes=True,
    ),
    Client(
        "wgpu",
        wgpu,
        DRIVERS,
        conda=WGPU,
        shared="wgpu_collatz.py",
        environment={"WGPU_BACKEND_TYPE": "Vulkan", "CONDA_PREFIX": str(prefix_of(WGPU))},
    ),
    Client(
        "vkfft",
        vkfft,
        DRIVERS,
        compile_vkfft,
        debian="libvkfft-dev glslang-dev spirv-tools libvulkan-dev",
        shared="vkfft_tone.cpp",
    ),
    Client(
        "gstreamer",
        gstreamer,
        LAVAPIPES,
        find_gstreamer_plugins,
        debian="gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-bad",
        environment={"GST_REGISTRY": f"{PREPARED}/plugins"},
    ),
    Client(
        "vkd3d",
        replay,
        LAVAPIPES,
        partial(record, "vkd3d-triangle"),
        debian="vkd3d-demos gfxreconstruct",
    ),
    Client(
        "vkcube",
        replay,
        DRIVERS,
        partial(record, "vkcube --c 5"),
        debian="vulkan-tools gfxreconstruct",
    ),
]
