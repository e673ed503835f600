-- arcs: Each pool's mean of each symbol is the sum of its dice's means, in all three tables.
with per_die as (
    select
        symbol,
        sum(amount) filter (die = 'skirmish') as on_skirmish,
        sum(amount) filter (die = 'assault') as on_assault,
        sum(amount) filter (die = 'raid') as on_raid
    from arcs_faces
    unpivot (amount for symbol in (hits, self_hits, building_hits, intercepts, keys))
    group by symbol
),

from_faces as (
    select
        skirmish, assault, raid, symbol,
        out_of * (skirmish * on_skirmish + assault * on_assault + raid * on_raid) // 6 as total
    from arcs_pools, per_die
),

from_pools as (
    select skirmish, assault, raid, replace(symbol, '_sum', '') as symbol, total::hugeint as total
    from arcs_pools
    unpivot (total for symbol in (
        hits_sum, self_hits_sum, building_hits_sum, intercepts_sum, keys_sum
    ))
),

from_outcomes as (
    from (
        select
            skirmish, assault, raid,
            sum(ways * hits) as hits,
            sum(ways * self_hits) as self_hits,
            sum(ways * building_hits) as building_hits,
            sum(ways * intercepts) as intercepts,
            sum(ways * keys) as keys
        from arcs_outcomes
        group by all
    )
    unpivot (total for symbol in (hits, self_hits, building_hits, intercepts, keys))
),

from_marginals as (
    select skirmish, assault, raid, symbol, sum(ways::hugeint * amount) as total
    from arcs_marginals
    group by all
)

select skirmish, assault, raid, symbol
from (
    from from_faces
    union all from from_pools
    union all from from_outcomes
    union all from from_marginals
)
group by all
having count(*) <> 4 or min(total) <> max(total);
