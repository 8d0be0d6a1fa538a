"""Every built-in lab and 300 random ones, on the model and on real threads. Exits with 1 if any of them differs.

python tests/real/lab_agreement.py [COUNT [FIRST_SEED]]
"""

import sys
from collections import Counter

from sim.lab import built_in_labs, lab_to_toml, make_lab
from sim.real.lab.agreement import compare_lab
from tests.lab.random_labs import random_lab


def check(kind, labs):
    tally = Counter()
    for name, lab in labs:
        comparison = compare_lab(lab)
        same = comparison.verdicts.count("same")
        tally.update(labs=1, agree=same == len(lab.steps), steps=len(lab.steps))
        if same < len(lab.steps):
            print(f"{name} differs at the last of these steps")
            print(lab_to_toml(make_lab(lab.steps[: same + 1], pid1=lab.pid1)), end="")
            print("model:", comparison.model.outcomes[same].seen)
            print("real: ", *comparison.real[same : same + 1], flush=True)
    print(f"{tally['agree']} of {tally['labs']} {kind} labs agree at every step ({tally['steps']:,} steps)")
    return tally["agree"] == tally["labs"]


def main(count=300, first=0):
    built_in = check("built-in", ((lab.name, lab) for lab in built_in_labs()))
    drawn = check("random", ((f"seed {seed}", random_lab(seed)) for seed in range(first, first + count)))
    return 0 if built_in and drawn else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
