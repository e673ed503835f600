-- bm-pairs: The expected field of two dice of one size matches its closed form.
with equal_pairs as (
    select pair.*, a.sides::bigint as n, a.kind as kind_a, b.kind as kind_b
    from bm_pairs as pair
    inner join bm_dice as a on pair.die_a = a.die
    inner join bm_dice as b on pair.die_b = b.die
    where a.sides = b.sides and not a.twin and not b.twin
        and (a.kind = 'queer') = (b.kind = 'queer')
)

select die_a, die_b
from equal_pairs
where out_of <> n * n or case
    when kind_a <> kind_b then 6 * field_sum <> 5 * n * n * n + 6 * n * n + n
    when kind_a = 'regular' then 6 * field_sum <> 4 * n * n * n + 9 * n * n - n
    when kind_a = 'shadow' then 6 * field_sum <> 4 * n * n * n + 6 * n * n + 2 * n
    when n % 2 = 0 then 8 * field_sum <> 6 * n * n * n + 13 * n * n - 6 * n
    else 8 * field_sum <> 6 * n * n * n + 9 * n * n - 2 * n + 3
end;
