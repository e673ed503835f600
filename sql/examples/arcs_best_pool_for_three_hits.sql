-- arcs: Which pool of five dice is likeliest to roll 3 hits or more without a self-hit?
select skirmish, assault, raid, odds.*
from
    (select skirmish, assault, raid from arcs_pools where dice = 5),
    arcs_odds(skirmish, assault, raid, min_hits := 3, max_self_hits := 0) as odds
order by odds.probability desc, skirmish, assault
limit 5;
