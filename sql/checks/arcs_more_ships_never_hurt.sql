-- arcs-battles: One more fresh ship never lowers the best chance.
with compared as (
    select
        *,
        lag(probability) over (
            partition by
                ships_damaged, enemy_fresh, enemy_damaged, cities_fresh, cities_damaged,
                starports_fresh, starports_damaged, goal
            order by ships_fresh
        ) as with_one_fewer
    from arcs_best_pools
)

select *
from compared
where probability < with_one_fewer;
