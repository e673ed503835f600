-- bm-endgames: A pass hands the position to the other side, and a second pass ends the round.
with passes as (
    select *
    from bm_endgames
    -- With a warrior in play a pass may be a choice, which differs once the other side has passed.
    where best_move = 'pass' and not contains(matchup, '`')
)

select passes.matchup, passes.mover, passes.opponent
from passes
inner join bm_endgames as replies
    on replies.matchup = passes.matchup and replies.to_move <> passes.to_move
        and replies.mover = passes.opponent and replies.opponent = passes.mover
where replies.lead <> -passes.lead
    or (replies.win_ways, replies.draw_ways, replies.out_of)
        <> (passes.loss_ways, passes.draw_ways, passes.out_of)
    or (replies.best_move = 'pass' and passes.probability <> (1 + sign(passes.lead)) / 2);
