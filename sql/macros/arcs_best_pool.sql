-- arcs-battles: The best pool for a goal, given [fresh, damaged] pieces, as in arcs_best_pool([4, 0], [2, 0], [1, 0], [0, 0], '2 keys').
-- The arguments are read where no table is in scope, so that no column can capture one such as `goal`.
create macro arcs_best_pool(ships, enemy, cities, starports, goal_name) as table
select skirmish, assault, raid, ways, out_of, probability, hits_taken_sum, expected_hits_taken
from (
    select
        -- Only integers make a quick look-up. The cast rounds, so the numbers as given are kept too.
        try_cast(ships as integer[]) as asked_ships,
        try_cast(enemy as integer[]) as asked_enemy,
        try_cast(cities as integer[]) as asked_cities,
        try_cast(starports as integer[]) as asked_starports,
        [ships::double[], enemy::double[], cities::double[], starports::double[]] as given,
        goal_name as asked_goal
) as asked
left join arcs_best_pools
    on ships_fresh = asked_ships[1] and ships_damaged = asked_ships[2]
    and enemy_fresh = asked_enemy[1] and enemy_damaged = asked_enemy[2]
    and cities_fresh = asked_cities[1] and cities_damaged = asked_cities[2]
    and starports_fresh = asked_starports[1] and starports_damaged = asked_starports[2]
    and goal = lower(asked_goal)
-- Unlike a plain filter, a window is not skipped when the caller filters too.
qualify case
    when count(goal) over () = 1
        and [len(asked_ships), len(asked_enemy), len(asked_cities), len(asked_starports)] = [2, 2, 2, 2]
        and given = [asked_ships, asked_enemy, asked_cities, asked_starports]::double[][]
        then true
    else error(concat(
        'arcs_best_pools has no goal ''', asked_goal, ''' for the pieces ',
        replace(given::varchar, '.0', ''),
        ': check the goal''s name, or raise the limits in [arcs-battles]'
    ))
end;
