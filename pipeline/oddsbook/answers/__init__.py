"""How an answer is described once, and shown as text, HTML, CSV, JSON or a frame."""
