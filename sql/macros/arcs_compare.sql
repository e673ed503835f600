-- arcs: The exact joint table of two symbols for a pool, such as 'hits' and 'self_hits'.
create macro arcs_compare(skirmish, assault, raid, symbol_a, symbol_b) as table
select amount_a, amount_b, ways, out_of, arcs_probability(ways, out_of) as probability
from (
    select
        roll_amounts[arcs_symbol_position(symbol_a)] as amount_a,
        roll_amounts[arcs_symbol_position(symbol_b)] as amount_b,
        sum(roll_ways)::bigint as ways,
        max(roll_out_of) as out_of
    from (
        select
            [roll_hits, roll_self_hits, roll_building_hits, roll_intercepts, roll_keys]
                as roll_amounts,
            roll_ways,
            roll_out_of
        from arcs_rolls(skirmish, assault, raid)
    )
    group by 1, 2
)
order by amount_a, amount_b;
