-- sums: Each roll has the known number of ways, mean and variance, and its tails add up.
with with_tails as (
    select
        *,
        2 * result - dice * (sides + 1) as twice_deviation,
        sum(ways) over (partition by dice, sides order by result desc) as tail
    from dice_sums
)

select dice, sides
from with_tails
group by dice, sides
having
    abs(min(out_of) / sides ** dice - 1) > 1e-12
    or sum(ways::hugeint * twice_deviation) != 0
    or 3 * sum(ways::hugeint * twice_deviation * twice_deviation)
    != sum(ways) * dice * (sides * sides - 1)
    or bool_or(at_least_ways != tail);
