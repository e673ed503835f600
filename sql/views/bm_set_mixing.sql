-- bm-sets: What mixing regular and shadow dice gains, and where queer dice stand, for each set of two dice or more.
-- column measure: overall counts every value, and in range only those up to the dice's size.
-- column all_regular: The expected field of regular dice alone.
-- column all_shadow: The expected field of shadow dice alone.
-- column all_queer: The expected field of queer dice alone.
-- column half_and_half: The expected field of the most even mix of regular and shadow dice; the better of the two for an odd count.
-- column best_mix: The highest expected field of a set with both regular and shadow dice.
-- column best_shadow: The shadow dice in that best mix; the fewest, if mixes tie.
-- column gain: best_mix minus the better of all_regular and all_shadow.
-- column queer_share: Where all_queer stands, from 0 at the mean of all_regular and all_shadow to 1 at best_mix. Null if those are equal.
create view bm_set_mixing as
with measured as (
    select sides, dice, 'overall' as measure, regular, shadow, queer, field_sum as total, out_of
    from bm_sets
    union all
    select sides, dice, 'in range' as measure, regular, shadow, queer, in_range_sum, out_of
    from bm_sets
),

totals as (
    select
        sides,
        dice,
        measure,
        out_of,
        max(total) filter (regular = dice) as all_regular,
        max(total) filter (shadow = dice) as all_shadow,
        max(total) filter (queer = dice) as all_queer,
        max(total) filter (queer = 0 and abs(regular - shadow) <= 1) as half_and_half,
        max(total) filter (queer = 0 and regular > 0 and shadow > 0) as best_mix,
        first(shadow order by total desc, shadow)
            filter (queer = 0 and regular > 0 and shadow > 0) as best_shadow
    from measured
    where dice > 1
    group by sides, dice, measure, out_of
)

select
    sides,
    dice,
    measure,
    all_regular / out_of as all_regular,
    all_shadow / out_of as all_shadow,
    all_queer / out_of as all_queer,
    half_and_half / out_of as half_and_half,
    best_mix / out_of as best_mix,
    best_shadow,
    (totals.best_mix - greatest(totals.all_regular, totals.all_shadow)) / out_of as gain,
    (2 * totals.all_queer - totals.all_regular - totals.all_shadow)
    / nullif(2 * totals.best_mix - totals.all_regular - totals.all_shadow, 0) as queer_share
from totals
order by sides, dice, measure;
