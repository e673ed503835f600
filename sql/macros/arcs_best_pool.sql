-- arcs-battles: The best pool for a goal, given [fresh, damaged] pieces, as in arcs_best_pool([4, 0], [2, 0], [1, 0], [0, 0], '2 keys').
create macro arcs_best_pool(ships, enemy, cities, starports, goal_name) as table
with found as (
    select *
    from arcs_best_pools
    where ships_fresh = ships[1] and ships_damaged = ships[2]
        and enemy_fresh = enemy[1] and enemy_damaged = enemy[2]
        and cities_fresh = cities[1] and cities_damaged = cities[2]
        and starports_fresh = starports[1] and starports_damaged = starports[2]
        and goal = lower(goal_name)
        and [len(ships), len(enemy), len(cities), len(starports)] = [2, 2, 2, 2]
)

select
    any_value(skirmish) as skirmish,
    any_value(assault) as assault,
    any_value(raid) as raid,
    any_value(ways) as ways,
    any_value(out_of) as out_of,
    any_value(probability) as probability,
    any_value(hits_taken_sum) as hits_taken_sum,
    any_value(expected_hits_taken) as expected_hits_taken
from found
having case
    when count(*) = 1 then true
    else error(concat(
        'arcs_best_pools has no goal ''', goal_name, ''' for the pieces ',
        [ships, enemy, cities, starports]::varchar,
        ': check the goal''s name, or raise the limits in [arcs-battles]'
    ))
end;
