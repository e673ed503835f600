-- arcs-turns: The best first pool for a goal within some battles, given [fresh, damaged] pieces, as in arcs_turn([4, 0], [3, 0], [0, 0], [0, 0], 'clear', 3).
-- The arguments are read where no table is in scope, so that no column can capture one such as `goal`.
create macro arcs_turn(ships, enemy, cities, starports, goal_name, battle_count) as table
select skirmish, assault, raid, ways, out_of, probability
from (
    select
        ships as asked_ships,
        enemy as asked_enemy,
        cities as asked_cities,
        starports as asked_starports,
        goal_name as asked_goal,
        battle_count as asked_battles
) as asked
left join arcs_turns
    on ships_fresh = asked_ships[1] and ships_damaged = asked_ships[2]
    and enemy_fresh = asked_enemy[1] and enemy_damaged = asked_enemy[2]
    and cities_fresh = asked_cities[1] and cities_damaged = asked_cities[2]
    and starports_fresh = asked_starports[1] and starports_damaged = asked_starports[2]
    and goal = lower(asked_goal) and battles = asked_battles::double
-- Unlike a plain filter, a window is not skipped when the caller filters too.
qualify case
    when count(goal) over () = 1
        and [len(asked_ships), len(asked_enemy), len(asked_cities), len(asked_starports)] = [2, 2, 2, 2]
        then true
    when asked_battles::double = 1 then error('for one battle, use arcs_best_pool')
    else error(concat(
        'arcs_turns has no goal ''', asked_goal, ''' in ', asked_battles, ' battles for the pieces ',
        [asked_ships, asked_enemy, asked_cities, asked_starports]::varchar,
        ': check the goal''s name, or raise the limits in [arcs-turns]'
    ))
end;
