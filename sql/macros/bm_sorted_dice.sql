-- bm-endgames: The dice in some text as a sorted list, with (X=7) written (7) unless the die is mood, mad or turbo.
create macro bm_sorted_dice(written) as
list_sort([
    case
        when regexp_matches(one_die, '[?&!]') then one_die
        else regexp_replace(one_die, '([A-Z]|\d+/\d+)=', '', 'g')
    end
    for one_die in regexp_extract_all(written, '\S+')
]);
