-- arcs: Every roll of one pool, or an error if that pool was not built.
-- Column names start with "roll_", so that they cannot capture an argument such as `raid`.
create macro arcs_rolls(skirmish, assault, raid) as table
select
    roll_hits, roll_self_hits, roll_building_hits, roll_intercepts, roll_keys,
    roll_ways, roll_out_of
from arcs_outcomes as rolls_of_all_pools(
    roll_skirmish, roll_assault, roll_raid,
    roll_hits, roll_self_hits, roll_building_hits, roll_intercepts, roll_keys,
    roll_ways, roll_out_of, roll_probability
)
where roll_skirmish = skirmish and roll_assault = assault and roll_raid = raid
union all
-- No row, or the error. It is in every column, or a caller's filter would prune this branch.
select roll_check, roll_check, roll_check, roll_check, roll_check, roll_check, roll_check
from (
    select case when count(*) = 1 then -1 else error(concat(
        'the pool of ', skirmish, ' skirmish, ', assault, ' assault and ', raid,
        ' raid dice was not built: see --max-per-die and --max-dice of oddsbook build'
    )) end as roll_check
    from (
        select pools.skirmish as roll_skirmish, pools.assault as roll_assault, pools.raid as roll_raid
        from arcs_pools as pools
    )
    -- As doubles, or a count such as '1.5' would be rounded to one that was built.
    where roll_skirmish = skirmish::double and roll_assault = assault::double
        and roll_raid = raid::double
)
where roll_check <> -1;
