#!/usr/bin/env python3
"""Runs `whittle reduce` and spirv-reduce on the same tasks, with one job each, and compares their
test calls, their results' sizes and the processor time that each spends outside its tests.

    . build/test-env.sh && tests/reduce/bench/compare.py

Each core takes a task. Tasks on real shaders are left out where their folder is absent.
"""
import argparse
import ctypes
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Callable, Optional

# A task is a module and a test. "SEED-FORM:OPTIONS" is a generated module.
TASKS = [
    ("captured/ggml/e3a65a8cff0caeaf.spv", "opcode FDiv"),
    ("captured/ggml/58af04556174ebea.spv", "opcode FDiv"),
    ("captured/chromium/98ca632e0fc17256.spv", "opcode FDiv"),
    ("captured/ffmpeg5-placebo/50d78d715564c056.spv", "opcode FDiv"),
    ("captured/gtk4/25b1f5d15666f845.spv", "opcode FDiv"),
    ("captured/gtk4/2298d0cc757264ec.spv", "opcode Fwidth FNegate"),
    ("captured/vkd3d/ff05f5c73a27ca4a.spv", "opcode FDiv"),
    ("captured/ffmpeg9-vk/66d75fa9fef9ffb3.spv", "opcode ImageWrite"),
    ("captured/ffmpeg9-ffv1/1147e16aff37c458.spv", "opcode ControlBarrier LoopMerge"),
    ("captured/vkfft/91d82c2ed312cce6.spv", "opcode UDiv"),
    ("samples/slang/computeraytracing/raytracing.comp.spv", "opcode ImageQuerySize Dot"),
    ("samples/glsl/raytracingreflections/closesthit.rchit.spv", "opcode Phi Dot"),
    ("samples/slang/tessellation/pntriangles.tesc.spv", "opcode Dot FDiv"),
    ("1-memory:--bytes 40000", "opcode Switch IMul"),
    ("2-ssa:--bytes 280000", "opcode Phi LoopMerge"),
    ("samples/glsl/pbrbasic/pbr.frag.spv", "chain FSub:FMul:FAdd LoopMerge"),
    ("samples/glsl/computeraytracing/raytracing.comp.spv", "chain Dot:FNegate:FMul"),
    ("samples/hlsl/computecloth/cloth.comp.spv", "chain ExtInst:FSub:VectorTimesScalar"),
    ("samples/hlsl/instancing/instancing.vert.spv", "chain Load:VectorTimesMatrix"),
    ("captured/ggml/3d36e2c00488e401.spv", "chain IAdd:INotEqual:BranchConditional"),
    ("captured/ffmpeg5-placebo/7ddd52c8f1f002cb.spv", "chain FMul:FAdd:ImageSampleImplicitLod"),
    ("captured/ffmpeg9-placebo/605743622c2f7e02.spv",
     "chain ImageSampleExplicitLod:CompositeExtract:FMul"),
    ("captured/ffmpeg9-vk/cf2d6c77d13a7eb1.spv", "chain ConvertPtrToU:IAdd:ConvertUToPtr"),
    ("captured/gtk4/4adb12bd2b2feddb.spv", "chain FunctionCall:CompositeExtract"),
    ("captured/vkfft/5230311fe2252c99.spv", "chain UDiv:IMul:IAdd"),
    ("captured/zink-piglit/312217295b0ed132.spv", "chain FOrdEqual:CompositeConstruct:Select"),
    ("samples/hlsl/pbrtexture/prefilterenvmap.frag.spv", "chain Dot:ExtInst"),
    ("samples/slang/hdr/gbuffer.frag.spv", "chain ImageSampleImplicitLod:VectorShuffle"),
    ("3-memory:--bytes 20000", "chain Load:IMul:IAdd:Store LoopMerge"),
    ("4-ssa:--bytes 100000 --shape long-function", "chain Phi:IAdd:Phi"),
    ("samples/slang/pbribl/pbribl.frag.spv", "spirv-opt --loop-peeling"),
    ("samples/slang/deferredshadows/deferred.frag.spv", "spirv-opt --loop-peeling"),
    ("5-memory:--bytes 20000 --features 256", "spirv-opt --merge-return"),
    ("6-ssa:--bytes 10000 --features 256", "spirv-opt --merge-return"),
    ("10-ssa:--bytes 6000 --features 256", "spirv-opt --merge-return"),
    ("7-memory:--bytes 3500", "driver"),
    ("8-ssa:--bytes 3500", "driver"),
    ("12-ssa:--bytes 3500", "driver"),
    ("13-ssa:--bytes 3500", "driver"),
    ("14-ssa:--bytes 3500", "driver"),
]

MOST_SECONDS = 150  # of wall time, after which a reducer counts as failed

# $1 is the pass, $2 the exit status that it had on the input, and $3 the candidate.
SPIRV_OPT_TEST = """#!/bin/sh
echo >> "$CALL_COUNTER"
spirv-opt --skip-validation "$1" "$3" -o /dev/null
test $? = "$2"
"""


@dataclass
class Result:
    calls: int
    size: int  # 0 if the reducer failed
    seconds: float


def programs() -> Path:
    return Path(os.environ["WHITTLE_TEST_BUILD"]) / "tests"


def find_module(name: str, folder: Path) -> Optional[Path]:
    if ":" not in name:
        shared = os.environ.get("WHITTLE_TEST_SHARED")
        return Path(shared, "corpus", name) if shared else None
    stem, options = name.split(":")
    subprocess.run([programs() / "whittle-generate", "--seed", stem.split("-")[0],
                    *options.split(), folder], check=True, stdout=subprocess.DEVNULL)
    return folder / f"{stem}.spv"


def make_test(test: str, module: Path, folder: Path) -> list[str]:
    kind, *arguments = test.split()
    if kind == "driver":
        program = str(programs() / "computes-word")
        return [program, *subprocess.check_output([program, module], text=True).split()]
    if kind == "spirv-opt":
        script = folder / "test.sh"
        script.write_text(SPIRV_OPT_TEST)
        script.chmod(0o755)
        status = subprocess.run([kind, *arguments, module, "-o", os.devnull],
                                stderr=subprocess.DEVNULL).returncode
        if status == 0:
            sys.exit(f"{test} does not fail on {module}; the tasks need SPIRV-Tools 2026.2")
        return [str(script), *arguments, str(status if status > 0 else 128 - status)]
    return [str(programs() / "has-chains"), *arguments]


def own_seconds(process: "subprocess.Popen[bytes]") -> float:
    """Waits for the process, and returns its processor time without its children's."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock))
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.clock_gettime(clock.value)
    process.wait()
    return seconds


def run(reducer: list[str], module: Path, test: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        counter, output = Path(folder, "calls"), Path(folder, "out.spv")
        counter.touch()
        process = subprocess.Popen(
            [*reducer, "--scalar-block-layout", "--step-limit=1000000", module, "-o", output, "--",
             *test], cwd=folder, env={**os.environ, "CALL_COUNTER": str(counter)},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        limit = threading.Timer(MOST_SECONDS, os.kill, [process.pid, signal.SIGKILL])
        limit.start()
        seconds = own_seconds(process)
        limit.cancel()
        size = output.stat().st_size if process.returncode == 0 else 0
        return Result(counter.stat().st_size, size, seconds)


def compare(name: str, test: str,
            known_peer: Optional[dict[str, Any]]) -> Optional[tuple[int, Result, Result]]:
    """Returns the module's size, our result and the peer's; nothing if the module is absent."""
    with tempfile.TemporaryDirectory() as folder:
        module = find_module(name, Path(folder))
        if not module:
            return None
        command = make_test(test, module, Path(folder))
        ours = run([os.environ["WHITTLE_TEST_TOOL"], "reduce"], module, command)
        peer = Result(**known_peer) if known_peer else run(["spirv-reduce"], module, command)
        return module.stat().st_size, ours, peer


def print_means(title: str, pairs: list[tuple[Result, Result]]) -> None:
    def mean(measure: Callable[[Result], float]) -> float:
        ratios = [measure(peer) / measure(ours) for ours, peer in pairs if ours.size and peer.size]
        return statistics.geometric_mean(ratios) if ratios else math.nan

    print(f"{title:9} {len(pairs):2} tasks: {mean(lambda result: result.calls):5.2f}x fewer calls, "
          f"{mean(lambda result: result.size):4.2f}x smaller, "
          f"{mean(lambda result: result.seconds):5.1f}x less time outside the tests; failed: "
          f"{sum(not ours.size for ours, _ in pairs)} ours, "
          f"{sum(not peer.size for _, peer in pairs)} spirv-reduce's")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("filter", nargs="*", help="run only tasks that hold one of these texts")
    parser.add_argument("--peer-results", type=Path, metavar="FILE",
                        help="keep spirv-reduce's results here, and reuse those that it holds")
    options = parser.parse_args()
    kept = options.peer_results
    known = json.loads(kept.read_text()) if kept and kept.exists() else {}
    tasks = {f"{test} {name}": (name, test) for name, test in TASKS}
    chosen = [task for task in tasks
              if not options.filter or any(text in task for text in options.filter)]
    by_kind: dict[str, list[tuple[Result, Result]]] = {}
    print(f"{'ours / spirv-reduce':48} {'input':>7} {'calls':^13} {'bytes':^13} {'ms':^15}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = pool.map(lambda task: compare(*tasks[task], known.get(task)), chosen)
        for task, outcome in zip(chosen, outcomes):
            if not outcome:
                continue
            name, test = tasks[task]
            size, ours, peer = outcome
            if kept and task not in known:
                known[task] = asdict(peer)
                kept.write_text(json.dumps(known))
            print(f"{test[:26]:26} {name[-21:]:21} {size:7} {ours.calls:5} /"
                  f"{peer.calls:6} {ours.size:5} /{peer.size:6} {ours.seconds * 1000:6.0f} /"
                  f"{peer.seconds * 1000:7.0f}", flush=True)
            by_kind.setdefault(test.split()[0], []).append((ours, peer))
    pairs = [pair for group in by_kind.values() for pair in group]
    print("\nGeometric means, over the tasks that both finished:")
    for title, group in [*by_kind.items(), ("all", pairs)]:
        print_means(title, group)
    return int(any(not ours.size for ours, _ in pairs))


if __name__ == "__main__":
    sys.exit(main())
