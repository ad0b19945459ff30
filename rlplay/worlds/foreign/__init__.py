"""Any Gymnasium environment. Only `making`, `observations`, `actions` and their users import Gymnasium."""
