-- arcs: Every roll of one pool, or an error if that pool was not built.
-- Column names start with "roll_", so that they cannot capture an argument such as `raid`.
create macro arcs_rolls(skirmish, assault, raid) as table
select
    roll_hits, roll_self_hits, roll_building_hits, roll_intercepts, roll_keys,
    roll_ways, roll_out_of
from arcs_outcomes as rolls_of_all_pools(
    roll_skirmish, roll_assault, roll_raid,
    roll_hits, roll_self_hits, roll_building_hits, roll_intercepts, roll_keys,
    roll_ways, roll_out_of
)
where roll_skirmish = skirmish and roll_assault = assault and roll_raid = raid
union all
select null, null, null, null, null, null, null
from (
    select count(*) as pools_found
    from arcs_pools as built_pools(roll_skirmish, roll_assault, roll_raid)
    where roll_skirmish = skirmish and roll_assault = assault and roll_raid = raid
)
where case when pools_found = 0 then error(concat(
    'the pool of ', skirmish, ' skirmish, ', assault, ' assault and ', raid,
    ' raid dice was not built: see --max-per-die and --max-dice of oddsbook build'
)) else false end;
