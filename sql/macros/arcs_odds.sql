-- arcs: The exact chance that a pool rolls within a minimum and a maximum of each symbol.
create macro arcs_odds(
    skirmish, assault, raid,
    min_hits := 0, max_hits := null,
    min_self_hits := 0, max_self_hits := null,
    min_building_hits := 0, max_building_hits := null,
    min_intercepts := 0, max_intercepts := null,
    min_keys := 0, max_keys := null
) as table
select roll_total as ways, roll_all as out_of, arcs_probability(roll_total, roll_all) as probability
from (
    select
        -- A null limit makes its test null, which rules nothing out. As an integer, a limit
        -- such as '2.4' would be rounded.
        sum(case when
            roll_hits < min_hits::double or roll_hits > max_hits::double
            or roll_self_hits < min_self_hits::double or roll_self_hits > max_self_hits::double
            or roll_building_hits < min_building_hits::double or roll_building_hits > max_building_hits::double
            or roll_intercepts < min_intercepts::double or roll_intercepts > max_intercepts::double
            or roll_keys < min_keys::double or roll_keys > max_keys::double
            then 0 else roll_ways
        end)::bigint as roll_total,
        max(roll_out_of) as roll_all
    from arcs_rolls(skirmish, assault, raid)
);
