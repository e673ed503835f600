"""The grammar of rolls and mechanics, read by recursive descent.

    mechanic    = { statement } [ "play for" expression ] ( expression | name { "," name } )
    statement   = name "=" ( expression | "choose(" values ")" | "pick(" value "," name ")" )
                | "require" expression | "reroll" [ sum "of" ] name | "opponent:" statement
                | ("repeat" | "while") expression block "end"
                | "if" expression block { "else if" expression block }
                  [ "else" { statement } ] "end"
                | "for" name "in" ( "{" values "}" | sum [ ".." sum [ "by" sum ] ] ) block "end"
                | "def" name "(" names ")" ( "=" expression | block expression "end" )
    block       = "do" { statement }
    expression  = "if" expression "then" expression "else" expression | disjunction
    disjunction = conjunction { "or" conjunction }
    conjunction = negation { "and" negation }
    negation    = "not" negation | sum { comparison sum }
                | sum [ "not" ] "in" ( "{" values "}" | sum ".." sum )
    sum         = product { ("+" | "-") product | words }
    product     = factor { ("*" | "/" | "%") factor }
    factor      = ("+" | "-") factor | label | name | name "(" arguments ")" | "deck" faces
                | "{" members "}" { modifier } | [ count ] ("d" die | own die) { modifier } | count
    count       = number | "(" expression ")" | "[[" expression "]]"
    die         = count | "%" | "F" | faces
    faces       = "{" face { "," face } "}"
    face        = ( value | "[" labels "]" ) [ ":" expression ]
    value       = expression [ ".." expression ]

`scanner` walks through the text. `statements`, `expressions`, `calls` and `dice` read the rules
above. `words` reads English and chat commands, but never takes a word that is a name. `doubts`
refuses what is ambiguous, and `mistakes` says why a text cannot be read.
"""
