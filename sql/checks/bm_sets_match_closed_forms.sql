-- bm-sets: Sets of two regular or shadow dice match the closed forms, and sums past the dice's size do not depend on their kinds.
with sets as (
    select
        *,
        sides::bigint as n,
        min(field_sum - in_range_sum) over (partition by sides, dice) as sums_beyond
    from bm_sets
)

select sides, regular, shadow, queer
from sets
where field_sum - in_range_sum <> sums_beyond
    or in_range_sum not between out_of and n * out_of
    or dice = 2 and queer = 0 and 6 * field_sum <> case shadow
        when 0 then 4 * n * n * n + 9 * n * n - n
        when 1 then 5 * n * n * n + 6 * n * n + n
        else 4 * n * n * n + 6 * n * n + 2 * n
    end;
