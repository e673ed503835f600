-- rolls: Advantage, one exploding die and a pool of successes have their known chances.
with parts as (
    select
        *,
        try_cast(regexp_extract(expression, '^d(\d+)!$', 1) as integer) as exploding_sides,
        try_cast(regexp_extract(expression, '^(\d\d?)d6cs>=5$', 1) as integer) as pool
    from rolls
),

known as (
    select
        name, result, probability, at_least,
        case
            when expression = '2d20kh1' then 1 - ((result - 1) / 20) ** 2
            when expression = '2d20kl1' then ((21 - result) / 20) ** 2
            -- So many explosions in a row, and then a roll of at least what is left.
            else (1 / exploding_sides) ** ((result - 1) // exploding_sides)
            * (1 - ((result - 1) % exploding_sides) / exploding_sides)
        end as known_at_least,
        case when pool is not null then
            gamma(pool + 1) / gamma(result + 1) / gamma(pool - result + 1)
            * 2 ** (pool - result) / 3 ** pool
        end as known_probability
    from parts
)

select name, result
from known
where abs(at_least / known_at_least - 1) > 1e-9 or abs(probability / known_probability - 1) > 1e-9;
