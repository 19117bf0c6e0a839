# title: The Well
VAR gold = 1
VAR way = -> yard
CONST PRICE = 2
LIST kit = (rope), lamp, key = 5
EXTERNAL luck()
-> yard

=== yard ===
The yard is {&quiet|still}{kit ? lamp:, and lit}. // a comment
- (top)
<- chores(-> top)
* (buy) {gold >= PRICE} [Buy a lamp] You pay. <>
  ~ spend(gold, PRICE)
  ~ kit += lamp
* * "Thanks[."]," you say.
* * {luck()} Wink.
- - -> top
+ {TURNS_SINCE(-> buy) < 2} Climb down -> rest(RANDOM(1, 2)) -> well.bottom
* -> way

=== chores(-> back)
* Sweep {~slowly|fast}.
  ~ gold++
  -> back

=== rest(hours)
{hours:
- 1: A nap.
- else: /* long */ A sleep.
}
->->

=== well
= bottom
~ temp found = LIST_MAX(kit)
{
- found == lamp and yard.buy: Gold! # win
  -> END
- yard > 3 || "a" == "b":
  -> DONE
}
{shuffle once:
- Dark.
- ~ way = -> bottom
}
-> way

=== function spend(ref purse, sum)
{purse < sum:
  ~ return false
}
~ purse -= sum
~ return true
