"""A long run of the sync simulation: python benchmarks/simulation.py [--operations N] [--machines N] [--seed N]"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.support.simulation import Simulation


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("operations", 2000), ("machines", 5), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        simulation = Simulation(Path(scratch), options.seed, options.machines)
        faults = simulation.run(options.operations)
    print(", ".join(f"{count} {name}" for name, count in simulation.done.most_common()))
    print(
        f"Converged in {time.monotonic() - began:.0f} s, with {len(simulation.must_survive)} facts that must survive."
    )
    print(faults or "No fact was lost, no deleted note came back, and the index is right.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
