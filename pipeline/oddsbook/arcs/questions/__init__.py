"""One module for each question: its public function, its rows, and the words of its answer."""
