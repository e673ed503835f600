-- dnd: The chance that the total is above total_above and that the best scores match or beat the list of one to six scores in beats. Either may be left out.
create macro dnd_array_odds(method_name, total_above := null, beats := null) as table
-- The arguments are read where no table is in scope, so that no column can capture one.
with asked as (
    select
        method_name as asked_method,
        total_above::double as asked_total,
        case
            when len(beats::double[]) > 6 or list_count(beats::double[]) < len(beats::double[])
                then error('give at most six scores, none of them null')
            else list_reverse_sort(beats::double[])
        end as floors
),

built as (
    select
        coalesce(max(out_of), error(concat(
            'no D&D method named ', max(asked_method), ' was built'
        ))) as out_of
    from asked
    left join dnd_methods on method = asked_method
),

passing as (
    select ways
    from asked, dnd_arrays  -- in this order, or DuckDB 1.1 lets the table capture the arguments
    where
        method = asked_method
        and coalesce(score_total > asked_total, true)
        and coalesce(score_1 >= floors[1], true)
        and coalesce(score_2 >= floors[2], true)
        and coalesce(score_3 >= floors[3], true)
        and coalesce(score_4 >= floors[4], true)
        and coalesce(score_5 >= floors[5], true)
        and coalesce(score_6 >= floors[6], true)
)

-- The sum takes the type of the table's own ways, and their width if they are padded digits.
select
    lpad(ways, length(out_of::varchar)::integer, '0')::dnd_arrays.ways%type as ways,
    out_of,
    digits_quotient(ways, out_of) as probability
from dnd_add_up('passing'), built;
