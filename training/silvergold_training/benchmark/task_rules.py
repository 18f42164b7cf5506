"""The rules of the released tasks."""

from pathlib import Path

from silvergold_env import PRESETS, Rules

STANDARD = PRESETS["standard"]
# With all 50 cards the heuristic averages 48 of 52 points alone, which leaves no room above it.
SHORT_DECK = Rules(deck={card: (copies + 1) // 3 for card, copies in STANDARD.deck.items()})
FEW_ISLANDS = Rules(
    islands=[
        ["~cb~ge~g", "bghhgffb", "dahhcafh", "fdhghgdg", "eeeceehc", "~.fheffg", "fd.~cbda", "~~d~~g~h"],
        ["gdf~~ggh", "hdh~fbdh", "hfhbehac", "~fb.ehd~", "~fgdbgef", "df.eghfg", "~cchcgca", "eeg~a~~e"],
        ["f~e~~efa", "g~bcehg~", ".echcddh", "~dgbhgg~", "~gcbgedh", "dbffg.eh", "~ehhhfdf", "af~cfhag"],
        ["dbd~c~f~", "~hegcf.e", "chhhhehf", "~fafffg~", "dghedgba", "~cfaddhe", ".ggchegb", "~g~bh~ge"],
    ]
)
SMALL = Rules(
    land=16,
    goals={"star": 3, "triangle": 4, "square": 4, "circle": 5},
    deck={"I2": 1, "I3": 1, "L3": 2, "O4": 2, "T4": 2, "S4": 1, "L4": 1},
)
MEDIUM = Rules(
    land=20,
    goals={"star": 2, "triangle": 3, "square": 4, "circle": 5, "diamond": 6},
    deck={"I2": 1, "I3": 2, "L3": 2, "O4": 2, "T4": 2, "S4": 2, "L4": 1},
)
# Both decks have as many cards of each size as the standard one, and share no shape of four or five cells.
_SMALL_CARDS = {"I2": 3, "I3": 4, "L3": 5}
SEEN_SHAPES = Rules(deck={**_SMALL_CARDS, "I4": 8, "S4": 8, "L4": 9, "X5": 4, "P5": 5, "V5": 4})
UNSEEN_SHAPES = Rules(deck={**_SMALL_CARDS, "O4": 12, "T4": 13, "U5": 7, "W5": 6})

# Dealt once by the standard rules, so they differ from the test's islands by chance alone.
_ISLANDS = Path(__file__).with_name("islands.txt").read_text("utf-8").split()


def first_islands(count: int) -> Rules:
    return Rules(islands=_ISLANDS[:count])
