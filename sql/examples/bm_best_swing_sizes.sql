-- bm-buttons: Which setting gives each button its widest field, and how much does the choice matter?
select
    button,
    first(setting order by expected_field desc, setting) as best_setting,
    round(max(expected_field), 3) as best_field,
    round(min(expected_field), 3) as worst_field
from bm_buttons
group by button
order by best_field desc, button;
