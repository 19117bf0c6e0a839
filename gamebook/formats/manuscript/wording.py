"""The words in which books give their rules and endings: English, French, Italian, Spanish, German and Portuguese."""

import re

from gamebook.formats.manuscript.words import Words


def any_of(*phrases: str) -> Words:
    pattern = "|".join(phrases).replace(" ", r"\s+").replace("'", "['’]")
    return Words(rf"\b(?=\w)(?:{pattern})(?!\w)")


SKILL = r"skill|habilet[ée]|abilit[àa]|destreza|habilidade?|gewandtheit|geschick|perícia"
COMBAT_SKILL = r"combat\s+skill|combattività|kampfstärke|destreza\s+en\s+el\s+combate"
STAMINA = r"stamina|endurance|resistenza|resist[eê]ncia|stärke|ausdauer|energia|força"
LUCK = r"luck|chance|fortuna|suerte|glück|sorte"
_IF = r"if|unless|si|s'il|se|wenn|falls|caso"

IF = any_of(_IF, "should you")
STAT = any_of(SKILL, STAMINA, LUCK)
LUCK_TEST = any_of(
    "test(?:ing)? (?:your|for) luck|luck test|te(?:nte|ste)[zr] votre chance",
    "tenta(?:re|te)? la (?:tua )?(?:fortuna|sorte)",
    "prueba tu suerte|(?:teste|versuche?) dein glück|test[ea] (?:a )?[st]ua sorte",
)
OTHER_TEST = any_of(
    r"(?:test (?:your|for)|te(?:nte|ste)[zr] votre|metti alla prova|prueba tu|teste (?:deine?|sua)) \w+"
)
NOT_JUST_ONCE = any_of(
    _IF,
    "may|can|could|each|every|twice|times|again|until|or|not|add|adding|subtract|subtracting|without|pouvez|fois|puoi",
    "volte|puedes|veces|kannst|zweimal|pode|vezes",
)
UNLUCKY = any_of(
    "if (?:you(?: are|'re| were) )?(?:unlucky|not lucky|unsuccessful)|if you fail|si vous êtes malchanceux",
    "se (?:sei|siete) sfortunat[oi]|si (?:no tienes|tienes mala) suerte|si eres desafortunad[oa]|"
    "(?:wenn du|hast du) (?:pech|kein glück)",
    "se (?:você )?(?:não tiver sorte|for azarado|tiver azar)",
)
LUCKY = any_of(
    "if (?:you(?: are|'re| were) )?(?:lucky|successful)|if you (?:succeed|pass)|si vous êtes chanceux",
    "se (?:sei|siete) fortunat[oi]|si tienes (?:buena )?suerte|si eres afortunad[oa]|(?:wenn du|hast du) glück",
    "se (?:você )?(?:tiver sorte|for sortudo)",
)
OTHERWISE = any_of(
    "otherwise|if not|if you are not(?=,)|sinon|altrimenti|si no(?=,)|sonst|andernfalls|senão|caso contrário"
)
LACKING = any_of(
    r"if you (?:do not|don't|have not|haven't|did not|didn't|cannot|can't)"
    r"(?: have (?:it|one|this item))?(?=,| turn| go)",
    "or else|else(?=,| turn| go)|failing that|in any other case",
)
# Anyone may take such a link, since anyone may decline.
DECLINING = any_of(r"if (?:not|you (?:do not|don't)[^.]{0,60}?),? or (?:if you )?(?:do not|don't) (?:wish|want) to")
WILLING = any_of(
    "wish|want|choose|decide|prefer|rather|like to|you may|you can|voulez|souhaitez|désirez|préférez|vuoi|preferisci"
    "|quieres|deseas|prefieres|willst|möchtest|quiser(?:es)?|preferir"
)
AT_ONCE = any_of("immediately|at once|you must|immédiatement|subito|inmediatamente|sofort|imediatamente")
# A change to what the hero carries or has noted.
SHEET = any_of(
    r"(?:adventure|character) sheet|action chart|equipment list|cross (?:\w+ ){0,4}off|(?:note|write) down|make a note",
    r"(?:record|note|tick|gain) the code ?word",
    r"(?:pay|deduct|lose|gain|add|take) \d+ (?:gold|coins?|provisions?|meals?)",
    "feuille d'aventure|(?:foglio|registro) d(?:'|i )avventura|hoja de personaje|abenteuerblatt|folha de aventuras?",
)
VICTORY = any_of(
    r"(?:if|should) you (?:win|survive|(?:manage to )?(?:defeat|kill|slay|beat)|are (?:victorious"
    r"|triumphant|still alive))",
    "si vous (?:êtes vainqueur|gagnez)|se vinci|si (?:ganas|vences)|wenn du (?:gewinnst|siegst)|se (?:você )?vencer",
)
IN_TURN = any_of(
    "one at a time|in turn|one after|one by one|l'un après|uno (?:alla|per) volta|de uno en uno|nacheinander|um de cada"
)
FIGHT_RULE = any_of(
    r"attack (?:strength|rounds?)|(?<!cannot.)(?<!not.)(?:escape|flee)|rounds?|each (?:time|hit|blow)"
    r"|damage|if you lose",
    "assauts?|fuite|fuir|fuggire|huir|fliehen|fugir",
)
# "If you open the door" offers a choice. These ask about the hero, the dice or the past.
CONDITION = any_of(
    "when you are (?:asked|told)|next time",
    r"(?:if|unless|should|provided|as long as)(?:, however,)? you(?:'ve|'re| (?:(?:do not|don't|no longer|now|also) )?"
    r"(?:have|haven't|had|has|are|aren't|were|did|didn't|possess|own|carry|hold|wear|know|lack|bear|can|cannot|can't"
    r"|already|still|previously|ever|never|just|lose|win|fail|succeed|survive|manage|score|get|roll"
    r"|remember|\w+[^e\s]ed"
    r"|took|found|met|saw|came|got|bought|drank|ate|won|lost|gave|spoke|chose|made|left|went|told|heard))",
    r"(?<!as.)(?<!see.)if (?!you\b|not\b|so\b|only\b|i\b|we\b|(?:however|instead|on the other hand)\b)\w+|unless",
    "(?:do you (?:already |still )?(?:have|possess|know|own|carry)|have you|did you|are you (?:carrying|wearing))",
    r"only (?:\w+ ){0,6}?(?:when|once|with|after)|(?:when|once) you (?:have|hold|possess|own|carry)|pay \d+",
    r"(?<![\w,].)with(?:out)? (?:the|an?|it|one|them)(?: \w+){0,3}(?=, (?:you may )?(?:turn|go) to)",
    "si (?:vous (?:n'|ne )?(?:l'|l[ea]s? |en |y )?(?:avez|êtes|possédez|portez|connaissez|obtenez|disposez|détenez"
    "|savez|maîtrisez|pouvez|réussissez|échouez|perdez)|tu (?:n'|ne )?(?:l'|en )?(?:as|es|possèdes|portes|connais)"
    "|votre|vos|ton|ta|les?|la|oui|c'est|ce n'est)|(?:avez|possédez|êtes)-vous|as-tu|s'il vous reste|à condition",
    "se (?:invece )?(?:non )?(?:l[oaei] |l'|ne |ce l')?(?:hai|avete|sei|siete|possiedi|conosci|avevi|ottieni|il|la|è"
    "|porti|disponi|possedete|conoscete|indossi|sai|puoi|riesci|fallisci|perdi|sì|ti (?:resta|rimane))",
    r"(?<![\w,]\s)(?:hai|possiedi|conosci)(?= [^.!?]*\?)",
    "si (?:no |ya |aún |todavía ){0,2}(?:l[oa]s? )?(?:tienes|has|posees|llevas|eres|estás|conoces|sacas|tus?|el|la"
    r"|dispones|sabes|puedes|pierdes|fallas|obtienes|es así|te quedan?|\w+[ai]ste)|(?<=¿)(?:tienes|has|llevas|posees)",
    r"(?:wenn|falls|sofern) (?:du|sie|ihr) (?:\w+ ){0,6}(?:hast|besitzt|bist|trägst|kennst|warst|verfügst|kannst"
    "|verlierst|haben|besitzen|sind|tragen|kennen|waren|habt|seid)|(?:hast|besitzt|trägst|kennst|warst|solltest) du"
    "|(?:haben|besitzen|sollten) sie|(?:wenn|falls) (?:deine?|ihre?|ja)",
    "(?:se|caso) (?:você |tu )?(?:não )?(?:já |ainda )?(?:[oa] )?(?:tiver(?:es)?|tem|tens|tenhas?|possu[ia]s?|possuir"
    "|estiver(?:es)?|está|esteja|for|fores|souber|conhecer?|perder|falhar|sua|seu|sim)",
)
DICE = any_of(
    r"(?:roll|throw)(?:s|ing)? (?:\w+ ){0,3}?(?:die|dice)|(?:you|dice|die) roll|\d?d(?:6|10|20)|random number",
    r"(?:jet|lancer|lancio|tiro|tirada) d[ei] (?:\w+ )?(?:dés?|dad[oi]s?)",
    r"(?:toss|flip) a coin|(?:lance|jette|jete)[zr]? \w+ dés?|(?:lancia|tira)\w{0,3} (?:\w+ )?dad[oi]",
    r"(?:lanza|tira|jogue|role|lance) \w+ dados?|würfle|würfeln?",
)
CHANGE = any_of(
    "loses?|losing|lost|gain|regain|add|deduct|subtract|restores?|recover|reduced?|increased?|costs?|points?|perd\\w+",
    "halved?|doubled?|drops?|falls?|rises?|decreased?|lower(?:ed)?|raised?|restored|réduite?|dimezza\\w*|halbier\\w+",
    "ajoutez|gagnez|aggiungi|sottrai|guadagni|recuper\\w+|punt[io]s?|resta|suma|verlier\\w+|ziehe?|\\w*punkte?|pontos?",
)
SCORE = any_of(
    SKILL, STAMINA, LUCK, r"\w*punkte?|attack strength|(?:\d+|one|two|un|due) (?:\w+ )?(?:points?|punt[io]s?|pontos?)"
)
_SECTION = (
    "(?:paragraphe?|section|reference|entry|page|number|paragrafo|numero|numéro|párrafo|sección|abschnitt|parágrafo)"
)
HIDDEN_JUMP = any_of(
    "numero di questo paragrafo",
    rf"(?:(?:re)?turn(?:ing)?|go(?:ing)?) (?:back |now |immediately )?to "
    rf"(?:the|that|this|a|whichever) (?:\w+ ){{0,2}}{_SECTION}(?!\W{{1,2}}\d)",
    rf"(?:add|subtract|deduct|multiply|note|ajoutez|aggiungi|somma|sottrai|suma|addiere"
    rf"|some) (?:\w+ ){{0,6}}{_SECTION}",
    rf"(?:vai|(?:ri)?torna|andare|rendez-vous|pasa|vá) (?:al|au|a la|para o) {_SECTION} (?:corr\w+|relativo|che|da|di"
    rf"|il|con|dont|qui|que|ind\w+)",
)
UNFINISHED_LINK = re.compile(
    r"\bturn\s+to(?:\s*(?:$|[?_.)]|(?:x+|tb[acd]|error!)(?!\w))|\s+(?:one(?!\s+\w)|two|three|four|five|six|seven|eight"
    r"|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b)",
    re.IGNORECASE,
)
DEATH = any_of(
    r"you(?: are|'re) (?:now )?(?:dead(?! (?:tired|right|wrong|on))|killed|slain)",
    "you(?: have)? (?:died?|perish(?:ed)?)|kill(?:s|ing) you",
    r"you (?:\w+ ){1,2}to death",
    r"your (?:life|adventure|quest|journey|mission) (?:ends(?! in (?:\w+ )?(?:victory|triumph|success))"
    r"|(?:is|has) (?:over|ended|failed))",
    "vous êtes morte?|vous mourez|votre (?:aventure|vie) (?:se termine|s'achève)|sei mort[oa]|muori",
    "la tua (?:vita|avventura|missione) (?:finisce|termina|si conclude) (?:[a-z]+mente )?qui"
    "|has muerto|estás muerto|mueres",
    "tu aventura (?:termina|acaba) aquí|du bist tot(?! müde)|du stirbst|dein abenteuer endet hier|você (?:morre"
    "|morreu|está morto)",
    "[st]ua aventura (?:termina|acaba) aqui",
)
_NO_PRIZE = r"(?! (?:an?|some|un[aeo]?|uma?|\d+)\b)"
WIN = any_of(
    f"(?:you(?: have|'ve) won|you win|vous avez gagné|hai vinto|has ganado|você venceu){_NO_PRIZE}",
    "you(?: have|'ve) triumphed|you are victorious|congratulations",
    "your (?:quest|mission|adventure) (?:is|has been|was) (?:complete|a success|accomplished)",
    r"your (?:quest|mission|adventure) (?:ends|has ended) in (?:\w+ )?(?:victory|triumph|success)",
    "félicitations|congratulazioni|enhorabuena|du hast gewonnen|parabéns",
)
OVER = any_of(
    "your (?:adventure|quest|journey|mission) (?:ends|is over|has ended)|votre aventure|la tua (?:avventura|missione)",
    "[st]ua? aventura|dein abenteuer",
)
TRIUMPH = any_of(
    "well done|(?:a|as a|their) hero(?:ine)?|your (?:victory|triumph|reward)|you have (?:saved|succeeded|freed)",
    "(?:is|are) (?:free|saved|safe)|celebrat\\w+|happily|bravo|complimenti",
)
FAILURE = any_of("you have failed|your (?:adventure|quest|journey|mission) has (?:failed|come to an end)")
HEDGE = any_of(
    _IF,
    "not|never|nearly|almost|would|could|might|may|will|before|until|but|think|thought|dream|pas|non|no"
    "|nicht|não|ma|mais",
)
FORBIDDEN = re.compile(r"\b(?:do not|don['’]t|never|cannot|may not|must not|non|não)\s+$", re.IGNORECASE)
THE_END = re.compile(r"\W{0,9}(?:the end|end|game over|fine?|ende|fim)\W{0,9}", re.IGNORECASE)
