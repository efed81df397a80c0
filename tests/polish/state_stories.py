"""Stories with state: small ones grown at random, and large ones built to a pattern."""

from itertools import count
from random import Random


def random_story(seed):
    """It uses every key of state, and about half of them have a dead end."""
    return _Grower(Random(seed)).story(f"Grown {seed}")


class _Grower:
    def __init__(self, chance):
        self.chance, self.numbers, self.done = chance, count(), []
        self.hubs = [f"room{n}" for n in range(chance.choice([0, 1, 1, 2]))]
        self.state = {
            "coins": {"start": chance.randint(0, 3), "max": 3, "show": "Coins"},
            "nerve": {"min": -1, "max": 1},
            "wet": self.maybe(0.5),
            "sky": {"of": ["clear", "grey", "black"]},
        }
        if self.maybe(0.25):
            self.state["score"] = {"max": 2, "set_by": "game"}
        self.asks_canon = self.maybe(0.25)

    def maybe(self, odds):
        return self.chance.random() < odds

    def some(self, **odds_and_makers):
        return {
            key.rstrip("_"): make()
            for key, (odds, make) in odds_and_makers.items()
            if self.maybe(odds)
        }

    def condition(self, canon=False, depth=0):
        pick = self.chance.choice
        if depth < 2 and self.maybe(0.3):
            parts = (self.condition(canon, depth + 1) for _ in range(2))
            return pick(["({} or {})", "({} or {})", "{} and {}", "not ({} and {})"]).format(*parts)
        tests = [f"coins {pick(['<', '<=', '>=', '!='])} {pick([1, 2])}", "nerve >= 0", "not wet"]
        tests += ["coins - nerve > 1", "0 < coins < 3", f"sky {pick(['==', '!='])} grey", "wet"]
        tests += ["score == 2"] * ("score" in self.state)
        tests += ["carrying(oar)", "not carrying(oar)"] * (canon and self.asks_canon)
        if self.done:
            tests += [pick(self.done), f"not {pick(self.done)}", f"{pick(self.done)} + wet == 1"]
        return pick(tests)

    def statements(self):
        every = ["coins += 1", "coins -= 2", "nerve = -nerve", "nerve += wet", "nerve -= coins"]
        every += ["wet = not wet", "sky = grey", "sky = black", "coins = roll(2) + roll(2) - 2"]
        return self.chance.sample([*every, "wet = roll(3) > coins"], self.chance.randint(1, 2))

    def told(self, key):
        fancy = f"At {key}, with {{coins}}, {{{self.condition()}: so | not so}}."
        text = fancy if self.maybe(0.25) else f"At {key}."
        return {"id": key, "text": text, **self.some(do=(0.5, self.statements))}

    def option(self, *ways):
        key, kind = f"act{next(self.numbers)}", self.chance.random()
        made = self.told(key)
        if kind < 0.12:
            made |= {"auto": True, "if": self.condition()}
        else:
            made |= {"says": [f"utter {key}"]} if kind < 0.22 else {"choice": f"Do {key}"}
            made |= self.some(if_=(0.4, lambda: self.condition(True)), again=(0.5, lambda: True))
        if self.maybe(0.08):
            made["ending"] = f"Ended by {key}"
        elif ways and self.maybe(0.4):
            made["go"] = self.chance.choice(ways)
        self.done.append(key)
        return made

    def beat(self, after, **fixed):
        made = self.told(f"beat{next(self.numbers)}") | {"after": after} | fixed
        if after:
            made |= self.some(if_=(0.25, self.condition), choice=(0.4, lambda: f"To {made['id']}"))
        if self.maybe(0.5):
            ways = (*self.hubs, *self.hubs, "onward")
            made["options"] = [self.option(*ways) for _ in range(self.chance.randint(1, 2))]
            made |= self.some(until=(0.25, lambda: self.condition(True)))
        return made

    def story(self, title):
        hubs = {}
        for key in self.hubs:
            leave = {"id": f"quit_{key}", "choice": f"Quit {key}", "go": "back", "again": True}
            own = [self.option(*self.hubs, "back", "onward"), *[leave] * self.maybe(0.9)]
            hubs[key] = self.told(key) | {"options": own}
        beats, dilemmas, tails = [], {}, []
        for n in range(self.chance.randint(2, 4)):
            beats.append(self.beat(tails))
            tails = [beats[-1]["id"]]
            if len(dilemmas) < 2 and self.maybe(0.3):
                paths = {
                    key: {"choice": f"Bear {key}", "consequence": f"You bore {key}."}
                    | self.some(if_=(0.25, lambda: self.condition(True)))
                    for key in (f"left{n}", f"right{n}")
                }
                dilemmas[f"fork{n}"] = {
                    "paths": paths,
                    "residue": self.chance.choice(["none", "light"]),
                }
                beats += [self.beat(tails, path=key) for key in paths]
                tails = [beat["id"] for beat in beats[-2:]]
                self.done += paths
        beats.append({"id": "home", "text": "Home.", "after": tails, "ending": "Home"})
        story = {"title": title, "objects": ["oar"], "state": self.state, "beats": beats}
        story |= self.some(options=(0.25, lambda: [self.option("back", "onward", *self.hubs)]))
        return story | {"hubs": hubs, "dilemmas": dilemmas}
