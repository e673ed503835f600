from oddsbook.cli import main

main()
