-- arcs-battles: Every attacker meets every defender for every goal.
with counted as (
    select
        count(*) as found,
        count(distinct (ships_fresh, ships_damaged)) as attackers,
        count(distinct (
            enemy_fresh, enemy_damaged,
            cities_fresh, cities_damaged,
            starports_fresh, starports_damaged
        )) as defenders,
        count(distinct goal) as goals
    from arcs_best_pools
)

select *
from counted
where found = 0 or found <> attackers * defenders * goals;
