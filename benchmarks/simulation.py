"""Long runs of the sync simulation, one for each seed. It exits 1 if any finds a fault."""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.claims_simulation import ClaimsSimulation
from tests.support.simulation import Simulation


def run(options, seed):
    with tempfile.TemporaryDirectory() as scratch:
        kind = ClaimsSimulation if options.claims else Simulation
        simulation = kind(Path(scratch), seed, options.machines)
        faults = simulation.run(options.operations)
    stepped_in = simulation.done["checks that stepped in"]
    print(f"Seed {seed}: {faults or 'no fault'}; the checks stepped in {stepped_in} times", flush=True)
    return faults, simulation.done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=500, help="in each run")
    parser.add_argument("--machines", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1, help="the first")
    parser.add_argument("--claims", action="store_true", help="agents in claimed and unclaimed projects")
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(run, options), range(options.seed, options.seed + options.runs)))
    total = Counter()
    for _, done in results:
        total.update(done)
    print(", ".join(f"{count} {name}" for name, count in total.most_common()))
    return any(faults for faults, _ in results)


if __name__ == "__main__":
    sys.exit(main())
