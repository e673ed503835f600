-- arcs-battles: A goal is never likelier than an easier one that it includes.
with includes (harder, easier) as (
    values
        ('clear without a loss', 'clear'),
        ('2 keys', '1 key'),
        ('3 keys', '2 keys'),
        ('4 keys', '3 keys'),
        ('1 key without outrage', '1 key'),
        ('2 keys without outrage', '2 keys'),
        ('3 keys without outrage', '3 keys'),
        ('4 keys without outrage', '4 keys')
),

compared as (
    select hard.*, easy.goal as easier_goal, easy.probability as easier_probability
    from arcs_best_pools as hard
    inner join arcs_best_pools as easy using (
        ships_fresh, ships_damaged, enemy_fresh, enemy_damaged,
        cities_fresh, cities_damaged, starports_fresh, starports_damaged
    )
    inner join includes on hard.goal = includes.harder and easy.goal = includes.easier
)

select *
from compared
where probability > easier_probability;
