-- dnd: The exact sum of the column ways in the table, view or CTE of this name, as one digit string of any length. Plain sum(ways) stops at 38 digits.
create macro dnd_add_up(relation_name) as table
with dnd_add_up_terms as (
    select
        case
            when regexp_full_match(ways::varchar, '[0-9]+') then ways::varchar
            else error(concat('dnd_add_up adds whole numbers from 0 up, not ', ways))
        end as term
    from query_table(relation_name)
    where ways is not null
),

pieces as (
    -- Numbers are added in limbs of 18 digits, limb 0 the last. A spare limb takes the carry.
    select
        lpad(term, (18 * (length(term) // 18 + 2))::integer, '0') as padded,
        unnest(range(length(term) // 18 + 2)) as limb
    from dnd_add_up_terms
),

added as (
    select limb, sum(substr(padded, length(padded) - 18 * limb - 17, 18)::bigint) as amount
    from pieces
    group by limb
),

carried_once as (
    select
        limb,
        amount % 1_000_000_000_000_000_000
        + coalesce(lag(amount) over (order by limb) // 1_000_000_000_000_000_000, 0) as amount
    from added
),

-- What is left to carry is 0 or 1. A limb of all nines passes on whatever it receives, so the
-- nearest other limb below decides.
carried as (
    select
        limb,
        amount + coalesce(last_value(
            nullif(amount, 999_999_999_999_999_999) // 1_000_000_000_000_000_000 ignore nulls
        ) over (order by limb rows between unbounded preceding and 1 preceding), 0) as amount
    from carried_once
),

written as (
    select
        string_agg(
            lpad((amount % 1_000_000_000_000_000_000)::varchar, 18, '0'), '' order by limb desc
        ) as digits
    from carried
)

select coalesce(nullif(ltrim(digits, '0'), ''), '0') as ways from written;
