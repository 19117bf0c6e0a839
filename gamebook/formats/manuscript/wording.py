"""The words in which books give their rules and endings: English, French, Italian, Spanish, German and Portuguese."""

import re


def _any(*phrases: str) -> re.Pattern[str]:
    pattern = "|".join(phrases).replace(" ", r"\s+").replace("'", "['’]")
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


SKILL = r"skill|habilet[ée]|abilit[àa]|destreza|habilidade?|gewandtheit|geschick|perícia"
COMBAT_SKILL = r"combat\s+skill|combattività|kampfstärke|destreza\s+en\s+el\s+combate"
STAMINA = r"stamina|endurance|resistenza|resist[eê]ncia|stärke|ausdauer|energia|força"
LUCK = r"luck|chance|fortuna|suerte|glück|sorte"
_IF = r"if|unless|si|s'il|se|wenn|falls|caso"

IF = _any(_IF, "should you")
STAT = _any(SKILL, STAMINA, LUCK)
LUCK_TEST = _any(
    "test(?:ing)? (?:your|for) luck|luck test|tente[zr] votre chance|tenta(?:re|te)? la (?:tua )?(?:fortuna|sorte)",
    "prueba tu suerte|(?:teste|versuche?) dein glück|test[ea] (?:a )?[st]ua sorte",
)
OTHER_TEST = _any(r"(?:test (?:your|for)|tente[zr] votre|metti alla prova|prueba tu|teste (?:deine?|sua)) \w+")
NOT_JUST_ONCE = _any(
    _IF,
    "may|can|could|each|every|twice|times|again|until|or|not|add|adding|subtract|subtracting|without|pouvez|fois|puoi",
    "volte|puedes|veces|kannst|zweimal|pode|vezes",
)
UNLUCKY = _any(
    "if (?:you(?: are|'re| were) )?(?:unlucky|not lucky|unsuccessful)|if you fail|si vous êtes malchanceux",
    "se (?:sei|siete) sfortunat[oi]|si (?:no tienes|tienes mala) suerte|(?:wenn du|hast du) (?:pech|kein glück)",
    "se (?:você )?(?:não tiver sorte|for azarado|tiver azar)",
)
LUCKY = _any(
    "if (?:you(?: are|'re| were) )?(?:lucky|successful)|if you (?:succeed|pass)|si vous êtes chanceux",
    "se (?:sei|siete) fortunat[oi]|si tienes (?:buena )?suerte|(?:wenn du|hast du) glück",
    "se (?:você )?(?:tiver sorte|for sortudo)",
)
OTHERWISE = _any(
    "otherwise|if not|if you are not(?=,)|sinon|altrimenti|si no(?=,)|sonst|andernfalls|senão|caso contrário"
)
VICTORY = _any(
    r"(?:if|should) you (?:win|survive|(?:manage to )?(?:defeat|kill|slay|beat)|are (?:victorious"
    r"|triumphant|still alive))",
    "si vous (?:êtes vainqueur|gagnez)|se vinci|si (?:ganas|vences)|wenn du (?:gewinnst|siegst)|se (?:você )?vencer",
)
IN_TURN = _any(
    "one at a time|in turn|one after|one by one|l'un après|uno (?:alla|per) volta|de uno en uno|nacheinander|um de cada"
)
FIGHT_RULE = _any(
    r"attack (?:strength|rounds?)|(?<!cannot.)(?<!not.)(?:escape|flee)|rounds?|each (?:time|hit|blow)"
    r"|damage|if you lose",
    "assauts?|fuite|fuir|fuggire|huir|fliehen|fugir",
)
# "If you open the door" offers a choice. These ask about the hero, the dice or the past.
CONDITION = _any(
    "when you are (?:asked|told)|next time",
    r"(?:if|unless|should|provided|as long as)(?:, however,)? you(?:'ve|'re| (?:(?:do not|don't|no longer|now|also) )?"
    r"(?:have|haven't|had|has|are|aren't|were|did|didn't|possess|own|carry|hold|wear|know|lack|bear|can|cannot|can't"
    r"|already|still|previously|ever|never|just|lose|win|fail|succeed|survive|manage|score|get|roll"
    r"|remember|\w+[^e\s]ed"
    r"|took|found|met|saw|came|got|bought|drank|ate|won|lost|gave|spoke|chose|made|left|went|told|heard))",
    r"(?<!as.)(?<!see.)if (?!you\b|not\b|so\b|only\b|i\b|we\b|(?:however|instead|on the other hand)\b)\w+|unless",
    "(?:do you (?:already |still )?(?:have|possess|know|own|carry)|have you|did you|are you (?:carrying|wearing))",
    "si (?:vous (?:n')?(?:avez|êtes|possédez|portez|connaissez|obtenez)|tu (?:n')?(?:as|es|possèdes)|votre|le|la)",
    "se (?:invece )?(?:non )?(?:l[oaei] |l'|ne |ce l')?(?:hai|avete|sei|siete|possiedi|conosci|avevi|ottieni|il|la|è)",
    "si (?:no )?(?:l[oa] )?(?:tienes|has|posees|llevas|eres|estás|conoces|sacas|tu|el)",
    r"(?:wenn|falls) du (?:\w+ ){0,6}(?:hast|besitzt|bist|trägst|kennst|warst)|(?:hast|besitzt) du"
    r"|(?:wenn|falls) deine?",
    "se (?:você )?(?:não )?(?:já )?(?:tiver|tem|tens|possui|possuir|estiver|for|souber|sua|seu)",
)
DICE = _any(
    r"(?:roll|throw)(?:s|ing)? (?:\w+ ){0,3}?(?:die|dice)|(?:you|dice|die) roll|\d?d(?:6|10|20)|random number",
    r"(?:toss|flip) a coin|(?:lance|jette|jete)[zr]? \w+ dés?|(?:lancia|tira)\w{0,3} (?:\w+ )?dad[oi]",
    r"(?:lanza|tira|jogue|role|lance) \w+ dados?|würfle|würfeln?",
)
CHANGE = _any(
    "loses?|losing|lost|gain|regain|add|deduct|subtract|restores?|recover|reduced?|increased?|costs?|points?|perd\\w+",
    "ajoutez|gagnez|aggiungi|sottrai|guadagni|recuper\\w+|punt[io]s?|resta|suma|verlier\\w+|ziehe?|\\w*punkte?|pontos?",
)
SCORE = _any(
    SKILL, STAMINA, LUCK, r"\w*punkte?|attack strength|(?:\d+|one|two|un|due) (?:\w+ )?(?:points?|punt[io]s?|pontos?)"
)
_SECTION = (
    "(?:paragraphe?|section|reference|entry|page|number|paragrafo|numero|numéro|párrafo|sección|abschnitt|parágrafo)"
)
HIDDEN_JUMP = _any(
    "numero di questo paragrafo",
    rf"(?:(?:re)?turn(?:ing)?|go(?:ing)?) (?:back )?to (?:the|that|this|a"
    rf"|whichever) (?:\w+ ){{0,2}}{_SECTION}(?!\W{{1,2}}\d)",
    rf"(?:add|subtract|deduct|multiply|note|ajoutez|aggiungi|somma|sottrai|suma|addiere"
    rf"|some) (?:\w+ ){{0,6}}{_SECTION}",
    rf"(?:vai|(?:ri)?torna|andare|rendez-vous|pasa|vá) (?:al|au|a la|para o) {_SECTION} (?:corr\w+|che|da|di|il"
    rf"|con|dont|qui|que|ind\w+)",
)
UNFINISHED_LINK = re.compile(
    r"\bturn\s+to(?:\s*(?:$|[?_.)]|(?:x+|tb[acd]|error!)(?!\w))|\s+(?:one(?!\s+\w)|two|three|four|five|six|seven|eight"
    r"|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b)",
    re.IGNORECASE,
)
DEATH = _any(
    r"you(?: are|'re) (?:now )?(?:dead|killed|slain)|you(?: have)? (?:died?|perish(?:ed)?)|kill(?:s|ing) you",
    r"you (?:\w+ ){1,2}to death|your (?:life|adventure|quest|journey|mission) (?:ends|(?:is|has) (?:over"
    r"|ended|failed))",
    "vous êtes mort|vous mourez|votre (?:aventure|vie) (?:se termine|s'achève)|sei mort[oa]|muori",
    "la tua (?:vita|avventura|missione) (?:finisce|termina|si conclude) (?:[a-z]+mente )?qui"
    "|has muerto|estás muerto|mueres",
    "tu aventura (?:termina|acaba) aquí|du bist tot|du stirbst|dein abenteuer endet hier|você (?:morre"
    "|morreu|está morto)",
    "[st]ua aventura (?:termina|acaba) aqui",
)
WIN = _any(
    "you(?: have|'ve) (?:won|triumphed)|you win|you are victorious|congratulations",
    "your (?:quest|mission|adventure) (?:is|has been|was) (?:complete|a success|accomplished)",
    "vous avez gagné|félicitations|hai vinto|congratulazioni|has ganado|enhorabuena|du hast gewonnen"
    "|você venceu|parabéns",
)
HEDGE = _any(
    _IF,
    "not|never|nearly|almost|would|could|might|may|will|before|until|but|think|thought|dream|pas|non|no"
    "|nicht|não|ma|mais",
)
THE_END = re.compile(r"\W{0,9}(?:the end|end|game over|fine?|ende|fim)\W{0,9}", re.IGNORECASE)
