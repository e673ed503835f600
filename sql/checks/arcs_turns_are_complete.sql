-- arcs-turns: Every attacker meets every defender, for every goal and each number of battles from 2.
with counted as (
    select
        count(*) as found,
        count(distinct (ships_fresh, ships_damaged)) as attackers,
        count(distinct (
            enemy_fresh, enemy_damaged,
            cities_fresh, cities_damaged,
            starports_fresh, starports_damaged
        )) as defenders,
        count(distinct goal) as goals,
        max(battles) - 1 as lengths
    from arcs_turns
)

select *
from counted
where found = 0 or found <> attackers * defenders * goals * lengths;
