-- bm-pairs: A trip dN takes a dX with chance (N + 1) / 2X if X is at least N, or else (2N - X + 1) / 2N. Only a trip with no ways is illegal.
with trips as (
    select duel.*, mine.sides as n, theirs.sides as x, mine.twin or theirs.twin as twin
    from bm_duels as duel
    inner join bm_dice as mine on duel.attacker = 'trip ' || mine.die
    inner join bm_dice as theirs on duel.target = theirs.die
)

select attacker, target
from trips
where legal <> (ways > 0) or not twin and case
    when x >= n then ways * 2 * x <> out_of * (n + 1)
    else ways * 2 * n <> out_of * (2 * n - x + 1)
end;
