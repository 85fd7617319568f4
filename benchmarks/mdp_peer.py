"""MDP's quadratic slow features of a .npy of runs. Prints their time and their slowness values."""

import importlib
import json
import sys
import time

import numpy as np


def main() -> None:
    mdp = importlib.import_module("mdp")
    runs = np.load(sys.argv[1])
    runs = runs.reshape(*runs.shape[:2], -1)
    start = time.perf_counter()
    slow = mdp.nodes.SFANode(output_dim=int(sys.argv[2]), dtype="float32")
    whitening = mdp.nodes.WhiteningNode(output_dim=100, dtype="float32")
    mdp.Flow([whitening, mdp.nodes.QuadraticExpansionNode(), slow]).train([runs, None, runs])
    print(json.dumps({"seconds": time.perf_counter() - start, "slowness": slow.d.tolist()}))


if __name__ == "__main__":
    main()
