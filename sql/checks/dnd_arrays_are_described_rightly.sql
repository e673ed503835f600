-- dnd: Each array is sorted, and its total, modifier sum and point-buy price follow from its scores.
with worked_out as (
    select
        *,
        floor(score_1 / 2) + floor(score_2 / 2) + floor(score_3 / 2)
        + floor(score_4 / 2) + floor(score_5 / 2) + floor(score_6 / 2) - 30 as modifiers,
        -- A point for each step above 8, and one more for each step above 13.
        score_total - 48
        + greatest(score_1 - 13, 0) + greatest(score_2 - 13, 0) + greatest(score_3 - 13, 0)
        + greatest(score_4 - 13, 0) + greatest(score_5 - 13, 0) + greatest(score_6 - 13, 0) as price
    from dnd_arrays
)

select method, score_1, score_2, score_3, score_4, score_5, score_6
from worked_out
where
    score_1 < score_2 or score_2 < score_3 or score_3 < score_4
    or score_4 < score_5 or score_5 < score_6
    or score_total != score_1 + score_2 + score_3 + score_4 + score_5 + score_6
    or modifier_sum != modifiers
    or point_buy_cost is distinct from
    case when score_1 <= 15 and score_6 >= 8 and price <= 27 then price end
    or point_buy_price is distinct from case when score_1 <= 15 and score_6 >= 8 then price end;
