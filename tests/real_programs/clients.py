"""The third-party programs that Whittle is checked against. To add one, add a row to CLIENTS."""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

INPUTS = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "whittle"
GTK = "gtk4=4.22.4"
FFMPEG = "ffmpeg=9.0.2"


class CheckFailed(Exception):
    """Something is not as it should be."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckFailed(message)


def prefix_of(package: str) -> Path:
    return CACHE / package.replace("=", "-")


@dataclass
class Session:
    """An empty folder to run a program in, with an environment."""

    folder: Path
    environment: dict[str, str]
    printed: str = ""

    def run(self, *command: object) -> str:
        """Returns what the command printed. It must succeed."""
        process = subprocess.run(
            ["timeout", "--kill-after=5", "300", *map(str, command)],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        self.printed += process.stdout
        status = process.returncode
        require(status == 0, f"{command[0]} ended with status {status}:\n{process.stdout[-3000:]}")
        return process.stdout

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()


def picture(pixels: bytes) -> bytes:
    require(len(set(pixels)) > 32, "the picture is blank")
    return pixels


def gtk(session: Session) -> bytes:
    tool = prefix_of(GTK) / "bin/gtk4-rendernode-tool"
    session.run(tool, "render", "--renderer=vulkan", INPUTS / "scene.node", "scene.tiff")
    uncompressed = session.read("scene.tiff")
    picture(uncompressed[1024:-1024])
    return uncompressed


TEST_VIDEO = "-f lavfi -i testsrc2=s=320x240:d=0.2"
RAW = "-f rawvideo frames.raw"


def ffmpeg(session: Session, arguments: str) -> None:
    session.run(prefix_of(FFMPEG) / "bin/ffmpeg", "-nostdin", "-v", "error", *arguments.split())


def ffv1(session: Session) -> bytes:
    ffmpeg(session, f"{TEST_VIDEO} -c:v ffv1 -level 3 video.mkv -f rawvideo source.raw")
    ffmpeg(
        session,
        "-init_hw_device vulkan=gpu -hwaccel vulkan -hwaccel_device gpu "
        f"-hwaccel_output_format vulkan -i video.mkv -vf hwdownload,format=yuv420p {RAW}",
    )
    require(session.read("frames.raw") == session.read("source.raw"), "decoding was not lossless")
    return picture(session.read("frames.raw"))


def filtering(filters: str) -> Callable[[Session], bytes]:
    def run(session: Session) -> bytes:
        ffmpeg(session, f"-init_hw_device vulkan {TEST_VIDEO} -vf format=yuv420p,{filters} {RAW}")
        return picture(session.read("frames.raw"))

    return run


def glmark2(session: Session) -> bytes:
    printed = session.run("glmark2", "--validate", "--off-screen")
    verdicts = re.findall(r"Validation: (\w+)", printed)
    require("zink" in printed, "OpenGL did not run on zink")
    require(verdicts.count("Success") >= 20, f"too few scenes are right: {verdicts}")
    return " ".join(verdicts).encode()


def chromium(session: Session) -> bytes:
    flags = """--headless --no-sandbox --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync --enable-logging=stderr --use-gl=angle
        --use-angle=vulkan --ignore-gpu-blocklist --enable-unsafe-webgpu""".split()
    profile = f"--user-data-dir={session.folder / 'profile'}"
    page = (INPUTS / "rings.html").as_uri()
    printed = session.run("/usr/lib/chromium/chromium", *flags, profile, page)
    return picture(bytes.fromhex("".join(re.findall(r"PIXELS ([0-9a-f]+)", printed))))


@dataclass(frozen=True)
class Client:
    name: str
    run: Callable[[Session], bytes]  # returns the output, once it is seen not to be blank
    conda: str = ""
    debian: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    specializes: bool = True
    by_default: bool = True


CLIENTS = [
    Client("gtk", gtk, conda=GTK, environment={"GDK_BACKEND": "x11", "GTK_A11Y": "none"}),
    Client("ffv1", ffv1, conda=FFMPEG),
    Client(
        "libplacebo",
        filtering("libplacebo=w=640:h=480:upscaler=ewa_lanczos:deband=1:format=yuv420p"),
        conda=FFMPEG,
    ),
    Client(
        "ffmpeg-filters",
        filtering(
            "hwupload,bwdif_vulkan,gblur_vulkan,nlmeans_vulkan=r=3:p=3,scale_vulkan=640:480,"
            "hwdownload,format=yuv420p"
        ),
        conda=FFMPEG,
        by_default=False,
    ),
    Client(
        "glmark2",
        glmark2,
        debian="glmark2-x11 libgl1-mesa-dri",
        environment={
            "MESA_LOADER_DRIVER_OVERRIDE": "zink",
            "GALLIUM_DRIVER": "zink",
            "LIBGL_ALWAYS_SOFTWARE": "1",
        },
        specializes=False,
    ),
    Client("chromium", chromium, debian="chromium", specializes=False, by_default=False),
]
