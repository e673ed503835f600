-- bm-pairs: A pair's field sum follows from its PMF and from its reach, and is the same in both orders.
with by_size as (
    select die_a, die_b, sum(field_size * ways) as field_sum from bm_pair_pmf group by all
),

by_value as (
    select die_a, die_b, sum(ways) as field_sum from bm_pair_reach group by all
),

swapped as (
    select die_b as die_a, die_a as die_b, field_sum from bm_pairs
)

select die_a, die_b
from bm_pairs as pair
full join by_size using (die_a, die_b)
full join by_value using (die_a, die_b)
full join swapped using (die_a, die_b)
where pair.field_sum is distinct from by_size.field_sum
    or pair.field_sum is distinct from by_value.field_sum
    or pair.field_sum is distinct from swapped.field_sum;
