-- bm-endgames: Each matchup has every position that its dice can show, with each side to move.
with matchups as (
    select
        matchup,
        count(*) filter (to_move = 'mine') as mine,
        count(*) filter (to_move = 'theirs') as theirs
    from bm_endgames
    group by matchup
),

dice as (
    select matchup, unnest(regexp_extract_all(matchup, '\S*\(\S*\)')) as die
    from matchups
),

-- A maximum die shows one value, as a d1 does.
bodies as (
    select
        matchup,
        case
            when contains(die, 'M') then '1'
            else regexp_extract(regexp_replace(die, '[^(,]*=', '', 'g'), '\((.*)\)', 1)
        end as body
    from dice
),

-- A twin shows one value fewer than its two dice do between them, and a (0) shows one value.
expected as (
    select
        matchup,
        product(
            greatest(1, split_part(body, ',', 1)::integer)
            + greatest(1, coalesce(try_cast(split_part(body, ',', 2) as integer), 0))
            - 1
        ) as positions
    from bodies
    group by matchup
)

select *
from matchups
left join expected using (matchup)
where mine is distinct from positions or theirs is distinct from positions;
