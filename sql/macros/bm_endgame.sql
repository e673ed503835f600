-- bm-endgames: A position's value and best move, with the dice in any order, as in bm_endgame('t(6):6 (12):8', '(6):5 (20):20', -1).
create macro bm_endgame(my_dice, their_dice, my_lead) as table
-- The arguments are read here alone, where no column can capture one such as `mover` or `lead`.
with asked as (
    select my_dice as asked_mover, their_dice as asked_opponent, my_lead::double as asked_lead
),

wanted as (
    select
        *,
        bm_sorted_dice(asked_mover) as mover_dice,
        bm_sorted_dice(asked_opponent) as opponent_dice
    from asked
),

found as (
    select bm_endgames.*
    from wanted
    inner join bm_endgames on lead = asked_lead
    -- These two tests are quick, and leave few rows to be split and sorted.
    where contains(mover, mover_dice[1]) and contains(opponent, opponent_dice[1])
        and list_sort(string_split(mover, ' ')) = mover_dice
        and list_sort(string_split(opponent, ' ')) = opponent_dice
    order by mover <> asked_mover, opponent <> asked_opponent, mover, opponent, matchup, to_move
    limit 1
)

select
    best_move, ways, out_of, probability, win_ways, draw_ways, loss_ways,
    win_probability, draw_probability, loss_probability
from asked
left join found on true
where case when best_move is not null then true else error(concat(
    'bm_endgames has no position ''', asked_mover, ''' against ''', asked_opponent,
    ''' with lead ', asked_lead,
    ': write each die as in st(6):4, or add the matchup to [bm-endgames]'
)) end;
