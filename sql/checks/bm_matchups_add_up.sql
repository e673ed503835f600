-- bm-matchups: The chances of the two sides of a matchup add up to 1, and the error is within its promise.
select mine.button, mine.opponent, mine.setting, mine.their_setting
from bm_matchups as mine
left join bm_matchups as theirs
    on (theirs.button, theirs.opponent, theirs.setting, theirs.their_setting)
        = (mine.opponent, mine.button, mine.their_setting, mine.setting)
where theirs.probability is null
    or abs(mine.probability + theirs.probability - 1) > 1e-12
    or mine.probability not between 0 and 1
    or mine.error_bound > 0.00001;
