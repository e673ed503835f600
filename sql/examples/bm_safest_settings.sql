-- bm-matchups: Against each opponent, the setting whose worst case is best.
with worst_cases as (
    select button, opponent, setting, min(probability) as worst_case
    from bm_matchups
    group by all
)

select button, opponent, setting, worst_case
from worst_cases
qualify row_number() over (partition by button, opponent order by worst_case desc, setting) = 1
order by button, worst_case desc;
