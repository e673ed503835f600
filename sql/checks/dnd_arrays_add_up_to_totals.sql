-- dnd: The listed arrays add up to the totals, which are counted without them, in their last 18 digits and as doubles.
with listed as (
    select
        method,
        score_total,
        sum(right(ways::varchar, 18)::bigint) % 1_000_000_000_000_000_000 as last_digits,
        sum(probability) as probability
    from dnd_arrays
    group by method, score_total
)

select method, score_total
from listed
full join dnd_totals as counted using (method, score_total)
where
    listed.last_digits is distinct from right(counted.ways::varchar, 18)::bigint
    or abs(listed.probability - counted.probability) > 1e-9 * counted.probability + 1e-300;
