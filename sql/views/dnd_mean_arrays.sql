-- dnd: The mean array of each method, from the highest score to the lowest. The exact sums are in dnd_ranks.
-- column mean_1: The mean of the highest score.
-- column mean_2: The mean of the second highest score.
-- column mean_3: The mean of the third highest score.
-- column mean_4: The mean of the fourth highest score.
-- column mean_5: The mean of the fifth highest score.
-- column mean_6: The mean of the lowest score.
create view dnd_mean_arrays as
select
    method,
    max(mean_score) filter (where rank = 1) as mean_1,
    max(mean_score) filter (where rank = 2) as mean_2,
    max(mean_score) filter (where rank = 3) as mean_3,
    max(mean_score) filter (where rank = 4) as mean_4,
    max(mean_score) filter (where rank = 5) as mean_5,
    max(mean_score) filter (where rank = 6) as mean_6
from dnd_ranks
group by method
order by method;
