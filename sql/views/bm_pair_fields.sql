-- bm-pairs: The expected field of two dice of each size: both regular, both shadow, one of each, both queer.
-- column sides: The size of both dice.
-- column regular: The expected field of two regular dice.
-- column shadow: The expected field of two shadow dice.
-- column mixed: The expected field of a regular die and a shadow die.
-- column queer: The expected field of two queer dice, each a shadow die while it shows an odd number.
create view bm_pair_fields as
with equal_pairs as (
    select a.sides, a.kind as kind_a, b.kind as kind_b, pair.expected_field
    from bm_pairs as pair
    inner join bm_dice as a on pair.die_a = a.die
    inner join bm_dice as b on pair.die_b = b.die
    where a.sides = b.sides and not a.twin and not b.twin
)

select
    sides,
    max(expected_field) filter (kind_a = 'regular' and kind_b = 'regular') as regular,
    max(expected_field) filter (kind_a = 'shadow' and kind_b = 'shadow') as shadow,
    max(expected_field) filter (kind_a = 'regular' and kind_b = 'shadow') as mixed,
    max(expected_field) filter (kind_a = 'queer' and kind_b = 'queer') as queer
from equal_pairs
group by sides
order by sides;
