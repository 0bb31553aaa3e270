"""Runs openskill's default model on files in the current folder.

Prints the seconds of one pass over the training games, and then any held-out log-loss.
"""

import csv
import importlib
import itertools
import math
import sys
import time
from collections import defaultdict
from typing import Any

Game = list[list[str]]  # its sides, best first

model: Any = importlib.import_module("openskill.models").PlackettLuce()
ratings: dict[str, Any] = defaultdict(model.rating)


def games_in(path: str) -> list[Game]:
    """Reads winners and losers, of whom a team's are parted by semicolons, or else the places in races."""
    with open(path, newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    if "winner" in rows[0]:
        return [[row["winner"].split(";"), row["loser"].split(";")] for row in rows]
    races = itertools.groupby(rows, lambda row: row["race"])
    return [[[row["driver"]] for row in race if row["position"].isdigit()] for _, race in races]


def rated(game: Game) -> list[list[Any]]:
    return [[ratings[player] for player in side] for side in game]


def main(train: str, test: str = "") -> None:
    games = games_in(train)
    start = time.perf_counter()
    for game in games:
        for side, updated in zip(game, model.rate(rated(game)), strict=True):
            ratings.update(zip(side, updated, strict=True))
    print(time.perf_counter() - start, end=" ")
    if test:
        pairs = [list(pair) for game in games_in(test) for pair in itertools.combinations(game, 2)]
        loss = -sum(math.log(model.predict_win(rated(pair))[0]) for pair in pairs) / len(pairs)
        print(f"{loss:.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
