-- bm-buttons: A button's field sum follows from its PMF and from its reach, and no computed button is also skipped.
with by_size as (
    select button, setting, sum(field_size * ways) as field_sum from bm_button_pmf group by all
),

by_value as (
    select button, setting, sum(ways) as field_sum from bm_button_reach group by all
)

select button, setting
from bm_buttons as mean
full join by_size using (button, setting)
full join by_value using (button, setting)
where mean.field_sum is distinct from by_size.field_sum
    or mean.field_sum is distinct from by_value.field_sum
    or button in (select skipped.button from bm_buttons_skipped as skipped);
