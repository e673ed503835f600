-- bm-endgames: A position's value and best move, with the dice in any order, as in bm_endgame('t(6):6 (12):8', '(6):5 (20):20', -1).
create macro bm_endgame(my_dice, their_dice, my_lead) as table
with found as (
    select *
    from bm_endgames
    where lead = my_lead
        -- These two tests are quick, and leave few rows to be split and sorted.
        and contains(mover, bm_sorted_dice(my_dice)[1])
        and contains(opponent, bm_sorted_dice(their_dice)[1])
        and list_sort(string_split(mover, ' ')) = bm_sorted_dice(my_dice)
        and list_sort(string_split(opponent, ' ')) = bm_sorted_dice(their_dice)
    order by mover <> my_dice, opponent <> their_dice, mover, opponent, matchup, to_move
    limit 1
),

-- An aggregate gives a row even if nothing was found, so that there is one to raise the error.
one_row as (
    select
        any_value(best_move) as best_move,
        any_value(ways) as ways,
        any_value(out_of) as out_of,
        any_value(probability) as probability,
        any_value(win_ways) as win_ways,
        any_value(draw_ways) as draw_ways,
        any_value(loss_ways) as loss_ways,
        any_value(win_probability) as win_probability,
        any_value(draw_probability) as draw_probability,
        any_value(loss_probability) as loss_probability
    from found
)

select *
from one_row
where case
    when best_move is not null then true
    else error(concat(
        'bm_endgames has no position ''', my_dice, ''' against ''', their_dice, ''' with lead ',
        my_lead, ': write each die as in st(6):4, or add the matchup to [bm-endgames]'
    ))
end;
