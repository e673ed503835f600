-- bm-sets: Conjecture 2: does each die added bring a queer set closer to the best mix, as a share of the way from the unmixed sets?
with sets as (
    select
        *,
        abs(1 - queer_share) < lag(abs(1 - queer_share)) over by_dice as closer,
        all_queer - greatest(all_regular, all_shadow) as lead
    from bm_set_mixing
    where sides >= 3  -- below that, no mix gains anything
    window by_dice as (partition by measure, sides order by dice)
)

select
    measure,
    dice,
    count(*) as sizes,
    count(*) filter (closer) as closer,
    round(avg(queer_share), 3) as mean_share,
    round(avg(lead), 3) as mean_lead,
    case
        when dice = 2 then 'baseline'
        when bool_and(closer) then 'holds'
        when avg(closer::integer) > 0.5 then 'holds for most sizes'
        else 'fails'
    end as verdict
from sets
group by measure, dice
order by measure desc, dice;
