-- arcs-turns: One more battle never lowers the best chance, since the attacker may stop.
with compared as (
    select
        *,
        lag(probability) over (
            partition by
                ships_fresh, ships_damaged, enemy_fresh, enemy_damaged, cities_fresh,
                cities_damaged, starports_fresh, starports_damaged, goal
            order by battles
        ) as with_one_fewer
    from arcs_turns
)

select *
from compared
where probability < with_one_fewer;
