"""The words that show a thing to be gained, lost or needed. They only earn a mark, so they err towards matching."""

from gamebook.formats.manuscript.wording import any_of
from gamebook.formats.manuscript.words import Words

_PACK = "(?:back)?pack|rucksack|haversack|bag|pockets?|pouch|belt|possessions|belongings|equipment|inventory"
_OWNED = f"{_PACK}|sword|weapon|gold|provisions"
_NO_THING = (
    r"(?!(?:\w+ )?(?:path|road|way|passage\w*|tunnel|stair\w*|steps|ladder|bridge|door\w*|left|right|turning|fork|track"
    r"|trail|corridor|route|exit|lever|handle|knocker|chance|opportunity|time|lead|hint|look|smile|nod|wink|shove|push"
    r"|try|miss|other|name|wits|strength|hands?|fists?|balance|footing|grip|temper|nerve|breath|blow"
    r"|leave|grin|room|chamber|cave|weight)\b)"
)
GAIN_OR_LOSS = any_of(
    r"you (?:\w+ly |may |can |also |now |decide to )*(?:pocket|pick up|acquire|are given|hand over"
    r"|(?:take|keep) (?:it|this|these|them)"
    rf"|(?:take|keep|lose|have lost|drop|give \w+) (?:the|your|all|some) {_NO_THING}\w+)",
    rf"you (?:\w+ )?(?:find|receive|now have) (?:an?|some) {_NO_THING}\w+|which (?:\w+ ){{0,2}}you (?:may |can )?take",
    r"(?:wish|want|decide) to (?:take|keep) (?:it|this|these|them)|(?:gives|hands) (?:it|them) to you",
    rf"(?:take|keep|pocket) (?:it|them|the {_NO_THING}\w+(?: \w+)?) (?:and|if you|with you)|lose everything",
    r"you (?:\w+ )?find (?:\w+ ){0,2}(?:gold|coins?)|take (?:\w+ ){1,4}with you",
    rf"(?:put|place|slip|stow|tuck|pack|stuff|add)\w* (?:\w+ ){{1,5}}(?:in|into|to) your (?:{_PACK})",
    rf"(?:gives|hands) you (?:the|an?|some|his|her|\d+) {_NO_THING}\w+|(?:gives|hands) you \w+(?=\.)",
    rf"your (?:{_OWNED}) (?:\w+ ){{0,3}}(?:flames|gone|lost|stolen|taken|destroyed|ruined)",
    rf"(?:steals?|stolen|takes|taken|snatch\w*) (?:all )?(?:of )?your (?:{_OWNED})",
    r"(?:tick|check|mark) (?:off )?(?:the|this|an?|one) (?:\w+ )?box|tick it|code ?word",
    "(?:segna|annota|cancella)(?:l[oaie]|ti)?|notez|inscrivez|rayez",
)
_USE = "use|offer|give|show|throw|cast|wield"
# "Will you use:", and then a thing to each link.
MENU = any_of(
    rf"(?:{_USE}|drink|wear|(?:do|if) you (?:have|possess|carry))(?: (?:it|him|her|them|\w+ of the[\w\s]{{1,30}}))?:",
    rf"(?:what|which) (?:\w+ ){{1,6}}(?:{_USE})(?: \w+)?\?",
)
THING = Words(r"^(?!(?:or,? )?(?:neither|none|nothing|no|if|to|otherwise|else|will|do|you|something else)\b)\w")
USING = any_of(
    rf"(?<!not\s)(?<!n't\s)(?:{_USE}|using|hand over)(?: (?:it|him|her|them))? (?:an?|your|some|one of|the) "
    rf"(?!sword|weapon){_NO_THING}\w+",
    r"(?<!not\s)(?<!refuse\sto\s)(?:pay(?= (?!no|attention|heed)\w)|bribe|buy)",
    r"with (?:the|your) (?:magic\w*|silver|enchanted) \w+",
)
HOLDING = Words(r"^(?:or,? )?(?:with|armed with|wearing|carrying) (?:an?|the|your)\b")
# A question that the reader's will does not answer, and the answer that follows it.
OF_FACT = Words(
    r"(?:^|[,;:] )\W{0,3}(?:but |and )?(?:is|are|was|were|has|have|had|does|did|can|do you (?:\w+ )?(?:wear|hold|bear"
    r"|remember|recall|recogni[sz]e|suffer)) (?!you (?:sure|going|willing|ready|prepared|brave))[^?]{0,200}\?"
)
YES = Words(r"^(?:if (?:so|yes|(?:you|he|she|it|they|there) (?:is|are|was|were|has|have|do|does|did|can))|yes)\b")
