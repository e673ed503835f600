-- bm-sets: Conjecture 1: does mixing regular and shadow dice gain more with each die added, and is half and half the best mix?
with sets as (
    select *, gain > lag(gain) over (partition by measure, sides order by dice) as gains_more
    from bm_set_mixing
    where sides >= 3  -- below that, no mix gains anything
)

select
    measure,
    dice,
    count(*) as sizes,
    count(*) filter (gains_more) as gains_more,
    count(*) filter (half_and_half = best_mix) as half_is_best,
    round(100 * avg(gain / greatest(all_regular, all_shadow)), 2) as mean_gain_percent,
    case
        when dice = 2 then 'baseline'
        when bool_and(gains_more and half_and_half = best_mix) then 'holds'
        else 'fails'
    end as verdict
from sets
group by measure, dice
order by measure desc, dice;
