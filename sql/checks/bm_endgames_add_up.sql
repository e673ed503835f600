-- bm-endgames: Wins, draws and losses make up the whole, and the value is a win plus half a draw.
-- The numbers have any length, so their last 18 digits are checked exactly, and their size in floats.
with endings as (
    select
        *,
        right(win_ways::varchar, 18)::bigint as wins,
        right(draw_ways::varchar, 18)::bigint as draws,
        right(loss_ways::varchar, 18)::bigint as losses
    from bm_endgames
)

select matchup, mover, opponent
from endings
where (wins + draws + losses - right(out_of::varchar, 18)::bigint) % 1000000000000000000 <> 0
    or (2 * wins + draws - 2 * right(ways::varchar, 18)::bigint) % 1000000000000000000 <> 0
    or least(wins, draws, losses) < 0
    or abs(win_probability + draw_probability + loss_probability - 1) > 1e-12
    or abs(win_probability + draw_probability / 2 - probability) > 1e-12;
