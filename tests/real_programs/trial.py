"""One client on one driver: what checking it and timing it have in common."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from clients import Client
from session import Driver, Session, require


@dataclass(frozen=True)
class Trial:
    client: Client
    driver: Driver
    options: argparse.Namespace
    folder: Path  # the client's, which its drivers share

    def place(self, name: str) -> Path:
        return self.folder / f"{self.driver.name}-{name}"

    def session(self, name: str, variables: dict[str, str]) -> Session:
        usual = {**self.driver.variables(self.options), **self.client.environment}
        return Session(self.place(name), {**usual, **variables})

    def settings(self) -> dict[str, str]:
        return {
            "VK_WHITTLE_" + key.upper().replace("-", "_"): value
            for key, _, value in (setting.partition("=") for setting in self.options.set)
        }

    def compare(self, expected: bytes, actual: bytes, printed: str) -> str:
        """`actual` and `printed` come from a run with the layer."""
        warnings = re.findall(r"whittle: warning: .{1,200}", printed)
        require(not warnings, "\n".join(warnings[:5]))
        if actual == expected:
            return "identical"
        require(len(actual) == len(expected), "the outputs differ in size")
        difference = max(abs(left - right) for left, right in zip(actual, expected))
        require(difference <= self.options.tolerance, f"the outputs differ by up to {difference}")
        return f"within {difference}"
