"""Which button wins a round or a match, and with which sizes.

`results` has one round at one pair of settings, and `matches` plays a match from a table of those.
`strategies` picks the first sizes. `question` counts the rounds that are needed, and `answer` puts
the result into words.
"""
