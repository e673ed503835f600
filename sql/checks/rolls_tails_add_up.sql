-- rolls: Each row's tail is its own ways and the next row's tail, and only an end row is open.
with neighbours as (
    select
        name, result, or_more, or_less,
        ways::varchar::bignum as own,
        at_least_ways::varchar::bignum as tail,
        lead(at_least_ways::varchar, 1, '0') over by_result::bignum as next_tail,
        lead(result) over by_result is null as is_last,
        lag(result) over by_result is null as is_first
    from rolls
    window by_result as (partition by name order by result)
)

select name, result
from neighbours
where tail != own + next_tail or (or_more and not is_last) or (or_less and not is_first);
