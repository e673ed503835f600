-- bm-endgames: The dice in some text as a sorted list, with a chosen size such as (X=7) written (7).
create macro bm_sorted_dice(written) as
list_sort(regexp_extract_all(regexp_replace(written, '([A-Z]|\d+/\d+)=', '', 'g'), '\S+'));
