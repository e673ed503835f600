-- bm-pairs: A lone dN averages (N + 1) / 2 values, or (N + 2) / 2 if it is queer and N is even.
select die
from bm_dice
where not twin
    and 2 * field_sum <> out_of * (sides + if(kind = 'queer' and sides % 2 = 0, 2, 1));
