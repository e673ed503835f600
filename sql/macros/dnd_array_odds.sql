-- dnd: The chance that the total is above total_above and that the best scores match or beat the list of one to six scores in beats. Either may be left out.
create macro dnd_array_odds(method_name, total_above := null, beats := null) as table
with asked as (
    select
        case
            when len(beats::integer[]) > 6 or list_count(beats::integer[]) < len(beats::integer[])
                then error('give at most six scores, none of them null')
            else list_reverse_sort(beats::integer[])
        end as floors
),

built as (
    select
        coalesce(max(out_of), error(concat('no D&D method named ', method_name, ' was built')))
            as out_of
    from dnd_methods
    where method = method_name
),

passing as (
    select ways
    from dnd_arrays, asked
    where
        method = method_name
        and coalesce(score_total > total_above, true)
        and coalesce(score_1 >= floors[1], true)
        and coalesce(score_2 >= floors[2], true)
        and coalesce(score_3 >= floors[3], true)
        and coalesce(score_4 >= floors[4], true)
        and coalesce(score_5 >= floors[5], true)
        and coalesce(score_6 >= floors[6], true)
)

select ways, out_of, digits_quotient(ways, out_of) as probability
from dnd_add_up('passing'), built;
