-- dnd: The chance that at least how_many of the six scores are min_score or more.
create macro dnd_at_least(method_name, how_many, min_score) as table
select *
from dnd_array_odds(
    method_name,
    beats := case
        when how_many::double in (1, 2, 3, 4, 5, 6)
            then list_resize([min_score::double], how_many::integer, min_score::double)
        else error('ask for 1 to 6 scores')
    end
);
