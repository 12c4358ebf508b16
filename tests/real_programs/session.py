"""Runs a program in an empty folder, on a chosen driver, with nothing of the user's."""

import argparse
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

LAYER = "VK_LAYER_WHITTLE_optimizer"
LAYERS = "share/vulkan/explicit_layer.d"
LAVAPIPE = "share/vulkan/icd.d/lvp_icd*.json"
DEBIAN_VULKAN = "libvulkan1 mesa-vulkan-drivers vulkan-validationlayers"


class CheckFailed(Exception):
    """Something is not as it should be."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise CheckFailed(message)


@dataclass(frozen=True)
class Driver:
    name: str
    manifest: str  # a pattern, from the folder that the loader is installed in
    debian: str = ""  # its packages; with none, the driver and the loader are the toolchain's

    def variables(self, options: argparse.Namespace) -> dict[str, str]:
        prefix = Path("/usr") if self.debian else options.toolchain
        # Debian's loader orders layers as it finds them, whatever VK_INSTANCE_LAYERS says.
        layers = [options.build / "tests/stopwatch", options.build / LAYERS, prefix / LAYERS]
        return {
            "LD_LIBRARY_PATH": "" if self.debian else str(prefix / "lib"),
            "VK_DRIVER_FILES": str(next(prefix.glob(self.manifest))),
            "VK_LAYER_PATH": ":".join(map(str, layers)),
            "VK_LOADER_LAYERS_DISABLE": "~implicit~",
            "MESA_SHADER_CACHE_DISABLE": "true",
        }


CURRENT = Driver("current", LAVAPIPE)
DEBIAN = Driver("debian", LAVAPIPE, DEBIAN_VULKAN)
SWIFTSHADER = Driver(
    "swiftshader", "lib/chromium/vk_swiftshader_icd.json", f"{DEBIAN_VULKAN} chromium"
)
DRIVERS = (CURRENT, DEBIAN, SWIFTSHADER)


class Session:
    """Its caches are empty, so every shader is compiled."""

    def __init__(self, folder: Path, variables: dict[str, str]) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self.printed = ""
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("VK_", "WAYLAND_"))
        }
        self.environment.update(variables, XDG_CACHE_HOME=str(folder), XDG_RUNTIME_DIR=str(folder))

    def run(self, *command: object, statuses: tuple[int, ...] = (0,), seconds: int = 300) -> str:
        """Returns what the command printed. It must end with one of the statuses."""
        process = subprocess.run(
            ["timeout", "--kill-after=5", str(seconds), *map(str, command)],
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
        ending = f"{command[0]} ended with status {process.returncode}:\n{process.stdout[-3000:]}"
        require(process.returncode in statuses, ending)
        return process.stdout

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()
