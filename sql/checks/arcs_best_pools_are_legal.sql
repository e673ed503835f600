-- arcs-battles: Each best pool may be collected, and its chance is out of that pool's rolls.
select *
from arcs_best_pools
where least(skirmish, assault, raid) < 0
    or greatest(skirmish, assault, raid) > 6
    or skirmish + assault + raid > ships_fresh + ships_damaged
    or (raid > 0 and cities_fresh + cities_damaged + starports_fresh + starports_damaged = 0)
    or out_of <> power(2, skirmish) * power(6, assault + raid)
    or ways not between 0 and out_of
    or (ways = 0 and skirmish + assault + raid > 0)
    or expected_hits_taken <> hits_taken_sum / out_of;
