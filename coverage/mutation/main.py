"""Changes the reference allocator one condition or statement at a time, and lists what survives.

Run it as `make mutation MUTATION='OPTION... FILE...'`, which supplies the build's settings.
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from mutants import Mutant, mutants_of
from trial import Killer, Workshop

REQUIRED_PERCENT = 95
SHARDS = 8  # `ompact check` does not stop at a failure, so it is run in parts.
EQUIVALENTS = Path("coverage/mutation/equivalent.txt")
TESTS = Path("suites/self/allocator")
SURVIVED, EQUIVALENT, UNCOMPILABLE = "survived", "equivalent", "did not compile"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make mutation MUTATION=", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: all of allocator/")
    parser.add_argument(
        "--by",
        choices=["units", "tests", "check", "all"],
        default="all",
        help="the allocator's unit tests, all its tests, `ompact check`, or all in turn (default)",
    )
    parser.add_argument("--sample", type=int, metavar="N", help="try only N mutants")
    parser.add_argument("--seed", type=int, default=1, help="for --sample")
    parser.add_argument("--match", default="", metavar="TEXT", help="only mutants named so")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    for file in arguments.files:
        if not file.is_file() or file.parts[0] != "allocator":
            parser.error(f"{file} is not a file under allocator/")
    return arguments


def choose_killers(by: str, build: Path) -> list[Killer]:
    """In rising order of cost."""
    units = [
        Killer(test.name, [str(build / "tests/allocator" / test.stem)], 20, simulated=True)
        for test in sorted(TESTS.glob("*_test.c"))
    ]
    tests = units + [
        Killer(test.name, ["bash", str(test)], 120, simulated=False)
        for test in sorted(TESTS.glob("*_test.sh"))
    ]
    command = [str(build / "bin/ompact"), "check", "{library}", "--jobs", "1", "--timeout", "10"]
    check = [
        Killer("ompact check", [*command, "--shard", f"{shard}/{SHARDS}"], 120, simulated=False)
        for shard in range(1, SHARDS + 1)
    ]
    return {"units": units, "tests": tests, "check": check, "all": tests + check}[by]


def read_equivalents() -> set[str]:
    """Paragraphs: a reason in lines that start with #, and then the mutants that it is for."""
    paragraphs = [text for text in EQUIVALENTS.read_text().split("\n\n") if text.startswith("#")]
    return {line for text in paragraphs for line in text.splitlines() if not line.startswith("#")}


class Judge:
    def __init__(self, workshop: Workshop, killers: list[Killer]) -> None:
        self.workshop = workshop
        self.killers = killers
        self.equivalents = read_equivalents()
        self.kills: Counter[tuple[str, str]] = Counter()

    def fate(self, mutant: Mutant) -> str:
        """The name of what killed it, or why nothing did."""

        def promise(killer: Killer) -> tuple[bool, int, int]:
            return (
                not killer.simulated,
                -self.kills[mutant.function, killer.name],
                -self.kills[str(mutant.path), killer.name],
            )

        # The quick tests would still expose a wrong claim. The slow ones would only cost time.
        excused = mutant.name in self.equivalents
        killers = [killer for killer in self.killers if killer.simulated or not excused]

        with self.workshop.tree_with(mutant) as tree:
            if tree is None:
                return UNCOMPILABLE
            for killer in sorted(killers, key=promise):
                if tree.fails(killer):
                    self.kills.update([(mutant.function, killer.name)])
                    self.kills.update([(str(mutant.path), killer.name)])
                    return killer.name
        return EQUIVALENT if excused else SURVIVED


def judge_all(judge: Judge, mutants: list[Mutant], jobs: int) -> Counter[str]:
    fates: Counter[str] = Counter()
    pool = ThreadPoolExecutor(jobs)
    try:
        for mutant, fate in zip(mutants, pool.map(judge.fate, mutants)):
            if fate in (SURVIVED, EQUIVALENT):
                print(f"{fate:10} line {mutant.line:<3} {mutant.name}", flush=True)
            elif fate != UNCOMPILABLE and mutant.name in judge.equivalents:
                print(f"{fate} killed a mutant that is listed as equivalent: {mutant.name}")
            fates[fate] += 1
    finally:
        pool.shutdown(cancel_futures=True)
    return fates


def report(fates: Counter[str]) -> float:
    tried = fates.total() - fates[UNCOMPILABLE]
    killed = tried - fates[SURVIVED] - fates[EQUIVALENT]
    if fates[UNCOMPILABLE] > tried:
        sys.exit("mutation: most mutants do not compile, so a rate would mean nothing")
    percent = 100 * killed / max(tried, 1)
    for fate, count in fates.most_common():
        print(f"{count:6} {fate}")
    print(f"{killed} of {tried} mutants died: {percent:.1f}%, counting equivalent ones as alive.")
    return percent


def main() -> int:
    arguments = parse_arguments()
    build = Path(os.environ["BUILD"]).resolve()
    sources = sorted(Path("allocator").rglob("*.[ch]"))
    everything = [mutant for source in sources for mutant in mutants_of(source)]
    mutants = [
        mutant
        for mutant in everything
        if mutant.path in (arguments.files or sources) and arguments.match in mutant.name
    ]
    if arguments.sample is not None and arguments.sample < len(mutants):
        chosen = set(random.Random(arguments.seed).sample(mutants, arguments.sample))
        mutants = [mutant for mutant in mutants if mutant in chosen]
    if not mutants:
        sys.exit("mutation: no mutant matches")

    stale = read_equivalents() - {mutant.name for mutant in everything}
    for name in sorted(stale):
        print(f"{EQUIVALENTS} names no mutant: {name}")

    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(Workshop(build, Path(scratch)), choose_killers(arguments.by, build))
        control = judge.fate(replace(mutants[0], change="", text=mutants[0].path.read_text()))
        if control != SURVIVED:
            sys.exit(f"mutation: the unchanged allocator fails already: {control}")
        percent = report(judge_all(judge, mutants, arguments.jobs))

    gated = len(mutants) == len(everything) and arguments.by == "all"
    return 1 if stale or (gated and percent < REQUIRED_PERCENT) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
