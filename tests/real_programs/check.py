"""Runs real programs with and without the layer. scripts/check-real-programs sets the stage."""

import argparse
import json
import re
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import timing
from clients import CLIENTS, INPUTS, SHARED, Client, prefix_of
from session import CURRENT, DEBIAN, DRIVERS, LAYER, CheckFailed, Driver, Session, require
from trial import Trial

VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
Record = dict[str, Any]


def install(client: Client, drivers: list[Driver]) -> None:
    def call(*arguments: object) -> None:
        common = INPUTS.parents[1] / "scripts/common.sh"
        script = ["bash", "-ec", '. "$0"; "$@"', str(common)]
        subprocess.run([*script, *map(str, arguments)], check=True)

    if client.conda:
        call("install_conda_packages", prefix_of(client.conda), client.conda)
    packages = " ".join([client.debian, *(driver.debian for driver in drivers)]).split()
    call("install_packages", *packages, *(DEBIAN.debian.split() if client.prepare else []))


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
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.client = trial.client
        self.session = trial.session
        self.capture = trial.place("capture")
        self.dumps = trial.place("dumps")
        self.tool = trial.options.build / "bin/whittle"

    def layer(self, capture: Path) -> dict[str, str]:
        settings = self.trial.settings()
        return {**settings, "VK_INSTANCE_LAYERS": LAYER, "VK_WHITTLE_CAPTURE": str(capture)}

    def compare_outputs(self) -> str:
        self.dumps.mkdir(parents=True)
        expected = self.client.run(self.session("bare", {"MESA_SPIRV_DUMP_PATH": str(self.dumps)}))
        layered = self.session("layer", self.layer(self.capture))
        actual = self.client.run(layered)
        return self.trial.compare(expected, actual, layered.printed)

    def check_capture(self) -> str:
        """The current lavapipe's own dumps, made without the layer, say which shaders there are."""
        require(self.capture.is_dir(), "the layer did not run")
        listing = self.session("list", {}).run(self.tool, "list", self.capture, "--json")
        shaders = json.loads(listing)
        stored = {row["hash"]: (self.capture / row["file"]).read_bytes() for row in shaders}
        dumped = {path.read_bytes() for path in self.dumps.iterdir()}
        require(dumped or self.trial.driver != CURRENT, "the driver dumped no shader")
        require(stored, "no shader was captured")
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
        capture = self.trial.place("measured")
        replay = self.session("measure", self.layer(capture))
        printed = replay.run(self.tool, "replay", self.capture, "--original", "--json")
        rows = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
        above = sum(row["nanoseconds"] for row in rows)
        timed = records(capture, "end") + records(capture, "rewrite")
        below = sum(record["nanoseconds"] for record in timed)
        rest = above - below
        return f"capture at most {rest / 1e6:.2f} of {above / 1e6:.0f} ms, {rest / below:.2%}"

    def run(self) -> str:
        start = time.monotonic()
        findings = [self.compare_outputs(), self.check_capture(), self.check_replay()]
        if self.trial.options.measure:
            findings.append(self.measure_capture())
        seconds = time.monotonic() - start
        name = f"{self.client.name} on {self.trial.driver.name}"
        return f"{name}: {'; '.join(findings)} ({seconds:.0f} s)"


def passes(trial: Trial) -> bool:
    client, prepared = trial.client, trial.folder / "prepared"
    try:
        if client.prepare and not prepared.exists():
            variables = {**DEBIAN.variables(trial.options), **client.environment}
            client.prepare(Session(prepared, variables))
        print(timing.time_client(trial) if trial.options.time else Check(trial).run(), flush=True)
    except CheckFailed as failure:
        print(f"{client.name} on {trial.driver.name}: FAILED: {failure}", flush=True)
        return False
    return True


def drivers_for(client: Client, options: argparse.Namespace) -> list[Driver]:
    """Says so if there are none."""
    if client.shared and not (SHARED / client.shared).exists():
        print(f"{client.name}: skipped, for want of {SHARED / client.shared}", file=sys.stderr)
        return []
    if not options.driver:
        return [client.drivers[0]]
    drivers = [driver for driver in client.drivers if {driver.name, "all"} & set(options.driver)]
    if not drivers:
        names = " and ".join(driver.name for driver in client.drivers)
        print(f"{client.name}: skipped, since it runs only on {names}", file=sys.stderr)
    return drivers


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
    parser.add_argument("--time", type=int, default=0)
    parser.add_argument(
        "--driver", action="append", choices=[*(driver.name for driver in DRIVERS), "all"]
    )
    parser.set_defaults(set=[])
    options = parser.parse_intermixed_args()
    if not set(options.clients) <= {*names, "all"}:
        parser.error(f"the clients are {', '.join(names)} and all")
    if options.time < 0:
        parser.error("--time takes a number of rounds")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    return options


def main() -> int:
    options = parse_options()
    wanted = set(options.clients) or {client.name for client in CLIENTS if client.by_default}
    clients = [client for client in CLIENTS if wanted & {client.name, "all"}]
    plan = [(client, drivers_for(client, options)) for client in clients]
    for client, drivers in plan:
        if drivers:
            install(client, drivers)
    if options.time:
        print(timing.HEADING, flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        passed = [
            passes(Trial(client, driver, options, folder / client.name))
            for client, drivers in plan
            for driver in drivers
        ]
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
