-- bm-pairs: Which partner widens a d8's field most? The best of each size, best first.
with partners as (
    select
        partner.sides,
        pair.die_b as partner,
        pair.expected_field,
        pair.expected_field - alone.expected_field as widens_by
    from bm_pairs as pair
    inner join bm_dice as alone on pair.die_a = alone.die
    inner join bm_dice as partner on pair.die_b = partner.die
    where pair.die_a = 'd8'
),

best_of_each_size as (
    select * from partners
    qualify rank() over (partition by sides order by expected_field desc) = 1
)

select partner, round(expected_field, 3) as expected_field, round(widens_by, 3) as widens_by
from best_of_each_size
order by expected_field desc, partner;
