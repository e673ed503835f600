-- bm-endgames: In the second puzzle of "Trip Dice and Shadow Dice", how often is a trip best, by what the d20 shows?
select
    regexp_extract(opponent, '\(20\):(\d+)', 1)::integer as d20_shows,
    count(*) filter (starts_with(best_move, 'trip')) as trips,
    count(*) as positions
from bm_endgames
where matchup = 't(6) (12) vs (6) (20), lead -1' and to_move = 'mine'
group by d20_shows
order by d20_shows;
