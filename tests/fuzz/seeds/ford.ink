# title: The Ford
VAR gold = 2
VAR next = -> home
CONST TOLL = 1
LIST bag = (rope), lamp, ore = 5
EXTERNAL noise(x)
-> bank
=== bank ===
Cold {water|again|still}. {&Tick|Tock} {~a|b} <> // a comment
<- talk
* (paid) {gold >= TOLL} Pay[.] the man.
  ~ spend(gold, TOLL)
  * * [Thank him] -> yard.well
  * * Leave
  - - Gone. # sad
+ {bag ? lamp and not paid} [Wade] -> rest(2) -> next
* -> pit
- (after) {bank > 2: -> END | -> bank}
=== talk ===
+ [Ask] {TURNS_SINCE(-> yard) == 0: Hm.} -> bank
=== yard ===
= well
~ temp roll = RANDOM(1, 6)
~ bag += lamp
{ roll % 3:
- 0: -> pit
- 1: {LIST_COUNT(bag ^ LIST_ALL(bag))} {twice(roll) / 2}
- else: ~ bag -= rope
}
{ stopping:
- Once.
- More.
}
-> bank.after
=== rest(hours) ===
{ hours > 1 && "a" != "b":
  ~ gold = MIN(gold + 1, 3)
}
->->
=== function spend(ref purse, price) ===
~ purse -= price
=== function twice(x) ===
~ return x * 2
=== pit ===
Dark. /* very */ -> DONE
=== home ===
Dry. # win
-> END
