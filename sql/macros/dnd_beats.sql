-- dnd: The chance of matching or beating a list of six scores in every position.
create macro dnd_beats(method_name, standard_set) as table
select *
from dnd_array_odds(
    method_name,
    beats := case when len(standard_set) = 6 then standard_set else error('give six scores') end
);
