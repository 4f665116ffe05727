"""Builds one mutant, and tries the tests on it until one fails."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from mutants import Mutant

# Tests write TAP, so there is no need to wait for the rest once one has failed.
FAILURE = re.compile(rb"not ok")

# A mutant may loop without end. The limits are for each process.
LIMITED = ["prlimit", "--core=0", "--cpu=10"]


@dataclass(frozen=True)
class Killer:
    name: str
    command: list[str]
    seconds: float
    simulated: bool  # It loads the allocator on the simulated machine, not libompact-ref.so.


def flags(variable: str) -> list[str]:
    return shlex.split(os.environ[variable])


class Workshop:
    """Holds the unchanged objects, so that a mutant costs one compilation and one link."""

    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build.resolve()
        self.scratch = scratch
        self.objects: dict[Path, Path] = {}
        self.inputs: dict[Path, set[Path]] = {}
        for number, source in enumerate(map(Path, flags("REFERENCE_SOURCES"))):
            self.objects[source] = scratch / f"{number}.o"
            if not self.compile(source, self.objects[source], scratch):
                raise RuntimeError(f"{source} does not compile")
            rule = self.objects[source].with_suffix(".d").read_text()
            self.inputs[source] = set(map(Path, re.findall(r"allocator/\S+\.[ch]", rule)))

    @staticmethod
    def compile(source: Path, output: Path, overlay: Path) -> bool:
        command = [*flags("CC"), f"-iquote{overlay}", *flags("COMPILE_FLAGS"), "-O0", "-w", "-MMD"]
        arguments = ["-c", "-o", str(output), str(source)]
        return subprocess.run(command + arguments, capture_output=True, check=False).returncode == 0

    @contextmanager
    def tree_with(self, mutant: Mutant) -> Iterator["Tree | None"]:
        """A build folder that holds the mutant; None if it does not compile."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            folder = Path(name)
            changed = folder / mutant.path
            changed.parent.mkdir(parents=True)
            changed.write_text(mutant.text)

            objects = dict(self.objects)
            for source in (each for each in objects if mutant.path in self.inputs[each]):
                objects[source] = folder / objects[source].name
                if not self.compile(
                    changed if source == mutant.path else source, objects[source], folder
                ):
                    yield None
                    return
            yield Tree(folder, list(map(str, objects.values())), self.build)


class Tree:
    def __init__(self, folder: Path, objects: list[str], build: Path) -> None:
        self.folder = folder
        self.objects = objects
        for shared in ("tests/allocator/libhost.so", "lib/ompact", "bin", "helpers"):
            (folder / shared).parent.mkdir(parents=True, exist_ok=True)
            (folder / shared).symlink_to(build / shared)
        (folder / "lib/libompact-ref.so").symlink_to(os.environ["REFERENCE_SONAME"])

    def link(self, simulated: bool) -> None:
        if simulated:
            output = self.folder / "tests/allocator/libsimulated.so"
            rest = flags("SIMULATED_OBJECTS") + flags("SIMULATED_LDFLAGS")
        else:
            output = self.folder / "lib" / os.environ["REFERENCE_SONAME"]
            rest = flags("REFERENCE_LDFLAGS")
        if not output.exists():
            subprocess.run([*flags("CC"), "-o", str(output), *self.objects, *rest], check=True)

    def fails(self, killer: Killer) -> bool:
        self.link(killer.simulated)
        library = str(self.folder / "lib/libompact-ref.so")
        with subprocess.Popen(
            LIMITED + [word.replace("{library}", library) for word in killer.command],
            env={**os.environ, "BUILD": str(self.folder), "TMPDIR": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:

            def stop() -> None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)

            timer = threading.Timer(killer.seconds, stop)
            timer.start()
            failed = any(FAILURE.match(line) for line in process.stdout or ())
            if failed:
                stop()
            status = process.wait()
            timer.cancel()
        return failed or status != 0
