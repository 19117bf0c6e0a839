"""Writes a random book, a line at a time."""


class Author:
    def __init__(self, rng, flavour):
        self.rng = rng
        self.extras = flavour == "everything"
        self.branching = flavour == "branches"
        self.rules = flavour if flavour in ("fighting-fantasy", "lone-wolf") else None
        if self.extras:
            self.rules = self.pick(None, "fighting-fantasy", "fighting-fantasy", "lone-wolf")
        self.life = {"fighting-fantasy": "stamina", "lone-wolf": "endurance"}.get(self.rules)
        self.money = flavour in ("counters", "branches") or self.extras
        if self.money and not self.life:
            self.life = "health"
        self.size = rng.randint(4, 7 if self.rules else 10)
        self.flags = ["key", "gem", "rope", "curse"][: rng.randint(2, 3 if self.life else 4)]

    def pick(self, *options):
        return self.rng.choice(options)

    def maybe(self, chance):
        return self.rng.random() < chance

    def flag(self):
        return self.rng.choice(self.flags)

    def book(self):
        lines = self.header()
        for here in range(1, self.size):
            lines += [f"section {here}", *(f"  {line}" for line in self.section(here))]
        last = [self.guarded(self.effect())] if self.maybe(0.2) else []
        if self.maybe(0.15):
            last.append(f"if {self.condition()}: death")
        return [*lines, f"section {self.size}", *(f"  {line}" for line in [*last, "win"])]

    def header(self):
        pick, number = self.pick, self.rng.randint
        lines = [f"rules {self.rules}"] if self.rules else []
        if self.rules == "fighting-fantasy":
            lines += [
                f"counter skill = {number(6, 8)}",
                f"counter stamina = {pick(3, 4, 5, 6, '1d2 + 2')}",
                f"counter luck = {pick(0, 1, 2, 2, 3, '12 min 11')}",
            ]
        elif self.rules:
            lines += [f"counter combat_skill = {pick(10, 12, '1d2 + 9')}", f"counter endurance = {number(4, 9)}"]
        elif self.life:
            lines.append(f"counter health = {pick(3, 4, 5, '1d2 + 2')} max {pick('initial', 5)} fatal")
        if self.money:
            lines.append(f"param price = {number(1, 3)}")
            lines.append(f"counter gold = {pick(0, 1, 2, '1d2')} {pick('', '', '', 'min -1 ')}max {number(2, 4)}")
        if self.maybe(0.05):
            lines.append("partial")
        if self.life and self.maybe(0.3):
            lines += ["counter meals = 1", f'action "Eat" if meals > 0: meals -= 1; {self.life} += {number(1, 3)}']
        if self.maybe(0.3 if self.extras else 0.1):
            lines.append(f'action "Tinker" if {self.condition()}: {self.effects()}')
        if self.maybe(0.3 if self.extras else 0.12):
            hunger = [f"each: {self.life} -= 1"] if self.life else []
            jump = [f"each if {self.flags[0]}: lose {self.flags[0]}; goto {number(1, self.size)}"] * self.extras
            lines.append(pick(f"each if {self.condition()}: {self.effect()}", *hunger, *jump))
        if self.maybe(0.25):
            lines.append(pick(f"gain {self.flag()}", f"choose 1 of {', '.join(self.flags)}", self.effect()))
        return lines

    def section(self, here):
        if here > 2 and self.maybe(0.08):
            return self.pick(["death"], ["death"], ["end"], ["win"], [])
        lines, words = [], []
        if self.maybe(0.5):
            lines.append(f"gain {self.flag()}")
        for _ in range(self.pick(0, 1, 1, 2)):
            lines += self.statements(here, words)
        return lines + self.choices(here, words)

    def statements(self, here, words):
        """A line or two. Adds to `words` the conditions that they make worth asking."""
        if self.branching and self.maybe(0.6):
            openings = [f"{word} {self.condition(words)}" for word in ["if", *["else if"] * self.pick(0, 0, 1, 2)]]
            return [f"{opening}: {self.branch(here, words)}" for opening in [*openings, *["else"] * self.maybe(0.8)]]
        if self.maybe(0.45 if self.rules else 0.12):
            return [self.fight(here, words)]
        if self.life and self.maybe(0.3):
            if self.maybe(0.5):
                words += ["roll = 1", "roll > 2", "roll in 2..3", "roll > 4"]
                return [f"roll {self.pick('1d3', '1d4', '2d2', '1d2 + ' + self.flag())}"]
            words += ["passed", "failed", "lucky", "unlucky"]
            against = self.pick("luck", "luck", "skill") if self.rules == "fighting-fantasy" else self.life
            return [f"test {against}", f"if {self.pick('passed', 'failed')}: {self.effect()}"]
        if self.money and self.maybe(0.3):
            return [f'may "Buy" if gold >= price: gold -= price; gain {self.flag()}']
        if self.maybe(0.2):
            leaving = self.pick("death", "death", "end", "win", *[f"goto {self.target(here)}"] * 4)
            return [f"if {self.condition(words)}: {leaving}"]
        return [self.guarded(self.effects(), words)]

    def branch(self, here, words):
        if self.maybe(0.2):
            return self.pick("death", "{}", f"goto {self.target(here)}")
        if self.maybe(0.6):
            return self.effects()
        inner = f"if {self.condition(words)}: {{ {self.branch(here, words).replace('{}', self.effect())} }}"
        inner += self.pick("", f" else: {{ {self.guarded(self.effect(), words)} }}")
        return self.pick(inner, f"{inner}; {self.effect()}", f'may "Try": {{ {inner} }}; {self.effect()}')

    def guarded(self, effects, words=()):
        condition = self.condition(words)
        return self.pick("", f"if {condition}: ", 'may "Try": ', f'may "Try" if {condition}: ') + effects

    def effects(self):
        return "; ".join(self.effect() for _ in range(self.pick(1, 1, 2)))

    def effect(self):
        pick, life = self.pick, self.life
        some = ", ".join(self.rng.sample(self.flags, self.rng.randint(2, len(self.flags))))
        options = [f"gain {self.flag()}", f"learn {self.flag()}", f"lose {self.flag()}"]
        options.append(f"{pick('choose', 'lose')} {pick(1, 1, 2)} of {some}")
        if life:
            options += [f"{life} -= {pick(1, 2, 3, '1d2', '1d3')}"] * 2
            options.append(f"{life} {pick('+= 1', '+= 2', '= 1', f'= initial {life}')}")
        if self.rules == "fighting-fantasy":
            options.append(pick("luck += 1", "luck -= 1", "skill = 5", "initial luck = 2; luck = 2"))
        if self.money:
            options += [f"gold += {pick(1, 1, 2, '1d2', self.flag())}"] * 2
            options.append(f"gold {pick('-= 1', '-= price', '*= 2', '= 0', '= floor(gold / 2)', '= 3 - gold')}")
        if self.extras:
            options.append(f"initial {life} = {pick(2, 3, 5)}")
        return pick(*options)

    def condition(self, words=()):
        if self.maybe(0.2):
            return f"{self.atom(words)} {self.pick('and', 'and', 'or')} {self.atom(words)}"
        return self.atom(words)

    def atom(self, words):
        if words and self.maybe(0.6):
            return self.pick(*words)
        pick, number = self.pick, self.rng.randint
        options = [self.flag(), self.flag(), self.flag(), f"not {self.flag()}"]
        if self.maybe(0.3):
            options.append(f"{pick('', '', 'not ')}visited({number(1, self.size - 1)})")
        if self.life:
            options.append(f"{self.life} {pick('>', '>', '<=', '=')} {number(1, 4)}")
        if self.money:
            options += [f"gold {pick('>=', '>=', '=', '!=', '<')} {number(1, 3)}", "gold >= price"]
        if self.extras:
            options.append(pick(f"{self.life} < initial {self.life}", f"gold + {self.flag()} in 2..3"))
        return pick(*options)

    def fight(self, here, words):
        pick = self.pick
        guard = pick("", "", "", f"if {self.condition(words)}: ", 'may "Attack": ')
        if not self.rules or self.maybe(0.1):
            return f'{guard}fight "Rat"' + pick("", f"; gain {self.flag()}")
        asked = ["rounds >= 2", "rounds = 1", "hits >= 1", "hits = 2", "wounds > 0", "wounds >= 2"]
        if self.rules == "lone-wolf":
            line = f'"Giak" combat_skill {pick(4, 10, 13, 17, 20, 25)} endurance {pick(3, 6, 9, 14)}'
        else:
            line = " and ".join(self.foe() for _ in range(pick(1, 1, 1, 2)))
            asked += ["foe_roll >= 11"] * self.maybe(0.3)
        if self.maybe(0.2):
            line += f" bonus {pick(-2, 1, f'12 * {self.flag()}')}"
        if self.maybe(0.3):
            line += f" escape {self.target(here)}{pick('', '', ' after 1', ' after 2')}"
        word = pick(*asked)
        if self.maybe(0.25):
            line += f" until {word}"
            words += ["slain", "not slain"]
        if self.maybe(0.4):
            words.append(word)
        return f"{guard}fight {line}"

    def foe(self):
        # Against a skill of 17 or more the hero can hardly win a round, or not at all: only that drains a lucky play.
        line = f'"Orc" skill {self.pick(0, 6, 7, 9, 16, 17, 20)} stamina {self.pick(0, 1, 2, 2, 2, 3, 3, 4)}'
        return line + self.pick("", "", "", "", " damage 0", " damage 1", " damage 3", " attacks 2")

    def target(self, here):
        if self.maybe(0.03):
            return 99
        return self.rng.randint(1, self.size) if self.maybe(0.6) else self.rng.randint(here + 1, self.size)

    def choices(self, here, words):
        lines = []
        for target in [here + 1, *(self.target(here) for _ in range(self.pick(0, 1, 1, 2, 2)))]:
            line = f"-> (here + {target - here})" if target > here and self.maybe(0.08) else f"-> {target}"
            # Short cuts are locked, so that the way to win is seldom the map's.
            locked = self.maybe(0.92 if target > here + 1 else 0.6 if target == self.size else 0.2)
            if locked and self.maybe(0.3):
                key = self.flag()
                lines.append(f"{line} if {key}: lose {key}")
                continue
            if locked:
                line += f" if {self.condition(words)}"
            elif lines and self.maybe(0.3):
                line += " otherwise"
            lines.append(f"{line}: {self.effects()}" if self.maybe(0.25) else line)
        if all(" if " in line for line in lines) and self.maybe(0.6):
            lines.append(f"-> {self.rng.randint(1, min(here + 1, self.size))} otherwise")
        return lines
