"""Runs real programs with and without the layer. scripts/check-real-programs sets the stage."""

import argparse
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from clients import CLIENTS, INPUTS, CheckFailed, Client, Session, prefix_of, require

LAYER = "VK_LAYER_WHITTLE_optimizer"
VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
Record = dict[str, Any]


def install(client: Client) -> None:
    def call(*arguments: object) -> None:
        common = INPUTS.parents[1] / "scripts/common.sh"
        script = ["bash", "-ec", '. "$0"; "$@"', str(common)]
        subprocess.run([*script, *map(str, arguments)], check=True)

    if client.conda:
        call("install_conda_packages", prefix_of(client.conda), client.conda)
    if client.debian:
        call("install_packages", *client.debian.split())


def use_driver(options: argparse.Namespace) -> None:
    """From here on, programs see the toolchain's loader and lavapipe, and nothing of the user's."""
    for name in [name for name in os.environ if name.startswith(("VK_", "WAYLAND_"))]:
        del os.environ[name]
    layers = "share/vulkan/explicit_layer.d"
    os.environ.update(
        LD_LIBRARY_PATH=str(options.toolchain / "lib"),
        VK_DRIVER_FILES=str(next(options.toolchain.glob("share/vulkan/icd.d/lvp_icd*.json"))),
        VK_LAYER_PATH=f"{options.build / layers}:{options.toolchain / layers}",
        VK_LOADER_LAYERS_DISABLE="~implicit~",
        MESA_SHADER_CACHE_DISABLE="true",
    )


def records(capture: Path, kind: str) -> list[Record]:
    lines = (capture / "index.jsonl").read_text(encoding="utf-8").splitlines()
    return [record for record in map(json.loads, filter(None, lines)) if record["type"] == kind]


def specialization_ids(module: bytes) -> set[int]:
    decorate, spec_id = 4 << 16 | 71, 1
    words = struct.unpack(f"<{len(module) // 4}I", module)
    quads = zip(words, words[1:], words[2:], words[3:])
    return {number for first, _, kind, number in quads if (first, kind) == (decorate, spec_id)}


def messages(printed: str) -> set[str]:
    return set(re.findall(r"Validation (?:Error|Warning): \[ (\S+) \]", printed))


class Check:
    def __init__(self, client: Client, options: argparse.Namespace, folder: Path) -> None:
        self.client = client
        self.options = options
        self.folder = folder
        self.capture = folder / "capture"
        self.tool = options.build / "bin/whittle"

    def session(self, name: str, variables: dict[str, str]) -> Session:
        """Its caches are empty, so every shader is compiled."""
        folder = self.folder / name
        folder.mkdir(parents=True)
        own = {"XDG_CACHE_HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        return Session(folder, {**os.environ, **self.client.environment, **own, **variables})

    def layer(self, capture: Path) -> dict[str, str]:
        settings = {
            "VK_WHITTLE_" + key.upper().replace("-", "_"): value
            for key, _, value in (setting.partition("=") for setting in self.options.set)
        }
        return {**settings, "VK_INSTANCE_LAYERS": LAYER, "VK_WHITTLE_CAPTURE": str(capture)}

    def compare_outputs(self) -> str:
        dumps = self.folder / "dumps"
        dumps.mkdir(parents=True)
        expected = self.client.run(self.session("bare", {"MESA_SPIRV_DUMP_PATH": str(dumps)}))
        layered = self.session("layer", self.layer(self.capture))
        actual = self.client.run(layered)
        warnings = re.findall(r"whittle: warning: .{1,200}", layered.printed)
        require(not warnings, "\n".join(warnings[:5]))
        if actual == expected:
            return "identical"
        require(len(actual) == len(expected), "the outputs differ in size")
        difference = max(abs(left - right) for left, right in zip(actual, expected))
        require(difference <= self.options.tolerance, f"the outputs differ by up to {difference}")
        return f"within {difference}"

    def check_capture(self) -> str:
        """The driver's own dumps, made without the layer, say which shaders there are."""
        require(self.capture.is_dir(), "the layer did not run")
        listing = self.session("list", {}).run(self.tool, "list", self.capture, "--json")
        shaders = json.loads(listing)
        stored = {row["hash"]: (self.capture / row["file"]).read_bytes() for row in shaders}
        dumped = {path.read_bytes() for path in (self.folder / "dumps").iterdir()}
        require(dumped, "the driver dumped no shader")
        missing = dumped - set(stored.values())
        require(not missing, f"{len(missing)} of {len(dumped)} shaders were not captured")
        for row in shaders:
            require(row["status"] in ("ok", "unused"), f"{row['hash']} is {row['status']}")
        changed = sum(bool(row["variants"]) for row in shaders)
        values = self.count_values(stored)
        return f"{len(shaders)} shaders, {changed} changed, {values} specialization values"

    def count_values(self, stored: dict[str, bytes]) -> int:
        declared = {name: specialization_ids(module) for name, module in stored.items()}
        count = 0
        for pipeline in records(self.capture, "pipeline"):
            for stage in pipeline["stages"]:
                ids = declared[stage["shader"]]
                given = ids & {value["id"] for value in stage["specialization"]}
                expected = ids and self.client.specializes
                require(given or not expected, f"{stage['shader']} has no specialization values")
                count += len(given)
        require(count or not self.client.specializes, "no shader has specialization values")
        return count

    def check_replay(self) -> str:
        replay = self.session("replay", {**VALIDATION, "VK_LOADER_DEBUG": "layer"})
        printed = replay.run(self.tool, "replay", self.capture)
        require("Insert instance layer \"VK_LAYER_KHRONOS" in printed, "validation did not run")
        found = messages(printed)
        if found:
            program = self.session("validation", VALIDATION)
            self.client.run(program)
            added = found - messages(program.printed)
            require(not added, f"only the replay triggers {', '.join(sorted(added))}")
        built = len(re.findall(r"^built ", printed, re.MULTILINE))
        require(built == len(records(self.capture, "pipeline")), "some pipelines were not built")
        return f"{built} pipelines replayed, {len(found)} of the program's validation errors"

    def measure_capture(self) -> str:
        """A replay times creation above the layer; the layer times its passes and the driver.

        The rest is capture, and the driver's creation of modules.
        """
        capture = self.folder / "measured"
        replay = self.session("measure", self.layer(capture))
        printed = replay.run(self.tool, "replay", self.capture, "--original", "--json")
        rows = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
        above = sum(row["nanoseconds"] for row in rows)
        timed = records(capture, "end") + records(capture, "rewrite")
        below = sum(record["nanoseconds"] for record in timed)
        rest = above - below
        return f"capture at most {rest / 1e6:.2f} of {above / 1e6:.0f} ms, {rest / below:.2%}"

    def run(self) -> bool:
        start = time.monotonic()
        try:
            findings = [self.compare_outputs(), self.check_capture(), self.check_replay()]
            if self.options.measure:
                findings.append(self.measure_capture())
        except CheckFailed as failure:
            print(f"{self.client.name}: FAILED: {failure}", flush=True)
            return False
        seconds = time.monotonic() - start
        print(f"{self.client.name}: {'; '.join(findings)} ({seconds:.0f} s)", flush=True)
        return True


def parse_options() -> argparse.Namespace:
    names = [client.name for client in CLIENTS]
    parser = argparse.ArgumentParser(prog="check-real-programs")
    parser.add_argument("clients", nargs="*")
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--toolchain", type=Path, required=True)
    parser.add_argument("--passes", dest="set", action="append", type=lambda text: f"passes={text}")
    parser.add_argument("--set", action="append")
    parser.add_argument("--tolerance", type=int, default=0)
    parser.add_argument("--keep", type=lambda text: Path(text).resolve())
    parser.add_argument("--measure", action="store_true")
    parser.set_defaults(set=[])
    options = parser.parse_intermixed_args()
    if not set(options.clients) <= {*names, "all"}:
        parser.error(f"the clients are {', '.join(names)} and all")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    return options


def main() -> int:
    options = parse_options()
    wanted = set(options.clients) or {client.name for client in CLIENTS if client.by_default}
    clients = [client for client in CLIENTS if wanted & {client.name, "all"}]
    for client in clients:
        install(client)
    use_driver(options)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        passed = [Check(client, options, folder / client.name).run() for client in clients]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
