-- dnd: One score, the total and the six ranks all give each method's mean total.
with means as (
    select method, 6 * sum(score * probability) as mean from dnd_scores group by method
    union all
    select method, sum(score_total * probability) from dnd_totals group by method
    union all
    select method, sum(mean_score) from dnd_ranks group by method
)

select method
from dnd_methods
full join means using (method)
group by method
having count(*) filter (where abs(mean - mean_total) < 1e-7) != 3;
