-- dnd: The chance of a total above that of a list of six scores.
create macro dnd_beats_total(method_name, standard_set) as table
select *
from dnd_array_odds(
    method_name,
    total_above := case
        when len(standard_set) = 6 and list_count(standard_set) = 6 then list_sum(standard_set)
        else error('give six scores')
    end
);
