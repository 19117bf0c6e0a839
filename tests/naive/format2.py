"""Authors of random books in format 2."""

from tests.naive.author import Author


class ThingsAuthor(Author):
    """Groups, stashes, states, defines and unknowns."""

    def __init__(self, rng, flavour):
        super().__init__(rng, "counters" if rng.random() < 0.6 else "flags")
        self.size = min(self.size, 7)
        self.has_state, self.has_unknowns, self.defines = self.maybe(0.5), self.maybe(0.4), []

    def header(self):
        pick = self.pick
        members = [pick("", "", "", "2 * ") + flag for flag in self.flags[1:]] + ["gold"] * (
            self.money and self.maybe(0.6)
        )
        if self.maybe(0.6):
            members.append("key")
        lines = [f"group pack{pick('', ' max 1', ' max 2', ' max 2', ' max 1 + key')}: {', '.join(members)}"]
        if self.maybe(0.2):
            lines.append("group hands max 1: key, gem")
        if self.has_state:
            lines.append(f"state mood{pick('', ' = calm')} of calm, angry, sad")
        for name in ["rest", "camp"][: pick(0, 1, 2)]:
            lines.append(f"define {name}: {self.guarded(self.effects())}")
            self.defines.append(name)
        if self.maybe(0.25):
            lines.append(f"after {pick('', 'no ')}fight if {self.condition()}: {self.effect()}")
        return lines + super().header()

    def effect(self):
        if self.maybe(0.55):
            return super().effect()
        some = self.pick("pack", "pack", self.flag(), *["gold"] * self.money)
        options = [f"stash {some}", f"restore {some}", "restore pack", f"lose {self.pick('', '1 of ', '2 of ')}pack"]
        options += ["lose all gold, gem"] * self.money
        options += [f"mood = {self.pick('calm', 'angry', 'sad')}"] * 2 * self.has_state
        return self.pick(*options, *[f"do {name}" for name in self.defines] * 2)

    def atom(self, words):
        options = [f"pack {self.pick('>=', '<', '=')} {self.pick(1, 2)}"]
        options += [f"mood {self.pick('=', '!=')} {self.pick('calm', 'angry')}"] * self.has_state
        options += [f'{self.pick("", "not ")}unknown "it {self.pick("rains", "is late")}"'] * 2 * self.has_unknowns
        return self.pick(*options) if self.maybe(0.35) else super().atom(words)


class ClausesAuthor(Author):
    """Standing bonuses, modifiers, mock fights, escapes at a price, and what follows a round or a fight."""

    def __init__(self, rng, flavour):
        super().__init__(rng, rng.choice(["fighting-fantasy", "lone-wolf"]))
        self.size = min(self.size, 5)
        self.has_copies = self.maybe(0.35)
        self.skill = "skill" if self.life == "stamina" else "combat_skill"

    def header(self):
        pick, lines = self.pick, super().header()
        if self.has_copies:
            lines.append("counter kept = 2 max 9")
        if self.maybe(0.5):
            lines.append(f"bonus {pick(2, -3, 12)}{pick('', ' if key', ' if key', ' if gem and not key')}")
        if self.maybe(0.3):
            asked = pick("slain", "wounds > 0", "rounds >= 2", "health(foe) > 0", self.flag())
            lines.append(f"after fight{pick('', f' if {asked}')}: {self.effect()}")
        if self.maybe(0.2):
            lines.append(f'after fight if gem: may "Drink": lose gem; {self.life} += 2')
        if self.maybe(0.25):
            lines.append(f"after no fight{pick('', ' if key')}: {pick(f'{self.life} += 1', self.effect())}")
        return lines

    def statements(self, here, words):
        lines = super().statements(here, words)
        if self.has_copies and self.maybe(0.6):
            words += ["kept > 2", f"kept = {self.life}"]
            wounds = ["health(foe)"] * 2 * lines[0].startswith("fight")
            lines.append(f"kept = {self.pick(self.life, f'kept - {self.life} + 3', *wounds)}")
        return lines

    def fight(self, here, words):
        pick, maybe = self.pick, self.maybe
        if self.rules == "lone-wolf":
            health = pick(3, 6, 9, *["kept"] * 2 * self.has_copies)
            line = f'fight "Giak" combat_skill {pick(4, 10, 13, 17, 25)} endurance {health}'
        else:
            line = "fight " + " and ".join(self.foe() for _ in range(pick(1, 1, 1, 2)))
        for clause in self.rng.sample(["bonus", "deals", "takes", "drains"], pick(0, 1, 1, 2)):
            rounds = pick("", " for 1", " for 2")
            value = pick(-3, 4, "6 * key") if clause == "bonus" else pick(1, 2, 2, "1 + gem", *[0, 0] * bool(rounds))
            line += f" {clause} {value}{rounds}"
        is_mock = maybe(0.25)
        line += " without key" * maybe(0.25) + " mock" * is_mock
        if maybe(0.2):
            line += " until " + pick("rounds >= 2", "health(foe) <= 2", "wounds > 0", 'unknown "it yields"')
        if maybe(0.4):
            asked = pick(self.condition(), self.condition(), "wounds > 0", 'unknown "the door is open"')
            line += f" escape {self.target(here)}{pick('', '', ' after 1')}{pick('', f' if {asked}')}"
            line += pick("", f": {{ {self.effects()} }}")
        if maybe(0.35):
            jump = f"if {pick('rounds >= 2', 'wounds > 0')}: goto {self.target(here)}"
            effects = [f"{self.life} -= 1", f"{self.skill} = 5", self.guarded(self.effect())]
            effect = pick(*effects, jump, *[f"initial {self.life} = 3"] * is_mock)
            line += f" each round: {{ {effect} }}"
        words += self.rng.sample(["slain", "not slain", "health(foe) > 1", "wounds >= 2", "hits >= 1", "rounds = 1"], 2)
        return pick("", "", "", f"if {self.condition()}: ", 'may "Attack": ') + line


class ScenesAuthor(Author):
    """Scenes, with loops among them that may have no decision or no way out; and `say`."""

    def __init__(self, rng, flavour):
        super().__init__(rng, rng.choice(["flags", "flags", "counters", "counters", "everything"]))
        self.size = min(self.size, 5)

    def section(self, here):
        if self.maybe(0.35):
            return super().section(here)
        names = ["a", "b", "c"][: self.pick(1, 2, 2, 3)]
        lines = self.place(here, names, "a")
        for name, following in zip(names, [*names[1:], None], strict=True):
            lines += [f"scene {name}", *(f"  {line}" for line in self.place(here, names, following))]
        return lines

    def place(self, here, names, following):
        pick, lines, words = self.pick, [f"gain {self.flag()}"] * self.maybe(0.3), []
        for _ in range(pick(0, 0, 1, 1, 2)):
            lines += self.statements(here, words)
        if self.maybe(0.3):
            lines.append(pick("", f"if {self.condition(words)}: {{}} else: ", f"if {self.flag()}: ") + 'say "Well."')
        if self.maybe(0.25):
            lines.append(f"if {self.condition(words)}: goto scene {pick(*names)}")
        if following and self.maybe(0.4):
            return [*lines, pick(*[f"goto scene {following}"] * 8, f"goto scene {pick(*names)}", "end", "win")]
        for name in filter(None, [following, *[pick(*names)] * self.maybe(0.6)]):
            guard = pick("", "", f" if {self.condition(words)}", " otherwise")
            lines.append(f'-> scene {name} "Look"{guard}{pick("", f": {self.effects()}")}')
        return lines + self.choices(here, words) if not following or self.maybe(0.4) else lines
